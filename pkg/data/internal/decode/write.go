package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/parquet-go/parquet-go"
)

// batchRows is the size of a Parquet row group and of an Arrow batch.
const batchRows = 1 << 18

// Metadata returns what a typed file keeps of m, for a schema.
func (m Meta) Metadata() *arrow.Metadata {
	text, _ := json.Marshal(storedMeta{metaVersion, m}) // strings and flags cannot fail
	return new(arrow.NewMetadata([]string{metaKey}, []string{string(text)}))
}

// eachBatch calls write on each piece of the records.
func eachBatch(records []arrow.Record, write func(arrow.Record) error) error {
	for _, record := range records {
		for from := int64(0); from < record.NumRows(); from += batchRows {
			if err := write(record.NewSlice(from, min(from+batchRows, record.NumRows()))); err != nil {
				return err
			}
		}
	}
	return nil
}

// position lets the Arrow writer ask how much it has written, which is all it uses Seek for.
type position struct {
	io.Writer
	written int64
}

func (p *position) Write(b []byte) (int, error) {
	n, err := p.Writer.Write(b)
	p.written += int64(n)
	return n, err
}

func (p *position) Seek(int64, int) (int64, error) { return p.written, nil }

// WriteArrow writes records of one schema as an Arrow IPC file, also known as Feather.
func WriteArrow(w io.Writer, records []arrow.Record) error {
	out, err := ipc.NewFileWriter(&position{Writer: w}, ipc.WithSchema(records[0].Schema()))
	if err != nil {
		return err
	}
	return errors.Join(eachBatch(records, out.Write), out.Close())
}

// orderedGroup is a Parquet group whose columns keep their order; the library's sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// parquetSchema takes the first of a file's records.
func parquetSchema(record arrow.Record) *parquet.Schema {
	var (
		names []string
		nodes []parquet.Node
	)
	for i, field := range record.Schema().Fields() {
		node := parquet.Leaf(parquet.DoubleType)
		switch t := field.Type.(type) {
		case *arrow.Float64Type:
			if repeats(record.Column(i).(*array.Float64).Float64Values()) {
				node = parquet.Encoded(node, &parquet.RLEDictionary)
			}
		case *arrow.TimestampType:
			node = parquet.TimestampAdjusted(parquet.Millisecond, t.TimeZone != "")
		case *arrow.BooleanType:
			node = parquet.Leaf(parquet.BooleanType)
		case *arrow.StringType:
			node = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
		}
		names, nodes = append(names, field.Name), append(nodes, node)
	}
	return ParquetSchema(names, nodes)
}

// repeats reports whether most of a column's first values have come before, as prices on a tick have. In a
// dictionary they take less room, and are read faster.
func repeats(values []float64) bool {
	values = values[:min(len(values), batchRows/4)]
	distinct := map[uint64]struct{}{}
	for _, x := range values {
		distinct[math.Float64bits(x)] = struct{}{}
	}
	return 2*len(distinct) < len(values)
}

// ParquetSchema returns the schema of a file of bars with these columns, in this order.
func ParquetSchema(names []string, nodes []parquet.Node) *parquet.Schema {
	group := orderedGroup{Group: parquet.Group{}}
	for i, name := range names {
		group.Group[name] = nodes[i]
		group.fields = append(group.fields, parquet.Group{name: nodes[i]}.Fields()[0])
	}
	return parquet.NewSchema("bars", group)
}

// WriteParquet writes records of one schema, without nulls, as a Parquet file packed with Snappy.
func WriteParquet(w io.Writer, records []arrow.Record) error {
	schema := records[0].Schema()
	var encoded bytes.Buffer
	if err := ipc.NewWriter(&encoded, ipc.WithSchema(schema)).Close(); err != nil {
		return err
	}
	meta, _ := schema.Metadata().GetValue(metaKey)
	out := parquet.NewWriter(w, parquetSchema(records[0]), parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1),
		parquet.CreatedBy("chanlun", "1", "0"), parquet.KeyValueMetadata(metaKey, meta),
		parquet.KeyValueMetadata(arrowSchemaKey, base64.StdEncoding.EncodeToString(encoded.Bytes())))
	pending := int64(0)
	err := eachBatch(records, func(batch arrow.Record) error {
		for i, column := range out.ColumnWriters() {
			if err := writeColumn(column, batch.Column(i), i); err != nil {
				return err
			}
		}
		if pending += batch.NumRows(); pending < batchRows {
			return nil
		}
		pending = 0
		return out.Flush()
	})
	return errors.Join(err, out.Close())
}

func writeColumn(w *parquet.ColumnWriter, column arrow.Array, index int) error {
	values := make([]parquet.Value, 0, 1024)
	for i := range column.Len() {
		var value parquet.Value
		switch a := column.(type) {
		case *array.Float64:
			value = parquet.DoubleValue(a.Value(i))
		case *array.Timestamp:
			value = parquet.Int64Value(int64(a.Value(i)))
		case *array.Boolean:
			value = parquet.BooleanValue(a.Value(i))
		case *array.String:
			value = parquet.ByteArrayValue([]byte(a.Value(i)))
		}
		if values = append(values, value.Level(0, 0, index)); len(values) == cap(values) || i == column.Len()-1 {
			if _, err := w.WriteRowValues(values); err != nil {
				return err
			}
			values = values[:0]
		}
	}
	return nil
}
