package journal

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// Bar is a closed bar as it was given. Only one from a Source has a Factor, a Dividend or Shares.
type Bar struct {
	Symbol string
	Number int
	data.Bar
}

// Change is a column in which two bars differ.
type Change struct {
	Column   string
	Was, Now any // a number or a flag
}

// Compare returns the first column in which now differs from b, or nil.
func (b Bar) Compare(now data.Bar) *Change {
	numbers, flags := now.Numbers(), now.Flags()
	for i, was := range b.Numbers() {
		unread := was == &b.PreSettle && math.IsNaN(*was) // the first release's journals lack this column
		if !unread && cmp.Compare(*was, *numbers[i]) != 0 {
			return &Change{bar.NumberNames[i], *was, *numbers[i]}
		}
	}
	if factor := cmp.Or(now.Factor, 1); b.Factor != factor {
		return &Change{"factor", b.Factor, factor}
	}
	for i, was := range b.Flags() {
		if *was != *flags[i] {
			return &Change{bar.FlagNames[i], *was, *flags[i]}
		}
	}
	return nil
}

// numbersOf lists the numbers of a bar in their stored order. New ones go at the end, in a new format.
func numbersOf(b *data.Bar) [15]*float64 {
	return [...]*float64{&b.Open, &b.High, &b.Low, &b.Close, &b.Volume, &b.Amount, &b.PreClose, &b.AdjFactor, &b.LimitUp, &b.LimitDown, &b.Funding, &b.PreSettle, &b.Factor, &b.Dividend, &b.Shares}
}

// absent returns the value that one of a bar's numbers has when it is not stored.
func absent(b *data.Bar, number *float64) float64 {
	switch number {
	case &b.Factor:
		return 1
	case &b.Dividend, &b.Shares:
		return 0
	}
	return math.NaN()
}

// appendFields writes a byte of flags, the numbers up to the last that is present, and a CRC-32, all
// little-endian.
func appendFields(dst []byte, b *data.Bar) []byte {
	start, flags := len(dst), byte(0)
	for i, flag := range b.Flags() {
		if *flag {
			flags |= 1 << i
		}
	}
	dst = append(dst, flags)
	end := len(dst)
	for _, number := range numbersOf(b) {
		if dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(*number)); cmp.Compare(*number, absent(b, number)) != 0 {
			end = len(dst)
		}
	}
	return binary.LittleEndian.AppendUint32(dst[:end], crc32.ChecksumIEEE(dst[start:end]))
}

func readFields(fields []byte, b *data.Bar) (ok bool) {
	end := len(fields) - crc32.Size
	if end < 1 || binary.LittleEndian.Uint32(fields[end:]) != crc32.ChecksumIEEE(fields[:end]) {
		return false
	}
	for i, flag := range b.Flags() {
		*flag = fields[0]&(1<<i) != 0
	}
	fields = fields[1:end]
	for _, number := range numbersOf(b) {
		if *number = absent(b, number); len(fields) >= 8 {
			*number, fields = math.Float64frombits(binary.LittleEndian.Uint64(fields)), fields[8:]
		}
	}
	return true
}
