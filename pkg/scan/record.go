package scan

import (
	"math"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// recorded is one symbol's bars and signals.
type recorded struct {
	// Signals count the bars of series, and Lives those of drawn. They differ only under market.trade_on.
	series, drawn *data.Series
	*backtest.History
	options data.Options // by which series was read
	config  *backtest.Config
	*clerk
	first int  // the first bar that is listed
	since bool // the user chose it

	unquoted bool // not even the latest bar is in quoted prices

	gaps   []int     // see [unknownGaps]
	closed *recorded // the same with those gaps closed; nil if it is not needed
}

func (c *scanner) record(drawn *data.Series) (_ *recorded, err error) {
	setup := c.setup.Within(drawn)
	r, trace := &recorded{drawn: drawn, config: &c.setup.Config, since: c.Since != ""}, backtest.TracePoints
	if !r.since && !c.inGo && setup.TradeOn() == nil && c.holdingsOf(drawn) == nil {
		trace = backtest.TraceLastBar
	}
	if r.History, err = trace(drawn, setup.Recording, setup.Strategy(drawn)); err != nil {
		return nil, err
	}
	feed, err := setup.Feed(drawn, r.Signals)
	if err != nil {
		return nil, err
	}
	r.series, r.Signals, r.options = feed.Series, feed.Signals, c.optionsOf(feed.Series, drawn)
	if r.first = r.series.Len() - 1; c.Since != "" {
		since, _ := sheet.Time(c.Since, r.series.Location) // Run has checked it
		r.first, _ = r.series.Search(since)
	}
	adjusted := r.options.AdjustmentOf(r.series.Info)
	r.unquoted = r.series.Quoting.Lost && (adjusted == data.BackwardAdjusted || adjusted == data.UnknownAdjustment)
	r.clerk, err = c.clerkFor(r.series)
	return r, err
}

// from returns the index of the first signal on or after a bar.
func (r *recorded) from(bar int) int {
	return sort.Search(len(r.Signals), func(i int) bool { return int(r.Signals[i].Bar) >= bar })
}

// forbids returns why no backtest would trade a signal.
func (r *recorded) forbids(signal backtest.Signal) backtest.Reason {
	return r.terms.Forbids(signal, r.series.Time[signal.Bar])
}

// listed returns the signals of the listed bars, the earlier ones that failed on them, and those that are not traded.
func (r *recorded) listed() (signals, notices []Row, skipped []Skip) {
	traded := r.from(firstTraded(r.series))
	start := max(traded, r.from(r.first))
	failed := map[uint64]bool{}
	for _, signal := range r.Signals[start:] {
		if signal.Action.IsNotice() {
			failed[signal.Ref] = signal.Action != backtest.Noted
		} else if why := r.forbids(signal); why != backtest.NoReason {
			skipped = append(skipped, Skip{r.row(signal), why})
		} else {
			signals = append(signals, r.row(signal))
		}
	}
	for i := traded; i < start && len(failed) > 0; i++ {
		if signal := r.Signals[i]; failed[signal.Ref] && !signal.Action.IsNotice() && r.forbids(signal) == backtest.NoReason {
			notices = append(notices, r.row(signal))
		}
	}
	return signals, notices, skipped
}

func (r *recorded) row(signal backtest.Signal) Row {
	s := r.series
	last := s.Bar(s.Len() - 1)
	row := Row{
		Security: securityOf(s), Class: Class{r.Levels[signal.Level], signal.Kind, signal.OnArrow()}, Action: signal.Action, Seen: momentOf(s, signal.Bar),
		Close: last.Close, VoidPrice: r.quote(signal.VoidPrice/last.Factor, math.Round), Rank: signal.Rank,
	}
	if signal.Ref == 0 {
		return row
	}
	life := r.lifeOf(signal)
	row.Drawn, row.Fate, row.Reason = momentOf(r.drawn, life.ChartBar), life.Fate, life.Reason
	if life.Failed >= 0 {
		row.Failed = momentOf(r.drawn, life.Failed)
	}
	return row
}

func (r *recorded) lifeOf(signal backtest.Signal) *backtest.Life {
	if signal.OnArrow() {
		return r.Arrows[signal.Ref]
	}
	i := 0
	if r.drawn == r.series { // Lives are in the order seen, and an object is seen after the bar it is drawn on.
		i = sort.Search(len(r.Lives), func(i int) bool { return r.Lives[i].Seen >= signal.ChartBar })
	}
	for r.Lives[i].Ref != signal.Ref {
		i++
	}
	return &r.Lives[i]
}

// quote puts a price of the latest bar on the tick by round, unless the bar's own are not on one.
func (r *recorded) quote(price float64, round func(float64) float64) float64 {
	if price == 0 {
		return math.NaN()
	}
	tick := r.terms.Tick().Float64()
	if ticks := r.series.Close[r.series.Len()-1] / tick; tick > 0 && math.Abs(ticks-math.Round(ticks)) < 0.01 {
		price = round(msg.Round(price/tick, 10)) * tick
	}
	return msg.Round(price, 12)
}

func (r *recorded) isGapDay(bar int) bool {
	s := r.series
	return r.drawn == s && slices.ContainsFunc(r.gaps, func(gap int) bool { return s.TradingDay(s.Time[gap]) == s.TradingDay(s.Time[bar]) })
}

func (r *recorded) gapError(gap int) error {
	s := r.series
	return msg.Errorf("%s opens at %s after a close of %s and trades like an ex-rights day, a split or a roll, of which the data says nothing; "+
		"add a pre_close or adj_factor column, bring data.actions up to date, or set data.adjusted if the prices are adjusted",
		s.FormatTime(s.Time[gap]), msg.Price(s.Open[gap]), msg.Price(s.Close[gap-1]))
}
