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
	if len(t.Points) > 0 {
		e.carryOver(t, &t.Points, min(resume, changed-1), changed, why)
	}
	for i := range t.found {
		if f := &t.found[i]; f.turn >= changed {
			e.formPoint(t, &t.Points, f, t.recent(f.turn).leg(0))
		}
	}
}

// showEnds announces the ends from turn changed on, and those that have become final.
func (e *Engine) showEnds(t *tier, changed int32, why Reason) {
	e.carryOver(t, &t.Ends, changed-1, changed, why)
	for n := max(changed, 1); n < t.Turns.end(); n++ {
		last := t.recent(n).leg(0)
		e.formPoint(t, &t.Ends, &finding{turn: n, kind: last[1].Side.kind(Bottom)}, last)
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
	old, found := e.spare, t.found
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
				e.formPoint(t, &t.Points, &found[0], t.recent(n).leg(0))
			}
		}
	}
	t.Points = append(t.Points, old...)
}

// carryOver withdraws the points on the turns that have changed. Of the others from turn from on,
// it starts to watch for the breaks of those whose next leg has formed.
func (e *Engine) carryOver(t *tier, list *[]livePoint, from, changed int32, why Reason) {
	points := *list
	for i := len(points) - 1; i >= 0 && points[i].Turn >= from; i-- {
		if p := &points[i]; p.Turn >= changed {
			if *list = (*list)[:i]; p.Event.ID != 0 {
				e.voidPoint(p, voidReason(p.Turn, changed, why))
			}
		} else if !p.Confirmed && p.Turn < t.Turns.end()-1 {
			if p.Confirmed = true; p.Event.ID != 0 && !e.bare {
				e.state.Watch.guard(&p.Event)
			}
		}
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

// formPoint announces what has been found at the end of a leg.
func (e *Engine) formPoint(t *tier, points *[]livePoint, f *finding, last *leg) {
	point, layer := extend(points), f.kind.layer()
	point.Turn, point.Confirmed = f.turn, f.turn < t.Turns.end()-1
	event := e.next()
	event.drawLeg(layer, Formed, last)
	event.ID, event.Leg, event.On, event.Kind = e.newID(layer), last[1].Leg, t.On, f.kind
	event.Strength, event.Against = f.strength, f.against
	if f.pivot > 0 {
		event.Ref, event.ZD, event.ZG = t.Pivots.id(f.pivot), f.zone.low(), f.zone.high()
	}
	if point.Confirmed {
		if event.Count = 1; !e.bare {
			e.state.Watch.guard(event)
		}
	} else {
		e.state.Watch.expose(t, &last[1])
	}
	point.Event = *event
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
	list, kept := *points, 0
	for i := range list {
		if p := &list[i]; p.Turn >= final {
			list[kept] = *p
			kept++
		} else if p.Event.ID != 0 {
			e.emit(&p.Event, Final)
		}
	}
	*points = (*points)[:kept]
}

// countOpen counts the points that are on the newest turn, or still wait for their next leg.
func (t *tier) countOpen() {
	t.open = 0
	for _, p := range slices.Backward(t.Points) {
		if p.Confirmed && p.Turn < t.Turns.end()-1 {
			return
		}
		t.open++
	}
}
