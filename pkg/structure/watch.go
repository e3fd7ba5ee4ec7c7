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
	w.Guards[s&1] = list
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
	t.Exposed = unlimited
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
	for s := range side(2) {
		if bar[s] < w.limits[s] {
			continue
		}
		for on := range e.dialect.top + 1 {
			if t := &e.state.Tiers[on]; candle[s] > t.Exposed[s] {
				e.voidExposed(t.Points)
				e.voidExposed(t.Ends)
				t.Exposed = unlimited
			}
		}
		e.breakPassed(bar[s], s)
	}
	for i := range w.expanded {
		e.breakExpanded(&w.expanded[i])
	}
	w.expanded = w.expanded[:0]
	e.refreshLimits()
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
