package data

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// How far a price must move to be reported: both a share of the price, and a multiple of the mean
// range of the bars around it.
const (
	leastShare   = 0.03 // of anything reported, so that most bars need one comparison
	spikeRanges  = 12
	jumpRanges   = 5
	rollShare    = 0.04
	rollRanges   = 2 // of the mean daily range
	nearbyBars   = 20
	nearbyDays   = 10
	reverseSplit = 0.9 // an opening gain this large is more than news
)

// sparePrices passes the memory of adjusted prices from one symbol to the next.
var sparePrices = sync.Pool{New: func() any { return new([4][]float64) }}

func (in *inspector) checkPrices() {
	c := in.Columns
	if c.Factor != nil {
		spare := sparePrices.Get().(*[4][]float64)
		defer sparePrices.Put(spare)
		for k, column := range [...]*[]float64{&c.Open, &c.High, &c.Low, &c.Close} {
			spare[k] = slices.Grow(spare[k][:0], c.Len())[:c.Len()]
			vector.Multiply(spare[k], *column, c.Factor)
			*column = spare[k]
		}
	}
	spikes := make(map[int]bool)
	for i := 0; i < c.Len(); i = nextStandingOut(c.High, c.Low, c.Close, i+1) {
		if in.checkSpike(&c, i) {
			spikes[i] = true
		}
	}
	if in.Period > Day {
		return
	}
	if in.calendar.IsAShare() {
		in.instrument = market.Identify(in.calendar.Market(), "", in.Symbol, in.File)
		in.limits = market.For(in.instrument).Limits
	}
	check := in.checkJump
	if in.calendar.Market() == "cn-future" {
		if singleContract.MatchString(in.Symbol) && !continuousContract.MatchString(in.Symbol) {
			return
		}
		check = in.checkRoll
	}
	for k := 1; k < len(in.days)-1; k++ {
		i := in.days[k].Bar
		gap := c.Open[i]/c.Close[i-1] - 1
		if math.Abs(gap) > leastShare && c.Open[i] > 0 && c.Close[i-1] > 0 && !spikes[i] && !spikes[i-1] && !at(c.Roll, i, false) {
			check(&c, k, gap)
		}
	}
}

var (
	singleContract     = regexp.MustCompile(`[A-Za-z]\d{3,4}\b`)
	continuousContract = regexp.MustCompile(`[A-Za-z](0{3}|8{3}|9{3}|889)`)
)

// nextStandingOut returns the first bar from one on, not the first of all, that may stand out from both its
// neighbours. The last always may.
func nextStandingOut(highs, lows, closes []float64, i int) int {
	for ; i < len(closes)-1; i++ {
		least := leastShare * math.Abs(closes[i])
		high, low := highs[i], lows[i]
		// One test, which few bars pass, since the processor would guess each of four wrong.
		if max(high-max(highs[i-1], highs[i+1]), min(lows[i-1], lows[i+1])-low) > least {
			break
		}
	}
	return i
}

// checkSpike reports bar i if its high or low stands far beyond those on both sides of it.
func (in *inspector) checkSpike(c *Columns, i int) bool {
	least := leastShare * math.Abs(c.Close[i])
	before, after := max(i-1, 0), min(i+1, c.Len()-1)
	if i > 0 && c.High[i]-c.High[before] <= least && c.Low[before]-c.Low[i] <= least {
		return false
	}
	top, bottom := max(c.High[before], c.High[after]), min(c.Low[before], c.Low[after])
	if before == i || after == i { // an end of the series: only a wick can be told from a move
		other := before + after - i
		top, bottom = max(c.High[other], c.Open[i], c.Close[i]), min(c.Low[other], c.Open[i], c.Close[i])
	}
	reach, price := c.High[i]-top, in.High[i]
	if bottom-c.Low[i] > reach {
		reach, price = bottom-c.Low[i], in.Low[i]
	}
	if reach <= least {
		return false
	}
	if usual := meanRange(c, i, reach); reach <= spikeRanges*usual || usual == 0 && reach <= 0.5*math.Abs(top) {
		return false
	}
	in.report(i, KindSpike, Warning, 1, func() msg.Text {
		return msg.New("the bar of %s reaches %.10g, far beyond the bars on both sides, which close at %.10g and %.10g", in.timeOf(i), price, in.Close[before], in.Close[after])
	})
	return true
}

// meanRange returns the mean true range of the bars around bar i that moved, leaving out what bar i
// itself does to them. It stops at a lesser figure, once that is enough to explain a reach.
func meanRange(c *Columns, i int, reach float64) float64 {
	sum, count := 0.0, 0.0
	for j := max(0, i-nearbyBars); j < min(c.Len(), i+nearbyBars+1); j++ {
		high, low := c.High[j], c.Low[j]
		if j > 0 && j != i+1 {
			high, low = max(high, c.Close[j-1]), min(low, c.Close[j-1])
		}
		if j != i && high > low {
			sum, count = sum+high-low, count+1
		}
		if least := sum / (2 * nearbyBars); reach < spikeRanges*least {
			return least
		}
	}
	return sum / max(1, count)
}

// checkJump reports an opening gap, on day number k, that is more than the market usually allows.
func (in *inspector) checkJump(c *Columns, k int, gap float64) {
	i := in.days[k].Bar
	limit, enforced := in.largestFall(in.days[k].Day)
	limit += 0.01 / math.Abs(in.Close[i-1])                                      // a limit is rounded to the tick
	merged := gap > reverseSplit && !in.instrument.Stock && !in.instrument.Index // A-shares are not merged, but may resume without a limit
	if gap > -limit && !merged || !enforced && math.Abs(c.Open[i]-c.Close[i-1]) < jumpRanges*in.meanDailyRange(c, k) {
		return
	}
	if in.Factor != nil || in.options.Adjusted.Applied() || in.Adjustment.Applied() {
		in.report(i, KindJump, Note, 1, func() msg.Text {
			return msg.New("%s opens %+.1f%% from the previous close even after adjustment", in.timeOf(i), 100*gap)
		})
		return
	}
	in.report(i, KindJump, Warning, 1, func() msg.Text {
		return msg.New("%s opens %+.1f%% from the previous close, at %.10g after %.10g, like an ex-rights day or a split that was not adjusted for", in.timeOf(i), 100*gap, in.Open[i], in.Close[i-1])
	})
}

// largestFall returns the largest opening fall that needs no explanation, and whether a price limit
// makes it so. Where a symbol may have either of two limits, it is the wider.
func (in *inspector) largestFall(day int64) (share float64, enforced bool) {
	rule := in.limits.On(int32(day))
	switch {
	case in.calendar.IsPlain():
		return 0.11, false
	case rule == nil:
		return 0.18, false
	case in.instrument.Kind == market.Fund:
		rule = cmp.Or(rule.Widened(), rule)
	}
	return rule.Normal.Float64() + 0.005, true
}

// checkRoll reports a gap between trading days that is large for the days around it.
func (in *inspector) checkRoll(c *Columns, k int, gap float64) {
	i := in.days[k].Bar
	if absent, _ := in.weekdaysBetween(in.days[k-1].Day, in.days[k].Day); absent > 0 || in.days[k].Day-in.days[k-1].Day > 3 ||
		math.Abs(gap) < rollShare || math.Abs(c.Open[i]-c.Close[i-1]) < rollRanges*in.meanDailyRange(c, k) {
		return
	}
	in.report(i, KindRoll, Warning, 1, func() msg.Text {
		return msg.New("%s opens %+.1f%% from the previous close, at %.10g after %.10g, like a contract roll that was not adjusted for", in.timeOf(i), 100*gap, in.Open[i], in.Close[i-1])
	})
}

// meanDailyRange returns the mean range of the days that moved, among those before and from day k.
func (in *inspector) meanDailyRange(c *Columns, k int) float64 {
	sum, count := 0.0, 0.0
	for d := max(0, k-nearbyDays); d < min(len(in.days)-1, k+nearbyDays); d++ {
		high, low := math.Inf(-1), math.Inf(1)
		for i := in.days[d].Bar; i < in.days[d+1].Bar; i++ {
			high, low = max(high, c.High[i]), min(low, c.Low[i])
		}
		if high > low {
			sum, count = sum+high-low, count+1
		}
	}
	return sum / max(1, count)
}
