package backtest

import (
	"math"

	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// The account enters every fill at its full value, as if paid for in cash, so that
// equity = Balance + the signed value of the holdings in every market. Margin only limits what may
// be opened.

// holding is a book's open position. Position.Quantity is what is held, and is never negative.
type holding struct {
	Position
	Flow             exact.Decimal // cash received less cash paid, before fees
	Entered, Largest exact.Decimal // quantities: all that was entered, and the most held
	Exited, Proceeds float64       // the quantity and value of the exit fills
	Entries          int           // orders that opened or added to it
	EntryDay         int           // day.Count at the entry

	// The levels are raw prices, and 0 for none. Best is the price that the trailing stop follows.
	Stop, Target, Best float64
	Blocked            bool // T+1 has kept a stop or target from applying

	managed

	DividendTax [3]float64 // owed if it is all sold within a month, within a year, or later
}

// standing is a holding that is kept throughout.
type standing struct {
	Position
	Flow exact.Decimal
}

func (h *holding) isOpen() bool { return !h.Quantity.IsZero() }

func (h *holding) isShort() bool { return h.Signal.Action == Short }

// signed returns a quantity or value of the holding as its effect on equity.
func (h *holding) signed(d exact.Decimal) exact.Decimal {
	if h.isShort() {
		return d.Neg()
	}
	return d
}

// direction is 1 for a long position and −1 for a short one.
func (h *holding) direction() float64 {
	if h.isShort() {
		return -1
	}
	return 1
}

// net returns all that is held of the symbol, negative when short.
func (b *book) net() exact.Decimal { return b.Standing.Quantity.Add(b.Held.signed(b.Held.Quantity)) }

// recount must follow each change to what is held.
func (b *book) recount() { b.Units = b.net().Float64() * b.multiplier }

func (b *book) value(quantity, price exact.Decimal) exact.Decimal {
	if b.Multiplier == one {
		return quantity.Mul(price)
	}
	return quantity.Mul(b.Multiplier).Mul(price)
}

// sellable returns how much may be sold today without going short.
func (b *book) sellable() exact.Decimal {
	if b.Today.Number < b.SameDayFrom {
		return b.net().Sub(b.Today.Opened)
	}
	return b.net()
}

// isLocked reports whether T+1 forbids any sale for the rest of the day.
func (b *book) isLocked() bool {
	return b.Today.Number < b.SameDayFrom && b.Held.Signal.Action == Buy && b.sellable().Sign() <= 0
}

// freeCash returns what a new position may use: equity less the margin of those held.
func (e *engine) freeCash() exact.Decimal {
	free := e.Balance
	if !e.borrows {
		return free
	}
	for _, b := range e.active {
		if net := b.net(); !net.IsZero() {
			value := b.value(net, exact.FromFloat(b.Mark))
			free = free.Add(value).Sub(value.Abs().Mul(b.Margin))
		}
	}
	return free
}

// charge is what one fill costs.
type charge struct {
	value          exact.Decimal
	commission     exact.Decimal // at the broker's rate, before its minimum
	fees           exact.Decimal
	duty, transfer exact.Decimal // the parts of fees that are not commission
}

// charge prices a fill of an order that has so far been charged t.Commission at the broker's rate.
func (b *book) charge(t *ticket, quantity, price exact.Decimal, maker bool) (c charge) {
	c.value = b.value(quantity, price)
	rule := b.Commission.On(b.Today.Number)
	fee := &rule.Fee
	if maker && rule.Maker != nil {
		fee = rule.Maker
	}
	if rule.CloseToday != nil && !t.Action.IsEntry() && !b.Today.Opened.IsZero() {
		today := exact.Min(quantity, b.Today.Opened) // the day's own lots are closed first
		older := quantity.Sub(today)
		c.commission = rule.CloseToday.On(today, b.value(today, price), b.FeePlaces).Add(fee.On(older, b.value(older, price), b.FeePlaces))
	} else {
		c.commission = fee.On(quantity, c.value, b.FeePlaces)
	}
	c.fees = exact.Max(t.Commission.Add(c.commission), rule.Minimum)
	if !t.Filled.IsZero() {
		c.fees = c.fees.Sub(exact.Max(t.Commission, rule.Minimum))
	}
	if b.Duty != nil || b.Transfer != nil {
		duty, transfer := b.taxes(t.Action.buys())
		c.duty, c.transfer = duty.On(quantity, c.value, b.FeePlaces), transfer.On(quantity, c.value, b.FeePlaces)
		c.fees = c.fees.Add(c.duty).Add(c.transfer)
	}
	return c
}

func (b *book) taxes(buys bool) (duty, transfer market.Fee) {
	return b.Duty.On(b.Today.Number).Side(buys), b.Transfer.On(b.Today.Number).Side(buys)
}

// affordable estimates the quantity whose fees, and the given share of whose value, use up a budget.
func (b *book) affordable(budget, price, share float64, buys bool) float64 {
	rule := b.Commission.On(b.Today.Number)
	duty, transfer := b.taxes(buys)
	value := price * b.multiplier
	each := float64(value*(share+duty.Rate.Add(transfer.Rate).Float64())) + duty.PerUnit.Add(transfer.PerUnit).Float64()
	commission := float64(value*rule.Fee.Rate.Float64()) + rule.Fee.PerUnit.Float64()
	return max(0, min(budget/(each+commission), (budget-rule.Minimum.Float64())/each))
}

// post enters a fill in the account.
func (e *engine) post(b *book, t *ticket, x *execution) {
	h := &b.Held
	slippage := exact.Decimal{}
	if x.price != x.reference {
		slippage = b.value(x.quantity, x.price.Sub(x.reference))
	}
	flow := x.value.Neg()
	if !t.Action.buys() {
		flow, slippage = x.value, slippage.Neg()
	}
	if t.Action.IsEntry() {
		e.addTo(b, t, x)
	} else {
		e.payDividendTax(b, x.quantity)
		h.Quantity = h.Quantity.Sub(x.quantity)
		h.Exited, h.Proceeds = h.Exited+x.quantity.Float64(), h.Proceeds+x.value.Float64()
	}
	b.recount()
	b.countToday(t.Action, x.quantity)
	h.Flow, h.Fees, h.Slippage = h.Flow.Add(flow), h.Fees.Add(x.fees), h.Slippage.Add(slippage)
	e.Balance = e.Balance.Add(flow).Sub(x.fees)
	b.Taken = b.Taken.Add(x.quantity)
	t.Filled, t.Commission = t.Filled.Add(x.quantity), t.Commission.Add(x.commission)
	e.Tally.Fills++
	e.Guard.Refusals = 0
	if e.keeps != nothing {
		e.log.Fills = append(roomy(e.log.Fills), Fill{
			Order: t.ID, Feed: b.feed, Bar: b.Bar, Time: e.Stamp, Action: t.Action, Purpose: t.Purpose,
			Quantity: x.quantity, Price: x.price, Fees: x.fees, StampDuty: x.duty, TransferFee: x.transfer, Slippage: slippage,
		})
	}
	if !h.isOpen() {
		e.closeTrade(b, t.Purpose)
	}
}

// countToday keeps the quantity that T+1 locks, or that pays the close-today fee.
func (b *book) countToday(action Action, quantity exact.Decimal) {
	opened := &b.Today.Opened
	switch tPlusOne := b.Today.Number < b.SameDayFrom; {
	case tPlusOne && action.buys():
		*opened = exact.Min(opened.Add(quantity), exact.Max(b.net(), exact.Decimal{}))
	case tPlusOne:
	case action.IsEntry():
		*opened = opened.Add(quantity)
	default:
		*opened = exact.Max(opened.Sub(quantity), exact.Decimal{})
	}
}

func (e *engine) addTo(b *book, t *ticket, x *execution) {
	h := &b.Held
	if !h.isOpen() {
		h.Position = Position{Feed: b.feed, Signal: t.Signal, Withdrawn: t.Withdrawn, Broken: t.Broken, EntryBar: b.Bar, EntryTime: b.Now.Time}
		h.EntryDay, h.Best = b.Today.Count, x.price.Float64()
		e.Holdings++
		e.setLevels(b, x.price.Float64())
	}
	if t.Filled.IsZero() {
		h.Entries++
	}
	if h.Signal.Review != 0 {
		share := x.quantity.Float64() / h.Quantity.Add(x.quantity).Float64()
		h.Last = x.price.Float64()
		h.Cost = rounded(h.Cost + float64((h.Last-h.Cost)*share))
	}
	h.Quantity, h.Entered, h.Value = h.Quantity.Add(x.quantity), h.Entered.Add(x.quantity), h.Value.Add(x.value)
	h.Largest = exact.Max(h.Largest, h.Quantity)
	h.EntryPrice = h.Value.Float64() / (h.Entered.Float64() * b.multiplier)
	if h.Entered == x.quantity {
		h.EntryPrice = x.price.Float64()
	}
	if start := x.reference.Float64(); math.Abs(start-b.Now.Open) > max(minPrice, b.tick*tickNoise) {
		b.Start, b.Late = start, true
	}
}

func (e *engine) closeTrade(b *book, why Purpose) {
	h := &b.Held
	h.Net = h.Flow.Sub(h.Fees)
	e.Holdings--
	e.Tally.Trades++
	e.Tally.Returns += h.Return()
	if h.Net.Sign() > 0 {
		e.Tally.Wins++
	}
	e.Guard.Losses = (e.Guard.Losses + 1) * max(0, -h.Net.Sign())
	e.Realised, e.Fees, e.Slippage = e.Realised.Add(h.Net), e.Fees.Add(h.Fees), e.Slippage.Add(h.Slippage)
	if e.keeps != nothing {
		h.Gross, h.Quantity = h.Flow.Add(h.Slippage), h.Entered
		h.ExitBar, h.ExitTime, h.ExitPrice = b.Bar, e.Stamp, rounded(h.Proceeds/(h.Exited*b.multiplier))
		e.log.Trades = append(roomy(e.log.Trades), Trade{h.Position, why})
	}
	*h = holding{}
}

// positions returns what the book holds, marked to its last close.
func (b *book) positions(dst []Position) []Position {
	marked := func(p Position, flow, signedQuantity exact.Decimal) Position {
		gain := flow.Add(b.value(signedQuantity, exact.FromFloat(b.Now.Close)))
		p.ExitBar, p.ExitTime, p.ExitPrice = b.Bar, b.Now.Time, b.Now.Close
		p.Dormant = b.isDormant()
		p.Gross, p.Net = gain.Add(p.Slippage), gain.Sub(p.Fees)
		return p
	}
	if s := &b.Standing; s.Standing {
		dst = append(dst, marked(s.Position, s.Flow, s.Quantity))
	}
	if h := &b.Held; h.isOpen() {
		dst = append(dst, marked(h.Position, h.Flow, h.signed(h.Quantity)))
	}
	return dst
}

// rounded removes the error of float arithmetic from a price, so that 5% below 100 is 95.
func rounded(price float64) float64 { return math.Round(price*1e8) / 1e8 }
