package backtest

import (
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// Simulator is the market of Run on its own, to stand in for a broker. It keeps its own cash and
// position, and only the orders that are still working, so the caller must drop repeated submissions.
type Simulator struct{ account *Account }

// NewSimulator returns a broker that holds the cash of c.Sizing.
func NewSimulator(c Config, info data.Info) (*Simulator, error) {
	a, err := NewAccount(c, info)
	if err != nil {
		return nil, err
	}
	a.engine.passive = true
	return &Simulator{a}, nil
}

// Push moves to the next bar and matches the working orders against it.
func (s *Simulator) Push(bar data.Bar) ([]Report, error) {
	a := s.account
	if err := a.advance(bar); err != nil {
		return nil, err
	}
	a.engine.begin(&a.book)
	return s.execute(), nil
}

// Submit accepts an order. One that is due on the current bar is matched against it at once.
func (s *Simulator) Submit(o Order) ([]Report, error) {
	b := &s.account.book
	priced := o.Type == LimitOrder || o.Type == StopOrder
	switch {
	case o.Action < Buy || o.Action > Cover || o.Purpose > ForLiquidation || !priced && o.Type != MarketOrder:
		return nil, msg.Errorf("order %d has no valid action, purpose or type", o.ID)
	case o.Quantity.Sign() <= 0 || o.Quantity.Float64()*max(1, b.multiplier) > 2*maxUnits || priced && !isPrice(o.Price.Float64()):
		return nil, msg.Errorf("order %d is for %s at %s, which cannot be", o.ID, o.Quantity, o.Price)
	case slices.ContainsFunc(b.Tickets, func(t ticket) bool { return t.ID == o.ID }):
		return nil, msg.Errorf("order %d is already working", o.ID)
	}
	o.State, o.Filled = Created, exact.Decimal{}
	at := len(b.Tickets)
	if priced && !o.Action.IsEntry() { // a stop or target goes first, as it does in the account's queue
		at = 0
	}
	b.Tickets = slices.Insert(b.Tickets, at, ticket{Order: o, Signal: Signal{Action: o.Action}, Started: o.Due <= b.Bar})
	s.account.engine.move(&b.Tickets[at], Working)
	if b.Bar < 0 {
		return s.reports(), nil
	}
	return s.execute(), nil
}

// Cancel ends an order. It returns no report if the order is not working.
func (s *Simulator) Cancel(id int) []Report {
	b := &s.account.book
	for i := range b.Tickets {
		if b.Tickets[i].ID == id {
			s.account.engine.cancel(&b.Tickets[i], Expired)
		}
	}
	b.sweep()
	return s.reports()
}

func (s *Simulator) execute() []Report {
	s.account.engine.execute(&s.account.book, false)
	return s.reports()
}

func (s *Simulator) reports() []Report {
	e := s.account.engine
	s.account.Drain()
	reports := e.reports
	e.reports = nil
	return reports
}

// Status returns the broker's side of the account. Holding, Cash and Orders are what to compare.
func (s *Simulator) Status() Status { return s.account.Status() }
