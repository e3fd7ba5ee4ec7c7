package structure

// reading is the pivots, trends and points of a tier as they stood after some turn. It depends on
// that turn and earlier ones only, so when a turn changes, reading resumes from the turn before.
//
// The rules for points are written for buys, at the end of a falling leg. A turn's Tip faces
// outward, so "below" is "greater", and the same code serves sells.
type reading struct {
	Pivot    pivot
	Approach move // from the newest pivot's last turn to three turns ago
	Chains   [2]chain
	Segment  segmentSoFar
}

// segmentSoFar is the segment that holds the newest leg, where pivots are built within segments.
type segmentSoFar struct {
	Start  int32
	Side   side
	Pivots int32
	// Behind is the last pivot of the segment before, until a pull-back has stayed clear of it.
	Behind     int32
	BehindZone band
}

// chain follows one side from a first-class point through the second class and its look-alikes.
type chain struct {
	Next     Kind    // Buy2, Buy2s, or NoKind if the chain is broken
	Tip      float64 // of the first point
	Height   float64 // of the leg that rose from it
	Second   band    // the range of the second point's leg
	Intact   bool    // there was a first point, and no turn has passed it; kept for third_needs_first
	Narrowed bool    // Second has been cut to its overlap with the first look-alike
}

// finding is a point that a reading has found.
type finding struct {
	turn  int32
	kind  Kind
	pivot int32 // its number, or 0
	zone  band
	comparison
}

type findings []finding

func (list *findings) add(f finding) { *list = append(*list, f) }

// start makes r the reading of a tier's first turn.
func (r *reading) start(t *tier) {
	first := t.Turns.at(0)
	*r = reading{Segment: segmentSoFar{Side: first.Side.other()}}
	t.Origins.cut(0)
	*t.Origins.add() = origin{Trend: trend{To: first.Bar, End: first.price()}}
}

// read takes in turn n, and appends the points at it to found.
func (r *reading) read(t *tier, n int32, d *dialect, found *findings) {
	recent := t.recent(n)
	now, before := recent.now(), len(*found)
	if now.Tip >= recent.ago(2).Tip && n > 2 {
		r.firstClass(t, recent, n, d, found)
	}
	isFirst, chain := len(*found) > before, &r.Chains[now.Side&1]
	if d.point.ThirdNeedsFirst && now.Tip > chain.Tip {
		chain.Intact = false
	}
	if chain.Next != NoKind || !d.point.SecondNeedsFirst {
		chain.secondClass(t, recent, n, d, found)
	}
	if p := &r.Pivot; r.readLeg(t, recent, n, d) {
		if !d.point.ThirdNeedsFirst || chain.Intact && (!d.firstAtSegmentEnd || r.Segment.Pivots == 1) {
			found.add(finding{turn: n, kind: now.Side.kind(Buy3), pivot: p.Number, zone: p.Zone})
			r.Segment.Behind = 0
		}
	}
	if r.Pivot.Closed || r.Pivot.Number == 0 {
		r.open(t, recent, n, d)
	}
	if r.Segment.Behind != 0 {
		r.thirdBehind(t, n, d, found)
	}
	if d.pivots[t.On].sameLevel && n > 2 {
		sameLevelPoint(recent, n, d, found)
	}
	if isFirst {
		chain.Next, chain.Tip, chain.Intact = Buy2, now.Tip, true
	}
	if now.Splits {
		r.split(t, n, d, isFirst)
	}
}

// firstClass judges a low that is no higher than the one before for a trend or consolidation
// divergence. The leg that falls to it has not been read yet.
func (r *reading) firstClass(t *tier, recent *recentTurns, n int32, d *dialect, found *findings) {
	now, p := recent.now(), &r.Pivot
	s := now.Side
	if d.firstAtSegmentEnd && (!now.Splits || int(r.Segment.Pivots) < d.point.FirstPivots) ||
		!d.firstAtSegmentEnd && now.Tip == recent.ago(2).Tip {
		return
	}
	if r.leavesTrend(t, now, n, d) {
		leaving := move{}
		if p.Closed {
			leaving = p.Leaving
		}
		leaving.extend(&now.Move, d)
		if c, ok := weaker(&leaving, &t.origin(p).Entering, p.Calm[s&1], s, d); ok {
			found.add(finding{n, s.kind(Buy1), p.Number, p.Zone, c})
			return
		}
	}
	if d.firstAtSegmentEnd && p.Last == n-1 {
		return // the segment's last leg left a pivot, and was judged against the leg that entered it
	}
	if c, ok := recent.weakens(d); ok {
		found.add(finding{turn: n, kind: s.kind(Buy1p), comparison: c})
	}
}

// weakens compares the newest leg with the one two before.
func (r *recentTurns) weakens(d *dialect) (comparison, bool) {
	s := r[lookBack].Side
	return weaker(&r[lookBack].Move, &r[lookBack-2].Move, r[lookBack-1].Move.Effort.Calm[s&1], s, d)
}

// leavesTrend reports whether a leg that makes a new low does so below the last pivot of a falling trend.
func (r *reading) leavesTrend(t *tier, now *turn, n int32, d *dialect) bool {
	p, s := &r.Pivot, now.Side
	switch {
	case p.Number == 0, d.divergence.NeedsThird && !p.Third:
		return false
	case d.firstAtSegmentEnd:
		return p.Last == n-1 && now.Tip >= p.Outer[s&1] && now.Tip > p.Zone[s&1]
	case d.point.FirstPivots > 1 && (int(p.Run) < d.point.FirstPivots || (p.Relation == Above) != (s == up)):
		return false
	}
	o := t.origin(p)
	return now.Tip > p.Furthest[s&1].Tip && (o.Side != s || now.Tip > o.Tip)
}

// secondClass judges turn n as the next link in the chain.
func (c *chain) secondClass(t *tier, recent *recentTurns, n int32, d *dialect, found *findings) {
	now, top := recent.now(), recent.ago(1)
	if c.Next == NoKind && !d.firstAtSegmentEnd && n > 3 && recent.ago(2).Tip > recent.ago(4).Tip {
		c.Next, c.Tip, c.Intact = Buy2, recent.ago(2).Tip, false // a new low stands in for the first point
	}
	if c.Next == NoKind {
		return
	}
	kind := c.Next
	if kind == Buy2 {
		c.Height, c.Second = top.Tip+c.Tip, now.Range
	}
	// The depth is measured from the top of the first rise, so that a limit of 1 means "above the first point".
	depth := c.Height + (now.Tip - c.Tip)
	holds := now.Tip-c.Tip < (d.point.Retracement-1)*c.Height
	if !holds || kind == Buy2s && !now.Range.overlaps(&c.Second, d.pivots[t.On].touching) {
		c.Next = NoKind
		return
	}
	if c.Next = Buy2s; d.firstAtSegmentEnd {
		if kind == Buy2s && !c.Narrowed {
			c.Second.narrow(&now.Range)
		}
		c.Narrowed = kind == Buy2s
	}
	found.add(finding{turn: n, kind: now.Side.kind(kind), comparison: comparison{depth, c.Height}})
}

// thirdBehind finds the first pull-back of a segment that stays clear of the last pivot of the segment before.
func (r *reading) thirdBehind(t *tier, n int32, d *dialect, found *findings) {
	now, segment := t.Turns.at(n), &r.Segment
	switch {
	case now.Side == segment.Side:
	case segment.Pivots > 1 || segment.Pivots == 1 && r.Pivot.Closed:
		segment.Behind = 0
	case now.Range.beyond(&segment.BehindZone, segment.Side, d.pivots[t.On].touching):
		if !d.point.ThirdNeedsFirst || r.Chains[now.Side&1].Intact {
			found.add(finding{turn: n, kind: now.Side.kind(Buy3), pivot: segment.Behind, zone: segment.BehindZone})
		}
		segment.Behind = 0
	}
}

// sameLevelPoint compares leg n with the one two before, as lessons 38 and 39 do: it is a buy if
// it makes no new low, or makes one more weakly.
func sameLevelPoint(recent *recentTurns, n int32, d *dialect, found *findings) {
	now, before := recent.now(), recent.ago(2)
	c, diverges := recent.weakens(d)
	if now.Tip <= before.Tip || diverges {
		found.add(finding{turn: n, kind: now.Side.kind(BuySame), comparison: c})
	}
}

// split ends the segment at turn n, and with it the newest pivot.
func (r *reading) split(t *tier, n int32, d *dialect, isPoint bool) {
	p, now := &r.Pivot, t.Turns.at(n)
	next := segmentSoFar{Start: n, Side: now.Side.other()}
	if r.Segment.Pivots > 0 {
		next.Behind, next.BehindZone = p.Number, p.Zone
		if !p.Closed {
			p.shut(t, n, d)
		}
		p.Left = true
	}
	r.Segment = next
	if d.firstAtSegmentEnd {
		r.Chains[now.Side.other()&1] = chain{}
		if !isPoint {
			r.Chains[now.Side&1] = chain{}
			if !d.point.SecondNeedsFirst {
				r.Chains[now.Side&1] = chain{Next: Buy2, Tip: now.Tip}
			}
		}
	}
}
