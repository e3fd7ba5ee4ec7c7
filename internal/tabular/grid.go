package tabular

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// grid is rows of cells. It keeps where each cell ends, and no string for it, since a market's table has a million.
type grid struct {
	rows []record
	ends []uint32 // of the cells of all rows, each in its row's text
}

// record is one row: its cells, with a byte between each two.
type record struct {
	text  string
	line  int32 // from 1
	first int32 // in ends
}

func (g *grid) lineOf(row int) int { return int(g.rows[row].line) }

// cell returns "" for a place beyond the row's last.
func (g *grid) cell(row, place int) string {
	r, end := &g.rows[row], len(g.ends)
	if row+1 < len(g.rows) {
		end = int(g.rows[row+1].first)
	}
	switch at := int(r.first) + place; {
	case at >= end:
		return ""
	case place == 0:
		return r.text[:g.ends[at]]
	default:
		return r.text[g.ends[at-1]+1 : g.ends[at]]
	}
}

func (g *grid) add(line int, cells []string) {
	g.rows = append(g.rows, record{strings.Join(cells, ","), int32(line), int32(len(g.ends))})
	end := -1
	for _, cell := range cells {
		end += 1 + len(cell)
		g.ends = append(g.ends, uint32(end))
	}
}

// Eight bytes are tested at a time. Each answer is the top bit of its byte.
const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// bytesBelow marks the bytes of a word of ASCII that are less than c.
func bytesBelow(word uint64, c byte) uint64 { return ^(word + uint64(0x80-c)*eachByte) & topBits }

func bytesEqual(word uint64, c byte) uint64 { return bytesBelow(word^uint64(c)*eachByte, 1) }

// packed moves the eight marks of a word to its lowest bits.
func packed(marks uint64) uint64 { return marks * 0x0002040810204081 >> 56 }

// addPlain adds a line of so many cells with nothing that [Split] may strip, as a program writes it. It reports
// false for any other.
func (g *grid) addPlain(line int, text string, separator byte, width int) bool {
	if len(text) < 8 || separator == ' ' { // which stands for any run of blanks
		return false
	}
	ends, odd := g.ends, uint64(0)
	for from := 0; from < len(text); from += 64 {
		var separators uint64 // a bit for each byte
		for at := from; at < min(from+64, len(text)); at += 8 {
			start := min(at, len(text)-8) // the last word overlaps the one before
			word := binary.LittleEndian.Uint64([]byte(text[start : start+8]))
			found := bytesEqual(word, separator)
			odd |= word&topBits | (bytesBelow(word, '(')|bytesEqual(word, '='))&^found
			separators |= packed(found) >> ((at - start) & 7) << (at & 63)
		}
		for ; separators != 0; separators &= separators - 1 {
			ends = append(ends, uint32(from+bits.TrailingZeros64(separators)))
		}
	}
	if ends = append(ends, uint32(len(text))); odd != 0 || len(ends) != len(g.ends)+width {
		return false
	}
	g.rows, g.ends = append(g.rows, record{text, int32(line), int32(len(g.ends))}), ends
	return true
}
