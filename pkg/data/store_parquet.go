package data

import (
	"cmp"
	"encoding/json"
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
	file   io.ReaderAt
	size   int64
	footer func() (barFooter, error)
	mu     sync.Mutex
	recent [2]*barGroup
}

type barFooter struct {
	groups []format.RowGroup
	last   []string
	fields []int         // of the columns after the symbol and the time
	kinds  []format.Type // of every column
}

type barGroup struct {
	index  int
	chunks []chunk // the symbol, the time, and the footer's fields
}

func newBarFile(file io.ReaderAt, size int64) *barFile {
	return &barFile{file: file, size: size, footer: sync.OnceValues(func() (f barFooter, err error) {
		defer catchDamage(&err)
		opened, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err != nil {
			return f, err
		}
		f.groups = opened.Metadata().RowGroups
		if text, _ := opened.Lookup(groupsKey); json.Unmarshal([]byte(text), &f.last) != nil || len(f.last) != len(f.groups) {
			return f, errChanged
		}
		f.kinds = []format.Type{format.ByteArray, format.Int64}
		for _, column := range opened.Schema().Fields()[2:] {
			field := slices.Index(storedNames, column.Name())
			f.fields, f.kinds = append(f.fields, field), append(f.kinds, *storedType(field).PhysicalType())
		}
		return f, nil
	})}
}

// catchDamage is deferred around the reading of Parquet, which panics on some damaged files.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = msg.Unreadable(cause)
	}
}

// appendRows copies a symbol's rows onto the end of dst.
func (f *barFile) appendRows(dst *storedRows, symbol string) (err error) {
	footer, err := f.footer()
	index, _ := slices.BinarySearch(footer.last, symbol)
	if err != nil || index == len(footer.last) {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	defer catchDamage(&err)
	if g := f.recent[0]; g == nil || g.index != index {
		if g = cmp.Or(f.recent[1], &barGroup{index: -1}); g.index != index {
			if err := f.readGroup(g, &footer, index); err != nil {
				return err
			}
		}
		f.recent = [2]*barGroup{g, f.recent[0]}
	}
	g := f.recent[0]
	if word, found := slices.BinarySearch(g.chunks[0].texts, symbol); found { // symbols are written in order, and so numbered
		from, _ := slices.BinarySearch(g.chunks[0].words, int32(word))
		to, _ := slices.BinarySearch(g.chunks[0].words, int32(word)+1)
		for k, field := range footer.fields {
			dst.values[field] = g.chunks[2+k].appendNumbers(dst.column(field), from, to)
		}
		dst.appendTimes(g.chunks[1].times[from:to])
	}
	return nil
}

var spareUnpackers = sync.Pool{New: func() any { return new(unpacker) }}

// readGroup reads a group into the memory of g, which is another of the file or new.
func (f *barFile) readGroup(g *barGroup, footer *barFooter, index int) error {
	u, group := spareUnpackers.Get().(*unpacker), &footer.groups[index]
	defer spareUnpackers.Put(u)
	if g.index = -1; g.chunks == nil {
		g.chunks = make([]chunk, len(footer.kinds))
	}
	if group.TotalCompressedSize > f.size {
		return errChanged
	}
	u.group = slices.Grow(u.group[:0], int(group.TotalCompressedSize))[:group.TotalCompressedSize]
	if n, err := f.file.ReadAt(u.group, group.FileOffset); n < len(u.group) {
		return err
	}
	stored := u.group
	for k := range g.chunks {
		meta := &group.Columns[k].MetaData
		if err := u.unpack(&g.chunks[k], footer.kinds[k], meta.Codec, stored[:meta.TotalCompressedSize]); err != nil {
			return err
		} else if int64(g.chunks[k].rows) != group.NumRows {
			return errChanged
		}
		stored = stored[meta.TotalCompressedSize:]
	}
	g.index = index
	return nil
}

// storedNames holds the name of each column of storedRows.
var storedNames = func() (names []string) {
	for field := decode.Open; field <= decode.Roll; field++ {
		names = append(names, field.String())
	}
	return names
}()

func storedType(field int) parquet.Type {
	if field >= int(decode.Suspended) {
		return parquet.BooleanType
	}
	return parquet.DoubleType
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
		field := slices.Index(storedNames, name)
		node := parquet.Leaf(storedType(field))
		if field <= int(decode.Close) || field == int(decode.PreClose) || field == int(decode.AdjFactor) { // these repeat
			node = parquet.Encoded(node, &parquet.RLEDictionary)
		}
		// Snappy would save a third of a daily bar's size, and slow a scan by a quarter. Intraday bars are too many to leave unpacked.
		if storedType(field) == parquet.DoubleType && !period.Intraday() {
			node = parquet.Compressed(node, &parquet.Uncompressed)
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
