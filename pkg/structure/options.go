package structure

// Options choose how much an [Engine] reports. They never change what it draws.
type Options struct {
	StrokesOnly bool // build nothing above strokes
	Ends        bool // report each leg's end in LayerEnd, with its voids and breaks
	Candles     bool // report LayerCandle and LayerFractal; several times slower
	// PointsOnly asks only for the points and ends on strokes, their breaks, and strokes as they form. Any other
	// event may be left out, and the IDs of points, ends and breaks may differ, though not their order.
	PointsOnly bool `json:",omitzero"`
	// NoBreaks, with PointsOnly, says that no break is needed either, nor the pivot that a point's Ref names.
	NoBreaks bool `json:",omitzero"`

	// Trace, if set, is told how each fractal was judged as a stroke end.
	Trace func(Judgement) `json:"-"`
	// TraceSegments, if set, is told of each step in the trial of a stroke's end as a segment's.
	// A trial is told again when a stroke in it changes, and the latest word stands.
	TraceSegments func(SegmentJudgement) `json:"-"`
}

// Judgement tells how one fractal was judged as a stroke end.
type Judgement struct {
	Bar     int32 // the bar that completed the fractal
	Kind    Kind  // Top or Bottom
	At      int32 // its extreme bar
	Price   float64
	Outcome Outcome

	// From is the extreme bar of the fractal it was measured from, or -1 if there was none.
	From      int32
	FromPrice float64

	// Checks are the rules that were applied, passed or not.
	Checks []Check
}

// Outcome is what a fractal did to the strokes.
type Outcome uint8

// The outcomes.
const (
	Refused       Outcome = iota // nothing changed
	AddedStroke                  // it ends a new stroke that starts at From
	MovedEnd                     // the newest end moved to it from From
	RepairedStart                // a second judgement, of the fractal to which repair moved the end at From
)

func (o Outcome) String() string { return name(o, "refused", "added", "moved", "repaired") }

// Check is one rule applied to one fractal.
type Check struct {
	Key    string // in the spec, such as structure.stroke.length
	Passed bool
	Unit   Unit

	// Got and Need are a count and the least that is allowed, or a price and the price it must pass.
	Got, Need float64
	Bar       int32 // for prices, the extreme bar of the fractal that Need comes from
}

// Unit is what a [Check] compares.
type Unit uint8

// The units.
const (
	UnitPrice   Unit = iota
	UnitCandles      // the distance between the two middle candles
	UnitBars         // raw bars between the two ends
)

func (u Unit) String() string { return name(u, "price", "candles", "bars") }
