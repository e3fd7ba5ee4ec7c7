package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// This file asks the account what order a row would be at the next open.

// Order is what to place for an entry of the latest bar, or for an exit. Its prices are those of the next
// bar, and on the tick. 0 stands for none.
type Order struct {
	Quantity           float64
	Type               backtest.OrderType
	Price              float64 // of a limit or stop order
	Stop               float64 // of an entry that fills at Price, or else at the close
	LimitDown, LimitUp float64
	ExRights           bool // the next bar is an ex-rights day
	MayBeST            bool // see [backtest.Prospect]
	// Passed is why an account would pass over the entry: NoSlot, TooSmall or NoStop.
	Passed backtest.Reason
}

// eve is as much of a symbol as its next bar's orders depend on.
type eve struct {
	info      data.Info
	bars      []data.Bar // from the close that set the latest bar's limits
	announced []data.Action
}

func (c *scanner) eveOf(r *recorded) *eve {
	s := r.series
	e := &eve{info: s.Info, announced: c.source.Announced(s.Symbol, r.options)}
	for i := dayBefore(s, s.Len()-1); i < s.Len(); i++ {
		e.bars = append(e.bars, s.Bar(i))
	}
	return e
}

// prospect returns what an account that holds nothing makes of the latest bar's signals, and why it skipped one.
// It is empty for what an account cannot be fed bar by bar, such as a coin priced below 0.0001.
func (e *eve) prospect(c backtest.Config, signals ...backtest.Signal) (p backtest.Prospect, skipped backtest.Reason) {
	c.Market.Members, c.Sizing.Standing, c.Risk = "", backtest.DefaultConfig().Sizing.Standing, nil
	account, err := backtest.NewAccount(c, e.info)
	for i := 0; i < len(e.bars) && err == nil; i++ {
		update := backtest.Update{Bar: e.bars[i]}
		if i == len(e.bars)-1 {
			update.Signals = signals
		}
		_, err = account.Push(update)
	}
	if err != nil {
		return p, skipped
	}
	for _, count := range account.Status().Funnel.Skipped {
		skipped = count.Reason
	}
	return account.Prospect("", e.announced), skipped
}

func orderOn(p backtest.Prospect) *Order {
	return &Order{Type: backtest.MarketOrder, LimitDown: p.LimitDown, LimitUp: p.LimitUp, ExRights: p.ExRights, MayBeST: p.MayBeST}
}

// entry is an entry signal of a symbol's latest bar. It is sized once the symbols have been counted.
type entry struct {
	*eve
	signal backtest.Signal
	notes  []backtest.Signal
	order  *Order // its row's
	holds  bool   // it adds to a holding, and so needs no slot
}

// plan gives the symbol's rows and holdings what the next bar holds for them.
func (c *scanner) plan(f *found, r *recorded) {
	last, holds := r.series.Len()-1, false
	for i, a := range f.holdings {
		holds = holds || !a.Due
		if a.err == nil {
			f.holdings[i] = c.planHolding(c.Holdings[i], a, r)
		}
	}
	for _, signal := range slices.Concat(r.Signals[r.from(last):], f.adds) {
		i := slices.IndexFunc(f.signals, func(w Row) bool { return w.Seen.Bar == last && w.Action == signal.Action && w.Order == nil })
		if i >= 0 && signal.Action.IsEntry() && int(signal.Bar) == last && !r.unquoted {
			f.signals[i].Order = &Order{}
			f.entries = append(f.entries, entry{c.eveOf(r), signal, r.notesOn(last), f.signals[i].Order, holds})
		}
	}
}

// dropOrders is for a symbol whose next bar has been and gone.
func (f *found) dropOrders() {
	f.entries = nil
	for i := range f.signals {
		f.signals[i].Order = nil
	}
	for i, a := range f.holdings {
		a.Advice = backtest.Advice{} // nor can it be rotated out
		f.holdings[i] = a
		if o := a.exit.Order; o != nil {
			*o = Order{Quantity: o.Quantity, Type: o.Type}
		}
	}
}

func (c *scanner) planHolding(h Holding, a answer, r *recorded) answer {
	p, _ := c.eveOf(r).prospect(*r.config)
	if !a.Due {
		if a.Advice.Yields {
			a.exit.Order = orderOn(p)
			a.exit.Order.Quantity = h.Quantity
		}
		if k := &a.kept; p.ExRights {
			stopSide, targetSide := math.Floor, math.Ceil
			if k.Short {
				stopSide, targetSide = targetSide, stopSide
			}
			k.ExRights, k.Stop, k.Target = true, r.quote(k.Stop*p.Reference/k.Close, stopSide), r.quote(k.Target*p.Reference/k.Close, targetSide)
		}
		return a
	}
	exits, whole := r.config.Exits, backtest.DefaultConfig().Exits.ExitShare
	// A part is one of the position at its largest, which a holding does not tell.
	partial := a.Purpose == backtest.ForExitSignal && exits.ExitShare.Float64() != whole.Float64() || a.Purpose == backtest.ForTarget && exits.TargetShare.Float64() != whole.Float64()
	if a.exit.Order = orderOn(p); !partial {
		a.exit.Order.Quantity = h.Quantity
	}
	return a
}

// size fills in the entries' orders, for an account of account.cash that has the holdings. They take its
// free slots by rank, as in a backtest.
func (r *Result) size(all []*found, c backtest.Config) {
	var entries []entry
	var holders []*found
	for _, f := range all {
		if entries = append(entries, f.entries...); len(f.holdings) > 0 {
			holders = append(holders, f)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.signal.Rank, a.signal.Rank) })
	r.Cash, r.Slots = c.Sizing.Cash.Float64(), c.Sizing.Slots
	if r.Slots > 0 {
		r.FreeSlots = r.Slots - r.Held + len(r.Exits)
	}
	free := r.FreeSlots
	r.FreeSlots, c.Sizing.Slots = max(0, free), cmp.Or(r.Slots, r.Symbols) // without slots, the symbols share the equity
	for _, e := range entries {
		p, skipped := e.prospect(c, append(e.notes, e.signal)...)
		o := e.order
		*o = *orderOn(p)
		if o.Passed = skipped; len(p.Orders) == 0 {
			continue
		}
		intent := p.Orders[0]
		o.Quantity, o.Type, o.Price, o.Stop = intent.Quantity.Float64(), intent.Type, intent.Price.Float64(), intent.Stop
		if r.Slots > 0 && !e.holds {
			if free--; free < 0 && !r.rotate(holders, e.signal.Rank) {
				o.Passed = backtest.NoSlot
			}
		}
	}
}
