package backtest

import (
	"math"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// guard is what the risk controls remember.
type guard struct {
	Bars, Days       int // passed
	Day              int32
	Time             int64
	Equity, DayStart float64 // at the last close, and at the previous trading day's
	Losses, Refusals int     // in a row
	Watches          []watch // by rule
}

// watch is the state of one Control.
type watch struct {
	InForce    bool
	Time       int64 // of its latest firing
	Value      float64
	Index      int // of that firing, among all of the run
	Bars, Days int // when it fired
	Peak       float64
}

func newGuard(c *Config, watches []watch) guard {
	g := guard{Day: market.Always, Equity: c.Sizing.Cash.Float64(), Watches: watches[:0]}
	for range c.Risk {
		g.Watches = append(g.Watches, watch{Peak: g.Equity})
	}
	return g
}

// halted reports whether a control forbids entries.
func (e *engine) halted() bool {
	for i := range e.controls {
		if e.Guard.Watches[i].InForce && e.controls[i].Action != Reduce {
			return true
		}
	}
	return false
}

// sizeShare returns the share of their usual size that the controls leave to entries.
func (e *engine) sizeShare() float64 {
	share := 1.0
	for i := range e.controls {
		if e.Guard.Watches[i].InForce && e.controls[i].Action == Reduce {
			share = min(share, e.controls[i].Keep.Float64())
		}
	}
	return share
}

// judge runs the controls at a close. current holds the books that have a bar with that stamp.
func (e *engine) judge(info *data.Info, stamp int64, current []*book) {
	g := &e.Guard
	if today := tradingDay(info, stamp, current); today != g.Day {
		g.Day, g.Days, g.DayStart = today, g.Days+1, g.Equity
	}
	for i := range e.controls {
		c, w := &e.controls[i], &g.Watches[i]
		if w.InForce && e.pauses[i].isOver(g.Bars-w.Bars, g.Days-w.Days) {
			e.lift(i, stamp)
			e.forgive(c.Trigger, w)
		}
		w.Peak = max(w.Peak, e.equity)
		value := e.measure(c.Trigger, w, info, stamp, current)
		switch holds := value >= c.level(); {
		case holds && !w.InForce:
			e.fire(i, stamp, value)
		case !holds && w.InForce && c.Recovery == whenCleared:
			e.lift(i, stamp)
		}
	}
	g.Bars, g.Time, g.Equity = g.Bars+1, stamp, e.equity
}

func tradingDay(info *data.Info, stamp int64, current []*book) int32 {
	if len(current) > 0 && current[0].usesDays {
		return current[0].Today.Number
	}
	return info.TradingDay(stamp)
}

func (e *engine) measure(trigger Trigger, w *watch, info *data.Info, stamp int64, current []*book) (value float64) {
	g := &e.Guard
	switch trigger {
	case OnDrawdown:
		value = fall(w.Peak, e.equity)
	case OnDailyLoss:
		value = fall(g.DayStart, e.equity)
	case OnLosingStreak:
		value = float64(g.Losses)
	case OnRefusals:
		value = float64(g.Refusals)
	case OnExposure:
		value = e.gross / max(e.equity, minPrice)
	case OnFeedGap:
		if g.Bars > 0 {
			value = float64(info.Skipped(g.Time, stamp))
		}
	case OnExtremeMove:
		for _, b := range current {
			value = max(value, move(b.Previous, b.Now.Close, b.Now.Factor, b.Now.Roll))
		}
	}
	return value
}

// level is the threshold, less a hair so that float error cannot hide a value that equals it.
func (c *Control) level() float64 { return c.Threshold.number.Float64() - 1e-12 }

func fall(from, equity float64) float64 {
	if from > 0 {
		return 1 - equity/from
	}
	return 0
}

// move returns the size of a bar's return. A first bar has none, and nor has a new contract's.
func move(before lastBar, price, factor float64, roll bool) float64 {
	if roll || math.IsNaN(before.Close) {
		return 0
	}
	return math.Abs(price*factor/(before.Close*before.Factor) - 1)
}

// forgive starts a trigger's count afresh after a pause, which would otherwise never end.
func (e *engine) forgive(trigger Trigger, w *watch) {
	switch trigger {
	case OnDrawdown:
		w.Peak = max(e.equity, minPrice)
	case OnLosingStreak:
		e.Guard.Losses = 0
	case OnRefusals:
		e.Guard.Refusals = 0
	}
}

func (e *engine) fire(rule int, stamp int64, value float64) {
	c, g := e.controls[rule], &e.Guard
	w := &g.Watches[rule]
	w.InForce, w.Bars, w.Days, w.Index = true, g.Bars, g.Days, e.Tally.Firings
	w.Time, w.Value = stamp, value
	e.Tally.Firings++
	if e.keeps != nothing {
		e.log.Firings = append(e.log.Firings, e.firing(rule))
	}
	for _, b := range e.active {
		e.respond(b, &c)
	}
}

func (e *engine) respond(b *book, c *Control) {
	for i := range b.Tickets {
		if t := &b.Tickets[i]; t.Action.IsEntry() && c.Action != Reduce {
			e.cancel(t, Halted)
		}
	}
	b.sweep()
	switch p := b.plan(); {
	case p.action == 0:
	case c.Action == Flatten:
		e.exit(b, &p, p.quantity, ForRiskControl, 0)
	case c.Action == Reduce:
		excess := p.quantity.Mul(one.Sub(c.Keep.number)).Ceil(b.Step)
		e.exit(b, &p, b.partOf(p.quantity, excess), ForRiskControl, 0)
	}
}

func (e *engine) firing(rule int) Firing {
	w := &e.Guard.Watches[rule]
	return Firing{Control: e.controls[rule], Time: w.Time, Value: w.Value}
}

func (e *engine) lift(rule int, stamp int64) {
	w, firing := &e.Guard.Watches[rule], e.firing(rule)
	w.InForce, firing.Recovered, firing.Until = false, true, stamp
	switch e.keeps {
	case everything:
		e.log.Firings[w.Index] = firing
	case changes:
		e.log.Firings = append(e.log.Firings, firing)
	}
}
