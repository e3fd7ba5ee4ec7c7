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
	Guards       [2][]guard
	LastExpanded int32 // the ID of the latest pivot to expand

	// expanded holds the IDs of pivots that have expanded on this bar.
	expanded []int32

	// limits is the nearest price on each side that a bar may reach without consequence.
	limits band
	stale  bool
}

// guard is one way in which a point can break.
type guard struct {
	Level  float64
	Point  int32
	Leg    int32
	Pivot  int32 // for a third-class point's zone: the pivot's ID
	Kind   Kind
	On     Tier
	Reason Reason
}

func (k Kind) side() side { return sideOf(!k.IsBuy()) }

// guard starts to watch a point whose next leg has formed.
func (w *watch) guard(point *Event) {
	s := point.Kind.side()
	g := guard{Level: s.facing(point.Price), Point: point.ID, Leg: point.Leg, Kind: point.Kind, On: point.On, Reason: Passed}
	w.insert(s, &g)
	if point.Kind == s.kind(Buy3) {
		zone := bandOf(point.ZD, point.ZG)
		g.Level, g.Pivot, g.Reason = -zone[s.other()&1], point.Ref, ZoneReentered
		w.insert(s, &g)
	}
}

func (w *watch) insert(s side, g *guard) {
	list := w.Guards[s&1]
	if len(list) >= mostGuards {
		list = slices.Delete(list, 0, mostGuards/2)
	}
	list = append(list, *g)
	at := len(list) - 1
	for ; at > 0 && list[at-1].Level < g.Level; at-- {
		list[at] = list[at-1]
	}
	list[at] = *g
	w.Guards[s&1], w.stale = list, true
}

// release stops watching a point that has been withdrawn.
func (w *watch) release(point *Event) {
	s := point.Kind.side()
	furthest := s.facing(point.Price)
	if zone := bandOf(point.ZD, point.ZG); point.Kind == s.kind(Buy3) {
		furthest = max(furthest, -zone[s.other()&1])
	}
	list := w.Guards[s&1]
	for i := len(list) - 1; i >= 0 && list[i].Level <= furthest; i-- {
		if list[i].Point == point.ID && list[i].Kind == point.Kind {
			list = slices.Delete(list, i, i+1)
		}
	}
	w.Guards[s&1] = list
}

// noteExpansion records that a pivot has expanded, to be reported with the bar's other breaks.
func (e *Engine) noteExpansion(pivot int32) {
	if w := &e.state.Watch; pivot != 0 && pivot != w.LastExpanded {
		w.LastExpanded, w.expanded = pivot, append(w.expanded, pivot)
		w.stale = true
	}
}

// refreshLimits finds the prices that the next bars must be compared with.
func (e *Engine) refreshLimits() {
	w := &e.state.Watch
	w.limits, w.stale = band{math.Inf(1), math.Inf(1)}, false
	for s, list := range w.Guards {
		if len(list) > 0 {
			w.limits[s] = list[len(list)-1].Level
		}
	}
	if len(w.expanded) > 0 {
		w.limits[up] = math.Inf(-1) // so that this bar is checked
	}
	for on := range e.dialect.top + 1 {
		t := &e.state.Tiers[on]
		w.limitTo(t.Points)
		w.limitTo(t.Ends)
	}
}

func (w *watch) limitTo(points []livePoint) {
	for i := len(points) - 1; i >= 0 && !points[i].Confirmed; i-- {
		if point := &points[i].Event; point.ID != 0 {
			s := point.Kind.side()
			w.limits[s&1] = lesser(w.limits[s&1], s.facing(point.Price))
		}
	}
}

// checkPrices voids and breaks what the newest bar has passed. candle is the direction of its candle.
func (e *Engine) checkPrices(bar *band, candle side) {
	w := &e.state.Watch
	if w.stale {
		e.refreshLimits()
	}
	for s := range side(2) {
		if bar[s] < w.limits[s] {
			continue
		}
		if s == candle {
			for on := range e.dialect.top + 1 {
				e.voidPassed(e.state.Tiers[on].Points, bar[s], s)
				e.voidPassed(e.state.Tiers[on].Ends, bar[s], s)
			}
		}
		e.breakPassed(bar[s], s)
	}
	for _, pivot := range w.expanded {
		e.breakExpanded(pivot)
		w.stale = true
	}
	if w.expanded = w.expanded[:0]; w.stale {
		e.refreshLimits()
	}
}

func (e *Engine) voidPassed(points []livePoint, reach float64, s side) {
	for i := len(points) - 1; i >= 0 && !points[i].Confirmed; i-- {
		if point := &points[i].Event; point.Kind.side() == s && reach > s.facing(point.Price) {
			e.voidPoint(&points[i], Exceeded)
		}
	}
}

func (e *Engine) breakPassed(reach float64, s side) {
	list := e.state.Watch.Guards[s&1]
	for i := len(list) - 1; i >= 0 && list[i].Level <= reach; i-- {
		if g := &list[i]; reach > g.Level || g.Reason == ZoneReentered && e.dialect.pivots[g.On].touching {
			e.emitBreak(g, g.Reason)
			list = list[:i+copy(list[i:], list[i+1:])]
		}
	}
	e.state.Watch.Guards[s&1] = list
}

// breakExpanded breaks the third-class point of a pivot, if its zone still holds.
func (e *Engine) breakExpanded(pivot int32) {
	for s, list := range e.state.Watch.Guards {
		for i := len(list) - 1; i >= 0; i-- {
			if list[i].Pivot == pivot {
				e.emitBreak(&list[i], PivotExpanded)
				e.state.Watch.Guards[s] = slices.Delete(list, i, i+1)
				return
			}
		}
	}
}

func (e *Engine) emitBreak(g *guard, why Reason) {
	event := e.next()
	event.Layer, event.ID, event.Reason, event.Ref = LayerBreak, e.newID(LayerBreak), why, g.Point
	event.Kind, event.On, event.Leg, event.Up = g.Kind, g.On, g.Leg, !g.Kind.IsBuy()
	event.From, event.To, event.Price = e.now, e.now, g.Kind.side().facing(g.Level)
	e.state.Watch.stale = true
}
