package barfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// jsonStart matches the start of a document, and what a chat or a README may have put before it.
var jsonStart = regexp.MustCompile("^\ufeff?" + `(?:\s*(?://|` + "```" + `)[^\r\n]*[\r\n])*\s*(\{\s*["}]|\[\s*(?:[\[{"\]]|\d+\s*,))`)

func isJSON(start []byte) bool { return jsonStart.Match(start) }

// readJSON rewrites JSON as text and reads that. The rows may be arrays, objects or strings of
// values; they may be the document, one to a line, or wrapped in an object.
func readJSON(s source, o Options) (*Table, error) {
	start, err := s.bytesAt(0, min(s.size, 1024))
	if err != nil {
		return nil, err
	}
	from := int64(jsonStart.FindSubmatchIndex(start)[2])
	t := &text{head: head{options: o}, firstLine: 1, records: true}
	write := func(w *bufio.Writer) error {
		j := jsonRows{out: w, in: json.NewDecoder(io.NewSectionReader(s, from, s.size-from))}
		j.in.UseNumber()
		err := j.document(start[from:])
		if j.names != nil {
			t.firstLine = 0
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return errDamaged("JSON", msg.New("%v, near byte %d", err, from+max(syntax.Offset, j.in.InputOffset())))
		} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errDamaged("JSON", io.ErrUnexpectedEOF)
		}
		return err
	}
	return withCopy(s.name, unpackLimit(s.size), write, func(s source) (*Table, error) {
		t.source = s
		return t.read()
	})
}

type jsonRows struct {
	in    *json.Decoder
	out   *bufio.Writer
	names []string
	rows  int
}

var arrayOfRows = regexp.MustCompile(`^\[\s*([\[{\]]|"[^"]*,)`)

func (j *jsonRows) document(start []byte) error {
	if arrayOfRows.Match(start) { // read a row at a time, since it may be large
		if _, err := j.in.Token(); err != nil {
			return err
		}
		if err := j.values(j.row); err != nil {
			return err
		}
		if _, err := j.in.Token(); err != nil {
			return err
		}
	}
	return j.values(func(value any) error {
		if object, ok := value.(map[string]any); ok {
			if found, err := j.wrapped(object); found {
				return err
			}
		}
		if list, ok := value.([]any); ok && len(list) > 0 && isRow(list[0]) {
			return j.list(list)
		}
		return j.row(value)
	})
}

// values calls use on each value up to the end of the array or of the input.
func (j *jsonRows) values(use func(any) error) error {
	for j.in.More() {
		if next, _ := bufio.NewReaderSize(j.in.Buffered(), 16).Peek(3); bytes.Equal(next, []byte("```")) {
			return nil
		}
		var value any
		if err := j.in.Decode(&value); err != nil {
			return err
		}
		if err := use(value); err != nil {
			return err
		}
	}
	return nil
}

func isRow(value any) bool {
	switch value := value.(type) {
	case []any, map[string]any:
		return true
	case string:
		return strings.Count(value, ",") >= 4
	}
	return false
}

// wrapped looks for rows inside an object: a list of them, perhaps beside a list of headings, or
// one list for each column.
func (j *jsonRows) wrapped(object map[string]any) (found bool, err error) {
	keys := slices.Sorted(maps.Keys(object))
	if l, _ := newLayout(keys, nil); l.complete() {
		return j.columns(object, keys, keys[slices.Max(l.column[:Ask+1])])
	}
	for _, key := range keys {
		switch value := object[key].(type) {
		case []any:
			if len(value) > 0 && isRow(value[0]) {
				return true, j.table(object, value)
			}
		case map[string]any:
			if found, err := j.wrapped(value); found {
				return true, err
			}
		}
	}
	return false, nil
}

// table writes rows whose headings and index, as pandas and Tushare give them, lie beside them.
func (j *jsonRows) table(object map[string]any, rows []any) error {
	index, _ := object["index"].([]any)
	for _, key := range []string{"columns", "fields", "column"} {
		if names, ok := object[key].([]any); ok && j.rows == 0 {
			if len(index) == len(rows) {
				names = append([]any{""}, names...)
			}
			if err := j.header(jsonCells(names)); err != nil {
				return err
			}
		}
	}
	for i := range rows {
		if cells, ok := rows[i].([]any); ok && len(index) == len(rows) {
			rows[i] = append([]any{index[i]}, cells...)
		}
	}
	return j.list(rows)
}

// columns writes an object of columns: lists, or objects keyed by row as pandas writes them.
func (j *jsonRows) columns(object map[string]any, keys []string, model string) (found bool, err error) {
	var rows []any
	switch column := object[model].(type) {
	case []any:
		for i := range column {
			record := make(map[string]any)
			for _, key := range keys {
				if list, ok := object[key].([]any); ok && len(list) == len(column) {
					record[key] = list[i]
				}
			}
			rows = append(rows, record)
		}
	case map[string]any:
		byLength := func(a, b string) int { return 2*(len(a)-len(b)) + strings.Compare(a, b) }
		for _, index := range slices.SortedFunc(maps.Keys(column), byLength) {
			record := map[string]any{"": index}
			for _, key := range keys {
				cells, _ := object[key].(map[string]any)
				record[key] = cells[index]
			}
			rows = append(rows, record)
		}
	default:
		return false, nil
	}
	return true, j.list(rows)
}

func (j *jsonRows) list(rows []any) error {
	for _, value := range rows {
		if err := j.row(value); err != nil {
			return err
		}
	}
	return nil
}

func (j *jsonRows) header(names []string) error {
	j.names = names
	return writeRecord(j.out, names, 0)
}

func (j *jsonRows) row(value any) error {
	var cells []string
	switch value := value.(type) {
	case []any:
		cells = jsonCells(value)
	case map[string]any:
		if j.names == nil && j.rows == 0 {
			if err := j.header(slices.Sorted(maps.Keys(value))); err != nil {
				return err
			}
		}
		for _, name := range j.names {
			cells = append(cells, jsonCell(value[name]))
		}
	default:
		cells = strings.Split(jsonCell(value), ",")
	}
	j.rows++
	return writeRecord(j.out, cells, 0)
}

func jsonCells(values []any) []string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = jsonCell(value)
	}
	return cells
}

func jsonCell(value any) string {
	switch value := value.(type) {
	case json.Number:
		return string(value)
	case string:
		return value
	case bool:
		if value {
			return "1"
		}
		return "0"
	case nil:
		return "null"
	}
	return "{…}"
}
