package structure

// trend is a completed move (走势类型): one pivot, or several that step the same way.
// Trends tile the chart: each starts where the one before ends.
type trend struct {
	Number     int32 // counts from 1; 0 before the first
	Pivots     int32
	Side       side
	From, To   int32
	Start, End float64 // prices
	Zone       band    // of its last pivot
}

// continues reports whether p steps on from t's last pivot in t's direction. Any step turns a
// consolidation into a trend.
func (t *trend) continues(p *pivot) bool {
	steps := p.Relation == Above || p.Relation == Below
	return t.Number > 0 && steps && (t.Pivots == 1 || t.Side == sideOf(p.Relation == Above))
}

// take adds p, the pivot after t's last, or else makes t the next trend, which starts with p.
// A trend ends at the furthest turn after its last pivot's first, up to the first turn of the next pivot.
func (t *trend) take(p *pivot, entered side, furthest *[2]extreme) {
	if t.continues(p) {
		t.Pivots, t.Side = t.Pivots+1, sideOf(p.Relation == Above)
	} else {
		t.Number, t.Pivots, t.From, t.Start = t.Number+1, 1, t.To, t.End
		// A consolidation points from its start toward the middle of its zone.
		t.Side = entered ^ side(oneIf(entered.facing(p.Zone.low()+p.Zone.high()-2*t.Start) < 0))
	}
	end := &furthest[t.Side&1]
	t.Zone, t.To, t.End = p.Zone, end.Bar, t.Side.facing(end.Tip)
}

func (t *trend) draw(e *Event, on Tier) {
	e.Layer, e.On, e.Up, e.Count = LayerTrend, on, t.Side == up, t.Pivots
	e.From, e.To, e.FromPrice, e.Price, e.ZD, e.ZG = t.From, t.To, t.Start, t.End, t.Zone.low(), t.Zone.high()
}

func (t *trend) drawnAs(e *Event) bool {
	return e.To == t.To && e.Count == t.Pivots && e.ZD == t.Zone.low() && e.ZG == t.Zone.high()
}
