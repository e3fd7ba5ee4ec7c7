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

	shortCuts bool // they allow updateNewest
	plain     bool // the rules and options allow the branch-free paths

	// The rest is scratch, which means nothing between calls.
	now     int32   // the bar being taken in
	events  []Event // where events go: what Push returns, or Run's dst
	fractal fractal // the one being judged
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
	e.plain = !o.Candles && !d.keepOnePrice && !d.lastExtreme && !d.gapCounts && !d.barsFromCandles && d.clearance == clearMiddle &&
		measured
	e.shortCuts = !o.StrokesOnly && !d.within
	for on := range tierCount {
		t := &e.state.Tiers[on]
		t.lazy, t.dialect, t.rules = e.shortCuts, d, newPivotDialect(r, on)
	}
	if o.TraceSegments != nil {
		t := &e.state.Tiers[OnStroke]
		t.lazy, t.trace = false, func(j SegmentJudgement) { j.Bar = e.now; o.TraceSegments(j) }
	}
	e.Reset()
	return e
}

// plainCandles is the number of candles after which the first bars need no more special care.
const plainCandles = 3

// Reset returns the engine to before its first bar, and keeps its memory for the next series.
func (e *Engine) Reset() {
	fresh := state{Gauge: gauge{MACD: newMACD(e.rules.Divergence.MACD)}}
	fresh.Strokes.Rival.Tip = noTip
	for on := range tierCount {
		fresh.Tiers[on] = tier{On: on, Turns: window[turn]{-lookBack, blankTurns[:]}}
		fresh.Watch.Exposed[on] = band{far, far}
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

// Run takes in many closed bars and appends their events to dst: the same as Push would give, but
// faster. It may be called on one part of a series after another, and mixed with Push.
func (e *Engine) Run(c data.Columns, dst []Event) []Event {
	pushed := e.events
	e.events = dst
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
	dst, e.events = e.events, pushed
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

// horizon returns the earliest bar that a future event can name, for callers that keep something
// for each bar and want to let it go.
func (e *Engine) horizon() int {
	s := &e.state
	oldest := int32(0)
	if len(s.Strokes.Loose) > 0 {
		oldest = s.Strokes.Loose[0].Fractal.Bar
	} else if s.Strokes.Count > 0 {
		oldest = s.Strokes.End.Bar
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
	if len(t.Finders.Items) > 0 && t.Finders.Items[0].Settled == 0 {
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

// emitLeg appends an event about a stroke or segment.
func (e *Engine) emitLeg(layer Layer, what EventType, l *leg) *Event {
	event, from, to := e.next(), &l[0], &l[1]
	event.Layer, event.Type, event.ID, event.Up = layer, what, to.Leg, to.Side == up
	event.From, event.To, event.FromPrice, event.Price = from.Bar, to.Bar, from.Price, to.Price
	event.Low, event.High = to.Range.low(), to.Range.high()
	return event
}

// emit appends an event about an object.
func (e *Engine) emit(object *Event, what EventType) *Event {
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
	t.On, t.Fixed, t.Tidied, t.Read = o.On, o.Fixed, o.Tidied, o.Read
	t.Settled, t.ShownStart, t.ShownEnd, t.Warned = o.Settled, o.ShownStart, o.ShownEnd, o.Warned
	t.ShownShape = o.ShownShape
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
