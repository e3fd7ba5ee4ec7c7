package structure

// reading is the pivots, trends and points of a tier as they stood after some turn. It depends on
// that turn and earlier ones only, so when a turn changes, reading resumes from the turn before.
//
// The rules for points are written for buys, at the end of a falling leg. A turn's Tip faces
// outward, so "below" is "greater", and the same code serves sells.
type reading struct {
	Pivot    pivot
	Trend    trend // up to the pivot before
	Approach move  // from the newest pivot's last turn to three turns ago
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
	Intact   bool    // there was a first point, and no turn has passed it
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

// read takes in turn n, and appends the points at it to found.
func (r *reading) read(t *tier, n int32, d *dialect, found []finding) []finding {
	now := t.Turns.at(n)
	if n == 0 {
		*r = reading{Trend: trend{To: now.Bar, End: now.price()}}
		r.Segment.Side = now.Side.other()
		return found
	}
	first := r.firstClass(t, n, d)
	if first.kind != NoKind {
		found = append(found, first)
	}
	found = r.secondClass(t, n, d, found)
	chain := &r.Chains[now.Side&1]
	mayBeThird := !d.point.ThirdNeedsFirst || chain.Intact && (!d.firstAtSegmentEnd || r.Segment.Pivots == 1)
	number, zone := r.Pivot.Number, r.Pivot.Zone
	if r.readPivot(t, n, d) && mayBeThird {
		found = append(found, finding{turn: n, kind: now.Side.kind(Buy3), pivot: number, zone: zone})
	} else if d.within {
		found = r.thirdBehind(t, n, d, found)
	}
	if d.pivots[t.On].sameLevel && n > 2 {
		found = sameLevelPoint(t, n, d, found)
	}
	if first.kind != NoKind {
		chain.Next, chain.Tip, chain.Intact = Buy2, now.Tip, true
	}
	if now.Splits {
		r.split(t, n, d, first.kind != NoKind)
	}
	return found
}

// firstClass judges turn n for a trend or consolidation divergence, before its leg is read.
func (r *reading) firstClass(t *tier, n int32, d *dialect) finding {
	now, p := t.Turns.at(n), &r.Pivot
	if n < 3 || d.firstAtSegmentEnd && (!now.Splits || r.Segment.Pivots < int32(d.point.FirstPivots)) {
		return finding{}
	}
	s, before := now.Side, t.Turns.at(n-2)
	if now.Tip < before.Tip || now.Tip == before.Tip && !d.firstAtSegmentEnd {
		return finding{}
	}
	if r.leavesTrend(now, n, d) {
		leaving := move{}
		if p.Closed {
			leaving = p.Leaving
		}
		leaving.extend(&now.Move, d)
		if c, ok := weaker(&leaving, &p.Entering, p.Calm[s&1], s, d); ok {
			return finding{n, s.kind(Buy1), p.Number, p.Zone, c}
		}
	}
	if d.firstAtSegmentEnd && p.Last == n-1 {
		return finding{} // the segment's last leg left a pivot, and was judged against the leg that entered it
	}
	if c, ok := weaker(&now.Move, &before.Move, t.Turns.at(n - 1).Move.Effort.Calm[s&1], s, d); ok {
		return finding{turn: n, kind: s.kind(Buy1p), comparison: c}
	}
	return finding{}
}

// leavesTrend reports whether a leg that makes a new low does so below the last pivot of a falling trend.
func (r *reading) leavesTrend(now *turn, n int32, d *dialect) bool {
	p, s := &r.Pivot, now.Side
	switch {
	case p.Number == 0, d.divergence.NeedsThird && !p.Third:
		return false
	case d.firstAtSegmentEnd:
		return p.Last == n-1 && now.Tip >= p.Outer[s&1] && now.Tip > p.Zone[s&1]
	case d.point.FirstPivots > 1 && (p.Run < int32(d.point.FirstPivots) || (p.Relation == Above) != (s == up)):
		return false
	}
	reach := &p.Reach[s&1]
	return (reach.Bar == 0 || now.Tip > reach.Tip) && (p.Side != s || now.Tip > p.Origin)
}

// secondClass judges turn n as the next link in its side's chain.
func (r *reading) secondClass(t *tier, n int32, d *dialect, found []finding) []finding {
	now, top := t.Turns.at(n), t.Turns.at(n-1)
	c := &r.Chains[now.Side&1]
	if !d.point.SecondNeedsFirst && c.Next == NoKind && n > 3 && t.Turns.at(n-2).Tip > t.Turns.at(n-4).Tip {
		c.Next, c.Tip = Buy2, t.Turns.at(n-2).Tip // a new low stands in for the first point
	}
	c.Intact = c.Intact && now.Tip <= c.Tip
	if c.Next == NoKind {
		return found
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
		return found
	}
	if c.Next = Buy2s; d.firstAtSegmentEnd && !c.Narrowed && kind == Buy2s {
		c.Second.narrow(&now.Range)
		c.Narrowed = true
	} else if kind == Buy2 {
		c.Narrowed = false
	}
	return append(found, finding{turn: n, kind: now.Side.kind(kind), comparison: comparison{depth, c.Height}})
}

// thirdBehind finds the first pull-back of a segment that stays clear of the last pivot of the segment before.
func (r *reading) thirdBehind(t *tier, n int32, d *dialect, found []finding) []finding {
	now, segment := t.Turns.at(n), &r.Segment
	switch {
	case segment.Behind == 0 || now.Side == segment.Side:
	case segment.Pivots > 1 || segment.Pivots == 1 && r.Pivot.Closed:
		segment.Behind = 0
	case now.Range.beyond(&segment.BehindZone, segment.Side, d.pivots[t.On].touching):
		if !d.point.ThirdNeedsFirst || r.Chains[now.Side&1].Intact {
			found = append(found, finding{turn: n, kind: now.Side.kind(Buy3), pivot: segment.Behind, zone: segment.BehindZone})
		}
		segment.Behind = 0
	}
	return found
}

// sameLevelPoint compares leg n with the one two before, as lessons 38 and 39 do: it is a buy if
// it makes no new low, or makes one more weakly.
func sameLevelPoint(t *tier, n int32, d *dialect, found []finding) []finding {
	now, before := t.Turns.at(n), t.Turns.at(n-2)
	c, diverges := weaker(&now.Move, &before.Move, t.Turns.at(n - 1).Move.Effort.Calm[now.Side&1], now.Side, d)
	if now.Tip <= before.Tip || diverges {
		found = append(found, finding{turn: n, kind: now.Side.kind(BuySame), comparison: c})
	}
	return found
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
