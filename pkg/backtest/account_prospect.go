package backtest

import (
	"cmp"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// Prospect is what a person needs to know of a symbol to place its orders for the next bar. Its prices
// are that bar's, and on the tick. 0 stands for none.
type Prospect struct {
	// Reference is the latest close or, if the next bar is an ex-rights day, what that is worth then.
	Reference float64
	ExRights  bool

	LimitDown, LimitUp float64
	// MayBeST says that the limits are an ordinary share's, as nothing tells whether this one is ST.
	MayBeST bool

	Signal       Signal  // on which the holding was entered
	Stop, Target float64 // of the holding
	Orders       []Intent
}

// Intent is an order that is not final. Its Price is the next bar's, and its quantities are today's.
type Intent struct {
	Order
	Signal Signal  // of an entry; for an exit, that of the entry that it ends
	Stop   float64 // that an entry will have, if it fills at its price or else at the reference
	Wait   int     // bars of latency to let pass first
}

// Prospect returns what the next bar holds for a symbol, which may have these ex-rights days to come.
func (a *Account) Prospect(symbol string, announced []data.Action) (p Prospect) {
	e := a.engine
	b := e.book(symbol)
	if b == nil || b.Bar < 0 {
		return p
	}
	day := b.info.TradingDay(b.info.Next(max(b.Now.Time, e.Stamp)))
	p.Reference, p.ExRights = b.referenceOn(day, announced)
	if limits := b.bandOn(day, p.Reference); limits.applies {
		p.LimitDown, p.LimitUp = limits.down.Float64(), limits.up.Float64()
		rule := b.Limits.On(day)
		p.MayBeST = b.mayBeST && rule != nil && rule.ST != rule.Normal
	}
	quote := func(price float64, kind OrderType, buys bool) exact.Decimal {
		if price == 0 {
			return exact.Decimal{}
		}
		return b.orderPrice(price*(p.Reference/b.Now.Close), kind, buys)
	}
	if h := &b.Held; h.isOpen() {
		e.mark()
		stop, _ := e.nearestStop(b)
		p.Signal, p.Stop, p.Target = h.Signal, quote(stop, StopOrder, h.isShort()).Float64(), quote(h.Target, LimitOrder, h.isShort()).Float64()
	}
	entry := p.Signal
	for i := range b.Tickets {
		t := &b.Tickets[i]
		intent := Intent{Order: t.Order, Wait: max(0, t.Due-b.Bar-1)}
		if intent.Price = (exact.Decimal{}); t.Type != MarketOrder {
			intent.Price = quote(t.Price.Float64(), t.Type, t.Action.buys())
		}
		if t.Action.IsEntry() {
			entry, intent.Stop = t.Signal, p.Stop
			if t.Purpose == ForEntry && t.Filled.IsZero() {
				intent.Stop = quote(e.firstStop(b, t), StopOrder, t.Action == Short).Float64()
			}
		}
		intent.Signal = entry
		p.Orders = append(p.Orders, intent)
	}
	return p
}

// firstStop returns the level that an entry would meet first, before it has moved its trailing stop.
func (e *engine) firstStop(b *book, t *ticket) float64 {
	price, short := cmp.Or(t.Price.Float64(), b.Now.Close), t.Action == Short
	stop, trail := e.stopFor(b, &t.Signal, price), offsetLevel(price, b.distance(e.config.Exits.Trail, &t.Signal, price), short)
	if trail = cmp.Or(trail, e.opening(b, &t.Signal, price).Trail); stop == 0 || trail != 0 && trail > stop != short {
		return trail
	}
	return stop
}

// referenceOn returns what the latest close is worth on a later day, as the exchange works it out.
func (b *book) referenceOn(day int32, announced []data.Action) (price float64, exRights bool) {
	price = b.Now.Close
	for _, act := range announced {
		next := (price - act.Dividend + float64(act.RightsPrice*act.Rights)) / (1 + act.Bonus + act.Rights)
		if act.Day > b.info.TradingDay(b.Now.Time) && act.Day <= day && isPrice(next) {
			price, exRights = b.onTick(next+1e-9).Float64(), true
		}
	}
	return price, exRights
}

// bandOn returns the limits of the next bar, which is on this day. None applies where they cannot be known:
// a future's rest on a settlement price that is yet to come.
func (b *book) bandOn(day int32, reference float64) (limits band) {
	rule := b.Limits.On(day)
	switch {
	case !b.usesLimits || b.info.Quoting.Lost:
	case day == b.Today.Number:
		limits = b.band()
	case rule != nil && !b.settlesDaily:
		age := b.Today.Age
		if age > 0 {
			age++
		}
		limits.down, limits.up, limits.applies = rule.Band(exact.FromFloat(reference), b.Tick, b.Now.ST || b.st.contain(day), age)
	}
	return limits
}
