package cupel

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("``.+?``|`[^`]+`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ +(.*?)\s*$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose returns a Markdown file without its code blocks.
func prose(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, groups := range heading.FindAllStringSubmatch(page, -1) {
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(groups[1]), ""), " ", "-")
		name := slug
		for n := 1; slices.Contains(names, name); n++ {
			name = fmt.Sprintf("%s-%d", slug, n)
		}
		names = append(names, name)
	}
	return names
}

func TestLinksInTheDocsResolve(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	var inReadme []string
	for _, page := range append(pages, "README.md") {
		for _, groups := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(groups[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(groups[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, groups[1])
			} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", page, groups[1], target)
			}
			if page == "README.md" {
				inReadme = append(inReadme, target)
			}
		}
	}
	for _, page := range pages {
		if !slices.Contains(inReadme, page) {
			t.Errorf("README.md does not list %s", page)
		}
	}
}
