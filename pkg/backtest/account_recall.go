package backtest

import (
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// This file rebuilds an account of one symbol from a record of what it did. The record stands even where
// today's rules would have ordered, filled or charged otherwise.

// Recall takes the account through a bar on which it is known to have done these things, as far as a
// stage. Of an order it reads what a broker would know; of a fill, the order, quantity, price and costs.
// After the last bar, call [Account.Restate]. After an error the account must not be used.
func (a *Account) Recall(u Update, done Activity, stage Stage) error {
	if err := a.advance([]Update{u}); err != nil {
		return err
	}
	e := a.engine
	b := e.books[0]
	e.current, a.stage = append(e.current[:0], b), stage
	e.recallTransfers(b, done.Transfers)
	for i := range done.Orders {
		e.recallOrder(b, done.Orders[:i], &done.Orders[i])
	}
	for i := range b.Tickets {
		if t := &b.Tickets[i]; !t.Started && b.isDue(t) {
			t.Started, t.FirstBar, t.FirstDay = true, b.Bar, b.Today.Count
		}
	}
	for i := range done.Fills {
		if err := e.recallFill(b, &done.Fills[i]); err != nil {
			return err
		}
	}
	b.sweep()
	for _, f := range done.Firings { // a refusal that repeats the last one leaves no record
		if f.Control.Trigger == OnRefusals && !f.Recovered {
			e.Guard.Refusals = int(f.Value)
		}
	}
	if stage == BetweenBars { // the orders that the close gave are in the record
		tickets, orders := b.Tickets, e.Tally.Orders
		b.Tickets = nil
		e.end()
		b.Tickets, e.Tally.Orders = tickets, orders
	}
	return nil
}

func (e *engine) recallTransfers(b *book, transfers []Transfer) {
	h, ratio := &b.Held, b.Now.Factor/b.Previous.Factor
	for _, t := range transfers {
		switch t.Kind {
		case StandingHolding: // it has been set aside already
			continue
		case Roll:
			_, t.Slippage = e.rollCosts(b) // which the record lacks
		case ExRights:
			b.recallShares(t.Quantity)
		case Funding, DividendTax:
		}
		if h.isOpen() {
			h.Flow, h.Fees, h.Slippage = h.Flow.Add(t.Cash).Sub(t.Slippage), h.Fees.Add(t.Fees), h.Slippage.Add(t.Slippage)
		} else {
			b.Standing.Flow = b.Standing.Flow.Add(t.Cash)
		}
		e.transfer(b, t)
	}
	switch {
	case b.Bar == 0:
	case b.Now.Roll || ratio != 1 && b.Derivative:
		b.shiftLevels(b.Now.Open / b.Previous.Close)
	case ratio != 1:
		b.shiftLevels(1 / ratio)
	}
}

// recallShares divides the shares that an ex-rights day added between the position and the standing holding.
func (b *book) recallShares(added exact.Decimal) {
	h, s, due := &b.Held, &b.Standing, b.entitlement(&b.Now, &b.Previous)
	grown := func(quantity exact.Decimal) exact.Decimal {
		quantity, _ = b.entitle(quantity, due)
		return quantity
	}
	if h.signed(grown(h.Quantity)).Add(grown(s.Quantity)) != b.net().Add(added) { // the first release gave the whole step in shares
		due.shares = b.Now.Factor / b.Previous.Factor
	}
	change := h.signed(added)
	if s.Standing {
		change = grown(h.Quantity).Sub(h.Quantity)
		s.Quantity = s.Quantity.Add(added).Sub(h.signed(change))
	}
	if h.isOpen() {
		h.Quantity = h.Quantity.Add(change)
		h.Largest = exact.Max(h.Quantity, grown(h.Largest))
	}
}

// recallOrder follows one change to an order. earlier holds the changes before it on this bar.
func (e *engine) recallOrder(b *book, earlier []Order, o *Order) {
	if _, i := e.findOrder(o.ID); i >= 0 {
		t := &b.Tickets[i]
		if t.State, t.Reason = o.State, o.Reason; o.Reason.isRefusal() && o.Filled.IsZero() {
			e.Guard.Refusals++
		}
		return
	}
	t := ticket{Order: Order{Action: o.Action, Purpose: o.Purpose, Type: o.Type, Quantity: o.Quantity, Price: o.Price}}
	if i := slices.IndexFunc(b.signals, func(s Signal) bool { return s.Action == o.Action }); o.Action.IsEntry() {
		if t.Signal = bareSignal(int32(b.Bar), o.Action, b.Now.Close*b.Now.Factor); i >= 0 {
			t.Signal = b.signals[i]
		}
	}
	e.Tally.Orders = o.ID - 1
	switch failed := e.retried(b, earlier, o); {
	case failed != nil:
		t.Signal, t.Reorders, t.Due = failed.Signal, failed.Reorders+1, b.Bar+1
		e.place(b, len(b.Tickets), &t)
	case !o.Action.IsEntry() && o.Type != MarketOrder: // a stop or target that this bar reached
		t.Due = b.Bar
		e.place(b, 0, &t)
	default:
		e.send(b, &t)
	}
}

// retried returns the order that a new one tries again, or nil.
func (e *engine) retried(b *book, earlier []Order, o *Order) *ticket {
	if len(earlier) == 0 {
		return nil
	}
	last := &earlier[len(earlier)-1]
	_, i := e.findOrder(last.ID)
	if i < 0 || last.State < Cancelled || last.Action != o.Action || last.Purpose != o.Purpose ||
		o.Action.IsEntry() && (!last.Reason.isRefusal() || b.Tickets[i].Reorders >= e.config.Execution.Reorder) {
		return nil
	}
	return &b.Tickets[i]
}

func (e *engine) recallFill(b *book, f *Fill) error {
	_, i := e.findOrder(f.Order)
	if i >= 0 { // an ex-rights day enlarges an exit without a record
		t := &b.Tickets[i]
		t.Quantity = exact.Max(t.Quantity, t.Filled.Add(f.Quantity))
	}
	if err := e.checkReport(Report{Order: f.Order, Quantity: f.Quantity, Price: f.Price}, b, i); err != nil || i < 0 {
		return err
	}
	t := &b.Tickets[i]
	x := execution{quantity: f.Quantity, price: f.Price, reference: f.Price, charge: b.charge(t, f.Quantity, f.Price, false)}
	if t.Type == MarketOrder && t.NotBefore == 0 && t.Started {
		x.reference = exact.FromFloat(b.Now.Open)
	}
	x.fees, x.duty, x.transfer = f.Fees, f.StampDuty, f.TransferFee
	e.post(b, t, &x)
	return nil
}

// Restate ends a recall with the account as it was last recorded: its Equity, Realised, open Orders, and
// the symbol's Holding, Stop and Target. It fails if the bars that were recalled do not lead there.
func (a *Account) Restate(was Status) error {
	e := a.engine
	b, last := e.books[0], was.Symbols[0]
	h, now := &b.Held, a.Status()
	missing := was.Equity.Sub(now.Equity) // only the slippage of rolls is not on record
	if last.Holding != b.net() || len(was.Orders) != len(b.Tickets) || !missing.IsZero() && !b.Derivative {
		return msg.Errorf("its lines do not lead to the account that it recorded")
	}
	if h.isOpen() {
		h.Flow, h.Target = h.Flow.Add(missing).Sub(was.Realised.Sub(e.Realised)), last.Target
		switch level, purpose := e.nearestStop(b); {
		case purpose == ForStop:
			h.Stop = last.Stop
		case purpose == ForTrailingStop && level != last.Stop:
			h.Best *= last.Stop / level
		}
	}
	e.Balance, e.Realised = e.Balance.Add(missing), was.Realised
	tickets := make([]ticket, len(was.Orders))
	for k, o := range was.Orders {
		_, i := e.findOrder(o.ID)
		if i < 0 || b.Tickets[i].Filled != o.Filled {
			return msg.Errorf("its lines do not lead to the account that it recorded")
		}
		tickets[k] = b.Tickets[i]
		tickets[k].Type, tickets[k].Quantity, tickets[k].Price = o.Type, o.Quantity, o.Price
	}
	b.Tickets = tickets
	return nil
}
