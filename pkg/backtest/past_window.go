package backtest

import (
	"github.com/chanlun-go/chanlun/internal/indicator"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// The columns of a window. Its indicators follow.
const (
	opens = iota
	highs
	lows
	closes
	volumes
	priceColumns
)

// window holds a level's latest bars with their indicators. It is fed a whole
// chunk at a time, and shows a strategy only the rows before end.
type window struct {
	windowState
	shown int // rows that a strategy may read
	keep  int // rows carried from one chunk to the next; 0 if nothing reads bars

	start, end int     // the chunk's first row, and the first not yet known
	closedAt   []int32 // the input bar that closes each row of the chunk; nil on the data's own period
}

type windowState struct {
	Columns    [][]float64
	Lines      []indicator.State
	Unfinished bool // the last row is a bar that has not closed
}

// addLine adds an indicator and returns its column.
func (w *window) addLine(name indicator.Name, periods [3]int) int {
	line := indicator.State{Name: name, Periods: periods}
	w.Lines, w.Columns = append(w.Lines, line), append(w.Columns, nil)
	w.keep = max(w.keep, line.Reach())
	return len(w.Columns) - 1
}

func (w *window) reset() {
	w.cut(0, 0)
	for i, line := range w.Lines {
		w.Lines[i] = indicator.State{Name: line.Name, Periods: line.Periods}
	}
	w.Unfinished = false
}

// saved returns the state without the rows that will not be read again.
func (w *window) saved() windowState {
	state := w.windowState
	state.Columns = make([][]float64, len(w.Columns))
	for i, column := range w.Columns {
		state.Columns[i] = column[max(0, len(column)-w.keep-1):]
	}
	return state
}

func (w *window) rows() int { return len(w.Columns[closes]) }

// cut keeps the rows from from up to to.
func (w *window) cut(from, to int) {
	for i, column := range w.Columns {
		if from > 0 {
			copy(column, column[from:to])
		}
		w.Columns[i] = column[:to-from]
	}
}

// feed adds the bars that closed in a chunk, none of them known yet.
func (w *window) feed(bars *data.Resampled) {
	w.closedAt = bars.Known
	if w.keep > 0 {
		w.trim()
	}
	w.start, w.end = w.rows(), w.rows()
	if w.keep > 0 {
		w.add(bars.Open, bars.High, bars.Low, bars.Close, bars.Volume)
		for i := range w.Lines {
			w.step(i, &w.Lines[i])
		}
	}
}

// trim drops the unfinished bar, and old rows once there are enough to repay the copying.
func (w *window) trim() {
	if w.Unfinished {
		w.cut(0, w.rows()-1)
		w.Unfinished = false
	}
	if rows := w.rows(); rows > 2*w.keep+16 {
		w.cut(rows-w.keep, rows)
	}
}

// feedUnfinished adds an open bar, which leaves no trace in the indicators.
func (w *window) feedUnfinished(b *data.Bar) {
	if w.keep == 0 {
		return
	}
	w.add([]float64{b.Open}, []float64{b.High}, []float64{b.Low}, []float64{b.Close}, []float64{b.Volume})
	for i, line := range w.Lines {
		w.step(i, &line)
	}
	w.Unfinished = true
}

func (w *window) add(columns ...[]float64) {
	for i, values := range columns {
		w.Columns[i] = append(w.Columns[i], values...)
	}
}

func (w *window) step(i int, line *indicator.State) {
	c := w.Columns
	c[priceColumns+i] = line.Step(c[priceColumns+i], c[highs], c[lows], c[closes])
}

// advance makes known the rows of a resampled level that input bar closes or has
// left behind, and reports whether it closes one.
func (w *window) advance(bar int32) bool {
	n := w.end - w.start
	for n < len(w.closedAt) && w.closedAt[n] <= bar {
		n++
	}
	w.end = w.start + n
	return n > 0 && w.closedAt[n-1] == bar
}

// last returns a column's newest known value.
func (w *window) last(column int) (float64, bool) {
	if end := w.limit(); end > 0 {
		return w.Columns[column][end-1], true
	}
	return 0, false
}

// known returns the rows of a column that a strategy may see. The capacity
// stops there too, so that reslicing cannot reach the future.
func (w *window) known(column int) []float64 {
	if w.shown == 0 {
		return nil
	}
	end := w.limit()
	return w.Columns[column][max(0, end-w.shown):end:end]
}

func (w *window) limit() int {
	if w.Unfinished {
		return w.rows() // such a chunk is one input bar long
	}
	return w.end
}
