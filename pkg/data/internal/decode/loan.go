package decode

import (
	"slices"
	"sync"
)

// Loan is the memory of one symbol's columns. Once it is returned the next symbol is read into it, while
// it is still in the processor's cache: fresh memory costs more than the reading does. A Loan that is never
// returned is collected like anything else. A nil Loan gives fresh memory.
type Loan struct {
	mu      sync.Mutex
	kept    bool
	times   shelf[int64]
	numbers shelf[float64]
	flags   shelf[bool]
}

// shelf holds columns, of which the first are lent.
type shelf[T any] struct {
	columns [][]T
	lent    int
}

func (s *shelf[T]) lend(rows int) []T {
	if s.lent == len(s.columns) {
		s.columns = append(s.columns, nil)
	}
	column := &s.columns[s.lent]
	if s.lent++; cap(*column) < rows || cap(*column) > 16*rows+4096 { // a short series must not hold on to a long one's
		*column = make([]T, rows)
	}
	return slices.Clip((*column)[:rows])
}

// returned holds the shelves of returned loans. The Loan itself is not used again, so that returning it twice does no harm.
var returned sync.Pool

// NewLoan returns a Loan with whatever memory has been returned.
func NewLoan() *Loan {
	if spare, ok := returned.Get().(*Loan); ok {
		return spare
	}
	return new(Loan)
}

func borrow[T any](l *Loan, rows int, from func() *shelf[T]) []T {
	if l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
	}
	if l == nil || l.kept {
		return make([]T, rows)
	}
	return from().lend(rows)
}

// Times returns a column of any content.
func (l *Loan) Times(rows int) []int64 {
	return borrow(l, rows, func() *shelf[int64] { return &l.times })
}

// Numbers returns a column of any content.
func (l *Loan) Numbers(rows int) []float64 {
	return borrow(l, rows, func() *shelf[float64] { return &l.numbers })
}

// Flags returns a column of any content.
func (l *Loan) Flags(rows int) []bool {
	return borrow(l, rows, func() *shelf[bool] { return &l.flags })
}

// Keep leaves the columns with their holder for good, so that a later Return does nothing.
func (l *Loan) Keep() { l.end() }

// Return gives up all the columns, which nobody may use again.
func (l *Loan) Return() {
	if spare := l.end(); spare != nil {
		returned.Put(spare)
	}
}

// end returns a new Loan of l's memory, or nil if l has ended before.
func (l *Loan) end() *Loan {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.kept {
		return nil
	}
	spare := new(Loan)
	spare.times.columns, spare.numbers.columns, spare.flags.columns = l.times.columns, l.numbers.columns, l.flags.columns
	l.kept, l.times, l.numbers, l.flags = true, shelf[int64]{}, shelf[float64]{}, shelf[bool]{}
	return spare
}
