package locate

import (
	"context"

	"github.com/cupel-data/cupel/runtime/internal/store"
)

func remoteLake(_ context.Context, location string) (store.Store, error) {
	return nil, invalid("%s: S3 is not supported yet", location)
}

func remoteFile(_ context.Context, name string) (store.Store, string, error) {
	return nil, "", invalid("%s: S3 is not supported yet", name)
}
