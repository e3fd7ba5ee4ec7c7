package scan

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data"
)

const (
	listingDays   = 5    // on which a new share may have no limit
	leastFall     = 0.04 // that could be beyond any limit
	consolidation = 1.5  // an opening rise in a fund that can only be a merger of its units
)

// unknownGaps returns the first bar of each day that looks like an ex-rights day, a split or a roll of which the
// data knows nothing. Across one, a loss or a signal may be made of nothing.
func unknownGaps(terms *backtest.Account, s *data.Series, o data.Options) (bars []int) {
	adjusted := o.AdjustmentOf(s.Info)
	switch {
	case s.Period > data.Day, s.Quoting.Lost, s.Factor == nil && (adjusted == data.ForwardAdjusted || adjusted == data.BackwardAdjusted):
	case o.Market == "cn-stock" || o.Market == "cn-etf":
		return beyondLimits(terms, s)
	case o.Market == "crypto-spot" || o.Market == "crypto-perp" || s.Factor != nil:
	default:
		o.Lenient = true
		for _, f := range data.Inspect(s, o) {
			if f.Severity == data.Warning && (f.Kind == data.KindJump || f.Kind == data.KindRoll) {
				first, _ := s.Search(f.Time)
				bars = append(bars, first)
			}
		}
	}
	return bars
}

func beyondLimits(terms *backtest.Account, s *data.Series) (bars []int) {
	tick, intraday := terms.Tick().Float64(), s.Period.Intraday()
	fund, lows, closes := tick < 0.01, s.Low, s.Close
	// A low beyond its limit lies below one of these shares of the reference.
	usual, narrowest := 1-terms.NarrowestLimit(false), 1-terms.NarrowestLimit(true)
	calm := vector.Band{Down: usual, Up: math.Inf(1)}
	if slices.Contains(s.ST, true) {
		calm.Down = narrowest
	}
	var days []bar.DayStart
	if intraday {
		days = s.SplitDays(s.Time)
	}
	for i, start, day := 1, 0, 0; i < len(lows); i++ {
		if !intraday && !fund {
			i += calm.Count(lows[i:len(lows)-1], lows[i:], closes[i-1:])
		}
		if !intraday {
			start, day = i, i
		} else if i == days[day+1].Bar {
			start, day = i, day+1
		}
		if start == 0 {
			continue
		}
		reference := closes[start-1]
		fell := lows[i] < reference*usual || s.ST != nil && s.ST[i] && lows[i] < reference*narrowest
		if !fell && !fund || s.FactorAt(start) != s.FactorAt(start-1) {
			continue
		}
		fell = fell && lows[i] < reference*(1-leastFall) &&
			lows[i] < terms.LimitDown(s.Bar(i), reference)-1.5*tick-2*s.Quoting.Error(s.FactorAt(i), tick)
		merged := fund && s.Open[start] > reference*consolidation
		// A file may start on any day, so only a wild first few days are taken for a listing's.
		listing := day < listingDays && s.Open[start] > reference*(1-leastFall)
		if (fell && !listing || merged) && !slices.Contains(bars, start) {
			bars = append(bars, start)
		}
	}
	return bars
}

// mayEndInGap reports false if [beyondLimits] is sure not to return the last day of s.
func mayEndInGap(s *data.Series) bool {
	before := dayBefore(s, s.Len()-1)
	start, reference := min(before+1, s.Len()-1), s.Close[before]
	return slices.Min(s.Low[start:]) < reference*(1-leastFall) || s.Open[start] > reference*consolidation
}

// closeGaps returns s as it would be if each of the gaps were an ex-rights day that opened unchanged.
func closeGaps(s *data.Series, gaps []int) *data.Series {
	closed, step := *s, 1.0
	closed.Factor = make([]float64, s.Len())
	for i := range closed.Factor {
		if len(gaps) > 0 && gaps[0] == i {
			step, gaps = step*s.Close[i-1]/s.Open[i], gaps[1:]
		}
		closed.Factor[i] = s.FactorAt(i) * step
	}
	return &closed
}
