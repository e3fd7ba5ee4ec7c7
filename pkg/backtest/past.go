package backtest

import (
	"math"
	"math/bits"
	"time"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// ChartDepth is how far back a [View] can be asked for objects of one sort.
const ChartDepth = 16

// Past is all that was known at the close of one bar. Nothing in it leads to a
// later bar. The embedded View is the trigger level's.
type Past struct {
	*View
	levels   []*View
	location *time.Location
	bar      int32
	time     int64
	factor   float64
	lines    []keptLine
	inputs   []fedInput
	formula  *formulaChart
	params   map[string]float64
}

// Bar returns the number of the input bar that has just closed, from 0.
func (p *Past) Bar() int { return int(p.bar) }

// Time returns that bar's stamp, in the data's zone.
func (p *Past) Time() time.Time { return time.UnixMilli(p.time).In(p.location) }

// Quoted restates an adjusted price, or a difference of two, so that the close of the bar that has just
// closed is the quoted one. Compare that with an amount of money, or with another symbol's.
func (p *Past) Quoted(adjusted float64) float64 {
	if p.factor == 1 {
		return adjusted
	}
	// Without the rounding, a close of 10 could come back a hair below 10.
	price := adjusted / p.factor
	if round := math.RoundToEven(price*1e4) / 1e4; math.Abs(price-round) <= math.Abs(price)*1e-13 {
		return round
	}
	return price
}

var byTenThousand = literal.NewDivisor(1e4)

// QuoteAll is [Past.Quoted] for each of some prices, in place.
func (p *Past) QuoteAll(adjusted []float64) {
	if p.factor == 1 {
		return
	}
	// A price that is plainly on the grid needs no division.
	toUnits := 1e4 / p.factor
	for i, price := range adjusted {
		units := price * toUnits
		if whole := math.RoundToEven(units); math.Abs(units-whole) < units*0.9e-13 && whole < 1<<32 {
			adjusted[i] = byTenThousand.Divide(whole)
		} else {
			adjusted[i] = p.Quoted(price)
		}
	}
}

// Level returns the view of Recording.Levels[i].
func (p *Past) Level(i int) *View { return p.levels[i] }

// Nested is interval nesting (区间套). It returns inner if that rests on an
// object at or beyond the extreme of a stroke on level outer that diverges as
// it stands now, and otherwise does not hold. It panics unless the strategy is a
// [Planner] whose Plan.Outer has that level, since it could otherwise never hold.
func (p *Past) Nested(inner Cause, outer int) Cause {
	v := p.levels[outer]
	if v.outlook == nil {
		panic("backtest: Past.Nested was given a level that is not in the strategy's Plan.Outer")
	}
	if point, ok := p.levels[inner.level].FiredEvent(inner.kind); ok {
		v.catchUp(v.bars.end - v.bars.start)
		if v.outlook.Holds(&point, v.unfinished) {
			return inner
		}
	}
	return Cause{}
}

// View is one level as it stands. Prices are adjusted, and bar numbers count input bars.
type View struct {
	past      *Past
	index     uint8
	period    data.Period
	resampled bool           // its period is not the data's own
	tier      structure.Tier // of the points that fire

	bars  window
	lines []int // the column in bars of each of Plan.Indicators, or 0
	chart recent
	marks marks
	// newlyClosed counts the bars that became known as closed with the present input bar.
	newlyClosed int

	closed     *data.Resampled // the chunk's bars
	open       data.Bar
	unfinished *data.Bar // open, if there is such a bar and it takes part

	outlook *structure.Outlook // set on an outer level of nesting
	caught  int                // how many of closed it has been given
}

// feed gives the view a chunk's bars, of which none is known yet.
func (v *View) feed(chunk structure.Chunk) {
	v.closed, v.caught, v.unfinished = chunk.Closed(int(v.index)), 0, nil
	v.bars.feed(v.closed)
	if open, ok := chunk.Unfinished(int(v.index)); ok {
		v.open, v.unfinished = open.Bar, &v.open
		v.bars.feedUnfinished(v.unfinished)
	}
}

// catchUp gives the outlook the chunk's first n bars.
func (v *View) catchUp(n int) {
	for ; v.outlook != nil && v.caught < n; v.caught++ {
		v.outlook.Push(v.closed.Bar(v.caught), v.closed.Last[v.caught])
	}
}

// Period returns the length of the level's bars.
func (v *View) Period() data.Period { return v.period }

// Fired holds if an object of one of these kinds reached the confirm stage on this bar.
func (v *View) Fired(kinds ...structure.Kind) Cause {
	var fired kindSet
	for _, kind := range kinds {
		fired |= 1 << kind
	}
	if fired &= v.marks.firing; fired == 0 {
		return Cause{}
	}
	// As in Cause.Or: a point before a stroke's end, and then the lower class.
	const ends = 1<<structure.Bottom | 1<<structure.Top
	first := bits.TrailingZeros64(uint64(fired&^ends)|uint64(fired&ends)<<32) & 31
	return Cause{holds: true, level: v.index, kind: structure.Kind(first)}
}

// FiredEvent returns the object of this kind that reached the confirm stage on this bar.
func (v *View) FiredEvent(kind structure.Kind) (structure.Event, bool) {
	if !v.marks.firing.has(kind) {
		return structure.Event{}, false
	}
	return v.marks.fired[kind], true
}

// Since returns how many input bars ago one of these kinds last fired, whatever became of it.
func (v *View) Since(kinds ...structure.Kind) (bars int, ok bool) {
	var latest int32
	for _, kind := range kinds {
		if v.marks.firing.has(kind) {
			return 0, true
		}
		if kind < kindCount && v.marks.After[kind] != 0 && (latest == 0 || v.marks.After[kind] > latest) {
			latest = v.marks.After[kind]
		}
	}
	return int(v.past.bar - barOf(latest)), latest != 0
}

// Object returns a stroke, segment, pivot, trend or point that has not been
// withdrawn: the newest if ago is 0, and so on back to [ChartDepth]. The Reason
// of a point is set once it has broken.
func (v *View) Object(layer structure.Layer, on structure.Tier, ago int) (structure.Object, bool) {
	if o := v.chart.find(layer, on, ago); o != nil {
		return *o, true
	}
	return structure.Object{}, false
}

// Stroke returns the newest stroke (笔), or the one ago before it.
func (v *View) Stroke(ago int) (structure.Object, bool) {
	return v.Object(structure.LayerStroke, structure.OnStroke, ago)
}

// Segment returns the newest segment (线段), or the one ago before it.
func (v *View) Segment(ago int) (structure.Object, bool) {
	return v.Object(structure.LayerSegment, structure.OnSegment, ago)
}

// Pivot returns a pivot (中枢) on the legs that Recording.PointsOn names.
func (v *View) Pivot(ago int) (structure.Object, bool) {
	return v.Object(structure.LayerPivot, v.tier, ago)
}

// Trend returns a trend or consolidation (走势类型) on those legs.
func (v *View) Trend(ago int) (structure.Object, bool) {
	return v.Object(structure.LayerTrend, v.tier, ago)
}

// Point returns a buy or sell point on those legs, whether or not it has fired.
func (v *View) Point(ago int) (structure.Object, bool) {
	return v.Object(structure.LayerPoint, v.tier, ago)
}

// Opens returns the opens of the level's latest bars, the newest last: as many
// as the [Plan] asks for, once there are that many. The slice must not be changed.
func (v *View) Opens() []float64 { return v.bars.known(opens) }

// Highs is as [View.Opens].
func (v *View) Highs() []float64 { return v.bars.known(highs) }

// Lows is as [View.Opens].
func (v *View) Lows() []float64 { return v.bars.known(lows) }

// Closes is as [View.Opens].
func (v *View) Closes() []float64 { return v.bars.known(closes) }

// Volumes is as [View.Opens].
func (v *View) Volumes() []float64 { return v.bars.known(volumes) }

// Indicator is as [View.Opens] for Plan.Indicators[i], or nil if that is on another level.
// A value is NaN while the line warms up.
func (v *View) Indicator(i int) []float64 {
	if i < 0 || i >= len(v.lines) || v.lines[i] == 0 {
		return nil
	}
	return v.bars.known(v.lines[i])
}
