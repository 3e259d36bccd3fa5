package parquetw

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// awkwardStrings are of every length up to 100, begin at every place in a page of memory, and differ in few bytes.
func awkwardStrings(r *rand.Rand, n int) []string {
	text := make([]byte, 3*4096)
	for i := range text {
		text[i] = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00a\xff"[r.IntN(16)]
	}
	values, whole := make([]string, n), string(text)
	for i := range values[1:] { // the last is the zero string
		values[i] = whole[r.IntN(2*4096):][:r.IntN(1+r.IntN(101))]
	}
	return values
}

func naivePlain(values []string, rows []int32) (plain []byte) {
	for _, row := range rows {
		plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(values[row]))), values[row]...)
	}
	return plain
}

func randomRows(r *rand.Rand, count, of int) []int32 {
	rows := make([]int32, count)
	for i := range rows {
		rows[i] = r.Int32N(int32(of))
	}
	return rows
}

func TestPackStringsAgreesWithANaiveLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := awkwardStrings(r, 5000)
	for name, pack := range map[string]func([]byte, []string, []int32) (int, int){"chosen": packStrings, "portable": packStringsPortable} {
		for range 2000 {
			rows, room := randomRows(r, r.IntN(40), len(values)), r.IntN(1200)
			fitting := 0
			for fitting < len(rows) && len(naivePlain(values, rows[:fitting+1]))+slack <= room {
				fitting++
			}
			out := bytes.Repeat([]byte{0xEE}, room+64)
			count, size := pack(out[:room], values, rows)
			if count != fitting || !bytes.Equal(out[:size], naivePlain(values, rows[:fitting])) {
				t.Fatalf("%s: packed %d rows into %d bytes as %q, want %d rows", name, count, room, out[:size], fitting)
			}
			if bytes.Count(out[room:], []byte{0xEE}) != 64 {
				t.Fatalf("%s wrote past its %d bytes", name, room)
			}
		}
	}
}

// Under -tags purego this tests the other twin.
func TestStringDictionaryAgreesWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var d dictionary
	for range 50 {
		values := awkwardStrings(r, 1+r.IntN(2000))
		var segments []segment
		var want []uint16
		var firsts []int32
		numbers := map[string]uint16{}
		for range 10 {
			rows := randomRows(r, r.IntN(2000), len(values))
			plain := naivePlain(values, rows)
			segments = append(segments, segment{values: append(plain, bytes.Repeat([]byte{0xEE}, slack)...)[:len(plain)]})
			for _, row := range rows {
				if _, ok := numbers[values[row]]; !ok {
					numbers[values[row]], firsts = uint16(len(firsts)), append(firsts, row)
				}
				want = append(want, numbers[values[row]])
			}
		}
		d.build(&leaf{physical: physicalBytes}, segments, len(want))
		if !slices.Equal(d.indices, want) || !bytes.Equal(d.plain, naivePlain(values, firsts)) {
			t.Fatalf("%d entries for %d distinct values, or other indices", d.entries(), len(firsts))
		}
	}
}
