package bar

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/chanlun-go/chanlun/internal/vector"
)

// This file is the one list of a bar's columns. Files, journals and hashes keep its order.

// The columns as files name them. Numbers also lists Factor, Dividend and Shares after these; no file holds them.
var (
	NumberNames = [...]string{"open", "high", "low", "close", "volume", "amount", "pre_close", "adj_factor", "limit_up", "limit_down", "funding", "pre_settle"}
	FlagNames   = [...]string{"suspended", "st", "roll"}
)

// Numbers returns the columns of [NumberNames], then Factor, Dividend and Shares.
func (c *Columns) Numbers() [len(NumberNames) + 3]*[]float64 {
	return [...]*[]float64{
		&c.Open, &c.High, &c.Low, &c.Close, &c.Volume,
		&c.Amount, &c.PreClose, &c.AdjFactor, &c.LimitUp, &c.LimitDown, &c.Funding, &c.PreSettle, &c.Factor, &c.Dividend, &c.Shares,
	}
}

// Numbers returns the fields of [NumberNames].
func (b *Bar) Numbers() [len(NumberNames)]*float64 {
	return [...]*float64{&b.Open, &b.High, &b.Low, &b.Close, &b.Volume, &b.Amount, &b.PreClose, &b.AdjFactor, &b.LimitUp, &b.LimitDown, &b.Funding, &b.PreSettle}
}

// Flags returns the columns of [FlagNames].
func (c *Columns) Flags() [len(FlagNames)]*[]bool { return [...]*[]bool{&c.Suspended, &c.ST, &c.Roll} }

// Flags returns the fields of [FlagNames].
func (b *Bar) Flags() [len(FlagNames)]*bool { return [...]*bool{&b.Suspended, &b.ST, &b.Roll} }

// Append adds a bar as a file would hold it. A column stays nil until some bar has a value in it.
func (c *Columns) Append(b *Bar) {
	row, numbers, flags := c.Len(), c.Numbers(), c.Flags()
	c.Time = append(c.Time, b.Time)
	for i, number := range b.Numbers() {
		extend(numbers[i], row, *number, math.NaN(), !math.IsNaN(*number))
	}
	for i, flag := range b.Flags() {
		extend(flags[i], row, *flag, false, *flag)
	}
}

// extend puts a value at the end of a column, which stays nil until one is present.
func extend[T any](column *[]T, row int, value, absent T, present bool) {
	if *column == nil && !present {
		return
	}
	for len(*column) < row {
		*column = append(*column, absent)
	}
	*column = append(*column, value)
}

// Hash returns the SHA-256 of the bars, in hexadecimal. It covers every column, Factor included, and
// not the file's format, so the same bars have the same hash in CSV and in Parquet.
func (c *Columns) Hash() string {
	const chunk = 128 // longer ones are no faster, and the buffer is garbage for every symbol
	digest := sha256.New()
	buffer := make([]byte, 0, 8*chunk)
	column := func(id byte, n int, word func(buffer []byte, from, to int) []byte) {
		digest.Write(binary.LittleEndian.AppendUint64(append(buffer[:0], id), uint64(n)))
		for from := 0; from < n; from += chunk {
			digest.Write(word(buffer[:0], from, min(from+chunk, n)))
		}
	}
	column(0, c.Len(), func(b []byte, from, to int) []byte {
		b = b[:8*(to-from)]
		for i, t := range c.Time[from:to] {
			binary.LittleEndian.PutUint64(b[8*i:], uint64(t))
		}
		return b
	})
	// Reports quote the hash, so a column that is added here must leave that of bars without it alone.
	const always = 12
	all := c.Numbers()
	all[always-1], all[always] = all[always], all[always-1] // Factor was hashed before there was a PreSettle
	addNumbers := func(id byte, numbers []float64) {
		column(id, len(numbers), func(b []byte, from, to int) []byte {
			if isHashedAsItLies(numbers[from:to]) {
				return unsafe.Slice((*byte)(unsafe.Pointer(&numbers[from])), 8*(to-from))
			}
			return appendBits(b, numbers[from:to])
		})
	}
	for k, values := range all {
		if *values != nil || k < always {
			addNumbers(byte(1+k), *values)
		}
	}
	for _, extra := range c.Extra {
		digest.Write([]byte(extra.Name))
		addNumbers(128, extra.Values)
	}
	for k, flags := range c.Flags() {
		column(byte(64+k), len(*flags), func(b []byte, from, to int) []byte {
			for _, set := range (*flags)[from:to] {
				if b = append(b, 0); set {
					b[len(b)-1] = 1
				}
			}
			return b
		})
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// isHashedAsItLies reports whether appendBits would only copy the memory of some numbers: none has a sign or is NaN.
func isHashedAsItLies(numbers []float64) bool {
	least, most := vector.Extremes(numbers, numbers, 0, 0)
	return !cpu.IsBigEndian && !math.Signbit(least) && !math.IsNaN(most)
}

// appendBits fills the room of an empty buffer with numbers, in one form for each value.
func appendBits(buffer []byte, numbers []float64) []byte {
	rest := buffer[:8*len(numbers)]
	for _, x := range numbers {
		word := math.Float64bits(x + 0)
		if math.IsNaN(x) {
			word = math.Float64bits(math.NaN()) // NaNs have many bit patterns
		}
		binary.LittleEndian.PutUint64(rest, word)
		rest = rest[8:]
	}
	return buffer[:8*len(numbers)]
}
