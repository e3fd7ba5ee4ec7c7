package structure

import "slices"

// livePoint is a point or an end that has been announced and is not final. One that price has
// voided stays, with ID 0, so that it is not announced again while its turn stands.
type livePoint struct {
	Event     Event
	Turn      int32
	Confirmed bool // the next leg has formed
}

// showPoints announces the points found from turn resume on. The turns from changed on are not as they were.
func (e *Engine) showPoints(t *tier, resume, changed int32, why Reason) {
	if resume < changed {
		e.revisePoints(t, resume, changed)
	}
	e.voidFrom(&t.Points, changed, why)
	if len(t.Points) > 0 {
		e.confirm(t, t.Points, min(resume, changed-1))
	}
	for i := range e.found {
		if f := &e.found[i]; f.turn >= changed {
			e.formPoint(t, &t.Points, f)
		}
	}
}

// showEnds announces the ends from turn changed on, and those that have become final.
func (e *Engine) showEnds(t *tier, changed int32, why Reason) {
	e.voidFrom(&t.Ends, changed, why)
	e.confirm(t, t.Ends, changed-1)
	for n := max(changed, 1); n < t.Turns.end(); n++ {
		e.formPoint(t, &t.Ends, &finding{turn: n, kind: t.Turns.at(n).Side.kind(Bottom)})
	}
	e.finishPoints(&t.Ends, t.Fixed)
}

// revisePoints deals with turns that have not changed, but were read again because a segment's end has.
// Points that are found again keep their IDs.
func (e *Engine) revisePoints(t *tier, resume, changed int32) {
	first := len(t.Points)
	for first > 0 && t.Points[first-1].Turn >= resume {
		first--
	}
	e.spare, t.Points = append(e.spare[:0], t.Points[first:]...), t.Points[:first]
	old, found := e.spare, e.found
	for n := resume; n < changed; n++ {
		start := len(t.Points)
		for ; len(old) > 0 && old[0].Turn == n; old = old[1:] {
			if t.stillFinds(&old[0], found) {
				t.Points = append(t.Points, old[0])
			} else {
				e.voidPoint(&old[0], Redrawn)
			}
		}
		for ; len(found) > 0 && found[0].turn == n; found = found[1:] {
			if !slices.ContainsFunc(t.Points[start:], func(p livePoint) bool { return p.Event.Kind == found[0].kind }) {
				e.formPoint(t, &t.Points, &found[0])
			}
		}
	}
	t.Points = append(t.Points, old...)
}

// voidFrom withdraws the points on the turns that have changed.
func (e *Engine) voidFrom(points *[]livePoint, changed int32, why Reason) {
	for n := len(*points) - 1; n >= 0 && (*points)[n].Turn >= changed; n-- {
		if p := &(*points)[n]; p.Event.ID != 0 {
			e.voidPoint(p, voidReason(p.Turn, changed, why))
		}
		*points = (*points)[:n]
	}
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
	for i := 0; i < len(found) && found[i].turn == p.Turn; i++ {
		if f := &found[i]; f.kind == p.Event.Kind {
			return p.Event.Ref == t.Pivots.id(f.pivot) && f.comparison == comparison{p.Event.Strength, p.Event.Against} &&
				f.zone == bandOf(p.Event.ZD, p.Event.ZG)
		}
	}
	return false
}

func (e *Engine) formPoint(t *tier, points *[]livePoint, f *finding) {
	point, recent := extend(points), t.recent(f.turn)
	event, end := e.next(), recent.now()
	point.Turn, point.Confirmed = f.turn, false
	event.setLeg(t.On, recent.ago(1), end)
	event.Layer, event.Kind, event.Leg = f.kind.layer(), f.kind, end.Leg
	event.ID, event.Strength, event.Against = e.newID(event.Layer), f.strength, f.against
	if f.pivot > 0 {
		event.Ref, event.ZD, event.ZG = t.Pivots.id(f.pivot), f.zone.low(), f.zone.high()
	}
	if f.turn < t.Turns.end()-1 {
		event.Count, point.Confirmed = 1, true
		e.state.Watch.guard(event)
	}
	point.Event = *event
}

// confirm starts to watch for the breaks of the points, from a turn on, whose next leg has formed.
func (e *Engine) confirm(t *tier, points []livePoint, from int32) {
	newest := t.Turns.end() - 1
	for i := len(points) - 1; i >= 0 && points[i].Turn >= from; i-- {
		if p := &points[i]; p.Turn < newest && !p.Confirmed {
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
}

// finishPoints announces as final the points before a turn.
func (e *Engine) finishPoints(points *[]livePoint, final int32) {
	list, done := *points, 0
	for ; done < len(list) && list[done].Turn < final; done++ {
		if list[done].Event.ID != 0 {
			e.emit(&list[done].Event, Final)
		}
	}
	if *points = list[:len(list)-done]; done > 0 {
		for i := range *points { // nearly always too few to be worth a call to copy
			list[i] = list[i+done]
		}
	}
}
