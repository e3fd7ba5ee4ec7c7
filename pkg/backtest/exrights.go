package backtest

import (
	"math"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// This file takes a holding of shares over an ex-rights day (除权除息).

// entitlement is what an ex-rights day makes of one share.
type entitlement struct {
	shares    float64
	dividend  float64 // the part of cash that is taxed
	cash      float64
	reference float64 // the price at which a fraction of a share is paid
}

// isExRights reports whether a bar changes a holding. A dividend below half a tick leaves the factor alone.
func isExRights(now *data.Bar, before *lastBar) bool {
	return now.Factor != before.Factor || now.Shares != 0
}

// entitlement returns what a bar gives a share that was held over the close before it. Whatever else the step
// in the price took from it, such as the worth of a rights issue, is made good in cash.
func (t *terms) entitlement(now *data.Bar, before *lastBar) entitlement {
	due := entitlement{shares: now.Shares, reference: before.Close * before.Factor / now.Factor}
	if isPrice(now.Dividend) && now.Dividend < before.Close {
		due.dividend = now.Dividend
	}
	if !(due.shares >= 1/maxFactor && due.shares <= maxFactor) {
		due.shares, _ = market.LikelyParts(before.Close-due.dividend, due.reference, t.tick)
	}
	due.cash = before.Close - float64(due.shares*due.reference)
	slack := before.Close * 1e-8
	if t.tick > 0 && math.Abs(math.Remainder(due.reference, t.tick)) <= slack {
		// The exchange has rounded it, once for each event, and nobody is paid for that. A whole tick is no rounding.
		slack = max(slack, float64(t.tick*max(1, due.shares))-slack)
	}
	if math.Abs(due.cash-due.dividend) <= slack {
		due.cash = due.dividend
	}
	return due
}

// entitle returns what a quantity becomes, and the cash that comes with it. A holding never vanishes.
func (t *terms) entitle(quantity exact.Decimal, due entitlement) (grown, cash exact.Decimal) {
	units, share := quantity.Float64(), exact.Min(t.Step, one)
	grown, fraction := quantity, 0.0
	if due.shares != 1 {
		unrounded := float64(units * due.shares)
		grown = exact.Max(exact.FromFloat(min(unrounded*(1+1e-12), maxUnits/max(1, t.multiplier))).Floor(share), exact.Min(quantity, share))
		fraction = unrounded - grown.Float64()
	}
	paid := (float64(units*due.cash) + float64(fraction*due.reference)) * t.multiplier
	return grown, exact.FromFloat(paid).MulRound(one, t.FeePlaces)
}

// exRights gives the holdings what this bar entitles them to. A short owes the same.
func (e *engine) exRights(b *book) {
	h, s, due := &b.Held, &b.Standing, b.entitlement(&b.Now, &b.Previous)
	b.Now.Shares = due.shares // for a simulation that is shown the bar
	t, before := Transfer{Kind: ExRights}, b.net()
	if h.isOpen() {
		b.oweDividendTax(h, due.dividend, b.Today.Number)
		grown, cash := b.entitle(h.Quantity, due)
		t.Cash = h.signed(cash)
		h.Flow = h.Flow.Add(t.Cash)
		b.resize(grown, due.shares)
	}
	if s.Standing {
		var cash exact.Decimal
		s.Quantity, cash = b.entitle(s.Quantity, due)
		s.Flow, t.Cash = s.Flow.Add(cash), t.Cash.Add(cash)
	}
	if b.Now.Factor != b.Previous.Factor {
		b.shiftLevels(1 / (b.Now.Factor / b.Previous.Factor))
	}
	if t.Quantity = b.net().Sub(before); !t.Quantity.IsZero() || !t.Cash.IsZero() {
		e.transfer(b, t)
	}
}

// resize gives the open position the quantity that it has once each share has become so many, and its
// waiting exits their part of that.
func (b *book) resize(quantity exact.Decimal, shares float64) {
	h, held, due := &b.Held, b.Held.Quantity, entitlement{shares: shares}
	if quantity == held {
		return
	}
	largest, _ := b.entitle(h.Largest, due)
	h.Quantity, h.Largest = quantity, exact.Max(largest, quantity)
	for i := range b.Tickets {
		switch order := &b.Tickets[i]; {
		case order.Action.IsEntry():
		case order.Remaining().Less(held):
			part, _ := b.entitle(order.Remaining(), due)
			order.Quantity = order.Filled.Add(b.partOf(quantity, part))
		default:
			order.Quantity = order.Quantity.Add(quantity).Sub(held)
		}
	}
}
