package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// appendText reads a value with the standard library alone. A nested one is JSON.
func appendText(v *column.Vector, text *string) {
	if text == nil {
		v.AppendNull()
		return
	}
	if v.Type.Kind.IsNested() {
		appendChildren(v, []byte(*text))
	}
	switch row := v.Grow(); v.Type.Kind {
	case column.Bool:
		v.Bools[row] = *text == "true"
	case column.Int8, column.Int16, column.Int32:
		v.Int32s[row] = int32(must(strconv.ParseInt(*text, 10, 32)))
	case column.Int64:
		v.Int64s[row] = must(strconv.ParseInt(*text, 10, 64))
	case column.Float32:
		v.Float32s[row] = float32(must(strconv.ParseFloat(*text, 32)))
	case column.Float64:
		v.Float64s[row] = must(strconv.ParseFloat(*text, 64))
	case column.Decimal:
		unscaled, _ := new(big.Rat).SetString(fmt.Sprintf("%se%d", *text, v.Type.Scale))
		v.Decimals[row], _ = scalar.Int128FromBig(unscaled.Num())
	case column.String:
		v.Strings[row] = *text
	case column.Binary:
		v.Strings[row] = string(must(hex.DecodeString(*text)))
	case column.Date:
		v.Int32s[row] = int32(must(time.Parse(time.DateOnly, *text)).Unix() / 86400)
	case column.Timestamp, column.TimestampNTZ:
		v.Int64s[row] = must(time.Parse(time.DateTime, *text)).UnixMicro()
	}
}

func appendChildren(v *column.Vector, text []byte) {
	add := func(child *column.Vector, raw json.RawMessage) {
		var text *string
		if json.Unmarshal(raw, &text) != nil {
			text = new(string(raw))
		}
		appendText(child, text)
	}
	var list []json.RawMessage
	var object map[string]json.RawMessage
	if json.Unmarshal(text, &list) != nil {
		must(0, json.Unmarshal(text, &object))
	}
	for _, element := range list {
		add(v.Children[0], element)
	}
	for i, member := range v.Type.Members {
		add(v.Children[i], object[member.Name])
	}
	if v.Type.Kind == column.Map {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			appendText(v.Children[0], &key)
			add(v.Children[1], object[key])
		}
	}
}

// spell gives a value exactly, as one word: floats by their bits, decimals unscaled, times as numbers.
func spell(v *column.Vector, row int) string {
	if !v.Valid[row] {
		return "N"
	}
	var text strings.Builder
	switch v.Type.Kind {
	case column.Bool:
		return fmt.Sprint(v.Bools[row])
	case column.Int8, column.Int16, column.Int32, column.Date:
		return fmt.Sprint(v.Int32s[row])
	case column.Int64, column.Timestamp, column.TimestampNTZ:
		return fmt.Sprint(v.Int64s[row])
	case column.Float32:
		return spellFloat(float64(v.Float32s[row]))
	case column.Float64:
		return spellFloat(v.Float64s[row])
	case column.Decimal:
		return v.Decimals[row].Big().String()
	case column.String, column.Binary:
		for _, b := range []byte(v.Strings[row]) {
			if b > ' ' && b < 127 && b != '%' {
				text.WriteByte(b)
			} else {
				fmt.Fprintf(&text, "%%%02x", b)
			}
		}
		return "'" + text.String()
	case column.Struct:
		for _, member := range v.Children {
			text.WriteString(spell(member, row) + ";")
		}
		return "{" + text.String() + "}"
	}
	for _, child := range v.Children {
		text.WriteByte('[')
		for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
			text.WriteString(spell(child, int(i)) + ";")
		}
		text.WriteByte(']')
	}
	return text.String()
}

func spellFloat(x float64) string {
	if math.IsNaN(x) {
		return "#7ff8000000000000"
	}
	return fmt.Sprintf("#%x", math.Float64bits(x))
}
