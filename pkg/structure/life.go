package structure

import "slices"

// livePoint is a point or an end that has been announced and is not final. One that price has
// voided stays, with ID 0, so that it is not announced again while its turn stands.
type livePoint struct {
	Event     Event
	Turn      int32
	Confirmed bool // the next leg has formed
}

// showPoints announces the points found from turn resume on, and the ends from turn changed on.
func (e *Engine) showPoints(t *tier, resume, changed int32, why Reason) {
	first := len(t.Points)
	for first > 0 && t.Points[first-1].Turn >= resume {
		first--
	}
	e.spare = append(e.spare[:0], t.Points[first:]...)
	t.Points = t.Points[:first]
	for i := range e.spare {
		if old := &e.spare[i]; old.Turn >= changed || !t.stillFinds(old, e.found) {
			e.voidPoint(old, voidReason(old.Turn, changed, why))
			old.Turn = -1
		}
	}
	for i := range e.found {
		f := &e.found[i]
		if at := slices.IndexFunc(e.spare, func(p livePoint) bool { return p.Turn == f.turn && p.Event.Kind == f.kind }); at >= 0 {
			t.Points = append(t.Points, e.spare[at])
		} else {
			t.Points = e.formPoint(t, t.Points, f)
		}
	}
	e.confirm(t, t.Points, min(resume, changed-1))
	if e.options.Ends {
		e.showEnds(t, changed, why)
	}
}

func (e *Engine) showEnds(t *tier, changed int32, why Reason) {
	for n := len(t.Ends) - 1; n >= 0 && t.Ends[n].Turn >= changed; n-- {
		e.voidPoint(&t.Ends[n], voidReason(t.Ends[n].Turn, changed, why))
		t.Ends = t.Ends[:n]
	}
	for n := max(changed, 1); n < t.Turns.end(); n++ {
		t.Ends = e.formPoint(t, t.Ends, &finding{turn: n, kind: t.Turns.at(n).Side.kind(Bottom)})
	}
	e.confirm(t, t.Ends, changed-1)
}

// voidReason words why a point at a turn goes, when the turns from changed on have changed for the reason given.
func voidReason(turn, changed int32, why Reason) Reason {
	switch {
	case turn == changed:
		return why
	case turn > changed && why == Repaired:
		return EndMoved
	}
	return Redrawn
}

func (t *tier) stillFinds(p *livePoint, found []finding) bool {
	for i := range found {
		if f := &found[i]; f.turn == p.Turn && f.kind == p.Event.Kind {
			return p.Event.Ref == t.Pivots.id(f.pivot) && f.comparison == comparison{p.Event.Strength, p.Event.Against} &&
				f.zone == bandOf(p.Event.ZD, p.Event.ZG)
		}
	}
	return false
}

func (e *Engine) formPoint(t *tier, points []livePoint, f *finding) []livePoint {
	points = append(points, livePoint{Turn: f.turn})
	event, end := &points[len(points)-1].Event, t.Turns.at(f.turn)
	event.setLeg(t.On, t.Turns.at(f.turn-1), end)
	event.Layer, event.Kind, event.Leg = f.kind.layer(), f.kind, end.Leg
	event.ID, event.Strength, event.Against = e.newID(event.Layer), f.strength, f.against
	if f.pivot > 0 {
		event.Ref, event.ZD, event.ZG = t.Pivots.id(f.pivot), f.zone.low(), f.zone.high()
	}
	if f.turn < t.Turns.end()-1 {
		event.Count = 1
	}
	e.emit(event, Formed)
	e.state.Watch.stale = true
	return points
}

// confirm starts to watch for the breaks of the points, from a turn on, whose next leg has formed.
func (e *Engine) confirm(t *tier, points []livePoint, from int32) {
	first := len(points)
	for first > 0 && points[first-1].Turn >= from {
		first--
	}
	for i := first; i < len(points); i++ {
		if p := &points[i]; !p.Confirmed && p.Turn < t.Turns.end()-1 {
			if p.Confirmed = true; p.Event.ID != 0 {
				e.state.Watch.guard(&p.Event)
			}
		}
	}
}

func (e *Engine) voidPoint(p *livePoint, why Reason) {
	if p.Event.ID == 0 {
		return
	}
	if p.Confirmed {
		e.state.Watch.release(&p.Event)
	}
	e.withdraw(&p.Event, why)
	e.state.Watch.stale = true
}

// finishPoints announces as final the points before a turn.
func (e *Engine) finishPoints(points *[]livePoint, final int32) {
	list, done := *points, 0
	for ; done < len(list) && list[done].Turn < final; done++ {
		if list[done].Event.ID != 0 {
			e.emit(&list[done].Event, Final)
		}
	}
	if done > 0 {
		*points = list[:copy(list, list[done:])]
	}
}
