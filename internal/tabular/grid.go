package tabular

import (
	"slices"
	"strings"
	"unicode/utf8"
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

// byteKinds tells a separator from the bytes that [Split] may strip.
type byteKinds [256]uint8

const (
	separatorByte = 1 << iota
	strippedByte
)

func newByteKinds(separator byte) *byteKinds {
	var kinds byteKinds
	for c := range kinds {
		if c <= '\'' || c >= utf8.RuneSelf || c == '=' {
			kinds[c] = strippedByte
		}
	}
	if separator != ' ' { // which stands for any run of blanks
		kinds[separator] = separatorByte
	}
	return &kinds
}

// addPlain adds a line of so many cells with nothing to strip, as a program writes it. It reports false for any other.
func (g *grid) addPlain(line int, text string, kinds *byteKinds, width int) bool {
	first := len(g.ends)
	g.ends = slices.Grow(g.ends, len(text)+1)
	ends, n, met := g.ends[first:first+len(text)+1], 0, uint8(0)
	for i := range len(text) { // with no branch to mispredict
		kind := kinds[text[i]]
		ends[n], n, met = uint32(i), n+int(kind&separatorByte), met|kind
	}
	if ends[n] = uint32(len(text)); n+1 != width || met&strippedByte != 0 {
		return false
	}
	g.rows, g.ends = append(g.rows, record{text, int32(line), int32(first)}), g.ends[:first+width]
	return true
}
