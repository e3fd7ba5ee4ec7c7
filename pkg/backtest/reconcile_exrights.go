package backtest

import (
	"math"

	"github.com/shopspring/decimal"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// This file is the part of [Result.Reconcile] that holds the transfers of ex-rights days to the bars.

// checkExRights checks each holding whose bar of this stamp gives its Shares. transfers starts with those of the stamp.
func (a *audit) checkExRights(stamp int64, transfers []Transfer) error {
	for _, feed := range a.held {
		line := &a.lines[feed]
		s, i := line.series, line.bar+1
		if s.Shares == nil || i >= len(s.Time) || s.Time[i] != stamp || s.Shares[i] == 0 || a.result.Symbols[feed].derivative || s.Roll != nil && s.Roll[i] {
			continue
		}
		var paid Transfer
		for k := 0; k < len(transfers) && transfers[k].Time == stamp; k++ {
			if t := transfers[k]; t.Feed == feed && t.Kind == ExRights {
				paid = t
			}
		}
		if !a.isDue(feed, i, &paid) {
			return msg.Errorf("on %s, %s of %s got %s more and %s in cash, which is not what the ex-rights day gives",
				s.FormatTime(stamp), line.quantity, a.result.Symbols[feed].Name, paid.Quantity, paid.Cash)
		}
	}
	return nil
}

// isDue reports whether a transfer brings the whole shares of bar i, and in cash either the dividend or else
// all that the step in the price took.
func (a *audit) isDue(feed, i int, t *Transfer) bool {
	line, number := &a.lines[feed], decimal.NewFromFloat
	s, held, multiplier := line.series, line.quantity, a.result.Symbols[feed].Multiplier.Big()
	grown, last := held.Add(t.Quantity.Big()), number(s.Close[i-1])
	reference := number(s.Close[i-1] * s.FactorAt(i-1) / s.FactorAt(i))
	fraction, roundings := held.Mul(number(s.Shares[i])).Sub(grown), 1.0
	if line.hasStanding { // it and the trade are each rounded
		roundings = 2
	}
	declared := held.Mul(number(s.Bar(i).Dividend)).Add(fraction.Mul(reference))
	whole := held.Mul(last).Sub(grown.Mul(reference))
	slack := 0.01*roundings + 1e-12*math.Abs(line.units*s.Close[i-1])
	isPaid := func(cash decimal.Decimal) bool {
		return math.Abs(toFloat(t.Cash.Big().Sub(cash.Mul(multiplier)))) < slack
	}
	capped := math.Abs(line.units*s.Shares[i]) > maxUnits
	return (math.Abs(toFloat(fraction)) < roundings || capped) && (isPaid(declared) || isPaid(whole))
}
