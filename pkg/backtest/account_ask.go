package backtest

import (
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// This file answers questions about the terms of an account's first symbol, without trading.

// Tick returns the step between prices, which is 0 where there is none.
func (a *Account) Tick() exact.Decimal { return a.engine.books[0].Tick }

// Forbids returns why a signal of the bar stamped t could never be traded, whatever the account held.
func (a *Account) Forbids(s Signal, t int64) Reason {
	b, c := a.engine.books[0], &a.engine.config
	switch {
	case (s.Action == Short || s.Action == Cover) && !b.Short && c.Sizing.Standing.IsZero():
		return NoShortSales
	case s.Action.IsEntry():
		return a.engine.forbids(b, &s, t)
	}
	return NoReason
}

// LimitDown returns the lowest price that the tables allow a bar whose day's limits are set from
// reference. It is 0 where there is no limit, and the lower where the symbol may have either of two.
func (a *Account) LimitDown(bar data.Bar, reference float64) float64 {
	b := a.engine.books[0]
	day := b.info.TradingDay(bar.Time)
	rule := b.Limits.On(day)
	if wide := rule.Widened(); wide != nil {
		rule = wide
	}
	if rule == nil || !isPrice(reference) {
		return 0
	}
	down, _, _ := rule.Band(exact.FromFloat(reference), b.Tick, bar.ST || b.st.contain(day), 0)
	return down.Float64()
}

// Restricts reports whether [Account.Forbids] depends on the time of a signal.
func (a *Account) Restricts() bool {
	return a.engine.books[0].info.Delisted != 0 || a.engine.config.Market.Members != ""
}

// RefusesOpen returns why the market would refuse a market order at the open of a bar of s, which is the symbol's
// series, if it would. The bars must be asked about in order.
func (a *Account) RefusesOpen(s *data.Series, bar int, buys bool) Reason {
	b := &a.probe
	if b.series == nil {
		b.probe(a.engine.books[0], s)
	}
	if bar > b.Bar {
		b.seek(bar)
	}
	if why := b.closed(); why != NoReason {
		return why
	}
	return b.limitRefusal(b.Now.Open, buys)
}

// Wait returns how many bars the latency lets pass before an order meets an open. It reports false for
// a latency in time, which ends within a bar.
func (e Execution) Wait() (int, bool) {
	if !e.Latency.IsZero() && e.Latency.unit != bars {
		return 0, false
	}
	return int(e.Latency.in(bars)), true
}

// NarrowestLimit returns the least daily limit that the tables give on any date, as a share of the price, or 1.
// st says whether the bars mark special treatment.
func (a *Account) NarrowestLimit(st bool) float64 { return a.engine.books[0].leastLimit(st) }
