package structure

// dialect is a set of valid rules in the form that the engine's loops read: no string is compared per bar.
type dialect struct {
	startApart, keepOnePrice, lastExtreme bool

	distance                          int32 // the least between the middle candles of a stroke
	barsFromExtremes, barsFromCandles bool  // where three raw bars must lie between
	gapCounts, repair, strokeTieLast  bool
	clearance                         clearance
	endExtreme, endSole               bool

	segment segmentDialect
	pivots  [tierCount]pivotDialect
	within  bool // pivots are built inside one segment
	top     Tier // the highest tier that is reported

	measure           measure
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
	nextEndAny, rangeOfEnds       bool
}

type pivotDialect struct {
	touching, extension, expansion, upgrade bool
	joinZones, joinRanges, sameLevel        bool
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
		endSole:          stroke.End == "sole-extreme",

		segment: newSegmentDialect(r.Segment),
		within:  r.Pivot.Scope == "within",
		top:     OnSegment + Tier(r.Recursion),

		measure:           measures[r.Divergence.Measure],
		divergence:        r.Divergence,
		point:             r.Point,
		firstAtSegmentEnd: r.Point.FirstAt == "segment-end",
	}
	for tier := range tierCount {
		d.pivots[tier] = newPivotDialect(r, tier)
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
		secondWaits:    r.SecondFractal == "confirmed",
		nextEndAny:     r.NextEnd == "any",
		rangeOfEnds:    r.Range == "ends",
	}
}

func newPivotDialect(r Rules, tier Tier) pivotDialect {
	p := r.Pivot
	if r.Trend.Decomposition == "same-level" && r.Trend.Tier == tier.String() {
		return pivotDialect{touching: p.Touching, sameLevel: true}
	}
	return pivotDialect{
		touching: p.Touching, extension: p.Extension, expansion: p.Expansion, upgrade: p.Upgrade,
		joinZones: p.Join == "zones", joinRanges: p.Join == "ranges",
	}
}

// side indexes what is kept once for falling legs and bottoms, and once for rising legs and tops.
type side uint8

const (
	down side = iota
	up
)

func sideOf(rising bool) side {
	if rising {
		return up
	}
	return down
}

func (s side) other() side { return s ^ 1 }

// facing returns price with the sign that makes "further in direction s" mean "greater". Rules are
// written once, for one direction, on such prices. It is its own inverse.
func (s side) facing(price float64) float64 { return price * [2]float64{-1, 1}[s&1] }

// kind returns buy for the end of a falling leg, and its twin for the end of a rising one.
func (s side) kind(buy Kind) Kind { return buy + Kind(s) }

// band is a range of prices, as its two edges facing outward: minus its low, and its high.
type band [2]float64

func bandOf(low, high float64) band { return band{-low, high} }

func (b *band) low() float64  { return -b[down] }
func (b *band) high() float64 { return b[up] }

func (b *band) widen(o *band) {
	b[down], b[up] = greater(b[down], o[down]), greater(b[up], o[up])
}

func (b *band) narrow(o *band) {
	b[down], b[up] = lesser(b[down], o[down]), lesser(b[up], o[up])
}

// beyond reports whether b lies wholly past o in direction s. If touching is overlap, it must not touch.
func (b *band) beyond(o *band, s side, touching bool) bool {
	near, edge := -b[s.other()&1], o[s&1]
	return near > edge || !touching && near == edge
}

func (b *band) overlaps(o *band, touching bool) bool {
	return !b.beyond(o, up, touching) && !b.beyond(o, down, touching)
}

func greater(a, b float64) float64 { return max(a, b) }
func lesser(a, b float64) float64  { return min(a, b) }
