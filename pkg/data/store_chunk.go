package data

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

// This file unpacks the column chunks that barWriter writes, and no others. The library's reader of pages
// copies each and allocates each dictionary, which shows in a scan of a store.
// Damage gives an error or a panic, and callers catch both.

// chunk is one column of a row group. It is kept as it was stored, until a symbol's rows are asked for.
type chunk struct {
	rows    int
	indexed bool    // words index numbers or texts; otherwise there is a number or a time for each row
	words   []int32 // a null is the index of a NaN
	numbers []float64
	texts   []string
	times   []int64
}

// unpacker holds the scratch for unpacking chunks.
type unpacker struct {
	group, page, levels []byte
}

// unpack makes c the chunk whose pages are in stored.
func (u *unpacker) unpack(c *chunk, kind format.Type, codec format.CompressionCodec, stored []byte) error {
	*c = chunk{words: c.words[:0], numbers: c.numbers[:0], texts: c.texts[:0], times: c.times[:0]}
	for len(stored) > 0 {
		var header format.PageHeader
		in := new(thrift.CompactProtocol).NewReaderFromBytes(stored)
		err := thrift.NewDecoder(in).Decode(&header)
		if err != nil {
			return err
		}
		stored = stored[in.BytesRead():]
		page := stored[:header.CompressedPageSize]
		if stored = stored[len(page):]; crc32.ChecksumIEEE(page) != uint32(header.CRC) {
			return errChanged
		}
		if codec != format.Uncompressed {
			// No checksum covers the codec, and Snappy would take any first bytes as the size to allocate.
			if size, _ := binary.Uvarint(page); size != uint64(header.UncompressedPageSize) {
				return errChanged
			}
			if u.page, err = parquet.Snappy.Decode(u.page[:0], page); err != nil {
				return err
			}
			page = u.page
		}
		if header.Type == format.DictionaryPage {
			c.setDictionary(kind, page)
		} else if err := u.addPage(c, kind, page, int(header.DataPageHeader.V.NumValues)); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunk) setDictionary(kind format.Type, page []byte) {
	if c.indexed = true; kind == format.Double {
		c.numbers = append(append(c.numbers, arrow.GetData[float64](page)...), math.NaN())
		return
	}
	for len(page) > 0 {
		end := 4 + binary.LittleEndian.Uint32(page)
		c.texts, page = append(c.texts, string(page[4:end])), page[end:]
	}
}

// addPage appends a page of so many rows.
func (u *unpacker) addPage(c *chunk, kind format.Type, page []byte, rows int) (err error) {
	known := rows
	if kind == format.Double || kind == format.Boolean { // the symbol and the time are never null
		end := 4 + binary.LittleEndian.Uint32(page)
		if u.levels, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(u.levels, page[4:end]); err != nil || len(u.levels) < rows {
			return errChanged
		}
		u.levels, page = u.levels[:rows], page[end:]
		known = bytes.Count(u.levels, []byte{1})
	}
	switch c.rows += rows; {
	case c.indexed:
		words, err := parquet.RLEDictionary.DecodeInt32(c.words[len(c.words):], page) // in place, if there is room
		if err != nil || len(words) < known {
			return errChanged
		}
		c.words = spread(append(c.words, words[:known]...), u.levels, rows-known, int32(len(c.numbers)-1))
	case kind == format.Boolean:
		for i := range known {
			c.numbers = append(c.numbers, float64(page[i/8]>>(i%8)&1))
		}
		c.numbers = spread(c.numbers, u.levels, rows-known, math.NaN())
	case len(page) != 8*known:
		return errChanged
	case kind == format.Int64:
		c.times = append(c.times, arrow.GetData[int64](page)...)
	default:
		c.numbers = spread(append(c.numbers, arrow.GetData[float64](page)...), u.levels, rows-known, math.NaN())
	}
	return nil
}

// spread moves the known values of a page, which end a column, to their rows, and puts its nulls between them.
func spread[T any](column []T, levels []byte, nulls int, null T) []T {
	column = slices.Grow(column, nulls)[:len(column)+nulls]
	for i, level := len(column)-1, len(levels)-1; nulls > 0; i, level = i-1, level-1 {
		if levels[level] == 0 {
			column[i], nulls = null, nulls-1
		} else {
			column[i] = column[i-nulls]
		}
	}
	return column
}

// appendNumbers copies some rows onto the end of a column.
func (c *chunk) appendNumbers(column []float64, from, to int) []float64 {
	if c.indexed {
		return decode.AppendWords(column, c.numbers, c.words[from:to])
	}
	return append(column, c.numbers[from:to]...)
}
