package structure

import (
	"math"
	"sync/atomic"

	"github.com/chanlun-go/chanlun/internal/setting"
)

// Rules is a dialect of Chanlun: the structure section of a spec. Start from [DefaultRules].
// docs/definitions.md defines every key.
type Rules struct {
	// UnfinishedBar says whether a higher level's open bar takes part. An Engine sees closed bars only.
	UnfinishedBar string          `json:"unfinished_bar" choices:"ignore,provisional"`
	Inclusion     InclusionRules  `json:"inclusion"`
	Stroke        StrokeRules     `json:"stroke"`
	Segment       SegmentRules    `json:"segment"`
	Pivot         PivotRules      `json:"pivot"`
	Trend         TrendRules      `json:"trend"`
	Divergence    DivergenceRules `json:"divergence"`
	Point         PointRules      `json:"point"`
	// Recursion is the number of tiers built above segments, each of segments of the one below.
	Recursion int `json:"recursion"`
}

// InclusionRules say how nested bars merge into candles (包含).
type InclusionRules struct {
	Start    string `json:"start" choices:"up,apart"`
	OnePrice string `json:"one_price" choices:"merge,keep"`
}

// StrokeRules say which fractals end a stroke (笔).
type StrokeRules struct {
	Length     string `json:"length" choices:"old,new,new-between,three,any"`
	GapCounts  bool   `json:"gap_counts"`
	Clearance  string `json:"clearance" choices:"middle,half,strict,disjoint"`
	End        string `json:"end" choices:"extreme,sole-extreme,any"`
	Tie        string `json:"tie" choices:"first,last"`
	ExtremeBar string `json:"extreme_bar" choices:"first,last"`
	Repair     bool   `json:"repair"`
}

// SegmentRules say where a segment (线段) ends.
type SegmentRules struct {
	Lesser         string `json:"lesser" choices:"undercut,fractal,never"`
	Tie            string `json:"tie" choices:"first,last"`
	Merge          string `json:"merge" choices:"local,segment"`
	Boundary       string `json:"boundary" choices:"apart,merge"`
	Rebound        string `json:"rebound" choices:"ends,continues"`
	Gap            string `json:"gap" choices:"original,merged,ignore"`
	SecondSequence string `json:"second_sequence" choices:"merged,boundary"`
	SecondFractal  string `json:"second_fractal" choices:"any,ends-both,ungapped"`
	Blocked        string `json:"blocked" choices:"retried,dropped"`
	NextEnd        string `json:"next_end" choices:"confirming,any"`
	Range          string `json:"range" choices:"extremes,ends"`
}

// PivotRules say how legs group into pivots (中枢).
type PivotRules struct {
	Scope     string `json:"scope" choices:"across,within"`
	Touching  bool   `json:"touching"`
	Join      string `json:"join" choices:"none,zones,ranges"`
	Extension bool   `json:"extension"`
	Expansion bool   `json:"expansion"`
	Upgrade   bool   `json:"upgrade"`
}

// TrendRules say how the chart divides into trends and consolidations (走势类型).
type TrendRules struct {
	Decomposition string `json:"decomposition" choices:"standard,same-level"`
	Tier          string `json:"tier" choices:"stroke,segment"`
}

// DivergenceRules say when one move is weaker than another (背驰).
type DivergenceRules struct {
	Measure     string      `json:"measure" choices:"macd-area,macd-peak,dif-slope,dea-slope,amplitude,slope,volatility,volume,amount,none"`
	Ratio       float64     `json:"ratio"`
	Volume      bool        `json:"volume"`
	VolumeRatio float64     `json:"volume_ratio"`
	ZeroAxis    bool        `json:"zero_axis"`
	ZeroBand    float64     `json:"zero_band"`
	NeedsThird  bool        `json:"needs_third"`
	MACD        MACDPeriods `json:"macd"`
}

// MACDPeriods are the lengths, in bars, of MACD's three averages.
type MACDPeriods struct {
	Fast   int `json:"fast"`
	Slow   int `json:"slow"`
	Signal int `json:"signal"`
}

// PointRules say which leg ends are buy and sell points (买卖点).
type PointRules struct {
	FirstAt          string  `json:"first_at" choices:"any-leg,segment-end"`
	FirstPivots      int     `json:"first_pivots"`
	Retracement      float64 `json:"retracement"`
	SecondNeedsFirst bool    `json:"second_needs_first"`
	ThirdNeedsFirst  bool    `json:"third_needs_first"`
}

// DefaultRules returns the lessons preset.
func DefaultRules() Rules {
	return Rules{
		UnfinishedBar: "ignore",
		Inclusion:     InclusionRules{Start: "up", OnePrice: "merge"},
		Stroke: StrokeRules{
			Length: "old", Clearance: "middle", End: "extreme", Tie: "first", ExtremeBar: "first", Repair: true,
		},
		Segment: SegmentRules{
			Lesser: "undercut", Tie: "first", Merge: "local", Boundary: "apart", Rebound: "ends", Gap: "original",
			SecondSequence: "merged", SecondFractal: "any", Blocked: "retried", NextEnd: "confirming", Range: "extremes",
		},
		Pivot: PivotRules{
			Scope: "across", Touching: true, Join: "none", Extension: true, Expansion: true, Upgrade: true,
		},
		Trend: TrendRules{Decomposition: "standard", Tier: "segment"},
		Divergence: DivergenceRules{
			Measure: "macd-area", Ratio: 0.9, VolumeRatio: 1, ZeroBand: 0.25,
			MACD: MACDPeriods{Fast: 12, Slow: 26, Signal: 9},
		},
		Point: PointRules{FirstAt: "any-leg", FirstPivots: 2, Retracement: 1, SecondNeedsFirst: true},
	}
}

// Validate returns an error that names the first key with an impossible value.
func (r Rules) Validate() error {
	if last := lastValid.Load(); last != nil && *last == r {
		return nil
	}
	err := r.validate()
	if err == nil {
		lastValid.Store(new(r))
	}
	return err
}

// lastValid spares each of a market's symbols the check of the same rules.
var lastValid atomic.Pointer[Rules]

func (r Rules) validate() error {
	if err := setting.CheckChoices("structure", r); err != nil {
		return err
	}
	const mostRecursion = int(tierCount - OnSegment2)
	switch {
	case r.Recursion < 0 || r.Recursion > mostRecursion:
		return setting.Invalid("structure.recursion", "%d is not between 0 and %d", r.Recursion, mostRecursion)
	case r.Point.FirstPivots < 1:
		return setting.Invalid("structure.point.first_pivots", "%d is too few: a first-class point leaves at least 1 pivot", r.Point.FirstPivots)
	case r.Point.FirstAt == "segment-end" && r.Pivot.Scope != "within":
		return setting.Invalid("structure.point.first_at", "segment-end counts the pivots inside one segment, so it needs structure.pivot.scope: within")
	case r.Point.FirstAt == "segment-end" && r.Divergence.NeedsThird:
		return setting.Invalid("structure.divergence.needs_third", "with structure.point.first_at: segment-end the last move is one leg, which cannot hold a third-class point")
	case r.Pivot.Join != "none" && !r.Pivot.Extension:
		return setting.Invalid("structure.pivot.join", "joining would extend a pivot, which structure.pivot.extension: false forbids; set one of them otherwise")
	case !positive(r.Point.Retracement):
		return notPositive("structure.point.retracement", r.Point.Retracement)
	}
	return r.Divergence.validate()
}

func (d DivergenceRules) validate() error {
	switch {
	case !positive(d.Ratio):
		return notPositive("structure.divergence.ratio", d.Ratio)
	case !positive(d.VolumeRatio):
		return notPositive("structure.divergence.volume_ratio", d.VolumeRatio)
	case !(d.ZeroBand >= 0 && d.ZeroBand < 1):
		return setting.Invalid("structure.divergence.zero_band", "%v must be at least 0 and below 1", d.ZeroBand)
	case d.MACD.Fast < 1:
		return notPositive("structure.divergence.macd.fast", float64(d.MACD.Fast))
	case d.MACD.Slow <= d.MACD.Fast:
		return setting.Invalid("structure.divergence.macd.slow", "%d must be longer than the fast period, %d", d.MACD.Slow, d.MACD.Fast)
	case d.MACD.Signal < 2:
		return setting.Invalid("structure.divergence.macd.signal", "%d would make the histogram zero; use 2 or more", d.MACD.Signal)
	}
	return nil
}

func positive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

func notPositive(key string, value float64) error {
	return setting.Invalid(key, "%v must be a finite number above zero", value)
}
