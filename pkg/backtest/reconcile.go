package backtest

import (
	"cmp"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// Reconcile recomputes the account from its fills and transfers alone, in arbitrary precision and
// with none of the ledger's code, and reports the first figure that differs by a cent or more. It
// checks the fills against their orders, ex-rights days against the bars, each trade, the open positions,
// the totals, and equity on every bar.
func (r *Result) Reconcile() error {
	if r.Symbols == nil {
		return msg.Errorf("a rerun keeps no fills to reconcile; use backtest.Run")
	}
	a := audit{result: r, cash: r.InitialCash.Big(), lines: make([]auditLine, len(r.Symbols)), filled: make([]exact.Decimal, len(r.Orders))}
	a.cashFloat = a.cash.InexactFloat64()
	fills, transfers := r.Fills, r.Transfers
	for k, stamp := range r.Time {
		if err := a.checkExRights(stamp, transfers); err != nil {
			return err
		}
		for ; len(transfers) > 0 && transfers[0].Time == stamp; transfers = transfers[1:] {
			a.transfer(&transfers[0])
		}
		for ; len(fills) > 0 && fills[0].Time == stamp; fills = fills[1:] {
			if err := a.fill(&fills[0]); err != nil {
				return err
			}
		}
		if err := a.checkCurve(k); err != nil {
			return err
		}
	}
	if len(fills) > 0 || len(transfers) > 0 {
		return msg.Errorf("%d fills and transfers are out of order, or on no bar", len(fills)+len(transfers))
	}
	return a.checkTotals()
}

// audit is the second set of books.
type audit struct {
	result     *Result
	cash, fees decimal.Decimal
	cashFloat  float64
	lines      []auditLine
	held       []int // the symbols with a holding
	filled     []exact.Decimal
	trades     int
}

// auditLine is one symbol in it.
type auditLine struct {
	quantity  decimal.Decimal // signed
	tradeCash decimal.Decimal // since the open position began
	units     float64
	bar       int
	series    *data.Series // while it is held
	// A standing holding and a trade share the line, and an ex-rights day does not say whose is what.
	hasStanding bool
}

var cent = decimal.New(1, -2)

func differs(got exact.Decimal, want decimal.Decimal) bool {
	return !got.Big().Sub(want).Abs().LessThan(cent)
}

func (a *audit) book(feed, bar int, quantity, cash, fees decimal.Decimal) {
	line := &a.lines[feed]
	cash = cash.Sub(fees)
	a.cash, a.fees, line.tradeCash = a.cash.Add(cash), a.fees.Add(fees), line.tradeCash.Add(cash)
	line.quantity, line.bar = line.quantity.Add(quantity), bar
	line.units, a.cashFloat = toFloat(line.quantity)*a.result.Symbols[feed].Multiplier.Float64(), toFloat(a.cash)
	at, found := slices.BinarySearch(a.held, feed)
	switch {
	case found && line.quantity.IsZero():
		a.held, line.series = slices.Delete(a.held, at, at+1), nil
	case !found && !line.quantity.IsZero():
		a.held = slices.Insert(a.held, at, feed)
	}
}

// toFloat is far quicker than the library's conversion, which reduces a fraction.
func toFloat(d decimal.Decimal) float64 {
	coefficient, _ := d.Coefficient().Float64()
	return coefficient * math.Pow10(int(d.Exponent()))
}

func (a *audit) transfer(t *Transfer) {
	a.lines[t.Feed].hasStanding = a.lines[t.Feed].hasStanding || t.Kind == StandingHolding
	a.book(t.Feed, t.Bar, t.Quantity.Big(), t.Cash.Big().Sub(t.Slippage.Big()), t.Fees.Big())
}

func (a *audit) worth(feed int, quantity, price decimal.Decimal) decimal.Decimal {
	value := quantity.Mul(price)
	if multiplier := a.result.Symbols[feed].Multiplier; multiplier.Float64() != 1 {
		value = value.Mul(multiplier.Big())
	}
	return value.Round(8)
}

func (a *audit) fill(f *Fill) error {
	r := a.result
	if f.Order < 1 || f.Order > len(r.Orders) {
		return msg.Errorf("order %d was never placed", f.Order)
	}
	order := &r.Orders[f.Order-1]
	a.filled[f.Order-1] = a.filled[f.Order-1].Add(f.Quantity)
	signalled := order.Purpose <= ForBreak
	if f.Feed != order.Feed || f.Action != order.Action || f.Bar < order.Due || signalled && f.Bar <= order.Bar || order.Quantity.Less(a.filled[f.Order-1]) {
		return msg.Errorf("the fill on bar %d is earlier than order %d allows, larger, or not its own", f.Bar, f.Order)
	}
	quantity := f.Quantity.Big()
	if !f.Action.buys() {
		quantity = quantity.Neg()
	}
	a.book(f.Feed, f.Bar, quantity, a.worth(f.Feed, quantity.Neg(), f.WholePrice()), f.Fees.Big())
	line := &a.lines[f.Feed]
	if !line.quantity.IsZero() || line.hasStanding {
		return nil
	}
	if a.trades >= len(r.Trades) {
		return msg.Errorf("the fills close more trades than the %d listed", len(r.Trades))
	}
	if t := &r.Trades[a.trades]; t.Feed != f.Feed || t.ExitBar != f.Bar || differs(t.Net, line.tradeCash) {
		return msg.Errorf("trade %d made %s, and its fills make %s", a.trades+1, t.Net, line.tradeCash)
	}
	a.trades++
	line.tradeCash = decimal.Zero
	return nil
}

// checkCurve compares one point of the equity curve, which is in floats.
func (a *audit) checkCurve(k int) (err error) {
	r := a.result
	equity, scale := a.cashFloat, math.Abs(a.cashFloat)
	for _, feed := range a.held {
		line := &a.lines[feed]
		if line.series == nil {
			if line.series, err = r.Symbols[feed].Bars(); err != nil {
				return err
			}
		}
		s := line.series
		for line.bar+1 < len(s.Time) && s.Time[line.bar+1] <= r.Time[k] {
			line.bar++
		}
		value := line.units * s.Close[line.bar]
		equity, scale = equity+value, scale+math.Abs(value)
	}
	if !(math.Abs(equity-r.Equity[k]) < 0.01+scale*1e-12) {
		return msg.Errorf("equity on %s is %.2f, and the fills make it %.2f", r.Symbols[0].Series.FormatTime(r.Time[k]), r.Equity[k], equity)
	}
	return nil
}

func (a *audit) checkTotals() error {
	r := a.result
	equity := a.cash
	for _, feed := range a.held {
		s := a.lines[feed].series
		bundle := bundleFor(slices.Min(s.Low), slices.Max(s.High))
		last := exact.FromFloat(s.Close[s.Len()-1] * bundle).Big().Mul(decimal.NewFromFloat(1 / bundle))
		equity = equity.Add(a.worth(feed, a.lines[feed].quantity, last))
	}
	var realised, unrealised, fees decimal.Decimal
	sum := func(p *Position, into *decimal.Decimal) error {
		*into, fees = into.Add(p.Net.Big()), fees.Add(p.Fees.Big())
		if p.Gross.Sub(p.Slippage).Sub(p.Fees) != p.Net {
			return msg.Errorf("the position entered on bar %d made %s, which is not its gross profit less its costs", p.EntryBar, p.Net)
		}
		return nil
	}
	var err error
	for i := range r.Trades {
		err = cmp.Or(err, sum(&r.Trades[i].Position, &realised))
	}
	for i := range r.Open {
		err = cmp.Or(err, sum(&r.Open[i], &unrealised))
	}
	for i := range r.Orders {
		if o := &r.Orders[i]; o.Filled != a.filled[i] {
			err = cmp.Or(err, msg.Errorf("order %d filled %s, and its fills add up to %s", o.ID, o.Filled, a.filled[i]))
		}
	}
	switch {
	case differs(r.FinalEquity, equity):
		return msg.Errorf("final equity is %s, and the fills make it %s", r.FinalEquity, equity)
	case differs(r.Fees, a.fees) || differs(r.Fees, fees):
		return msg.Errorf("fees are %s, the fills paid %s, and the positions bear %s", r.Fees, a.fees, fees)
	case differs(r.Realised, realised) || differs(r.Unrealised, unrealised) || differs(r.FinalEquity.Sub(r.InitialCash), realised.Add(unrealised)):
		return msg.Errorf("equity changed by %s, and trades made %s with %s still open", r.FinalEquity.Sub(r.InitialCash), realised, unrealised)
	}
	return err
}
