package structure

import (
	"math"
	"slices"
)

// mostGuards bounds the unbroken points that are watched on one side. Beyond it, the half furthest
// from the price is dropped, and will never be reported broken.
const mostGuards = 4096

// watch holds the prices at which points are voided or broken. Prices face outward.
type watch struct {
	// Guards are the levels that break confirmed points, nearest last.
	Guards [2][]guard
	// Exposed holds, for each tier, the price that voids the points on its newest turn.
	Exposed [tierCount]band

	// limits holds the prices, one a side, short of which a bar has no consequence.
	limits band
	// higher is no further than Exposed on any tier above the strokes.
	higher band
	// expanded holds the pivots that have expanded on this bar.
	expanded []expansion
}

type expansion struct {
	pivot int32
	zone  band
}

// far is the price that no bar reaches.
const far = math.MaxFloat64

// guard is one way in which a point can break.
type guard struct {
	Level  float64
	Point  int32
	Leg    int32
	Pivot  int32 // the ID of the pivot that the point rests on
	Kind   Kind
	On     Tier
	Reason Reason
}

func (k Kind) side() side { return sideOf(!k.IsBuy()) }

// guard starts to watch a point whose next leg has formed.
func (w *watch) guard(point *Event) {
	s := point.Kind.side()
	w.insert(point, s, s.facing(point.Price), Passed)
	if point.Kind == s.kind(Buy3) {
		w.insert(point, s, zoneEdge(point, s), ZoneReentered)
	}
}

// zoneEdge returns the edge of the zone that a third-class point stands clear of.
func zoneEdge(point *Event, s side) float64 {
	if s == up {
		return point.ZD
	}
	return -point.ZG
}

// insert adds a guard in its place, which is nearly always the last.
func (w *watch) insert(point *Event, own side, level float64, why Reason) {
	s := uint(own) & 1
	guards := &w.Guards[s]
	w.limits[s] = min(w.limits[s], level)
	if len(*guards) >= mostGuards {
		*guards = slices.Delete(*guards, 0, mostGuards/2)
	}
	g := extend(guards)
	for at := len(*guards) - 2; at >= 0 && (*guards)[at].Level < level; at-- {
		further := &(*guards)[at]
		*g = *further
		g = further
	}
	g.Level = level
	g.Point, g.Leg, g.Pivot, g.Kind, g.On, g.Reason = point.ID, point.Leg, point.Ref, point.Kind, point.On, why
}

// release stops watching a point that has been withdrawn.
func (w *watch) release(point *Event) {
	s := point.Kind.side()
	furthest := s.facing(point.Price)
	if point.Kind == s.kind(Buy3) {
		furthest = max(furthest, zoneEdge(point, s))
	}
	list := w.Guards[s&1]
	for i := len(list) - 1; i >= 0 && list[i].Level <= furthest; i-- {
		if list[i].Point == point.ID && list[i].Kind == point.Kind {
			list = remove(list, i)
		}
	}
	w.Guards[s&1] = list
}

// noteExpansion records that a pivot has expanded, to be reported with the bar's other breaks.
func (e *Engine) noteExpansion(pivot int32, zone *band) {
	w := &e.state.Watch
	w.expanded = append(w.expanded, expansion{pivot, *zone})
	w.limits = band{-far, -far} // so that this bar is checked
}

// expose notes the price that voids the points on a tier's newest turn, which no leg follows yet.
func (w *watch) expose(t *tier, newest *turn) {
	s, tip, exposed := uint(newest.Side)&1, newest.Tip, &w.Exposed[OnStroke]
	if t.On != OnStroke {
		exposed, w.higher[s] = &w.Exposed[t.On], min(w.higher[s], tip)
	}
	exposed[s], exposed[s^1], w.limits[s] = tip, far, min(w.limits[s], tip)
}

// refreshLimits finds the prices that the next bars must be compared with.
func (e *Engine) refreshLimits() {
	w := &e.state.Watch
	w.limits = band{nearest(w.Guards[down]), nearest(w.Guards[up])}
	w.higher = band{far, far}
	for on := OnSegment; on < tierCount; on++ {
		w.higher.narrow(&w.Exposed[on])
	}
	w.limits.narrow(&w.higher)
	w.limits.narrow(&w.Exposed[OnStroke])
}

func nearest(guards []guard) float64 {
	if len(guards) == 0 {
		return far
	}
	return guards[len(guards)-1].Level
}

// checkPrices voids what the open candle has passed, and breaks what the newest bar has. A candle
// can first pass a low only while it is falling, so its direction need not be asked.
// low and high are the bar's edges, facing outward.
func (e *Engine) checkPrices(low, high float64, candle *band) {
	w := &e.state.Watch
	if low >= w.limits[down] {
		e.checkSide(low, candle[down], uint(down))
	}
	if high >= w.limits[up] {
		e.checkSide(high, candle[up], uint(up))
	}
	if len(w.expanded) > 0 {
		for i := range w.expanded {
			e.breakExpanded(&w.expanded[i])
		}
		w.expanded = w.expanded[:0]
	}
}

// checkSide is checkPrices for one side, and returns its new limit.
func (e *Engine) checkSide(bar, candle float64, own uint) (limit float64) {
	w, s := &e.state.Watch, own&1
	if candle > w.Exposed[OnStroke][s] {
		w.Exposed[OnStroke][s] = far
		e.voidExposed(&e.state.Tiers[OnStroke])
	}
	if candle > w.higher[s] {
		e.checkHigher(candle, s)
	}
	guarded := nearest(w.Guards[s])
	if bar >= guarded {
		guarded = e.breakPassed(bar, side(s))
	}
	limit = min(w.Exposed[OnStroke][s], w.higher[s], guarded)
	w.limits[s] = limit
	return limit
}

// checkHigher voids what the open candle has passed on the tiers above the strokes.
func (e *Engine) checkHigher(candle float64, s uint) {
	w, limit := &e.state.Watch, far
	for on := OnSegment; on <= e.dialect.top; on++ {
		if exposed := &w.Exposed[on][s&1]; candle > *exposed {
			*exposed = far
			e.voidExposed(&e.state.Tiers[on])
		} else {
			limit = min(limit, *exposed)
		}
	}
	w.higher[s&1] = limit
}

// voidExposed withdraws the points and ends that no leg follows.
func (e *Engine) voidExposed(t *tier) {
	for i, first := len(t.Points)-1, len(t.Points)-t.open; i >= first && !t.Points[i].Confirmed; i-- {
		if shown := &t.Points[i].Event; shown.ID != 0 {
			e.emit(shown, Void).Reason = Exceeded
			shown.ID = 0
		}
		if e.shortCuts { // only a pivot within a segment has an unchanged turn read again
			t.Points, t.open = t.Points[:i], i-first
		}
	}
	if last := len(t.Ends) - 1; last >= 0 && !t.Ends[last].Confirmed {
		e.withdraw(&t.Ends[last].Event, Exceeded)
	}
}

// breakPassed breaks the points whose guards a bar has reached, and returns the nearest level that is left.
func (e *Engine) breakPassed(reach float64, s side) float64 {
	guards := &e.state.Watch.Guards[s&1]
	for {
		last := len(*guards) - 1
		if last < 0 {
			return far
		}
		g := &(*guards)[last]
		if g.Level > reach {
			return g.Level
		} else if g.Level == reach {
			return e.breakTouched(reach, s)
		}
		*guards = (*guards)[:last]
		e.emitBreak(g, s, g.Reason)
	}
}

// breakTouched is breakPassed where the nearest level is just what the bar has reached.
func (e *Engine) breakTouched(reach float64, s side) float64 {
	list := e.state.Watch.Guards[s&1]
	for i := len(list) - 1; i >= 0 && list[i].Level == reach && e.rules.Pivot.Touching; i-- {
		if g := &list[i]; g.Reason == ZoneReentered {
			e.emitBreak(g, s, ZoneReentered)
			list = remove(list, i)
		}
	}
	e.state.Watch.Guards[s&1] = e.state.Watch.Guards[s&1][:len(list)]
	return nearest(list)
}

// breakExpanded breaks the third-class point of a pivot, if its zone still holds.
func (e *Engine) breakExpanded(x *expansion) {
	for s := range side(2) {
		list := e.state.Watch.Guards[s]
		for i := len(list) - 1; i >= 0 && list[i].Level <= -x.zone[s.other()&1]; i-- {
			if list[i].Reason == ZoneReentered && list[i].Pivot == x.pivot {
				e.emitBreak(&list[i], s, PivotExpanded)
				e.state.Watch.Guards[s] = remove(list, i)
				return
			}
		}
	}
}

// remove deletes a guard, which is nearly always the last.
func remove(list []guard, i int) []guard {
	for ; i+1 < len(list); i++ {
		list[i] = list[i+1]
	}
	return list[:i]
}

func (e *Engine) emitBreak(g *guard, s side, why Reason) {
	event := e.next()
	event.Layer, event.ID, event.Reason, event.Ref = LayerBreak, e.newID(LayerBreak), why, g.Point
	event.Kind, event.On, event.Leg, event.Up = g.Kind, g.On, g.Leg, s == up
	event.From, event.To, event.Price = e.now, e.now, s.facing(g.Level)
}
