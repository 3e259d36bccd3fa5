package locate

import (
	"context"
	"errors"
	"strings"

	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/s3"
)

func remoteLake(ctx context.Context, location string) (store.Store, error) {
	bucket, prefix, err := splitURL(location)
	if err != nil {
		return nil, err
	}
	lake, err := s3.Open(ctx, bucket, prefix)
	if err != nil {
		return nil, invalid("%s: %v", location, err)
	}
	err = lake.Reach(ctx)
	if errors.Is(err, store.ErrNotFound) {
		return nil, missing("the lake %s does not exist: there is no bucket %s", location, bucket)
	}
	if err != nil {
		return nil, err
	}
	return lake, nil
}

func remoteFile(ctx context.Context, name string) (store.Store, store.Object, error) {
	bucket, key, err := splitURL(name)
	if err != nil {
		return nil, store.Object{}, err
	}
	if store.CheckKey(key) != nil {
		return nil, store.Object{}, invalid("%s does not name a file: write s3://bucket/key", name)
	}
	holder, err := s3.Open(ctx, bucket, "")
	if err != nil {
		return nil, store.Object{}, invalid("%s: %v", name, err)
	}
	object, err := holder.Find(ctx, key)
	return holder, object, err
}

// splitURL takes the key as it is written, as the AWS CLI does: %, ? and # are ordinary characters.
func splitURL(location string) (bucket, key string, err error) {
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	switch {
	case !strings.EqualFold(scheme, "s3"):
		return "", "", invalid("%s:// is not supported: give a path, or s3://bucket/key", scheme)
	case strings.ContainsAny(bucket, ":@"):
		// It is not quoted, since it may hold a password.
		return "", "", invalid("s3:// takes a bucket's name alone: put the server in AWS_ENDPOINT_URL, " +
			"and keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case bucket == "":
		return "", "", invalid("%s names no bucket: write s3://bucket/prefix", location)
	}
	return bucket, key, nil
}
