package json

import "github.com/cupel-data/cupel/internal/source/feed"

func settleLocale(head []byte, whole bool, layout *feed.Layout, request feed.Request) error {
	layout.Decimal, layout.Thousands = request.Source.Decimal, request.Source.Thousands
	return nil
}
