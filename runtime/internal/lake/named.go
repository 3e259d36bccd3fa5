package lake

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/locate"
)

// namedJobs finds this shard's share of the named files. Any mistake among them is reported before one is loaded.
func (l *Lake) namedJobs(ctx context.Context, files []string) ([]job, error) {
	var jobs []job
	var mistakes []error
	seen := map[string]bool{}
	for _, file := range files {
		j, err := l.namedJob(ctx, file)
		switch {
		case IsMistake(err):
			mistakes = append(mistakes, err)
		case err != nil:
			return nil, err
		case !seen[j.source.location()] && l.config.Shard.owns(j.source.Path, 0):
			seen[j.source.location()] = true
			jobs = append(jobs, j)
		}
	}
	return jobs, errors.Join(mistakes...)
}

func (l *Lake) namedJob(ctx context.Context, file string) (job, error) {
	holder, object, err := l.config.Outside(ctx, file)
	if err != nil {
		return job{}, blameLocation(err)
	}
	d, err := l.adopt(ctx, namedDelivery(file, holder, object))
	if err != nil {
		return job{}, err
	}
	if !utf8.ValidString(d.Path + d.Alias) {
		return job{}, mistakef("%s: %w", file, errNotUTF8)
	}
	return matchNamed(l.config.Models, file, d)
}

func namedDelivery(file string, holder store.Store, object store.Object) delivery {
	d := delivery{Path: holder.URL(object.Key), Named: true}.at(object)
	if strings.Contains(d.Path, "://") {
		return d
	}
	d.Path, d.Host = filepath.ToSlash(d.Path), hostname()
	if absolute, err := filepath.Abs(file); err == nil && filepath.ToSlash(absolute) != d.Path {
		d.Alias = filepath.ToSlash(absolute)
	}
	return d
}

// matchNamed tries the path as it was typed, and then where its symbolic links lead.
func matchNamed(models *registry.Selection, file string, d delivery) (job, error) {
	model, err := models.ResolveNamed(strings.TrimPrefix(d.name(), inboxDir))
	if errors.Is(err, registry.ErrNoModel) && d.Alias != "" {
		d.Alias = ""
		model, err = models.ResolveNamed(d.Path)
	}
	if err != nil {
		return job{}, mistakef("%s: %w", file, err)
	}
	return job{model, d}, nil
}

// NamedFile is a named file as a run would see it.
type NamedFile struct {
	Model *impl.Model
	// Delivery lacks only what a run adds.
	Delivery *impl.Delivery
	Store    store.Store
	Object   store.Object
}

// FindNamed finds a file and its model without a lake.
func FindNamed(ctx context.Context, models *registry.Selection, file string) (NamedFile, error) {
	holder, object, err := locate.File(ctx, file)
	if err != nil {
		return NamedFile{}, blameLocation(err)
	}
	j, err := matchNamed(models, file, namedDelivery(file, holder, object))
	if err != nil {
		return NamedFile{}, err
	}
	return NamedFile{Model: j.model, Delivery: j.source.describe(models, j.model), Store: holder, Object: object}, nil
}

// adopt gives a named file that lies in this lake the identity that it has in the inbox. Otherwise naming a waiting,
// archived or failed file would load its rows a second time.
func (l *Lake) adopt(ctx context.Context, d delivery) (delivery, error) {
	key := l.keyOf(d.Path)
	if key == "" && d.Alias != "" {
		key = l.keyOf(d.Alias)
	}
	if key == "" {
		return d, nil
	}
	d.Path, d.Alias, d.Host = key, "", ""
	if parts := strings.SplitN(key, "/", 4); len(parts) == 4 && parts[0]+"/" != inboxDir {
		routedBy, err := read[verdict](ctx, l.store, runName{Model: parts[1], ID: parts[2]}.verdictKey())
		if err != nil {
			return d, fmt.Errorf("%s: %w", key, err)
		}
		if routedBy != nil && routedBy.routedKey(parts[0]+"/", routedBy.Source.Path) == key {
			d.Path, d.Location = routedBy.Source.Path, key
		}
	}
	return d, nil
}

// keyOf returns the key of a file in one of the lake's folders of sources, or else "".
func (l *Lake) keyOf(location string) string {
	for _, dir := range sourceDirs {
		root := l.store.URL(strings.TrimSuffix(dir, "/"))
		roots := []string{root}
		if resolved, err := filepath.EvalSymlinks(root); err == nil {
			roots = append(roots, resolved)
		}
		for _, root := range roots {
			if rest, ok := strings.CutPrefix(location, filepath.ToSlash(root)+"/"); ok {
				return dir + rest
			}
		}
	}
	return ""
}
