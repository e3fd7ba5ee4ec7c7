package data

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

// storedRows is bars of one symbol as a store has them: in strictly ascending time on the data's own
// clock, with a flag as 0 or 1, and NaN or a nil column for what is not known.
type storedRows struct {
	time   []int64
	values [decode.Roll + 1][]float64
	loan   *decode.Loan // of the columns, or nil
}

func (r *storedRows) len() int { return len(r.time) }

func (r *storedRows) at(field, i int) float64 { return at(r.values[field], i, math.NaN()) }

// storedRowsOf shares the memory of s.
func storedRowsOf(s *Series) storedRows {
	r := storedRows{time: s.wallTimes()}
	for _, field := range s.fields() {
		r.values[field] = s.numbersOf(field)
		for _, flag := range s.flagsOf(field) {
			r.values[field] = append(r.values[field], decode.Flag(flag))
		}
	}
	if !s.HasVolume {
		r.values[decode.Volume] = nil
	}
	return r
}

func (r storedRows) slice(from, to int) storedRows {
	r.time = r.time[from:to:to]
	for field, column := range r.values {
		if column != nil {
			r.values[field] = column[from:to:to]
		}
	}
	return r
}

// append copies later rows onto the end of r.
func (r *storedRows) append(more storedRows) {
	for field, column := range more.values {
		if column != nil {
			r.values[field] = append(r.column(field), column...)
		}
	}
	r.appendTimes(more.time)
}

// column returns a field's column, to be added to. One that r has lacked so far starts unknown.
func (r *storedRows) column(field int) []float64 {
	if r.values[field] == nil {
		return appendUnknown(r.loan.Numbers(cap(r.time))[:0], r.len())
	}
	return r.values[field]
}

// appendTimes adds later rows. They are unknown in each column that has not been given them already.
func (r *storedRows) appendTimes(times []int64) {
	r.time = append(r.time, times...)
	for field, column := range r.values {
		if column != nil {
			r.values[field] = appendUnknown(column, r.len()-len(column))
		}
	}
}

func appendUnknown(column []float64, n int) []float64 {
	for range n {
		column = append(column, math.NaN())
	}
	return column
}

// merged returns the rows of both. Where they share a time, a value that is known replaces the old one.
func (r storedRows) merged(fresh storedRows) (out storedRows) {
	if r.len() == 0 {
		return fresh
	}
	var from [][2]int // the row in each, or -1
	for i, k := 0, 0; i < r.len() || k < fresh.len(); {
		switch {
		case k == fresh.len() || i < r.len() && r.time[i] < fresh.time[k]:
			out.time, from, i = append(out.time, r.time[i]), append(from, [2]int{i, -1}), i+1
		case i == r.len() || fresh.time[k] < r.time[i]:
			out.time, from, k = append(out.time, fresh.time[k]), append(from, [2]int{-1, k}), k+1
		default:
			out.time, from, i, k = append(out.time, r.time[i]), append(from, [2]int{i, k}), i+1, k+1
		}
	}
	for field := range out.values {
		if r.values[field] == nil && fresh.values[field] == nil {
			continue
		}
		out.values[field] = appendUnknown(make([]float64, 0, len(from)), len(from))
		for n, row := range from {
			x := &out.values[field][n]
			if row[0] >= 0 {
				*x = r.at(field, row[0])
			}
			if row[1] >= 0 && replaces(field, *x, fresh.at(field, row[1])) {
				*x = fresh.at(field, row[1])
			}
		}
	}
	return out
}

// replaces lets pass the last digits of an amount, which TongDaXin keeps to seven, and of a factor.
func replaces(field int, old, fresh float64) bool {
	slack := 0.0
	switch decode.Field(field) {
	case decode.Amount:
		slack = 2e-7
	case decode.AdjFactor:
		slack = stepTolerance / 2
	}
	return !math.IsNaN(fresh) && !(math.Abs(fresh-old) <= slack*math.Abs(old))
}

// eachShared visits the rows of r and of other that have the same time.
func (r *storedRows) eachShared(other *storedRows, visit func(i, k int)) (shared int) {
	for i, k := 0, 0; i < r.len() && k < other.len(); {
		switch {
		case r.time[i] < other.time[k]:
			i++
		case r.time[i] > other.time[k]:
			k++
		default:
			visit(i, k)
			i, k, shared = i+1, k+1, shared+1
		}
	}
	return shared
}

// holds reports whether merging fresh into r would change nothing.
func (r *storedRows) holds(fresh *storedRows) bool {
	same := true
	return r.eachShared(fresh, func(i, k int) {
		for field, column := range fresh.values {
			same = same && (column == nil || !replaces(field, r.at(field, i), column[k]))
		}
	}) == fresh.len() && same
}

// has reports whether any value of a field is known.
func (r *storedRows) has(field decode.Field) bool {
	return slices.ContainsFunc(r.values[field], isFinite)
}
