package backtest

import "math"

// tradeOne runs an account of one symbol. It steps through the bars on which something happens, and
// coasts over the rest.
func (r *Runner) tradeOne(b *book, signals []Signal) error {
	r.active = append(r.active, b)
	n := b.series.Len()
	b.seek(0)
	if err := r.setAside(b); err != nil {
		return err
	}
	for i := 0; ; {
		count := countOn(signals, i)
		r.step(b, signals[:count])
		r.record(i)
		if i++; i == n {
			return nil
		}
		if signals = signals[count:]; r.mayCoast(b) {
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

func (r *Runner) record(i int) {
	if !r.noCurve {
		r.result.Equity[i], r.result.Exposure[i] = r.equity, exposure(r.value, r.equity)
	}
}

// mayCoast reports whether only a signal, a price level or a change of contract can wake the account.
func (r *Runner) mayCoast(b *book) bool {
	countsTime := b.Held.isOpen() && (b.fundingEvery > 0 || r.config.Exits.TimeStop.unit == days)
	return len(b.Tickets) == 0 && r.controls == nil && !countsTime && !b.isNewListing()
}

// coast passes over quiet bars, and over signals that can give no order. It returns the first bar
// that needs a step, the last at the latest, and the signals from that bar on.
func (r *Runner) coast(b *book, from int, signals []Signal) (int, []Signal) {
	end, p := b.series.Len()-1, b.plan()
	holds := b.Held.isOpen() || b.Standing.Standing
	if stop := r.config.Exits.TimeStop; b.Held.isOpen() && stop.unit == bars && r.level >= atNextOpen {
		end = min(end, max(from, b.Held.EntryBar+int(stop.in(bars))-1))
	}
	floor, ceiling := r.quietRange(b)
	i := from
	for i < end {
		to := end
		if len(signals) > 0 {
			to = min(end, int(signals[0].Bar)+1)
		}
		if quiet := b.quietUntil(i, to, floor, ceiling, holds); quiet < to {
			i = quiet
			break
		}
		count := countOn(signals, to-1)
		if !r.ignore(&p, signals[:count]) {
			i = to - 1
			break
		}
		i, signals = to, signals[count:]
	}
	r.drawCurve(b, from, i)
	return i, signals
}

// quietRange returns the prices between which no stop, target or liquidation can be reached or moved.
func (r *Runner) quietRange(b *book) (floor, ceiling float64) {
	h := &b.Held
	if !h.isOpen() || r.level < atNextOpen {
		return 0, math.Inf(1)
	}
	floor, _ = r.nearestStop(b)
	ceiling = h.Target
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
	if holds && (s.Factor != nil || s.Roll != nil) {
		for i := from; i < to; i++ {
			if factorAt(s, i) != b.Now.Factor || s.Roll != nil && s.Roll[i] {
				return i
			}
		}
	}
	return to
}

// ignore counts one bar's signals as skipped and reports true, if none of them concerns the plan.
func (r *Runner) ignore(p *plan, signals []Signal) bool {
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

// drawCurve fills in equity and exposure for bars on which the holding does not change.
func (r *Runner) drawCurve(b *book, from, to int) {
	if r.noCurve {
		return
	}
	balance, units := r.Balance.Float64(), b.units()
	equities, exposures := r.result.Equity[from:to], r.result.Exposure[from:to]
	if units == 0 {
		for i := range equities {
			equities[i], exposures[i] = balance, 0
		}
		return
	}
	for i, price := range b.series.Close[from:to] {
		value := float64(units * price)
		equities[i], exposures[i] = balance+value, exposure(value, balance+value)
	}
}
