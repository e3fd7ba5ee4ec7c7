package structure

// trend is a completed move (走势类型): one pivot, or several that step the same way.
// Trends tile the chart: each starts where the one before ends.
type trend struct {
	Number      int32 // counts from 1; 0 before the first
	Pivots      int32
	Side        side
	From, To    int32
	Start, End  float64 // prices
	Zone, Outer band    // of its last pivot, and of all
}

// continues reports whether p steps on from t's last pivot in t's direction. Any step turns a
// consolidation into a trend.
func (t *trend) continues(p *pivot) bool {
	steps := p.Relation == Above || p.Relation == Below
	return t.Number > 0 && steps && (t.Pivots == 1 || t.Side == sideOf(p.Relation == Above))
}

// with returns the trend that holds p, the pivot after t's last. It ends at the furthest turn
// that price reached between the start of p and the start of the next pivot.
func (t *trend) with(p *pivot, reach *[2]extreme) trend {
	next := *t
	if t.continues(p) {
		next.Pivots, next.Side = t.Pivots+1, sideOf(p.Relation == Above)
		next.Outer.widen(&p.Outer)
	} else {
		next = trend{Number: t.Number + 1, Pivots: 1, From: t.To, Start: t.End, Outer: p.Outer}
		// A consolidation points from its start toward the middle of its zone.
		if next.Side = p.Side; p.Side.facing(p.Zone.low()+p.Zone.high()-2*t.End) < 0 {
			next.Side = p.Side.other()
		}
	}
	end := &reach[next.Side&1]
	next.Zone, next.To, next.End = p.Zone, end.Bar, next.Side.facing(end.Tip)
	return next
}

func (t *trend) event(on Tier) Event {
	return Event{
		Layer: LayerTrend, On: on, From: t.From, To: t.To, FromPrice: t.Start, Price: t.End, Up: t.Side == up, Count: t.Pivots,
		Low: t.Outer.low(), High: t.Outer.high(), ZD: t.Zone.low(), ZG: t.Zone.high(),
	}
}
