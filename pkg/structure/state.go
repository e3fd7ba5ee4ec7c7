package structure

import "math"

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

// copyFrom makes s equal to o and independent of it, reusing the memory that s has. It leaves the tiers above top,
// which an engine never writes.
func (s *state) copyFrom(o *state, top Tier) {
	loose, guards, expanded := s.Strokes.Loose, s.Watch.Guards, s.Watch.expanded
	s.Bars, s.IDs, s.Gauge, s.Candle, s.Strokes, s.Watch = o.Bars, o.IDs, o.Gauge, o.Candle, o.Strokes, o.Watch
	loose = append(loose[:0], o.Strokes.Loose...)
	s.Strokes.Loose = loose
	for i := range guards {
		s.Watch.Guards[i] = append(guards[i][:0], o.Watch.Guards[i]...)
	}
	s.Watch.expanded = expanded[:0]
	for on := range top + 1 {
		s.Tiers[on].copyFrom(&o.Tiers[on])
	}
}

func (t *tier) copyFrom(o *tier) {
	t.On, t.Fixed, t.Tidied, t.Read = o.On, o.Fixed, o.Tidied, o.Read
	t.Settled, t.ShownStart, t.ShownEnd, t.Warned = o.Settled, o.ShownStart, o.ShownEnd, o.Warned
	t.ShownShape, t.wake = o.ShownShape, noTip
	t.Origins.copyFrom(&o.Origins)
	t.Turns.copyFrom(&o.Turns)
	t.Finders.copyFrom(&o.Finders)
	t.Found.copyFrom(&o.Found)
	t.Readings.copyFrom(&o.Readings)
	t.Splits = append(t.Splits[:0], o.Splits...)
	t.Points, t.Ends = append(t.Points[:0], o.Points...), append(t.Ends[:0], o.Ends...)
	t.countOpen()
	theirs := o.ledgers()
	for i, l := range t.ledgers() {
		l.Final = theirs[i].Final
		l.Shown.copyFrom(&theirs[i].Shown)
	}
}

func (t *tier) ledgers() [4]*ledger {
	return [...]*ledger{&t.Pivots, &t.Upgrades, &t.Expansions, &t.Trends}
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
