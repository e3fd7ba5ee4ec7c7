package backtest

import (
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// carryOver applies what happened to a book between its last bar and this one's open.
func (e *engine) carryOver(b *book) {
	switch {
	case b.Bar == 0 || b.Standing.Standing && b.Standing.EntryBar == b.Bar: // nothing was held over the last close
	case b.Now.Roll || b.Now.Factor != b.Previous.Factor && b.Derivative:
		e.roll(b)
	case !b.Derivative && isExRights(&b.Now, &b.Previous):
		e.exRights(b)
	}
	if b.fundingEvery > 0 && b.Held.isOpen() {
		e.fund(b)
	}
}

// transfer books a change that no order made. The caller has changed the holding.
func (e *engine) transfer(b *book, t Transfer) { e.transferOn(b, b.Bar, t) }

func (e *engine) transferOn(b *book, bar int, t Transfer) {
	b.recount()
	e.Balance = e.Balance.Add(t.Cash).Sub(t.Fees).Sub(t.Slippage)
	if e.keeps != nothing {
		t.Feed, t.Bar, t.Time = b.feed, bar, e.Stamp
		e.log.Transfers = append(e.log.Transfers, t)
	}
}

// setAside starts the standing holding at the open of the first bar that is traded, with no fee: it was
// there before.
func (e *engine) setAside(b *book, bar int, open float64) error {
	size := e.config.Sizing.Standing
	if size.IsZero() || b.Standing.Standing {
		return nil
	}
	quantity := b.count(size.measure)
	if worth := quantity.Float64() * open * b.multiplier; worth > e.Balance.Float64() {
		return setting.Invalid("account.standing", "%s are worth %.2f at the first bar, more than account.cash; lower it, or raise the cash", size, worth)
	}
	value := b.value(quantity, exact.FromFloat(open))
	b.Standing = standing{Flow: value.Neg(), Position: Position{
		Feed: b.feed, Signal: Signal{Action: Buy}, Standing: true,
		EntryBar: bar, EntryTime: e.Stamp, EntryPrice: open, Quantity: quantity, Value: value,
	}}
	e.transferOn(b, bar, Transfer{Kind: StandingHolding, Quantity: quantity, Cash: value.Neg()})
	return nil
}

// roll closes the holding at the old contract's last close and opens it at the new one's open.
func (e *engine) roll(b *book) {
	b.shiftLevels(b.Now.Open / b.Previous.Close)
	h := &b.Held
	if !h.isOpen() {
		return
	}
	t := Transfer{Kind: Roll, Cash: b.value(h.signed(h.Quantity), exact.FromFloat(b.Previous.Close).Sub(exact.FromFloat(b.Now.Open)))}
	t.Fees, t.Slippage = e.rollCosts(b)
	h.Flow, h.Fees, h.Slippage = h.Flow.Add(t.Cash).Sub(t.Slippage), h.Fees.Add(t.Fees), h.Slippage.Add(t.Slippage)
	e.transfer(b, t)
}

// rollCosts returns what the two legs of a roll cost, and counts them among the day's trades.
func (e *engine) rollCosts(b *book) (fees, slippage exact.Decimal) {
	h := &b.Held
	for _, leg := range []struct {
		action Action
		price  exact.Decimal
	}{{exitOf(h.Signal.Action), exact.FromFloat(b.Previous.Close)}, {h.Signal.Action, exact.FromFloat(b.Now.Open)}} {
		price := e.slip(b, leg.price, leg.action.buys(), h.Quantity)
		fees = fees.Add(b.charge(&ticket{Order: Order{Action: leg.action}}, h.Quantity, price, false).fees)
		slippage = slippage.Add(b.value(h.Quantity, price.Sub(leg.price).Abs()))
		b.countToday(leg.action, h.Quantity)
	}
	return fees, slippage
}

// shiftLevels keeps stops, targets and resting orders in place on the chart when raw prices jump.
func (b *book) shiftLevels(ratio float64) {
	h := &b.Held
	h.Stop, h.Best = rounded(h.Stop*ratio), h.Best*ratio
	h.Cost, h.Last, h.Trail = rounded(h.Cost*ratio), rounded(h.Last*ratio), rounded(h.Trail*ratio)
	b.setTarget(h.Target * ratio)
	for i := range b.Tickets {
		if t := &b.Tickets[i]; t.Type != MarketOrder {
			t.Price = b.orderPrice(t.Price.Float64()*ratio, t.Type, t.Action.buys())
		}
	}
}
