package structure

// This file is the short cut for the usual update, in which only a tier's newest turn is new or has
// moved. It runs the same folds as update, and spares the bookkeeping that such a change cannot need.

// updateNewest is update for a change to turn n alone, which is the newest and not the first.
func (e *Engine) updateNewest(t *tier, recent *recentTurns, n, fixed int32, why Reason) {
	if !e.shortCuts {
		e.update(t, n, fixed, why)
		return
	}
	idle := t.On == e.dialect.top
	if why == EndMoved && t.On == OnStroke && !idle { // it has moved outward
		f := t.Finders.last()
		idle = f.Pending || t.Finders.end() == n && f.unmoved(recent, n, &e.dialect.segment)
	}
	t.Fixed, t.found = fixed, t.found[:0]

	readings := t.Readings.resume(n)
	t.read(readings, recent, n)
	switch p := &readings[1].Pivot; {
	case e.bare:
	case p.Opened == t.ShownShape.Opened && p.Number == t.Pivots.Shown.end() && p.Number > 0:
		e.showGrowth(t, p)
	default:
		e.showAllPivots(t, n)
	}

	if last := len(t.Points) - 1; last >= 0 && (!t.Points[last].Confirmed || t.Points[last].Turn == n) {
		e.carryOver(t, &t.Points, n-1, n, why)
	}
	for i := range t.found {
		e.formPoint(t, &t.Points, &t.found[i], recent.leg(0))
	}
	if fixed > t.Read {
		e.settle(t, fixed)
	}
	if !idle {
		if settled, redrawn := t.findSegments(n); redrawn {
			e.showSegments(t, settled)
		}
	}
	if e.options.Ends {
		e.showEnds(t, n, why)
	}
	if fixed >= t.Tidied+tidyEvery {
		e.tidy(t)
	}
}

// shape is what tells two states of one pivot apart, besides what its event holds.
type shape struct {
	Opened int32
	Closed bool
}

// showGrowth announces what the newest turn has done to a pivot that was announced before it.
// Mostly that pivot and its trend only have new ends.
func (e *Engine) showGrowth(t *tier, p *pivot) {
	shown := t.Pivots.Shown.last()
	if shown.Relation != p.Relation || shown.ZD != p.Zone.low() || shown.ZG != p.Zone.high() {
		e.showPivot(t, p)
		e.showTrends(t, p, true)
		return
	}
	if e.brief {
		return
	}
	higher, trend := p.Closed != t.ShownShape.Closed, t.Trends.Shown.last()
	if shown.To != p.To || shown.Low != p.Outer.low() || shown.High != p.Outer.high() {
		legs := p.Last - p.First
		higher = higher || p.Closed || (legs-upgradeLegs)*(shown.Count-upgradeLegs) <= 0
		event := e.emit(shown, Moved)
		shown.To, shown.Count, shown.Low, shown.High = p.To, legs, p.Outer.low(), p.Outer.high()
		event.To, event.Count, event.Low, event.High = shown.To, legs, shown.Low, shown.High
	}
	if higher {
		e.showHigher(t, p, shown.ID)
	}
	if s := sideOf(trend.Up); trend.To != p.Furthest[s&1].Bar {
		event := e.emit(trend, Moved)
		trend.To, trend.Price = p.Furthest[s&1].Bar, s.facing(p.Furthest[s&1].Tip)
		event.To, event.Price = trend.To, trend.Price
	}
}
