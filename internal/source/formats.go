package source

import (
	"io"

	"github.com/cupel-data/cupel/internal/source/csv"
	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/internal/source/json"
	"github.com/cupel-data/cupel/internal/source/parquet"
)

func openFormat(format string, text io.Reader, request feed.Request) (feed.Reader, error) {
	if format == "csv" {
		return csv.Open(text, request)
	}
	return json.Open(text, format, request)
}

func openColumnar(k kind, c content, request feed.Request) (feed.Reader, error) {
	switch k {
	case arrowFile:
		return parquet.OpenArrow(c.at, c.size, request)
	case arrowStream:
		return parquet.OpenArrowStream(c.stream, request)
	default:
		return parquet.Open(c.at, c.size, request)
	}
}

// NewDecoder returns a decoder of the raw records of a file that had this layout. The request may be that of a
// changed model: columns are bound again.
func NewDecoder(layout *feed.Layout, request feed.Request) (feed.Decoder, error) {
	switch layout.Format {
	case "csv":
		return csv.NewDecoder(layout, request)
	case "json", "jsonl":
		return json.NewDecoder(layout, request)
	case "parquet", "arrow":
		return parquet.NewDecoder(layout, request)
	default:
		return nil, feed.Refuse("the records were stored from the format %q, which is unknown", layout.Format)
	}
}
