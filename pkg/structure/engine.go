package structure

import "github.com/chanlun-go/chanlun/pkg/bar"

// Engine turns the bars of one period into events. It is not safe for concurrent use.
type Engine struct {
	rules   Rules
	options Options
	dialect dialect
	state   state

	// The fast paths that the rules and options allow.
	plain     bool // those of batch.go and push.go
	shortCuts bool // that of newest.go
	brief     bool // only what Options.PointsOnly asks for is drawn
	bare      bool // and less, under Options.NoBreaks

	// The rest is scratch, which means nothing between calls.
	now     int32   // the bar being taken in
	events  []Event // where events go: what Push returns, or Run's dst
	count   uint    // how many of them are written; the rest are room
	fractal fractal // the one being judged
	spare   []livePoint
	preview *Engine
	batch   *batch
}

// New returns an engine that draws by these rules. The zero Options report strokes and every layer above them.
func New(r Rules, o Options) (*Engine, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	return build(r, o), nil
}

func build(r Rules, o Options) *Engine {
	e := &Engine{rules: r, options: o, dialect: newDialect(r)}
	d := &e.dialect
	byPrice := d.measure == amplitude || d.measure == priceSlope || d.measure == noMeasure
	// The fast paths total MACD's area, and nothing else.
	measured := o.StrokesOnly || d.byArea || byPrice && !d.divergence.Volume && !d.divergence.ZeroAxis
	e.plain = !o.Candles && !d.keepOnePrice && !d.lastExtreme && !d.gapCounts && !d.barsFromCandles && d.clearance == clearMiddle && measured
	e.shortCuts = !o.StrokesOnly && !d.within
	if e.brief = o.PointsOnly && e.shortCuts; e.brief { // a pivot within a segment needs the segments
		d.top, e.bare = OnStroke, o.NoBreaks
	}
	for on := range tierCount {
		t := &e.state.Tiers[on]
		t.lazy, t.dialect, t.rules = e.shortCuts, d, newPivotDialect(r, on)
		t.usual = e.shortCuts && d.byArea && d.point.SecondNeedsFirst && d.point.Retracement == 1 && !d.point.ThirdNeedsFirst && t.rules.extension && r.Pivot.Join == "none"
		t.found = make(findings, 0, mostFindings)
	}
	if o.TraceSegments != nil {
		t := &e.state.Tiers[OnStroke]
		t.lazy, t.trace = false, func(j SegmentJudgement) { j.Bar = e.now; o.TraceSegments(j) }
	}
	e.state.copyFrom(blankState, tierCount-1)
	e.Reset()
	return e
}

// plainCandles is the number of candles after which the first bars need no more special care.
const plainCandles = 3

// Reset returns the engine to before its first bar, and keeps its memory for the next series.
func (e *Engine) Reset() {
	e.load(blankState)
	e.state.Gauge.MACD = newMACD(e.rules.Divergence.MACD)
}

// blankState is that of an engine before its first bar, but for the periods of MACD.
var blankState = func() *state {
	s := new(state)
	s.Strokes.Rival.Tip = noTip
	for on := range tierCount {
		s.Tiers[on] = tier{On: on, Turns: window[turn]{-lookBack, make([]turn, lookBack)}}
		s.Watch.Exposed[on] = band{far, far}
	}
	return s
}()

// load makes the engine's state a copy of s.
func (e *Engine) load(s *state) {
	e.state.copyFrom(s, e.dialect.top)
	e.refreshLimits()
}

// Bars returns the number of bars taken in, which is the number that the next will have.
func (e *Engine) Bars() int { return int(e.state.Bars) }

// Run takes in many closed bars and appends their events to dst: the same as Push would give, but
// faster. It may be called on one part of a series after another, and mixed with Push.
func (e *Engine) Run(c bar.Columns, dst []Event) []Event {
	pushed := e.events
	e.events, e.count = dst[:cap(dst)], uint(len(dst))
	if e.plain && e.batch == nil {
		e.batch = new(batch)
	}
	for from, to := 0, 0; from < len(c.High); from = to {
		to = min(from+batchSize, len(c.High))
		if e.state.Candle.Number < plainCandles {
			to = min(to, from+plainCandles)
		} else if e.plain {
			e.runBatch(c.High[from:to], c.Low[from:to], c.Close[from:to])
			continue
		}
		e.stepAll(&c, from, to)
	}
	dst, e.events = e.events[:e.count], pushed
	return dst
}

func (e *Engine) stepAll(c *bar.Columns, from, to int) {
	var b Bar
	for i := from; i < to; i++ {
		b.High, b.Low, b.Close = c.High[i], c.Low[i], c.Close[i]
		if c.Volume != nil {
			b.Volume = c.Volume[i]
		}
		if c.Amount != nil {
			b.Amount = c.Amount[i]
		}
		e.step(b)
	}
}

// Preview returns the events that Push would, and changes nothing: use it for a bar that has not
// closed. The slice is valid until the next Preview.
func (e *Engine) Preview(b Bar) []Event {
	if e.preview == nil {
		quiet := e.options
		quiet.Trace, quiet.TraceSegments = nil, nil
		e.preview = build(e.rules, quiet)
	}
	e.preview.load(&e.state)
	return e.preview.Push(b)
}

// step takes in one bar under any rules.
func (e *Engine) step(b Bar) {
	e.now = e.state.Bars
	e.state.Bars++
	e.state.Gauge.push(&b, &e.dialect)
	e.merge(&b)
	if w := &e.state.Watch; -b.Low >= w.limits[down] || b.High >= w.limits[up] {
		e.checkPrices(-b.Low, b.High, &e.state.Candle.Range)
	}
}
