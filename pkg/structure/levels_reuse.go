package structure

import (
	"sync"
)

// spareLevels holds what was released. Growing an engine's lists costs more than drawing five years of days in them.
var spareLevels = sync.Pool{New: func() any { return new(Levels) }}

// Release lets a later [NewLevels] take the memory of l. Neither l nor its chunks may be used afterwards.
// It is optional.
func (l *Levels) Release() { spareLevels.Put(l) }

// spareLevel returns a level with a fresh engine, in the memory of a released one if that drew alike.
func spareLevel(released []*level, index int, r Rules, o Options) (*level, error) {
	if index < len(released) {
		if v := released[index]; v.engine.rules == r && v.engine.options.drawsAs(o) {
			v.engine.Reset()
			*v = level{engine: v.engine, events: v.events[:0]}
			return v, nil
		}
	}
	engine, err := New(r, o)
	return &level{engine: engine}, err
}

func (o Options) drawsAs(p Options) bool {
	return o.StrokesOnly == p.StrokesOnly && o.Ends == p.Ends && o.Candles == p.Candles && o.PointsOnly == p.PointsOnly && o.NoBreaks == p.NoBreaks &&
		o.Trace == nil && o.TraceSegments == nil && p.Trace == nil && p.TraceSegments == nil
}
