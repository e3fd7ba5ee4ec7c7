package structure

// dialect is a set of valid rules in the form that the engine's loops read: no string is compared per bar.
type dialect struct {
	startApart, keepOnePrice, lastExtreme bool

	distance                          int32 // the least between the middle candles of a stroke
	barsFromExtremes, barsFromCandles bool  // where three raw bars must lie between
	gapCounts, repair, strokeTieLast  bool
	clearance                         clearance
	endExtreme, endSole               bool
	openEnds                          int32 // how many of the newest stroke ends can still move

	segment segmentDialect
	within  bool // pivots are built inside one segment
	top     Tier // the highest tier that is reported

	measure           measure
	byArea            bool // MACD area is all that divergence reads
	divergence        DivergenceRules
	point             PointRules
	firstAtSegmentEnd bool
}

type clearance uint8

const (
	clearMiddle clearance = iota
	clearHalf
	clearStrict
	clearDisjoint
)

type segmentDialect struct {
	lesserUndercut, lesserFractal bool
	tieLast, mergeRising          bool
	mergeBoundary, reboundGoesOn  bool
	gapMerged, gapIgnored         bool
	secondBoundary                bool
	secondEndsBoth, secondWaits   bool
	retryBlocked                  bool
	nextEndAny, rangeOfEnds       bool
}

type pivotDialect struct {
	overlap                          overlap
	extension, expansion, upgrade    bool
	joinZones, joinRanges, sameLevel bool
}

func newDialect(r Rules) dialect {
	stroke := r.Stroke
	d := dialect{
		startApart:   r.Inclusion.Start == "apart",
		keepOnePrice: r.Inclusion.OnePrice == "keep",
		lastExtreme:  stroke.ExtremeBar == "last",

		distance:         map[string]int32{"old": 4, "new": 3, "new-between": 3, "three": 3}[stroke.Length],
		barsFromExtremes: stroke.Length == "new",
		barsFromCandles:  stroke.Length == "new-between",
		gapCounts:        stroke.GapCounts,
		repair:           stroke.Repair,
		strokeTieLast:    stroke.Tie == "last",
		clearance:        map[string]clearance{"half": clearHalf, "strict": clearStrict, "disjoint": clearDisjoint}[stroke.Clearance],
		endExtreme:       stroke.End != "any",
		openEnds:         1,
		endSole:          stroke.End == "sole-extreme",

		segment: newSegmentDialect(r.Segment),
		within:  r.Pivot.Scope == "within",
		top:     OnSegment + Tier(r.Recursion),

		measure:           measures[r.Divergence.Measure],
		byArea:            r.Divergence.Measure == "macd-area" && !r.Divergence.Volume && !r.Divergence.ZeroAxis,
		divergence:        r.Divergence,
		point:             r.Point,
		firstAtSegmentEnd: r.Point.FirstAt == "segment-end",
	}
	if d.repair {
		d.openEnds = 2
	}
	return d
}

func newSegmentDialect(r SegmentRules) segmentDialect {
	return segmentDialect{
		lesserUndercut: r.Lesser == "undercut",
		lesserFractal:  r.Lesser == "fractal",
		tieLast:        r.Tie == "last",
		mergeRising:    r.Merge == "segment",
		mergeBoundary:  r.Boundary == "merge",
		reboundGoesOn:  r.Rebound == "continues",
		gapMerged:      r.Gap == "merged",
		gapIgnored:     r.Gap == "ignore",
		secondBoundary: r.SecondSequence == "boundary",
		secondEndsBoth: r.SecondFractal == "ends-both",
		secondWaits:    r.SecondFractal == "ungapped",
		retryBlocked:   r.Blocked == "retried" && r.Lesser != "never",
		nextEndAny:     r.NextEnd == "any",
		rangeOfEnds:    r.Range == "ends",
	}
}

func newPivotDialect(r Rules, tier Tier) pivotDialect {
	p, least := r.Pivot, notTouching
	if p.Touching {
		least = touching
	}
	if r.Trend.Decomposition == "same-level" && r.Trend.Tier == tier.String() {
		return pivotDialect{overlap: least, sameLevel: true}
	}
	return pivotDialect{
		overlap: least, extension: p.Extension, expansion: p.Expansion, upgrade: p.Upgrade,
		joinZones: p.Join == "zones", joinRanges: p.Join == "ranges",
	}
}
