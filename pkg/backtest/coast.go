package backtest

import (
	"math"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// This file is the fast path of a run of one symbol: it coasts over the bars on which nothing can happen,
// and leaves the rest to the loop. It repeats only the drawdown control, which nearly every spec has.

// coastsOver returns c with only the settings that the fast path is known to obey. A run that has any
// other steps through every bar, so a new setting is right before it is fast.
func coastsOver(c *Config) Config {
	m, x, e := &c.Market, &c.Execution, &c.Exits
	known := Config{
		Market: Market{
			Preset: m.Preset, Symbol: m.Symbol, Board: m.Board, TradeOn: m.TradeOn, Tick: m.Tick, Lot: m.Lot, Step: m.Step,
			MinNotional: m.MinNotional, Multiplier: m.Multiplier, VolumeUnit: m.VolumeUnit, Margin: m.Margin, Leverage: m.Leverage,
			Maintenance: m.Maintenance, Limit: m.Limit, TPlusOne: m.TPlusOne, Short: m.Short, StampDuty: m.StampDuty,
			TransferFee: m.TransferFee, Funding: m.Funding, FundingEvery: m.FundingEvery, Listed: m.Listed, ST: m.ST, Members: m.Members,
		},
		Sizing: Sizing{Cash: c.Sizing.Cash, Size: c.Sizing.Size, Slots: c.Sizing.Slots, Adds: c.Sizing.Adds, Standing: c.Sizing.Standing},
		Execution: Execution{
			Latency: x.Latency, Slippage: x.Slippage, Impact: x.Impact, VolumeCap: x.VolumeCap, Commission: x.Commission,
			MinCommission: x.MinCommission, CloseTodayCommission: x.CloseTodayCommission, MakerCommission: x.MakerCommission,
			Order: x.Order, Offset: x.Offset, ValidFor: x.ValidFor, Reorder: x.Reorder,
		},
		Exits: Exits{
			OnVoid: e.OnVoid, OnBreak: e.OnBreak, Stop: e.Stop, Target: e.Target, Trail: e.Trail, TimeStop: e.TimeStop,
			ATRPeriod: e.ATRPeriod, ExitShare: e.ExitShare, TargetShare: e.TargetShare,
		},
	}
	if !slices.ContainsFunc(c.Risk, func(c Control) bool {
		return c.Trigger != OnDrawdown && c.Trigger != OnLosingStreak && c.Trigger != OnRefusals
	}) {
		known.Risk = c.Risk
	}
	return known
}

// tradeOne runs an account of one symbol.
func (r *runner) tradeOne(b *book) error {
	s, signals, n := b.series, b.signals, b.series.Len()
	coasts := r.coasts && (!r.delists || s.TradingDay(s.Time[n-1]) <= s.Delisted) // the last bar always gets a step
	r.reserve(signals)
	r.first = firstTraded(s)
	b.seek(r.first)
	r.Listed, r.Stamp = 1, b.Now.Time
	if err := r.setAside(b, b.Bar, b.Now.Open); err != nil {
		return err
	}
	for i := r.first; ; {
		count := countOn(signals, i)
		b.signals = signals[:count]
		if err := r.step(b.Now.Time, nil); err != nil {
			return err
		}
		r.record(i - r.first)
		if i++; i == n {
			return nil
		}
		if signals = signals[count:]; coasts && r.isIdle(b) {
			i, signals = r.coast(b, i, signals)
		}
		b.seek(i)
	}
}

// countOn returns how many of the leading signals belong to a bar.
func countOn(signals []Signal, bar int) (count int) {
	for count < len(signals) && int(signals[count].Bar) == bar {
		count++
	}
	return count
}

func (r *runner) record(i int) {
	if !r.noCurve {
		r.result.Equity[i], r.result.Exposure[i] = r.equity, exposure(r.value, r.equity)
	}
}

// isIdle reports whether only a signal, a price, a risk control or a change of contract can wake the account.
func (r *runner) isIdle(b *book) bool {
	countsTime := b.Held.isOpen() && (b.fundingEvery > 0 || r.config.Exits.TimeStop.unit == days)
	for i := range b.Tickets {
		if !b.isParked(&b.Tickets[i]) {
			return false
		}
	}
	return !countsTime
}

// coast passes over quiet bars, and over signals that can give no order. It returns the first bar
// that needs a step, the last at the latest, and the signals from that bar on.
func (r *runner) coast(b *book, from int, signals []Signal) (int, []Signal) {
	end, p := b.series.Len()-1, b.plan()
	holds := b.Held.isOpen() || b.Standing.Standing
	if stop := r.config.Exits.TimeStop; b.Held.isOpen() && stop.unit == bars && r.level >= atNextOpen && p.action != 0 {
		end = min(end, max(from, b.Held.EntryBar+int(stop.in(bars))-1))
	}
	if r.controls != nil {
		end = min(end, r.nextReview(b))
	}
	if change := b.Contracts.Next(b.Today.Number); holds && change != market.Never { // a new margin moves the liquidation price
		end = from + sort.Search(max(end-from, 0), func(k int) bool { return b.info.TradingDay(b.series.Time[from+k]) >= change })
	}
	// Once T+1 has turned a sale away, no stop or target can do anything more until tomorrow.
	stuck := b.isLocked() && (b.Held.Blocked || b.isLeaving())
	if stuck || len(b.Tickets) > 0 {
		end = min(end, b.tomorrow())
	}
	floor, ceiling := r.quietRange(b, stuck)
	i := from
	for quiet := true; quiet && i < end; {
		to := end
		if len(signals) > 0 {
			to = min(end, int(signals[0].Bar)+1)
		}
		reached := r.calmUntil(b, i, b.quietUntil(i, to, floor, ceiling, holds))
		if quiet = reached == to; quiet {
			count := countOn(signals, to-1)
			if quiet = r.ignore(&p, signals[:count]); quiet {
				signals = signals[count:]
			} else {
				reached--
			}
		}
		r.pass(b, i, reached)
		i = reached
	}
	return i, signals
}

// tomorrow returns the first bar of the next trading day.
func (b *book) tomorrow() int {
	if b.nextDay <= b.Bar {
		b.nextDay = dayEnd(b.series, b.Bar)
	}
	return b.nextDay
}

// quietRange returns the prices between which no stop, target or liquidation can be reached or moved.
func (r *runner) quietRange(b *book, stuck bool) (floor, ceiling float64) {
	h := &b.Held
	if !h.isOpen() || r.level < atNextOpen {
		return 0, math.Inf(1)
	}
	if !stuck {
		floor, _ = r.nearestStop(b)
		ceiling = h.Target
	}
	if !r.config.Exits.Trail.IsZero() && (ceiling == 0 || h.Best*h.direction() < ceiling*h.direction()) {
		ceiling = h.Best
	}
	if h.isShort() {
		floor, ceiling = ceiling, floor
	}
	if ceiling == 0 {
		ceiling = math.Inf(1)
	}
	return floor, ceiling
}

// quietUntil returns the first bar from from that leaves the range or changes the contract, or to.
func (b *book) quietUntil(from, to int, floor, ceiling float64, holds bool) int {
	s := b.series
	if floor > 0 || ceiling <= maxPrice {
		highs := s.High[from:to]
		for i, low := range s.Low[from:to] {
			if low <= floor || highs[i] >= ceiling {
				to = from + i
				break
			}
		}
	}
	if holds && (s.Factor != nil || s.Shares != nil || s.Roll != nil) {
		for i := from; i < to; i++ {
			if s.FactorAt(i) != b.Now.Factor || s.Shares != nil && s.Shares[i] != 0 || s.Roll != nil && s.Roll[i] {
				return i
			}
		}
	}
	return to
}

// ignore counts one bar's signals as skipped and reports true, if none of them concerns the plan.
func (r *runner) ignore(p *plan, signals []Signal) bool {
	for i := range signals {
		s := &signals[i]
		if s.Action.IsNotice() && s.Ref == p.ref || !s.Action.IsNotice() && r.pointless(p, s.Action) == NoReason {
			return false
		}
	}
	for i := range signals {
		if action := signals[i].Action; !action.IsNotice() {
			r.skip(r.pointless(p, action))
		}
	}
	return true
}

// nextReview returns the first bar on which the passing of time alone matters to a risk control.
func (r *runner) nextReview(b *book) int {
	next, daily := math.MaxInt, false
	for k := range r.controls {
		w, pause := &r.Guard.Watches[k], r.pauses[k]
		if w.InForce && pause.unit == bars {
			next = min(next, r.first+w.Bars+int(pause.in(bars)))
		}
		daily = daily || w.InForce && pause.unit == days
	}
	if daily {
		next = min(next, b.tomorrow())
	}
	return next
}

// calmUntil returns the first bar from from at whose close a drawdown control fires or clears, or to.
func (r *runner) calmUntil(b *book, from, to int) int {
	for k := range r.controls {
		c, w := &r.controls[k], &r.Guard.Watches[k]
		if c.Trigger != OnDrawdown || b.Units == 0 || w.InForce && c.Recovery != whenCleared {
			continue
		}
		balance, units, peak, level := r.Balance.Float64(), b.Units, w.Peak, c.level()
		for i, price := range b.series.Close[from:to] {
			equity := balance + float64(units*price)
			if equity > peak {
				peak = equity
			}
			if fall(peak, equity) >= level != w.InForce {
				to = from + i
				break
			}
		}
	}
	return to
}

// pass takes the curve and the risk controls over bars on which nothing else changes.
func (r *runner) pass(b *book, from, to int) {
	if from == to {
		return
	}
	balance, units, closes := r.Balance.Float64(), b.Units, b.series.Close[from:to]
	if !r.noCurve {
		drawCurve(r.result.Equity[from-r.first:to-r.first], r.result.Exposure[from-r.first:], closes, balance, units)
	}
	if r.controls == nil {
		return
	}
	g := &r.Guard
	g.Bars, g.Time, g.Equity = to-r.first, b.series.Time[to-1], balance+float64(units*closes[len(closes)-1])
	if units != 0 {
		low, high := vector.Extremes(closes, closes, maxPrice, 0)
		best := balance + max(float64(units*low), float64(units*high))
		for k := range g.Watches {
			g.Watches[k].Peak = max(g.Watches[k].Peak, best)
		}
	}
}

func drawCurve(equities, exposures, closes []float64, balance, units float64) {
	if units == 0 {
		for i := range equities {
			equities[i] = balance
		}
		clear(exposures[:len(equities)])
		return
	}
	for i, price := range closes {
		value := float64(units * price)
		equities[i], exposures[i] = balance+value, exposure(value, balance+value)
	}
}
