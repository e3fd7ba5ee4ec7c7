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

	// limits is the nearest price on each side that a bar may reach without consequence.
	limits band
	// expanded holds the pivots that have expanded on this bar.
	expanded []expansion
}

type expansion struct {
	pivot int32
	zone  band
}

// unlimited is the band that no bar reaches.
var unlimited = band{math.Inf(1), math.Inf(1)}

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

func (w *watch) insert(point *Event, s side, level float64, why Reason) {
	guards := &w.Guards[s&1]
	if len(*guards) >= mostGuards {
		*guards = slices.Delete(*guards, 0, mostGuards/2)
	}
	extend(guards)
	list := *guards
	at := len(list) - 1
	for ; at > 0 && list[at-1].Level < level; at-- {
		list[at] = list[at-1]
	}
	g := &list[at]
	g.Level, g.Point, g.Leg, g.Pivot, g.Kind, g.On, g.Reason = level, point.ID, point.Leg, point.Ref, point.Kind, point.On, why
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
	e.state.Watch.expanded = append(e.state.Watch.expanded, expansion{pivot, *zone})
}

// expose notes the price that voids the points on a tier's newest turn, which no leg follows yet.
func (t *tier) expose() {
	t.Exposed[down], t.Exposed[up] = unlimited[down], unlimited[up]
	if exposed(t.Points) || exposed(t.Ends) {
		newest := t.Turns.last()
		t.Exposed[newest.Side&1] = newest.Tip
	}
}

func exposed(points []livePoint) bool { return len(points) > 0 && !points[len(points)-1].Confirmed }

// refreshLimits finds the prices that the next bars must be compared with.
func (e *Engine) refreshLimits() {
	w := &e.state.Watch
	strokes, segments := &e.state.Tiers[OnStroke].Exposed, &e.state.Tiers[OnSegment].Exposed
	w.limits[down] = min(strokes[down], segments[down], nearest(w.Guards[down]))
	w.limits[up] = min(strokes[up], segments[up], nearest(w.Guards[up]))
	for on := OnSegment2; on <= e.dialect.top; on++ {
		w.limits.narrow(&e.state.Tiers[on].Exposed)
	}
	if len(w.expanded) > 0 {
		w.limits[up] = math.Inf(-1) // so that this bar is checked
	}
}

func nearest(guards []guard) float64 {
	if len(guards) == 0 {
		return math.MaxFloat64
	}
	return guards[len(guards)-1].Level
}

// checkPrices voids what the open candle has passed, and breaks what the newest bar has. A candle
// can first pass a low only while it is falling, so its direction need not be asked.
func (e *Engine) checkPrices(bar, candle *band) {
	w := &e.state.Watch
	// A bar seldom reaches both limits, so the side it has is found without a branch.
	s := sideOf(bar[down] < w.limits[down])
	e.checkSide(bar[s&1], candle[s&1], s)
	if s == down && bar[up] >= w.limits[up] {
		e.checkSide(bar[up], candle[up], up)
	}
	for i := range w.expanded {
		e.breakExpanded(&w.expanded[i])
	}
	w.expanded = w.expanded[:0]
	e.refreshLimits()
}

func (e *Engine) checkSide(bar, candle float64, s side) {
	tiers := e.state.Tiers[:e.dialect.top+1]
	for on := range tiers {
		if t := &tiers[on]; candle > t.Exposed[s&1] {
			e.voidExposed(t.Points)
			e.voidExposed(t.Ends)
			t.Exposed = unlimited
		}
	}
	if bar >= nearest(e.state.Watch.Guards[s&1]) {
		e.breakPassed(bar, s)
	}
}

func (e *Engine) voidExposed(points []livePoint) {
	for i := len(points) - 1; i >= 0 && !points[i].Confirmed; i-- {
		e.withdraw(&points[i].Event, Exceeded)
	}
}

func (e *Engine) breakPassed(reach float64, s side) {
	list := e.state.Watch.Guards[s&1]
	for i := len(list) - 1; i >= 0 && list[i].Level <= reach; i-- {
		if g := &list[i]; reach > g.Level || g.Reason == ZoneReentered && e.dialect.pivots[g.On].touching {
			e.emitBreak(g, g.Reason)
			list = remove(list, i)
		}
	}
	e.state.Watch.Guards[s&1] = list
}

// breakExpanded breaks the third-class point of a pivot, if its zone still holds.
func (e *Engine) breakExpanded(x *expansion) {
	for s := range side(2) {
		list := e.state.Watch.Guards[s]
		for i := len(list) - 1; i >= 0 && list[i].Level <= -x.zone[s.other()&1]; i-- {
			if list[i].Reason == ZoneReentered && list[i].Pivot == x.pivot {
				e.emitBreak(&list[i], PivotExpanded)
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

func (e *Engine) emitBreak(g *guard, why Reason) {
	event := e.next()
	event.Layer, event.ID, event.Reason, event.Ref = LayerBreak, e.newID(LayerBreak), why, g.Point
	event.Kind, event.On, event.Leg, event.Up = g.Kind, g.On, g.Leg, !g.Kind.IsBuy()
	event.From, event.To, event.Price = e.now, e.now, g.Kind.side().facing(g.Level)
}
