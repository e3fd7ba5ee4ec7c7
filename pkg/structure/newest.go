package structure

// This file is the short cut for the usual update, in which only a tier's newest turn is new or has
// moved. It gives what update does, and spares the bookkeeping that such a change cannot need.

// updateAdded is update for a new stroke, which ends at turn n and is not the first.
func (e *Engine) updateAdded(t *tier, recent *recentTurns, n int32) {
	t.Fixed = n + 1 - e.dialect.openEnds
	t.Readings.add()
	e.showNewest(t, t.readNewest(t.Readings.lastTwo(), recent, n), recent, n, NoReason)
	if t.Fixed > t.Read {
		e.settle(t, t.Fixed)
	}
	if !e.brief {
		e.divideAdded(t, recent, n)
	}
	if e.options.Ends {
		e.showEnds(t, n, NoReason)
	}
	if t.Fixed >= t.Tidied+tidyEvery {
		e.tidy(t)
	}
}

// updateMoved is update for the newest stroke, whose end at turn n has moved outward. That makes nothing final.
func (e *Engine) updateMoved(t *tier, recent *recentTurns, n int32) {
	e.showNewest(t, t.readNewest(t.Readings.lastTwo(), recent, n), recent, n, EndMoved)
	if !e.brief && recent.now().Tip >= t.wake {
		e.divide(t, n)
	}
	if e.options.Ends {
		e.showEnds(t, n, EndMoved)
	}
}

// updateNewest is update for a change to turn n alone, which is the newest of a tier of segments and not its first.
func (e *Engine) updateNewest(t *tier, n, fixed int32, why Reason) {
	if t.Fixed = fixed; t.Readings.end() == n {
		t.Readings.add()
	}
	recent := t.newest()
	e.reserve()
	e.showNewest(t, t.readNewest(t.Readings.lastTwo(), recent, n), recent, n, why)
	if t.Fixed > t.Read {
		e.settle(t, t.Fixed)
	}
	if t.On != e.dialect.top {
		e.divide(t, n)
	}
	if e.options.Ends {
		e.showEnds(t, n, why)
	}
	if t.Fixed >= t.Tidied+tidyEvery {
		e.tidy(t)
	}
}

// readNewest is read for turn n, whose reading is the last, and returns its pivot. Under the usual
// rules it leaves out what they cannot reach, and joins tests that a processor would guess wrong.
func (t *tier) readNewest(pair *[2]reading, recent *recentTurns, n int32) *pivot {
	r, p, now := &pair[1], &pair[1].Pivot, recent.now()
	if t.found = t.found[:0]; !t.usual {
		t.read(pair, recent, n)
		return p
	}
	s, isFirst, was := uint(now.Side)&1, false, &pair[0].Pivot
	later, earlier := now.Total.Force[s]-recent.ago(1).Total.Force[s], recent.ago(2).Total.Force[s]-recent.ago(3).Total.Force[s]
	// These are worked out first, so that they are ready when a wrong guess at a branch has been undone.
	weakens := oneIf(now.Tip > recent.ago(2).Tip) & oneIf(later <= t.dialect.divergence.Ratio*earlier)
	further := now.Tip > was.Furthest[s].Tip
	holds := oneIf(pair[0].Chains[s].Next != NoKind) & oneIf(now.Tip < pair[0].Chains[s].Tip)
	*p = *was
	r.Chains = pair[0].Chains
	r.Segment = pair[0].Segment

	if furthest := &p.Furthest[s]; further {
		isFirst = was.steps(now.Side, t.dialect.point.FirstPivots) && now.Tip > recent.ago(2).Tip && p.isLeftBy(t, now, n) && p.diverges(t, recent, n)
		furthest.Bar, furthest.Tip = now.Bar, now.Tip
	}
	if weakens != 0 && earlier > 0 && n > 2 && !isFirst {
		isFirst = true
		t.found.add(n, now.Side.kind(Buy1p), comparison{later, earlier})
	}
	c := &r.Chains[s]
	if holds != 0 {
		c.secondClass(t, recent, n)
	} else {
		c.Next = NoKind // there was no chain, or this turn has passed its first point
	}
	if isFirst {
		c.Next, c.Tip, c.Intact = Buy2, now.Tip, true
	}
	switch {
	case was.Left:
		if n-3 > was.Last {
			r.open(t, recent, n)
		}
	case now.Range.overlaps(&was.Zone, t.rules.overlap):
		p.Last, p.To = n, now.Bar
		// Only odd legs set the outer range, and few of those change it.
		if legs := n - was.First; uint8(legs)&(oneIf(now.Range[down] > was.Outer[down])|oneIf(now.Range[up] > was.Outer[up])|oneIf(legs == upgradeLegs)) != 0 {
			p.widen(t, recent, n)
		}
	case p.leave(t, recent, n):
		t.found.add(n, now.Side.kind(Buy3), comparison{}).restOn(p.Number, &p.Zone)
	}
	return p
}

// shape is what tells two states of one pivot apart, besides what its event holds.
type shape struct {
	Opened int32
	Closed bool
}

// showNewest announces what turn n has done to the pivots, trends and points, where p is its pivot.
// Mostly that pivot has been announced before, and it and its trend only have new ends.
func (e *Engine) showNewest(t *tier, p *pivot, recent *recentTurns, n int32, why Reason) {
	switch pivots := &t.Pivots.Shown; {
	case e.bare:
	case p.Opened != t.ShownShape.Opened || p.Number != pivots.end() || len(pivots.Items) == 0:
		if t.usual && p.Number > pivots.end() { // the pivot before had been left, so it stands as announced
			e.showPivot(t, p)
			e.showTrends(t, p, true)
		} else {
			e.showAllPivots(t, n)
		}
	case pivots.last().Relation != p.Relation || p.Opened == n && (pivots.last().ZD != p.Zone.low() || pivots.last().ZG != p.Zone.high()):
		e.showPivot(t, p)
		e.showTrends(t, p, true)
	case !e.brief:
		shown := pivots.last()
		if shown.To != p.To || p.Last == n && (shown.Low != p.Outer.low() || shown.High != p.Outer.high()) {
			// Both are written after the copy, which would otherwise wait for the writing.
			was, legs, low, high := shown.Count, p.Last-p.First, -p.Outer[down], p.Outer[up]
			event := e.emitReserved(shown, Moved)
			shown.To, shown.Count, shown.Low, shown.High = p.To, legs, low, high
			event.To, event.Count, event.Low, event.High = p.To, legs, low, high
			if p.Closed || t.ShownShape.Closed || (legs-upgradeLegs)*(was-upgradeLegs) <= 0 {
				e.showHigher(t, p, shown.ID)
			}
		} else if p.Closed != t.ShownShape.Closed {
			e.showHigher(t, p, shown.ID)
		}
		trend := t.Trends.Shown.last()
		if end := &p.Furthest[sideOf(trend.Up)&1]; trend.To != end.Bar {
			event := e.emitReserved(trend, Moved)
			trend.To, trend.Price = end.Bar, sideOf(trend.Up).facing(end.Tip)
			event.To, event.Price = trend.To, trend.Price
		}
	}
	if t.open > 0 {
		if why == NoReason {
			e.confirm(t.Points[len(t.Points)-t.open:])
		} else {
			e.carryOver(t, &t.Points, n-1, n, why)
		}
	}
	if t.open = len(t.found); t.open > 0 {
		e.formNewest(t, recent.leg(0), n)
	}
}

// confirm is carryOver for the points that a new stroke follows.
func (e *Engine) confirm(points []livePoint) {
	for i := len(points) - 1; i >= 0; i-- {
		p := &points[i]
		if p.Confirmed = true; p.Event.ID != 0 && !e.bare {
			e.state.Watch.guard(&p.Event)
		}
	}
}

// formNewest is formPoint for the points at turn n, which no leg follows.
func (e *Engine) formNewest(t *tier, last *leg, n int32) {
	e.state.Watch.expose(t, &last[1])
	for i := range t.found {
		f, event := &t.found[i], e.nextReserved()
		event.drawLeg(LayerPoint, Formed, last)
		event.Leg = event.ID
		event.ID, event.On, event.Kind = e.newID(LayerPoint), t.On, f.kind
		event.Strength, event.Against = f.strength, f.against
		if f.pivot > 0 {
			event.Ref, event.ZD, event.ZG = t.Pivots.id(f.pivot), f.zone.low(), f.zone.high()
		}
		point := extend(&t.Points)
		point.Turn, point.Confirmed = n, false
		point.Event = *event
	}
}
