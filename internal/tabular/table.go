package tabular

import (
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
)

// table is the rows under a header, and how their cells are spelt.
type table struct {
	*header
	grid
	columns            []column // of the form
	isASCII            bool
	workbook, from1904 bool
	comma              bool // is the decimal mark
}

// column is where the values of one of the form's columns lie.
type column struct {
	place int // in a row, or -1 if the table has no such column
	kind  Kind
	// Times are kept once each, as they were respelt, since a market's table has each date many times.
	times  []string
	timeOf []int32 // of each row
	days   []int64 // of each time, once they have been asked for
}

// readColumns finds the cells of the form's columns, or returns the line of a fault.
func (t *table) readColumns() (line int, err error) {
	const enoughRows = 1000 // to show the decimal mark
	var marks literal.MarkEvidence
	for k := range t.form.Columns {
		c, at, err := t.column(k)
		if err != nil {
			return t.lineOf(at), err
		}
		for i := 0; i < len(t.rows) && !t.isASCII; i++ {
			if value := t.value(&c, i); isGarbled(value) {
				return t.lineOf(i), errGarbled(value)
			}
		}
		for i := 0; i < len(t.rows) && (c.kind == Number || c.kind == Amount) && c.place >= 0 && (i < enoughRows || !marks.Settled()); i++ {
			marks.Add([]byte(t.value(&c, i)))
		}
		t.columns = append(t.columns, c)
	}
	if t.workbook { // which stores its numbers with a point
		return 0, nil
	}
	var unsettled []byte
	if t.comma, unsettled = marks.Decide(t.separator); unsettled == nil {
		return 0, nil
	}
	at := len(t.rows)
	for k := range t.columns {
		if i := slices.Index(t.values(&t.columns[k]), string(unsettled)); i >= 0 {
			at = min(at, i)
		}
	}
	return t.lineOf(at), msg.Errorf("%q may have a decimal mark or a thousands mark, and no other number settles it; remove the thousands marks, or add a zero to the decimals", unsettled)
}

// column returns the form's column k, or the row of a fault.
func (t *table) column(k int) (c column, at int, err error) {
	of, places := t.form.Columns[k], t.places[k]
	clock := slices.IndexFunc(places, func(i int) bool { return isClockHeading(t.headings[i]) })
	if of.Kind != Time || clock < 0 || len(places) == 1 {
		return t.agreed(of, places)
	}
	if c, at, err = t.agreed(of, slices.Delete(slices.Clone(places), clock, clock+1)); err != nil {
		return c, at, err
	}
	times := t.values(&c)
	at, err = t.joinClocks(times, t.values(&column{place: places[clock], kind: Time}))
	c.times, c.timeOf = distinct(len(times), func(row int) string { return times[row] })
	return c, at, err
}

// agreed returns a column that one or more places give alike.
func (t *table) agreed(of Column, places []int) (c column, at int, err error) {
	c.place = -1
	for n, place := range places {
		next := column{place: place, kind: of.Kind}
		if of.Kind == Time {
			next.times, next.timeOf = distinct(len(t.rows), func(row int) string { return t.value(&next, row) })
			if at, err := t.respell(next.times); err != nil {
				return c, slices.Index(next.timeOf, int32(at)), err
			}
		}
		for i := 0; i < len(t.rows) && n > 0; i++ {
			if t.value(&c, i) != t.value(&next, i) {
				return c, i, msg.Errorf("the columns %q and %q both give the %s; remove one", t.headings[places[n-1]], t.headings[place], of.Name)
			}
		}
		c = next
	}
	return c, 0, nil
}

// distinct returns the different values of some rows as they are met, and which of them each row has.
func distinct(rows int, value func(row int) string) (values []string, of []int32) {
	of = make([]int32, rows)
	met := map[string]int32{}
	for row := range of {
		v := value(row)
		n, found := met[v]
		if !found {
			n, values = int32(len(values)), append(values, v)
			met[v] = n
		}
		of[row] = n
	}
	return values, of
}

func (t *table) values(c *column) []string {
	values := make([]string, len(t.rows))
	for row := range values {
		values[row] = t.value(c, row)
	}
	return values
}

// value returns a row's cell in a column, or "" if it says that there is no value. A formula's error says
// no such thing, and NA may be a symbol.
func (t *table) value(c *column, row int) string {
	switch {
	case c.place < 0:
		return ""
	case c.timeOf != nil:
		return c.times[c.timeOf[row]]
	}
	cell := t.cell(row, c.place)
	if code, found := strings.CutSuffix(cell, ".0"); found && c.kind == Text && literal.LeadingDigits([]byte(code)) == len(code) {
		cell = code // pandas makes a column with gaps a float
	}
	if cell == "" || literal.IsDigit(cell[0]) {
		return cell
	}
	failed := strings.HasPrefix(cell, "#") && !strings.HasPrefix(cell, "#N/A") || c.kind == Amount && strings.EqualFold(cell, "nan")
	if isSymbol := c.kind == Text && (cell == "NA" || cell == "NAN" || cell == "NAT"); literal.IsMissing([]byte(cell)) && !failed && !isSymbol {
		return ""
	}
	return cell
}
