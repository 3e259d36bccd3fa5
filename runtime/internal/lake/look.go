package lake

import (
	"context"

	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/store/locate"
)

// OpenToRead returns a lake that exists, for a caller that writes nothing. Tables can be read without models.
func OpenToRead(ctx context.Context, location string, models *registry.Selection) (*Lake, error) {
	s, err := locate.Lake(ctx, location, false)
	if err != nil {
		return nil, blameLocation(err)
	}
	return New(s, Config{Models: models}), nil
}
