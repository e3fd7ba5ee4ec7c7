package scan

import (
	"cmp"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// symbol returns what one symbol adds to the result.
func (c *scanner) symbol(drawn *data.Series) (*found, error) {
	if err := backtest.CheckPrices(drawn); err != nil {
		return nil, err
	}
	r, err := c.record(drawn)
	if err != nil {
		return nil, err
	}
	defer r.Release()
	defer c.clerks.Put(r.clerk)
	if c.Strategy == nil { // one in Go may keep the bars
		defer drawn.Release()
	}
	s, last := r.series, r.series.Len()-1
	f := &found{
		Stale: Stale{Security: securityOf(s), File: s.File, Last: momentOf(s, int32(last))},
		day:   s.TradingDay(s.Time[last]), lastDay: s.Delisted,
		closes: s.Closes(s.Time[last]), nextCloses: s.Closes(s.Next(s.Time[last])),
		rates: RatesOf(r.History),
	}
	for _, other := range []*data.Series{drawn, cmp.Or(c.setup.TradeOn(), drawn)} { // it is stale if one lags another
		f.closes = max(f.closes, other.Closes(other.Time[other.Len()-1]))
	}
	f.signals, f.notices, f.skipped = r.listed()
	held := c.holdingsOf(s)
	// Beyond the A-share limits, gaps take a whole inspection to find, which few symbols need.
	if preset := c.spec.Market.Preset; len(f.signals)+len(f.notices)+len(held) > 0 || (preset == "cn-stock" || preset == "cn-etf") && mayEndInGap(s) {
		r.gaps = unknownGaps(r.terms, s, r.options)
	}
	if len(r.gaps) > 0 && s == drawn && len(f.signals)+len(f.notices)+len(held) > 0 {
		if r.closed, err = c.record(closeGaps(s, r.gaps)); err != nil {
			return nil, err
		}
	}
	f.dropDoubtful(r)
	adds := r.config.Sizing.Adds
	if m := r.config.Manager; m != nil && m.Adds { // and entry signals do not
		adds = 0
	}
	for _, i := range held {
		if f.holdings == nil {
			f.holdings = map[int]answer{}
		}
		f.holdings[i] = r.check(c.Holdings[i])
		f.skipHeld(c.Holdings[i], f.holdings[i], adds)
	}
	for _, i := range held {
		f.listAdds(r, f.holdings[i])
	}
	c.plan(f, r)
	return f, nil
}

// holdingsOf returns the indices of the holdings that may be of a series. Nobody holds an index, so
// a bare 000001 is not the Shanghai Composite.
func (c *scanner) holdingsOf(s *data.Series) (held []int) {
	for _, i := range c.held[market.SymbolCode(s.Symbol)] {
		symbol := c.Holdings[i].Symbol
		shadowed := market.IsStockCode(s.Symbol) && !market.IsStockCode(symbol) && market.Identify("plain", "", s.Symbol, "").Index
		if market.SameSymbol(symbol, s.Symbol) && !shadowed {
			held = append(held, i)
		}
	}
	return held
}

// dropDoubtful leaves out the signals that an unknown ex-rights day may have made: those of the day
// itself, and those that are not there once its gap is closed.
func (f *found) dropDoubtful(r *recorded) {
	if len(r.gaps) == 0 {
		return
	}
	signals, notices, before := f.signals, f.notices, len(f.signals)+len(f.notices)
	if r.closed != nil {
		signals, notices, _ = r.closed.listed()
	}
	doubtful := func(twins []Row, when func(Row) int) func(Row) bool {
		twins = slices.Clone(twins)
		return func(w Row) bool {
			return r.isGapDay(when(w)) || !slices.ContainsFunc(twins, func(twin Row) bool {
				return twin.Action == w.Action && twin.Kind == w.Kind && when(twin) == when(w)
			})
		}
	}
	f.signals = slices.DeleteFunc(f.signals, doubtful(signals, func(w Row) int { return w.Seen.Bar }))
	f.notices = slices.DeleteFunc(f.notices, doubtful(notices, func(w Row) int { return w.Failed.Bar }))
	if len(f.signals)+len(f.notices) < before || r.isGapDay(r.series.Len()-1) {
		f.doubt = r.gapError(r.gaps[len(r.gaps)-1])
	}
}

// skipHeld sets aside the entries that an account with this holding would pass over.
func (f *found) skipHeld(h Holding, a answer, adds int) {
	if a.err != nil || a.Due && !a.Advice.Exit {
		return
	}
	f.signals = slices.DeleteFunc(f.signals, func(w Row) bool {
		skipped := w.Action.IsEntry() && w.Seen.Bar >= a.entered && (adds == 0 || h.Short != (w.Action == backtest.Short))
		if a.Due { // a side whose exit holds is not entered
			skipped = w.Action.IsEntry() && w.Seen.Bar == a.Bar && h.Short == (w.Action == backtest.Short)
		}
		if skipped {
			f.skipped = append(f.skipped, Skip{w, backtest.AlreadyHolding})
		}
		return skipped
	})
}
