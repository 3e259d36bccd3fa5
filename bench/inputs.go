package main

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func (w *workshop) generated(name, generator string) string {
	return w.written(name, func(out io.Writer) error {
		cmd := exec.Command("go", "run", generator, "-rows", strconv.Itoa(w.rows))
		cmd.Stdout = out
		return execute(cmd)
	})
}

func (w *workshop) aisCSV() string  { return w.generated("ais.csv", "./bench/aisgen") }
func (w *workshop) taxiCSV() string { return w.generated("taxi.csv", "./bench/taxigen") }

func (w *workshop) aisGzip() string {
	return w.converted("ais.csv.gz", w.aisCSV(), func(out io.Writer, in io.Reader) error {
		buffered := bufio.NewWriter(out)
		z := gzip.NewWriter(buffered)
		_, err := io.Copy(z, in)
		return errors.Join(err, z.Close(), buffered.Flush())
	})
}

func (w *workshop) aisZip() string {
	return w.converted("ais.zip", w.aisCSV(), func(out io.Writer, in io.Reader) error {
		z := zip.NewWriter(out)
		member, err := z.Create("ais.csv")
		if err != nil {
			return err
		}
		_, err = io.Copy(member, in)
		return errors.Join(err, z.Close())
	})
}

// aisNames are the workload's columns as wide.yaml names them.
var aisNames = strings.Fields(`timestamp type_of_mobile mmsi latitude longitude navigational_status rot sog cog heading imo
	callsign name ship_type cargo_type width length type_of_position_fixing_device draught destination eta
	data_source_type a b c d`)

// aisJSONL writes numbers as JSON numbers, and empty cells as nulls.
func (w *workshop) aisJSONL() string {
	return w.converted("ais.jsonl", w.aisCSV(), func(out io.Writer, in io.Reader) error {
		records, buffered := csv.NewReader(in), bufio.NewWriterSize(out, 1<<20)
		records.ReuseRecord = true
		var line []byte
		for header := true; ; header = false {
			cells, err := records.Read()
			if errors.Is(err, io.EOF) {
				return buffered.Flush()
			} else if err != nil {
				return err
			}
			if !header {
				line = appendObject(line[:0], aisNames, cells)
				_, _ = buffered.Write(line) // Flush reports the error
			}
		}
	})
}

func appendObject(line []byte, names, cells []string) []byte {
	opener := byte('{')
	for i, cell := range cells {
		line = append(append(append(line, opener, '"'), names[i]...), '"', ':')
		switch {
		case cell == "":
			line = append(line, "null"...)
		case names[i] != "imo" && strings.Trim(cell, "-.0123456789") == "":
			line = append(line, cell...)
		default:
			line = append(append(append(line, '"'), cell...), '"') // the workload has nothing to escape
		}
		opener = ','
	}
	return append(line, '}', '\n')
}

func (w *workshop) aisTextParquet() string {
	from := w.aisCSV()
	return w.input("ais.parquet", func(path string) error {
		_, err := w.query(fmt.Sprintf(
			"COPY (FROM read_csv('%s', header = true, all_varchar = true, quote = '\"', names = ['%s'])) TO '%s' (FORMAT parquet)",
			sqlText(from), strings.Join(aisNames, "', '"), sqlText(path)))
		return err
	})
}

// tenfold returns a file that holds another ten times.
func (w *workshop) tenfold(from string) string {
	return w.written("tenfold-"+filepath.Base(from), func(out io.Writer) error {
		in, err := os.Open(from)
		if err != nil {
			return err
		}
		defer in.Close()
		for i := 0; i < 10 && err == nil; i++ {
			_, err = io.Copy(out, io.NewSectionReader(in, 0, math.MaxInt64))
		}
		return err
	})
}

func (w *workshop) tenfoldZip() string {
	from := w.aisZip()
	return w.written("tenfold-ais.zip", func(out io.Writer) error {
		in, err := zip.OpenReader(from)
		if err != nil {
			return err
		}
		defer in.Close()
		z := zip.NewWriter(out)
		for i := 0; i < 10 && err == nil; i++ {
			in.File[0].Name = fmt.Sprintf("ais-%d.csv", i)
			err = z.Copy(in.File[0])
		}
		return errors.Join(err, z.Close())
	})
}

func (w *workshop) tenfoldParquet() string {
	from := strings.Repeat("'"+sqlText(w.aisTextParquet())+"',", 10)
	return w.input("tenfold-ais.parquet", func(path string) error {
		_, err := w.query(fmt.Sprintf("COPY (FROM read_parquet([%s])) TO '%s' (FORMAT parquet)", from, sqlText(path)))
		return err
	})
}

// aisEdited returns the workload with each data line, numbered from 1, passed through edit.
func (w *workshop) aisEdited(name string, edit func(number int, line string) string) string {
	return w.converted(name, w.aisCSV(), func(out io.Writer, in io.Reader) error {
		lines, buffered := bufio.NewScanner(in), bufio.NewWriterSize(out, 1<<20)
		for number := 0; lines.Scan(); number++ {
			line := lines.Text()
			if number > 0 {
				line = edit(number, line)
			}
			_, _ = buffered.WriteString(line + "\n") // Flush reports the error
		}
		return errors.Join(lines.Err(), buffered.Flush())
	})
}
