package backtest

import (
	"sync"

	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file passes memory from one symbol's recording to the next.

var (
	spareReaders   = sync.Pool{New: func() any { return new(reader) }}
	spareHistories = sync.Pool{New: func() any { return new(History) }}
)

// release ends the use of a chart and its readers.
func release(levels *structure.Levels, readers ...*reader) {
	levels.Release()
	for _, r := range readers {
		r.past.formula.close()
		spareReaders.Put(r)
	}
}

// spareView returns an empty view, in the memory of a released one if there is one.
func spareView(released []*View, index int) *View {
	if index >= len(released) {
		return &View{bars: window{windowState: windowState{Columns: make([][]float64, priceColumns)}}}
	}
	v := released[index]
	v.bars.cut(0, 0)
	v.chart.reset()
	v.marks.reset()
	v.bars = window{windowState: windowState{Columns: v.bars.Columns[:priceColumns]}}
	v.newlyClosed, v.closed, v.unfinished, v.outlook, v.caught = 0, nil, nil, nil, 0
	return v
}

// Release lets a later trace take the memory of h. Neither h nor its lists may be used afterwards. It is optional.
func (h *History) Release() {
	*h = History{Signals: h.Signals[:0], Lives: h.Lives[:0], places: h.places}
	for level := range h.places {
		for side, places := range h.places[level] {
			h.places[level][side] = places[:0]
		}
	}
	spareHistories.Put(h)
}
