// Package tabular reads tables as people and their programs save them.
//
//	bytes ─┬─ text ─▶ lines ─▶ cells ─┬─▶ header ─▶ named columns ─▶ numbers and times
//	       └─ workbook ───────────────┘
//
// [Read] goes the whole way for the small tables that stand beside the bars, such as signals and holdings.
// Package decode streams bars through the same parts. Whatever has two readings, such as 01/02/2024 or
// 1,234, is settled once for the whole file from evidence in it, or else refused.
package tabular

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/width"

	"github.com/chanlun-go/chanlun/internal/msg"
)

const (
	maxPreamble  = 200 // lines above the header
	maxCellLines = 20  // that a quoted cell may span
)

// Read calls use for each row of a text file or a workbook, and puts the file and line in front of any error.
// Of several forms, it takes the one that knows most of the headings.
func Read(file string, use func(Row) error, forms ...*Form) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return ReadContent(file, content, use, forms...)
}

// ReadContent is [Read] for a file that is already in memory. The cells share content, which must never be changed.
func ReadContent(file string, content []byte, use func(Row) error, forms ...*Form) error {
	p, h, err := findTable(content, forms)
	if err != nil {
		return msg.Errorf("%s: %w", file, err)
	}
	line, err := p.read(h, use)
	if err != nil {
		return msg.Errorf("%s, line %d: %w", file, line, err)
	}
	return nil
}

// page is a text, or one sheet of a workbook.
type page struct {
	lines    []string
	sheet    [][]string
	from1904 bool
	isASCII  bool
}

func (p *page) len() int { return len(p.lines) + len(p.sheet) }

// filled counts cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

func findTable(content []byte, forms []*Form) (*page, *header, error) {
	if bytes.HasPrefix(content, []byte(zipMagic)) || bytes.HasPrefix(content, []byte(XLSMagic)) {
		return findSheet(content, forms)
	}
	text, plain := content, isASCII(content)
	if !plain {
		text = width.Fold.Bytes(Decode(content, nil))
	}
	if text = bytes.TrimRight(text, "\x1a"); bytes.IndexByte(text, 0) >= 0 {
		return nil, nil, msg.Errorf("it is neither text nor a workbook, or is UTF-16 without a byte-order mark; save it as CSV UTF-8 or xlsx")
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	p := &page{lines: strings.Split(unsafe.String(unsafe.SliceData(text), len(text)), "\n"), isASCII: plain}
	if h := p.findHeader(forms); h != nil {
		return p, h, nil
	}
	return nil, nil, errEmpty(forms[0])
}

func errEmpty(form *Form) error {
	return msg.Errorf("it is empty; its first line must name the columns, as in %s", form.names(true))
}

// findSheet returns the one sheet that has the required columns, or else the nearest to it.
func findSheet(content []byte, forms []*Form) (best *page, bestHeader *header, err error) {
	book, err := OpenWorkbook(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, nil, err
	}
	defer book.Close()
	var complete []string
	for _, name := range book.Sheets {
		p := &page{from1904: book.From1904}
		err := book.Rows(name, func(cells []string) error {
			for i, cell := range cells {
				cells[i] = string(BareCell([]byte(width.Fold.String(cell))))
			}
			p.sheet = append(p.sheet, cells)
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
		h := p.findHeader(forms)
		if h == nil {
			continue
		}
		if h.lacks() == "" {
			complete = append(complete, name)
		}
		if best == nil || h.lacks() == "" || complete == nil && h.known() > bestHeader.known() {
			best, bestHeader = p, h
		}
	}
	switch {
	case len(complete) > 1:
		return nil, nil, msg.Errorf("more than one sheet holds such a table: %s; keep one in the workbook", msg.Join(complete))
	case best == nil:
		return nil, nil, errEmpty(forms[0])
	}
	return best, bestHeader, nil
}

// cells returns the row that starts at line i, and the line after it. closed is false if a quote never ends.
func (p *page) cells(i int, separator byte) (cells []string, next int, closed bool) {
	if p.lines == nil {
		return p.sheet[i], i + 1, true
	}
	line, mark := []byte(p.lines[i]), string(rune(separator))
	parts, closed := Split(nil, line, separator)
	for next = i + 1; !closed && next < min(p.len(), i+maxCellLines); next++ {
		if datelike.MatchString(p.lines[next]) || strings.Count(p.lines[next], mark) >= max(1, len(parts)-1) && !strings.Contains(p.lines[next], `"`+mark) {
			break // a stray quote must not swallow rows
		}
		line = slices.Concat(line, []byte(" "+p.lines[next]))
		parts, closed = Split(parts[:0], line, separator)
	}
	cells = make([]string, len(parts))
	for k, part := range parts {
		cells[k] = string(part)
	}
	return cells, next, closed
}

// separators returns those that line i may have. Blanks count only where there is no other.
func (p *page) separators(i int) (found []byte) {
	if p.lines != nil {
		found = slices.DeleteFunc([]byte(Separators[:4]), func(c byte) bool { return strings.IndexByte(p.lines[i], c) < 0 })
	}
	if len(found) == 0 {
		return []byte(", ")
	}
	return found
}

// findHeader returns the line near the top that names the most columns, or nil if all are empty.
func (p *page) findHeader(forms []*Form) (best *header) {
	bestScore := -1
	for _, form := range forms {
		meanings := form.meanings()
		for i := range min(p.len(), maxPreamble) {
			for _, separator := range p.separators(i) {
				cells, _, _ := p.cells(i, separator)
				if filled(cells) == 0 {
					continue
				}
				h := newHeader(form, meanings, cells)
				h.line, h.separator = i, separator
				score := 4 * h.known()
				if h.lacks() == "" {
					score += 2
				}
				if IsComment([]byte(cells[0])) || separator == ' ' && h.known() < 2 { // more likely a title
					score = min(score, 1)
				}
				if score > bestScore {
					best, bestScore = h, score
				}
			}
		}
	}
	if forms[0].List && best != nil && (bestScore <= 1 || len(best.headings) == 1) && best.known() < 2 {
		return listHeader(forms[0], best, bestScore > 1)
	}
	return best
}

// listHeader stands in for the header of a list of dates, which has one heading at most.
func listHeader(form *Form, found *header, named bool) *header {
	h := newHeader(form, form.meanings(), []string{form.Columns[0].Name})
	if h.list, h.line = true, -1; named {
		h.line = found.line
	}
	return h
}

// read calls use for each row, and returns the line of any fault.
func (p *page) read(h *header, use func(Row) error) (line int, err error) {
	t := &table{header: h, isASCII: p.isASCII, workbook: p.lines == nil, from1904: p.from1904}
	if h.list {
		line, err = p.list(h, &t.grid)
	} else if h.lacks() == "" {
		line, err = p.records(h, &t.grid)
	}
	if err == nil {
		line, err = h.line+1, h.check(&t.grid)
	}
	if err != nil {
		return line, err
	}
	line, err = t.readColumns()
	for i := 0; i < len(t.rows) && err == nil; i++ {
		line = t.lineOf(i)
		err = use(Row{line, t, i})
	}
	return line, err
}
