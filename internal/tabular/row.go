package tabular

import (
	"math"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
)

// Row is one row of a table.
type Row struct {
	Line  int // in the file, from 1
	table *table
	at    int // in the table's columns
}

// Form returns the form that the table was read by.
func (r Row) Form() *Form { return r.table.form }

func (r Row) index(column string) int {
	for i := range r.table.form.Columns {
		if r.table.form.Columns[i].Name == column {
			return i
		}
	}
	return -1
}

// Has reports whether the table has a column.
func (r Row) Has(column string) bool {
	i := r.index(column)
	return i >= 0 && r.table.places[i] != nil
}

// Get returns a cell, or "" if it is absent or says that there is no value. A time comes year first.
func (r Row) Get(column string) string {
	if i := r.index(column); i >= 0 {
		return r.table.value(&r.table.columns[i], r.at)
	}
	return ""
}

// Number returns a cell as a number, or NaN if it is empty.
func (r Row) Number(column string) (float64, error) {
	text := r.Get(column)
	if text == "" {
		return math.NaN(), nil
	}
	x, ok := literal.ParseNumber([]byte(text), r.table.comma)
	switch {
	case ok && !math.IsNaN(x):
		return x, nil
	case literal.IsNumber([]byte(text)):
		return math.NaN(), msg.Errorf("%s is %q, whose decimal mark is not that of the file's other numbers; write them all one way", column, text)
	}
	return math.NaN(), msg.Errorf("%s is %.40q, which is not a number; leave the cell empty for none", column, text)
}

// Price is [Row.Number] for a number that must be above zero.
func (r Row) Price(column string) (float64, error) {
	x, err := r.Number(column)
	if x <= 0 {
		return math.NaN(), msg.Errorf("%s is %s, which is not a price above zero; leave the cell empty for none", column, r.Get(column))
	}
	return x, err
}
