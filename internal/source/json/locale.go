package json

import (
	"bytes"

	"github.com/cupel-data/cupel/internal/source/feed"
)

// settleLocale weighs the strings in the head's whole records that feed numbers and times. What is wrong with the
// head is left for the reader to find.
func settleLocale(head []byte, whole bool, layout *feed.Layout, request feed.Request) error {
	witnesses := feed.NewWitnesses(request, "")
	wanted := false
	for field := range request.Fields {
		wanted = wanted || witnesses.Wants(field)
	}
	if !whole && layout.Format == formatLines {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	request.BlockBytes, request.Source.UnknownColumns = 0, ""
	framer, p := newFramer(bytes.NewReader(head), layout, request, new(feed.Turns)), newParser(layout, request)
	p.cutter.Unknown = nil
	var f frame
	var b feed.Block
	for wanted && framer.next(&f) == nil {
		f.text = p.parse(&b, f.text, f.records)
		for field := range request.Fields {
			if witnesses.Wants(field) {
				witnesses.See(field, &b.Columns[field], b.Count)
			}
		}
	}
	return witnesses.Settle(layout)
}
