package backtest

import (
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// History is one recording with all that a report needs to judge it.
type History struct {
	Signals []Signal
	// Lives holds every point on the legs of Recording.PointsOn and every stroke's
	// end, on every level, in the order they were seen, whether or not a rule used them.
	Lives []Life
	// Stalls are the engines' warnings that a layer has waited unusually long.
	Stalls []structure.Event
	// Digests[i] sums up the events and signals of the first cuts[i] bars.
	Digests []uint64
	// Levels are the periods drawn, which Signal.Level and Life.Level index.
	Levels []data.Period
}

// Life is what became of one point or stroke end. A bar is -1 if that never happened.
type Life struct {
	Ref        uint64 // as in Signal
	ChartPrice float64
	ChartBar   int32 // where it is drawn
	Seen       int32 // when it was first knowable
	Fired      int32 // when it reached the confirm stage
	Final      int32 // when it could no longer be withdrawn
	Failed     int32 // when it was withdrawn, or else first broke

	Kind   Kind
	Level  uint8
	Fate   Fate
	Reason structure.Reason // why it failed
}

// Fate is how a point or a stroke's end stood when the bars ran out.
type Fate uint8

// The fates.
const (
	FateOpen      Fate = iota // on the chart, and neither final nor broken
	FateFinal                 // on the chart for good, and never broken
	FateBroken                // on the chart, but its premise failed
	FateWithdrawn             // gone from the chart: repainted (重绘)
)

func (f Fate) String() string { return [...]string{"open", "final", "broken", "withdrawn"}[f] }
