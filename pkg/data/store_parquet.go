package data

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

// A file of bars is cut into row groups between symbols, so one symbol is read by unpacking one group.
const groupsKey = "chanlun.last_symbols" // the last symbol of each group, in the file's metadata

// groupRows returns the least rows of a group. Large ones are unpacked faster, but a reader holds two of each
// file, and intraday bars have many files.
func groupRows(period Period) int {
	if period.Intraday() {
		return 2048
	}
	return 8192
}

// barFile reads a file of bars. It keeps the last groups that it read, since symbols are mostly asked for in order.
type barFile struct {
	footer func() (barFooter, error)
	mu     sync.Mutex
	recent [2]*barGroup
}

type barFooter struct {
	*parquet.File
	last  []string
	bytes *groupReader
}

type barGroup struct {
	index   int
	symbols []string
	starts  []int // of each symbol's rows, and then their end
	rows    storedRows
}

func newBarFile(file io.ReaderAt, size int64) *barFile {
	return &barFile{footer: sync.OnceValues(func() (f barFooter, err error) {
		defer catchDamage(&err)
		f.bytes = &groupReader{file: file}
		if f.File, err = parquet.OpenFile(f.bytes, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
			return f, err
		}
		if text, _ := f.Lookup(groupsKey); json.Unmarshal([]byte(text), &f.last) != nil || len(f.last) != len(f.RowGroups()) {
			return f, errChanged
		}
		return f, nil
	})}
}

// groupReader is a file, of which one row group is held in memory. The library would read it in a score of pieces.
type groupReader struct {
	file io.ReaderAt
	from int64
	held []byte
}

// hold reads a group, unless it is too large to repay that. A fault is met again when the library reads.
func (r *groupReader) hold(group *format.RowGroup) {
	const most = 1 << 20
	if r.from, r.held = group.FileOffset, r.held[:0]; group.TotalCompressedSize > 0 && group.TotalCompressedSize <= most {
		r.held = slices.Grow(r.held, int(group.TotalCompressedSize))[:group.TotalCompressedSize]
		n, _ := r.file.ReadAt(r.held, r.from)
		r.held = r.held[:n]
	}
}

func (r *groupReader) ReadAt(p []byte, offset int64) (int, error) {
	if at := offset - r.from; at >= 0 && at+int64(len(p)) <= int64(len(r.held)) {
		return copy(p, r.held[at:]), nil
	}
	return r.file.ReadAt(p, offset)
}

// catchDamage is deferred around the Parquet library, which panics on some damaged files.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = msg.Unreadable(cause)
	}
}

// appendRows copies a symbol's rows onto the end of dst.
func (f *barFile) appendRows(dst *storedRows, symbol string) error {
	footer, err := f.footer()
	index, _ := slices.BinarySearch(footer.last, symbol)
	if err != nil || index == len(footer.last) {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if g := f.recent[0]; g == nil || g.index != index {
		if g = f.recent[1]; g == nil || g.index != index {
			if g, err = readBarGroup(footer, index, g); err != nil {
				f.recent[1] = nil
				return err
			}
		}
		f.recent = [2]*barGroup{g, f.recent[0]}
	}
	g := f.recent[0]
	if i, found := slices.BinarySearch(g.symbols, symbol); found {
		dst.append(g.rows.slice(g.starts[i], g.starts[i+1]))
	}
	return nil
}

// readBarGroup takes the memory of reuse, which is another group of the file or nil.
func readBarGroup(file barFooter, index int, reuse *barGroup) (g *barGroup, err error) {
	defer catchDamage(&err)
	if g = (&barGroup{index: index}); reuse != nil {
		g.rows = reuse.rows
		g.rows.time = g.rows.time[:0]
		for field, column := range g.rows.values {
			g.rows.values[field] = column[:0]
		}
	}
	file.bytes.hold(&file.Metadata().RowGroups[index])
	group, fields := file.RowGroups()[index], file.Schema().Fields()
	for k, chunk := range group.ColumnChunks() {
		rows := 0
		err := eachPage(chunk, func(page parquet.Page) {
			switch data := page.Data(); k {
			case 0:
				last := int32(-1)
				for i, word := range data.Int32()[:page.NumValues()] {
					if word != last {
						g.symbols, g.starts, last = append(g.symbols, string(page.Dictionary().Index(word).ByteArray())), append(g.starts, rows+i), word
					}
					if n := len(g.symbols); n > 1 && g.symbols[n-1] == g.symbols[n-2] { // it goes on from the last page
						g.symbols, g.starts = g.symbols[:n-1], g.starts[:n-1]
					}
				}
			case 1:
				g.rows.time = append(g.rows.time, data.Int64()[:page.NumValues()]...)
			default:
				column := &g.rows.values[slices.Index(storedNames, fields[k].Name())]
				*column = appendPage(*column, page)
			}
			rows += int(page.NumValues())
		})
		if err != nil {
			return nil, err
		} else if int64(rows) != group.NumRows() {
			return nil, errChanged
		}
	}
	g.starts = append(g.starts, g.rows.len())
	return g, nil
}

// storedNames holds the name of each column of storedRows.
var storedNames = func() (names []string) {
	for field := decode.Open; field <= decode.Roll; field++ {
		names = append(names, field.String())
	}
	return names
}()

func eachPage(chunk parquet.ColumnChunk, visit func(parquet.Page)) error {
	pages := chunk.Pages()
	defer pages.Close()
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(page)
		parquet.Release(page)
	}
}

// appendPage appends a page of numbers or flags, with NaN for null.
func appendPage(column []float64, page parquet.Page) []float64 {
	data, start, known := page.Data(), len(column), int(page.NumValues()-page.NumNulls())
	column = slices.Grow(column, int(page.NumValues()))[:start+int(page.NumValues())]
	added := column[start:]
	switch {
	case page.Type().Kind() == parquet.Boolean:
		for i := range known {
			added[i] = float64(data.Boolean()[i/8] >> (i % 8) & 1)
		}
	case page.Dictionary() != nil:
		words := page.Dictionary().Page().Data()
		numbers := words.Double()
		for i, word := range data.Int32()[:known] {
			added[i] = numbers[word]
		}
	default:
		copy(added, data.Double()[:known])
	}
	// The known values are spread to their rows, from the last.
	for i, levels := len(added)-1, page.DefinitionLevels(); known <= i; i-- {
		if levels[i] == 0 {
			added[i] = math.NaN()
		} else {
			added[i], known = added[known-1], known-1
		}
	}
	return column
}

// barWriter writes a file of bars, a symbol at a time and in order.
type barWriter struct {
	out     *parquet.GenericWriter[any]
	fields  []int
	last    []string
	pending int // rows in the open group
	least   int // that end one
	values  []parquet.Value
}

func newBarWriter(out io.Writer, period Period, columns []string) *barWriter {
	w := &barWriter{least: groupRows(period)}
	names := append([]string{"symbol", "time"}, columns...)
	nodes := []parquet.Node{
		parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
		parquet.Encoded(parquet.TimestampAdjusted(parquet.Millisecond, false), &parquet.Plain),
	}
	for _, name := range columns {
		field, kind := slices.Index(storedNames, name), parquet.DoubleType
		if field >= int(decode.Suspended) {
			kind = parquet.BooleanType
		}
		node := parquet.Leaf(kind)
		if field <= int(decode.Close) || field == int(decode.PreClose) || field == int(decode.AdjFactor) { // these repeat, and Snappy is slow to unpack them
			node = parquet.Encoded(node, &parquet.RLEDictionary)
		}
		w.fields, nodes = append(w.fields, field), append(nodes, parquet.Optional(node))
	}
	// Zstandard would save disk, and slow every pass over the market.
	w.out = parquet.NewGenericWriter[any](out, decode.ParquetSchema(names, nodes), parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1),
		parquet.CreatedBy("chanlun", "1", "0"))
	return w
}

func (w *barWriter) write(symbol string, rows storedRows) error {
	if rows.len() == 0 {
		return nil
	}
	name := parquet.ByteArrayValue([]byte(symbol)).Level(0, 0, 0)
	for k, column := range w.out.ColumnWriters() {
		w.values = w.values[:0]
		for i, t := range rows.time {
			value := name
			if k == 1 {
				value = parquet.Int64Value(t).Level(0, 0, k)
			} else if k > 1 {
				value = storedValue(w.fields[k-2], rows.at(w.fields[k-2], i), k)
			}
			w.values = append(w.values, value)
		}
		if _, err := column.WriteRowValues(w.values); err != nil {
			return err
		}
	}
	if w.pending == 0 {
		w.last = append(w.last, "")
	}
	if w.last[len(w.last)-1], w.pending = symbol, w.pending+rows.len(); w.pending < w.least {
		return nil
	}
	w.pending = 0
	return w.out.Flush()
}

func storedValue(field int, x float64, column int) parquet.Value {
	switch {
	case math.IsNaN(x):
		return parquet.NullValue().Level(0, 0, column)
	case field >= int(decode.Suspended):
		return parquet.BooleanValue(x > 0).Level(0, 1, column)
	}
	return parquet.DoubleValue(x).Level(0, 1, column)
}

func (w *barWriter) close() error {
	text, _ := json.Marshal(w.last) // strings cannot fail
	w.out.SetKeyValueMetadata(groupsKey, string(text))
	return w.out.Close()
}
