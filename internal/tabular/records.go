package tabular

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
)

var (
	// datelike matches what starts as a date does, however damaged the rest.
	datelike = regexp.MustCompile(`^["'=\s]*(\d{4}[-/.年]\d|\d{1,2}[-/.]\d{1,2}[-/.]\d|\d{8})`)
	// remark matches the first cell of a line that a person or an exporter put among the rows.
	remark = regexp.MustCompile(`(?i)^(#|//|` + "```" + `|[-=_*]{4,}|(grand |sub)?totals?\b|(data )?source\b|notes?:|(exported|generated|printed) |` +
		`合\s*计|总\s*计|小\s*计|汇总|(数据|资料)?来源|(备?注|说明):|(导出|打印|制表)(时间|日期)|共\s*\d+\s*[条笔])`)
)

// isRemark reports whether a row is empty, a comment, a total or a footer.
func isRemark(cells []string) bool {
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	if first < 0 {
		return true
	}
	cell := cells[first]
	if literal.IsDigit(cell[0]) || !remark.MatchString(cell) {
		return false
	}
	if IsComment([]byte(cell)) {
		return first == 0 && !literal.IsMissing([]byte(cell)) // #N/A
	}
	return !slices.ContainsFunc(cells[first+1:], isDate) // a note may head a row
}

func isDate(cell string) bool {
	_, ok := literal.ParseDay(cell)
	return ok
}

// isUnits reports whether a row gives units: it has no digit, and nothing but a unit where a value is needed.
func (h *header) isUnits(cells []string) bool {
	for k, c := range h.form.Columns {
		if !c.Required || h.places[k][0] >= len(cells) {
			continue
		}
		if cell := cells[h.places[k][0]]; strings.Trim(cell, "-") != "" && !strings.ContainsAny(cell[:1], "([") {
			return false
		}
	}
	return !strings.ContainsAny(strings.Join(cells, ""), "0123456789")
}

// records adds the rows under a header to g, or returns the line of a fault.
func (p *page) records(h *header, g *grid) (line int, err error) {
	const usualWidth, usualLength = 16, 256
	_, i, _ := p.cells(h.line, h.separator)
	width := len(h.headings)
	g.rows, g.ends = make([]record, 0, p.len()-i), make([]uint32, 0, (p.len()-i)*min(width, usualWidth)+usualLength)
	for i < p.len() {
		if line = i + 1; p.lines != nil && len(g.rows) > 0 && h.startsRow(p.lines[i]) && g.addPlain(line, p.lines[i], h.separator, width) {
			i++
			continue
		}
		cells, next, closed := p.cells(i, h.separator)
		i = next
		switch n := filled(cells); {
		case isRemark(cells) || slices.Equal(cells[:n], h.headings) || len(g.rows) == 0 && h.isUnits(cells):
		case !closed:
			return line, msg.Errorf("a quotation mark is never closed; remove it, or the line break inside the cell")
		case n > width:
			return line, msg.Errorf("the line has %d {value|values} and the header %d; a value that contains the separator must be in quotes", n, width)
		case len(cells) < width && p.lines != nil && (h.form.Full || h.separator == ' '):
			return line, msg.Errorf("the row has %d {cell|cells} where %d are expected; complete it or remove it", len(cells), width)
		default:
			g.add(line, cells)
		}
	}
	return 0, nil
}

// startsRow reports whether the first cell of a plain line shows that it is neither a remark nor the header again.
func (h *header) startsRow(line string) bool {
	first := line
	if end := strings.IndexByte(line, h.separator); end >= 0 {
		first = line[:end]
	}
	return first != "" && first != h.headings[0] && (literal.IsDigit(first[0]) || !remark.MatchString(first))
}

var (
	dateThenWords = regexp.MustCompile(`^([\d/.-]{6,})\s+(\D.*|\d{4}.*)$`)
	yearAndMonth  = regexp.MustCompile(`\d{4}[-/.年]\d|\d{1,2}[-/.]\d{1,2}[-/.]\d|\d{8}`)
	dayLike       = regexp.MustCompile(`^\d{5}$|\d,? \d{4}$|^\d{1,2}[- ]\pL{3,9}[- ]\d`)
)

// list adds to g the date that starts each line, below any title. Words may follow a date.
func (p *page) list(h *header, g *grid) (line int, err error) {
	meanings := h.form.meanings()
	for i := h.line + 1; i < p.len(); i++ {
		cells, _, _ := p.cells(i, p.separators(i)[0])
		if isRemark(cells) {
			continue
		}
		if parts := dateThenWords.FindStringSubmatch(cells[0]); parts != nil {
			cells = slices.Concat(parts[1:], cells[1:])
		}
		switch _, isHeading := meanings[key(cells[0])]; {
		case isHeading:
		case h.line < 0 && g.rows == nil && !datelike.MatchString(cells[0]) && !dayLike.MatchString(cells[0]): // a title
		case slices.ContainsFunc(cells[1:], yearAndMonth.MatchString):
			return i + 1, msg.Errorf("the line has more than one date; write each day on a line of its own")
		default:
			g.add(i+1, cells)
		}
	}
	return 0, nil
}
