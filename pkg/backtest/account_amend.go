package backtest

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/exact"
)

// This file puts a holding right when the feeds give it other ex-rights days than it was paid for.

// Amend brings a symbol's holding to what its fills come to over the ex-rights days that its feed now has, and
// books the difference as a transfer. It is for an account that follows feeds, between bars.
//
// fills gives the symbol's past fills, oldest first, of which Time, Quantity and the side of Action are read.
// It is called only if there is an ex-rights day to answer for.
func (a *Account) Amend(feed int, fills func() ([]Fill, error)) (Activity, error) {
	e := a.engine
	e.log.clear()
	b := e.books[feed]
	h, s := &b.Held, &b.Standing
	if a.stage != BetweenBars || !b.mayBeAmended() {
		return e.log, nil
	}
	var own []Fill
	if h.isOpen() {
		all, err := fills()
		if own = h.among(all, b.Now.Time); err != nil || own == nil {
			return e.log, err
		}
	}
	factor, held, kept := b.series.FactorAt(b.Bar), b.replay(h.EntryBar, own), holding{}
	if s.Standing {
		first := Fill{Action: Buy, Time: s.EntryTime, Quantity: b.count(e.config.Sizing.Standing.measure)}
		kept = b.replay(s.EntryBar, []Fill{first})
	}
	// A corrected price alone may move the worth of a fraction, and what was traded stands.
	if factor == b.Now.Factor && held.Quantity == h.Quantity && kept.Quantity == s.Quantity {
		return e.log, nil
	}
	t, before := Transfer{Kind: ExRights}, b.net()
	if h.isOpen() {
		traded := h.signed(exact.FromFloat(h.Proceeds).Sub(h.Value))
		t.Cash = traded.Add(h.signed(held.Flow)).Sub(h.Flow).MulRound(one, b.FeePlaces)
		h.Flow, h.DividendTax = h.Flow.Add(t.Cash), held.DividendTax
		b.resize(held.Quantity, held.Quantity.Float64()/h.Quantity.Float64())
		h.Largest = held.Largest
	}
	if s.Standing {
		flow := kept.Flow.Sub(s.Value)
		t.Cash, s.Flow, s.Quantity = t.Cash.Add(flow).Sub(s.Flow), flow, kept.Quantity
	}
	if factor != b.Now.Factor {
		b.shiftLevels(b.Now.Factor / factor)
		b.Now.Factor = factor
	}
	if t.Quantity = b.net().Sub(before); !t.Quantity.IsZero() || !t.Cash.IsZero() {
		e.transfer(b, t)
		e.mark()
	}
	return e.log, nil
}

// mayBeAmended reports whether the series covers a holding of shares, and has or had an ex-rights day within it.
func (b *book) mayBeAmended() bool {
	s, since := b.series, b.Held.EntryBar
	if b.Standing.Standing {
		since = b.Standing.EntryBar
	} else if !b.Held.isOpen() {
		return false
	}
	if s == nil || b.Derivative || s.Roll != nil || since < 0 || s.Time[b.Bar] != b.Now.Time {
		return false
	}
	return s.FactorAt(b.Bar) != b.Now.Factor || s.FactorAt(since) != b.Now.Factor
}

// among returns the fills that made the holding, up to a stamp, or nil if they are not all there.
func (h *holding) among(fills []Fill, through int64) []Fill {
	enters := func(f Fill) bool { return f.Action.buys() != h.isShort() }
	first := slices.IndexFunc(fills, func(f Fill) bool { return f.Time >= h.EntryTime && enters(f) })
	if first < 0 {
		return nil
	}
	var own []Fill
	var entered, exited exact.Decimal
	for _, f := range fills[first:] {
		if f.Time > through {
			break
		}
		if enters(f) {
			f.Action, entered = h.Signal.Action, entered.Add(f.Quantity)
		} else {
			f.Action, exited = exitOf(h.Signal.Action), exited.Add(f.Quantity)
		}
		own = append(own, f)
	}
	if entered != h.Entered || math.Abs(exited.Float64()-h.Exited) > 1e-9*h.Exited {
		return nil
	}
	return own
}

// replay returns the Quantity, Largest and DividendTax that fills lead to by the latest bar, with the cash of
// the ex-rights days as Flow. None of them has a sign.
func (b *book) replay(from int, fills []Fill) (h holding) {
	s := b.series
	h.Signal = b.Held.Signal
	for i := from; i <= b.Bar && (h.isOpen() || len(fills) > 0); i++ {
		if now, before := s.Bar(i), barBefore(s, i); h.isOpen() && isExRights(&now, &before) {
			due := b.entitlement(&now, &before)
			b.oweDividendTax(&h, due.dividend, b.info.TradingDay(now.Time))
			grown, cash := b.entitle(h.Quantity, due)
			h.Quantity, h.Flow = grown, h.Flow.Add(cash)
			h.Largest, _ = b.entitle(h.Largest, due)
		}
		for ; len(fills) > 0 && (i == b.Bar || fills[0].Time < s.Time[i+1]); fills = fills[1:] {
			if f := &fills[0]; f.Action.IsEntry() {
				h.Quantity = h.Quantity.Add(f.Quantity)
				h.Largest = exact.Max(h.Largest, h.Quantity)
			} else { // it may have sold shares that were never due, and only a fill can close it
				left := exact.Max(h.Quantity.Sub(f.Quantity), exact.Min(b.Step, one))
				h.keepDividendTax(left.Float64() / h.Quantity.Float64())
				h.Quantity = left
			}
		}
	}
	return h
}
