// Package sheet reads the small tables that people and their programs hand in,
// such as signals and holdings, and writes typed tables as CSV or Parquet.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chanlun-go/chanlun/internal/barfile"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
)

// Column is a column to look for in a header, by any of its names and in any case.
type Column struct {
	Name     string
	Also     []string
	Required bool
}

// Row is one line of a table, valid during the call that it is passed to.
type Row struct {
	Line  int // in the file, from 1
	cells []string
	index map[string]int
}

// Clone returns a copy that stays valid.
func (r Row) Clone() Row {
	r.cells = slices.Clone(r.cells)
	return r
}

// Get returns a cell without its surrounding space, or "" if the table or the line lacks it.
func (r Row) Get(column string) string {
	if i, ok := r.index[column]; ok && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

// Number returns a cell as a number, or NaN if it is empty.
func (r Row) Number(column string) (float64, error) {
	text := r.Get(column)
	if text == "" {
		return math.NaN(), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(x, 0) {
		return math.NaN(), msg.Errorf("%s is %q, which is not a number; leave the cell empty for none", column, text)
	}
	return x, nil
}

// Price is [Row.Number] for a number that must be above zero.
func (r Row) Price(column string) (float64, error) {
	x, err := r.Number(column)
	if x <= 0 {
		return math.NaN(), msg.Errorf("%s is %s, which is not a price above zero; leave the cell empty for none", column, r.Get(column))
	}
	return x, err
}

// Read calls use for each line of a CSV file in UTF-8, UTF-16 or GB18030, and
// puts the file and line in front of any error. Other columns are ignored,
// unless one looks like a misspelling of a column that is absent.
func Read(file string, columns []Column, use func(Row) error) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	reader := newReader(text)
	var row Row
	var width int
	for {
		row.cells, err = reader.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return msg.Errorf("%s, line %d: a quotation mark is out of place", file, syntax.StartLine)
		}
		switch {
		case errors.Is(err, io.EOF) && row.index == nil:
			return msg.Errorf("%s is empty; its first line must name the columns, as in %s", file, required(columns))
		case err != nil:
			return nil //nolint:nilerr // reading from memory can only end
		case isBlank(row.cells):
		case row.index == nil:
			row.index, err = findColumns(row.cells, columns)
			width = len(row.cells)
		case len(row.cells) > width && !isBlank(row.cells[width:]):
			err = msg.Errorf("the line has %d values and the header %d; a number must not contain commas", len(row.cells), width)
		default:
			row.Line, _ = reader.FieldPos(0)
			err = use(row)
		}
		if err != nil {
			line, _ := reader.FieldPos(0)
			return msg.Errorf("%s, line %d: %w", file, line, err)
		}
	}
}

func newReader(text []byte) *csv.Reader {
	decoder := unicode.UTF8.NewDecoder()
	if !utf8.Valid(text) {
		decoder = simplifiedchinese.GB18030.NewDecoder()
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(decoder), text) // these replace what they cannot decode
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord, reader.ReuseRecord = -1, true
	header, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	if i := bytes.IndexAny(header, ",\t;"); i >= 0 {
		reader.Comma = rune(header[i])
	}
	return reader
}

func isBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

func required(columns []Column) string {
	var names []string
	for _, c := range columns {
		if c.Required {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, ",")
}

func findColumns(header []string, columns []Column) (map[string]int, error) {
	index := map[string]int{}
	var others []string
	for i, cell := range header {
		name := strings.ToLower(strings.TrimSpace(cell))
		k := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name || slices.Contains(c.Also, name) })
		if k < 0 {
			others = append(others, name)
			continue
		}
		if first, twice := index[columns[k].Name]; twice {
			return nil, msg.Errorf("the columns %q and %q both give the %s; remove one", header[first], cell, columns[k].Name)
		}
		index[columns[k].Name] = i
	}
	for _, c := range columns {
		if _, found := index[c.Name]; found {
			continue
		}
		if c.Required {
			return nil, msg.Errorf("there is no %s column; the first line must name the columns, as in %s", c.Name, required(columns))
		}
		if near := setting.Nearest(c.Name, others); near != "" && near[0] == c.Name[0] {
			return nil, msg.Errorf("unknown column %q; did you mean %s? If not, rename it", near, c.Name)
		}
	}
	return index, nil
}

// Time reads a time in any usual form. It is in location unless it states its own zone.
func Time(text string, location *time.Location) (int64, error) {
	ms, wall, ok := barfile.ParseTime(text)
	if !ok {
		return 0, msg.Errorf("%q is not a time; write 2024-03-04 or 2024-03-04 09:35:00", text)
	}
	if wall {
		t := time.UnixMilli(ms).UTC()
		ms = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), location).UnixMilli()
	}
	return ms, nil
}

// IsDate reports whether a text that [Time] accepts has no time of day.
func IsDate(text string) bool {
	ms, wall, _ := barfile.ParseTime(text)
	return wall && ms%(24*time.Hour).Milliseconds() == 0 && !strings.Contains(text, ":")
}
