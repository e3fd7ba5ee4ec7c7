package tabular

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
)

// Kind is what a column holds.
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Number
	Amount // a number whose absence counts as 0, so that NaN, which says that it is unknown, is a fault
	Time   // its date and its time of day may be in two columns
)

// Column is a column to look for. Headings are compared as [key] leaves them.
type Column struct {
	Name     string
	Kind     Kind
	Required bool
	Own      bool           // the user chose its name, so a heading that is nearly the same is another column
	Also     string         // its other headings, between blanks
	Else     string         // looser ones, best first; of these, one is used if there is no other
	Like     *regexp.Regexp // if the column is absent, an unknown one whose key matches is refused
}

// Form describes one kind of table.
type Form struct {
	Columns []Column
	// Refused matches the keys of unknown columns that could change a trade. Other unknown columns are
	// passed over, as are empty ones, notes, and those that Harmless matches.
	Refused, Harmless *regexp.Regexp
	Full              bool // a row may not leave out its last cells
	List              bool // a list of dates with no header will do for the first column
}

// Needed returns c as a column that a table must have.
func (c Column) Needed() Column {
	c.Required = true
	return c
}

var (
	plainUnit = regexp.MustCompile(`\((元|股|份|张|元/股|税前|cny|rmb|usd|\$|shares)\)$`)
	noteKey   = regexp.MustCompile(`^(note|comment|remark|memo|备注|说明|unnamed\d+$)`)
)

// key drops a heading's case, blanks and punctuation, and a unit that changes nothing.
func key(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return r
		}
		return -1
	}, plainUnit.ReplaceAllString(strings.ToLower(heading), ""))
}

// meaning is the column that a heading names, and its place in Else, counted from 1.
type meaning struct{ column, rank int }

func (f *Form) meanings() map[string]meaning {
	all := map[string]meaning{}
	for i, c := range f.Columns {
		for heading := range strings.FieldsSeq(c.Name + " " + c.Also) {
			all[key(heading)] = meaning{i, 0}
		}
		for rank, heading := range strings.Fields(c.Else) {
			all[key(heading)] = meaning{i, rank + 1}
		}
	}
	return all
}

// names lists the form's columns, or only the required ones.
func (f *Form) names(required bool) string {
	var names []string
	for _, c := range f.Columns {
		if c.Required || !required {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, ",")
}

// header is a line read as the headings of a form.
type header struct {
	form      *Form
	line      int // its index, or -1 if a list has none
	list      bool
	separator byte
	headings  []string
	places    [][]int // by column of the form, the cells that give it
	unknown   []int
}

func newHeader(form *Form, meanings map[string]meaning, headings []string) *header {
	h := &header{form: form, headings: headings[:filled(headings)], places: make([][]int, len(form.Columns))}
	ranks := make([]int, len(form.Columns))
	for i, heading := range h.headings {
		switch m, known := meanings[key(heading)]; {
		case !known:
			h.unknown = append(h.unknown, i)
		case h.places[m.column] == nil || m.rank < ranks[m.column]:
			h.places[m.column], ranks[m.column] = []int{i}, m.rank
		case m.rank == ranks[m.column]:
			h.places[m.column] = append(h.places[m.column], i)
		}
	}
	return h
}

// known counts the columns that were found.
func (h *header) known() (n int) {
	for _, places := range h.places {
		n += min(1, len(places))
	}
	return n
}

// lacks returns a required column that is absent, or "".
func (h *header) lacks() string {
	for i, c := range h.form.Columns {
		if c.Required && h.places[i] == nil {
			return c.Name
		}
	}
	return ""
}

// check refuses a header that lacks a column, or has one that should not be passed over.
func (h *header) check(g *grid) error {
	meanings := h.form.meanings()
	for _, i := range h.unknown {
		if _, isBig5 := meanings[key(asBig5(h.headings[i]))]; isBig5 || isGarbled(h.headings[i]) {
			return errGarbled(h.headings[i])
		}
	}
	if name := h.lacks(); name != "" {
		return msg.Errorf("there is no %s column among %.200q; name the columns as in %s", name, strings.Join(h.headings, ","), h.form.names(true))
	}
	for _, i := range h.unknown {
		heading, k := h.headings[i], key(h.headings[i])
		if k == "" || noteKey.MatchString(k) || matches(h.form.Harmless, k) {
			continue
		}
		empty := len(g.rows) > 0
		for row := 0; row < len(g.rows) && empty; row++ {
			empty = literal.IsMissing([]byte(g.cell(row, i)))
		}
		if err := h.checkUnknown(heading, k); err != nil && !empty {
			return err
		}
	}
	return nil
}

func (h *header) checkUnknown(heading, k string) error {
	for j, c := range h.form.Columns {
		if h.places[j] == nil && !c.Own && (matches(c.Like, k) || k[0] == c.Name[0] && setting.Nearest(c.Name, []string{k}) != "") {
			return msg.Errorf("unknown column %.40q; did you mean %s? If not, remove it or start its heading with \"note\"", heading, c.Name)
		}
	}
	if matches(h.form.Refused, k) {
		return msg.Errorf("the column %.40q is not understood, and could change a trade; the columns are %s. Remove it, or start its heading with \"note\"", heading, h.form.names(false))
	}
	return nil
}

func matches(pattern *regexp.Regexp, k string) bool { return pattern != nil && pattern.MatchString(k) }
