package structure

import (
	"math"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// Engine turns the bars of one period into events. It is not safe for concurrent use.
type Engine struct {
	rules   Rules
	options Options
	dialect dialect
	state   state

	plain    bool // the rules and options allow the branch-free paths
	measures bool // some rule reads the gauge
	watches  bool // there are points or ends for price to void or break

	// The rest is scratch, which means nothing between calls.
	now     int32   // the bar being taken in
	events  []Event // where events go
	buffer  []Event // what Push returns
	found   findings
	spare   []livePoint
	preview *Engine
	batch   *batch
}

// state is everything an engine remembers. Its fields are exported for snapshots.
type state struct {
	Bars    int32
	IDs     [layerCount]int32
	Gauge   gauge
	Candle  candle
	Strokes strokes
	Tiers   [tierCount]tier
	Watch   watch
}

// New returns an engine that reports strokes and every layer above them.
func New(r Rules) (*Engine, error) { return NewWith(r, Options{}) }

// NewWith returns an engine that reports more or less than [New]'s.
func NewWith(r Rules, o Options) (*Engine, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	e := &Engine{rules: r, options: o, dialect: newDialect(r)}
	d := &e.dialect
	byPrice := d.measure == amplitude || d.measure == priceSlope || d.measure == noMeasure
	extras := d.divergence.Volume || d.divergence.ZeroAxis
	e.measures, e.watches = !o.StrokesOnly && (!byPrice || extras), !o.StrokesOnly || o.Ends
	e.plain = !o.Candles && !d.keepOnePrice && !d.lastExtreme && !d.gapCounts && !d.barsFromCandles && d.clearance == clearMiddle &&
		(!e.measures || d.measure == macdArea && !extras)
	e.Reset()
	return e, nil
}

// plainCandles is the number of candles after which the first bars need no more special care.
const plainCandles = 3

// Reset returns the engine to before its first bar, and keeps its memory for the next series.
func (e *Engine) Reset() {
	fresh := state{Gauge: gauge{MACD: NewMACD(e.rules.Divergence.MACD)}}
	fresh.Strokes.Least = [2]float64{-math.MaxFloat64, -math.MaxFloat64}
	for on := range tierCount {
		fresh.Tiers[on] = tier{On: on, Turns: window[turn]{-lookBack, blankTurns[:]}, Exposed: unlimited}
	}
	e.load(&fresh)
}

var blankTurns [lookBack]turn

// load makes the engine's state a copy of s.
func (e *Engine) load(s *state) {
	e.state.copyFrom(s)
	e.refreshLimits()
}

// Bars returns the number of bars taken in, which is the number that the next will have.
func (e *Engine) Bars() int { return int(e.state.Bars) }

// Push takes in one closed bar and returns its events. The slice is valid until the next Push.
func (e *Engine) Push(b Bar) []Event {
	e.events = e.buffer[:0]
	e.step(&b)
	e.buffer = e.events
	return e.buffer
}

// Run takes in many closed bars and appends their events to dst: the same as Push would give, but
// faster. It may be called on one part of a series after another, and mixed with Push.
func (e *Engine) Run(c data.Columns, dst []Event) []Event {
	e.events = dst
	if e.plain && e.batch == nil {
		e.batch = new(batch)
	}
	for from, to := 0, 0; from < len(c.High); from = to {
		to = min(from+batchSize, len(c.High))
		if e.state.Candle.Number < plainCandles {
			to = min(to, from+plainCandles)
		} else if e.plain && e.runBatch(c.High[from:to], c.Low[from:to], c.Close[from:to]) {
			continue
		}
		e.stepAll(&c, from, to)
	}
	dst, e.events = e.events, nil
	return dst
}

func (e *Engine) stepAll(c *data.Columns, from, to int) {
	var b Bar
	for i := from; i < to; i++ {
		b.High, b.Low, b.Close = c.High[i], c.Low[i], c.Close[i]
		if c.Volume != nil {
			b.Volume = c.Volume[i]
		}
		if c.Amount != nil {
			b.Amount = c.Amount[i]
		}
		e.step(&b)
	}
}

// Preview returns the events that Push would, and changes nothing: use it for a bar that has not
// closed. The slice is valid until the next Preview.
func (e *Engine) Preview(b Bar) []Event {
	if e.preview == nil {
		e.preview = &Engine{options: e.options, dialect: e.dialect, plain: e.plain, measures: e.measures, watches: e.watches}
		e.preview.options.Trace = nil
	}
	e.preview.load(&e.state)
	return e.preview.Push(b)
}

func (e *Engine) step(b *Bar) {
	e.now = e.state.Bars
	e.state.Bars++
	if c := &e.state.Candle; e.plain && c.Number >= plainCandles && b.Low > 0 && c.Range[down] < 0 {
		e.stepPlain(b)
	} else {
		if e.measures {
			e.state.Gauge.push(b, &e.dialect)
		}
		e.merge(b)
	}
	if w := &e.state.Watch; -b.Low >= w.limits[down] || b.High >= w.limits[up] {
		e.checkPrices(&band{-b.Low, b.High}, &e.state.Candle.Range)
	}
}

// Horizon returns the earliest bar that a future event can name, for callers that keep something
// for each bar and want to let it go.
func (e *Engine) Horizon() int {
	s := &e.state
	oldest := int32(0)
	if len(s.Strokes.Loose) > 0 {
		oldest = s.Strokes.Loose[0].Fractal.Bar
	} else if s.Strokes.Count > 0 {
		oldest = s.Strokes.end(min(2, s.Strokes.Count-1)).Bar
	}
	for on := range s.Tiers {
		oldest = min(oldest, s.Tiers[on].horizon())
	}
	return int(oldest)
}

func (t *tier) horizon() int32 {
	if t.Turns.end() == 0 {
		return math.MaxInt32 // its first turn will be one that the tier below still holds
	}
	oldest := t.Turns.Items[0].Bar
	if len(t.Finders.Items) > 0 {
		oldest = min(oldest, t.Finders.Items[0].Origin.Bar)
	}
	if len(t.Origins.Items) > 0 {
		oldest = min(oldest, t.Origins.Items[0].Trend.From, t.Origins.Items[0].Previous.From)
	}
	return oldest
}

func (e *Engine) newID(layer Layer) int32 {
	e.state.IDs[layer]++
	return e.state.IDs[layer]
}

// next appends a blank Formed event of the newest bar.
func (e *Engine) next() *Event {
	event := extend(&e.events)
	*event = Event{Bar: e.now}
	return event
}

// emit appends an event about an object.
func (e *Engine) emit(object *Event, what Type) *Event {
	event := extend(&e.events)
	*event = *object
	event.Bar, event.Type = e.now, what
	return event
}

// copyFrom makes s equal to o and independent of it, reusing the memory that s has.
func (s *state) copyFrom(o *state) {
	loose, guards, expanded := s.Strokes.Loose, s.Watch.Guards, s.Watch.expanded
	s.Bars, s.IDs, s.Gauge, s.Candle, s.Strokes, s.Watch = o.Bars, o.IDs, o.Gauge, o.Candle, o.Strokes, o.Watch
	loose = append(loose[:0], o.Strokes.Loose...)
	s.Strokes.Loose = loose
	for i := range guards {
		s.Watch.Guards[i] = append(guards[i][:0], o.Watch.Guards[i]...)
	}
	s.Watch.expanded = expanded[:0]
	for on := range s.Tiers {
		s.Tiers[on].copyFrom(&o.Tiers[on])
	}
}

func (t *tier) copyFrom(o *tier) {
	t.On, t.Fixed, t.Tidied, t.Read, t.Exposed = o.On, o.Fixed, o.Tidied, o.Read, o.Exposed
	t.Settled, t.ShownStart, t.ShownEnd, t.Warned = o.Settled, o.ShownStart, o.ShownEnd, o.Warned
	t.Clock, t.PivotStamp = o.Clock, o.PivotStamp
	t.Origins.copyFrom(&o.Origins)
	t.Turns.copyFrom(&o.Turns)
	t.Finders.copyFrom(&o.Finders)
	t.Found.copyFrom(&o.Found)
	t.Readings.copyFrom(&o.Readings)
	t.Splits = append(t.Splits[:0], o.Splits...)
	t.Points, t.Ends = append(t.Points[:0], o.Points...), append(t.Ends[:0], o.Ends...)
	theirs := o.ledgers()
	for i, l := range t.ledgers() {
		l.Final = theirs[i].Final
		l.Shown.copyFrom(&theirs[i].Shown)
	}
}

func (t *tier) ledgers() [4]*ledger {
	return [...]*ledger{&t.Pivots, &t.Upgrades, &t.Expansions, &t.Trends}
}
