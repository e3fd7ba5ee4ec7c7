package decode

import (
	"encoding/binary"
	"errors"
	"io"
	"math/big"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow/float16"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// arrowSchemaKey is where pandas and polars keep the types that Parquet lacks, zones among them.
const arrowSchemaKey = "ARROW:schema"

func errBadLength() error { return msg.Errorf("a stated length is impossible") }

// parquetColumn is a top-level column and how its stored values become a vector's.
type parquetColumn struct {
	*parquet.Column
	unit     int64 // of a time, in nanoseconds
	scale    int   // of a decimal
	decimal  bool
	unsigned bool
}

func readParquet(s source, o Options) (_ *Table, err error) {
	defer guard("Parquet", &err)
	if err := checkParquetFooter(s); err != nil {
		return nil, errDamaged("Parquet", err)
	}
	file, err := openParquet(s)
	if err != nil {
		return nil, errDamaged("Parquet", err)
	}
	if file.NumRows() < 0 || file.NumRows()*8 > tabular.UnpackLimit(s.size) || file.NumRows() > maxRows {
		return nil, errDamaged("Parquet", errBadLength())
	}
	f := &typedFile{}
	f.meta, _ = file.Lookup(metaKey)
	zones := storedZones(file)
	var columns []parquetColumn
	for _, column := range file.Root().Columns() {
		c, v := describeParquet(column)
		name, stored := zones[v.name]
		if c.isInt96() && (name != "" || !stored && strings.HasPrefix(file.Metadata().CreatedBy, "parquet-mr")) {
			v.kind = instants // INT96 does not say; Spark and Hive always write UTC
		}
		if v.maybeUTC = c.isInt96() && !stored; v.kind == instants {
			v.zone = literal.LoadZone(name)
		}
		columns, f.vectors = append(columns, c), append(f.vectors, v)
	}
	f.load = func(wanted []int) error {
		var done atomic.Int64
		return each(len(wanted), func(k int) error {
			err := columns[wanted[k]].load(&f.vectors[wanted[k]], file, s)
			if o.Progress != nil {
				o.Progress(done.Add(1), int64(len(wanted)))
			}
			return err
		})
	}
	return f.read(s.name, o)
}

func (c parquetColumn) isInt96() bool { return c.Leaf() && c.Type().Kind() == parquet.Int96 }

// checkParquetFooter walks the footer without keeping anything, which proves that its lists are as
// long as they claim before the library allocates them.
func checkParquetFooter(s source) error {
	tail, err := s.bytesAt(s.size-8, 8)
	if err != nil || string(tail[4:]) != "PAR1" {
		return io.ErrUnexpectedEOF
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	footer, err := s.bytesAt(s.size-8-size, size)
	if err != nil {
		return err
	}
	return thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(footer)).Decode(&struct{}{})
}

func describeParquet(column *parquet.Column) (c parquetColumn, v vector) {
	c, v = parquetColumn{Column: column}, vector{name: column.Name()}
	if !column.Leaf() || column.Repeated() {
		return c, v
	}
	switch column.Type().Kind() {
	case parquet.Int32, parquet.Int64:
		v.kind = integers
	case parquet.Int96:
		v.kind = wallTimes
	case parquet.ByteArray:
		v.kind = texts
	case parquet.Boolean, parquet.Float, parquet.Double:
		v.kind = numbers
	}
	if column.Type().LogicalType() == nil {
		return c, v
	}
	switch logical := column.Type().LogicalType().Value.(type) {
	case *format.DecimalType:
		v.kind, c.decimal, c.scale = numbers, true, int(logical.Scale)
	case *format.Float16Type:
		v.kind = numbers
	case *format.IntType:
		c.unsigned = !logical.IsSigned
	case *format.DateType:
		v.kind, c.unit = wallTimes, zone.Day*1e6
	case *format.TimeType:
		v.kind, c.unit = clocks, parquetUnit(logical.Unit)
	case *format.TimestampType:
		if v.kind, c.unit = wallTimes, parquetUnit(logical.Unit); logical.IsAdjustedToUTC {
			v.kind = instants
		}
	}
	return c, v
}

func parquetUnit(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e6
	case *format.MicroSeconds:
		return 1e3
	}
	return 1
}

func (c parquetColumn) load(v *vector, file *parquet.File, s source) (err error) {
	defer guard("Parquet", &err)
	var rows int64
	for _, group := range file.Metadata().RowGroups {
		chunk := &group.Columns[c.Index()].MetaData
		if chunk.Codec == format.Lz4 || chunk.Codec == format.LZO {
			return msg.Errorf("it is packed with Hadoop's %s, which is not read; write it again with snappy or zstd", chunk.Codec)
		}
		if err := checkPages(s, chunk, group.NumRows); err != nil {
			return errDamaged("Parquet", err)
		}
		rows += group.NumRows
	}
	if rows != file.NumRows() {
		return errDamaged("Parquet", errBadLength())
	}
	v.reserve(int(rows))
	for _, group := range file.RowGroups() {
		err := c.loadChunk(v, group.ColumnChunks()[c.Index()].Pages())
		if err != nil && c.isInt96() && strings.HasPrefix(file.Metadata().CreatedBy, "fastparquet") {
			return msg.Errorf("fastparquet pads INT96 times in a way that is not read; write the file again without times=\"int96\"")
		} else if err != nil {
			return errDamaged("Parquet", err)
		}
	}
	if int64(v.len()) != rows {
		return errDamaged("Parquet", errBadLength())
	}
	return nil
}

// checkPages walks the page headers of a column chunk, because the library allocates what they claim.
func checkPages(s source, chunk *format.ColumnMetaData, rows int64) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	if at < 0 || at > s.size || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > s.size-at {
		return errBadLength()
	}
	for end := at + chunk.TotalCompressedSize; at < end; {
		header, size, body, err := pageHeaderAt(s, at, end)
		if err != nil {
			return err
		}
		packed, unpacked := int64(header.CompressedPageSize), int64(header.UncompressedPageSize)
		values := int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues)
		if packed < 0 || packed > end-at-size || unpacked > min(chunk.TotalUncompressedSize, tabular.UnpackLimit(packed)) ||
			values < 0 || values > rows || int64(header.DictionaryPageHeader.V.NumValues) > unpacked {
			return errBadLength()
		}
		if claimed, _ := binary.Uvarint(body); chunk.Codec == format.Snappy && !header.DataPageHeaderV2.Valid && packed > 0 && claimed != uint64(unpacked) {
			return errBadLength()
		}
		if chunk.Codec == format.Lz4Raw {
			if err := checkLZ4(s, at+size, header); err != nil {
				return err
			}
		}
		at, rows = at+size+packed, rows-values
	}
	if rows != 0 {
		return errBadLength()
	}
	return nil
}

// checkLZ4 unpacks a page on trial. The library answers a damaged one by doubling its buffer for ever.
func checkLZ4(s source, at int64, header format.PageHeader) error {
	v2 := header.DataPageHeaderV2.V
	if packed, stated := v2.IsCompressed.Get(); stated && !packed {
		return nil
	}
	levels := int64(v2.RepetitionLevelsByteLength) + int64(v2.DefinitionLevelsByteLength)
	data, err := s.bytesAt(at+levels, int64(header.CompressedPageSize)-levels)
	if err == nil {
		_, err = lz4.UncompressBlock(data, make([]byte, header.UncompressedPageSize))
	}
	return err
}

// pageHeaderAt returns a page's header, the header's size, and the first bytes of the page.
func pageHeaderAt(s source, at, end int64) (header format.PageHeader, size int64, body []byte, err error) {
	for window := int64(512); ; window *= 64 {
		data, err := s.bytesAt(at, min(window, end-at))
		if err != nil {
			return header, 0, nil, err
		}
		r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
		err = thrift.NewDecoder(r).Decode(&header)
		if n := r.BytesRead(); window >= end-at || window > maxLine || err == nil && n+binary.MaxVarintLen32 <= len(data) {
			return header, int64(n), data[min(n, len(data)):], err
		}
	}
}

func (c parquetColumn) loadChunk(v *vector, pages parquet.Pages) error {
	defer pages.Close()
	var dictionary *vector
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if page.Dictionary() != nil && dictionary == nil {
			dictionary = &vector{kind: v.kind}
			words := page.Dictionary().Page()
			c.decode(dictionary, words.Data(), int(words.NumValues()))
		}
		c.loadPage(v, page, dictionary)
		parquet.Release(page)
	}
}

func (c parquetColumn) loadPage(v *vector, page parquet.Page, dictionary *vector) {
	present := v
	if page.NumNulls() > 0 {
		present = &vector{kind: v.kind}
	}
	data, n := page.Data(), int(page.NumValues()-page.NumNulls())
	switch {
	case page.Dictionary() == nil:
		c.decode(present, data, n)
	case v.kind == numbers:
		present.floats = AppendWords(present.floats, dictionary.floats, data.Int32()[:n])
	default:
		for _, i := range data.Int32()[:n] {
			present.addFrom(dictionary, int(i))
		}
	}
	if present == v {
		return
	}
	next := 0
	for _, level := range page.DefinitionLevels() {
		if level == 0 {
			v.addNull()
		} else {
			v.addFrom(present, next)
			next++
		}
	}
}

// AppendWords appends the numbers that stand at some indices of a dictionary.
func AppendWords(dst, dictionary []float64, indices []int32) []float64 {
	dst = slices.Grow(dst, len(indices))
	room := dst[len(dst):][:len(indices)]
	for k, i := range indices {
		room[k] = dictionary[i]
	}
	return dst[:len(dst)+len(indices)]
}

// decode appends n stored values to v.
func (c parquetColumn) decode(v *vector, data encoding.Values, n int) {
	if n == 0 {
		return
	}
	switch data.Kind() {
	case encoding.Double:
		v.floats = append(v.floats, data.Double()[:n]...)
	case encoding.Float:
		for _, x := range data.Float()[:n] {
			v.floats = append(v.floats, FromFloat32(x))
		}
	case encoding.Boolean:
		for i := range n {
			v.floats = append(v.floats, float64(data.Boolean()[i/8]>>(i%8)&1))
		}
	case encoding.Int32:
		for _, x := range data.Int32()[:n] {
			if c.unsigned {
				c.addInteger(v, int64(uint32(x)))
			} else {
				c.addInteger(v, int64(x))
			}
		}
	case encoding.Int64:
		if c.unit == 1e6 {
			v.ints = append(v.ints, data.Int64()[:n]...)
			break
		}
		for _, x := range data.Int64()[:n] {
			c.addInteger(v, x)
		}
	case encoding.Int96: // nanoseconds of the day, then the Julian day
		for _, x := range data.Int96()[:n] {
			v.ints = append(v.ints, (int64(x[2])-2440588)*zone.Day+(int64(x[1])<<32|int64(x[0]))/1e6)
		}
	case encoding.ByteArray:
		all, offsets := data.ByteArray()
		for i := range n {
			c.addBytes(v, all[offsets[i]:offsets[i+1]])
		}
	case encoding.FixedLenByteArray:
		all, size := data.FixedLenByteArray()
		for value := range slices.Chunk(all[:n*size], size) {
			c.addBytes(v, value)
		}
	}
}

func (c parquetColumn) addInteger(v *vector, x int64) {
	switch {
	case c.decimal:
		v.floats = append(v.floats, fromDecimal(big.NewInt(x), c.scale))
	case c.unit != 0:
		v.ints = append(v.ints, toMillis(x, c.unit))
	default:
		v.addInteger(x)
	}
}

func (c parquetColumn) addBytes(v *vector, value []byte) {
	switch {
	case c.decimal: // big-endian two's complement
		unscaled := new(big.Int).SetBytes(value)
		if len(value) > 0 && value[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		v.floats = append(v.floats, fromDecimal(unscaled, c.scale))
	case v.kind == numbers:
		v.floats = append(v.floats, float64(float16.FromLEBytes(value).Float32()))
	default:
		v.addText(value)
	}
}
