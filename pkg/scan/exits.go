package scan

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/chanlun-go/chanlun/internal/indicator"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/backtest/rules"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file says whether an exit is due on a holding. Where a row of the holdings can be read in more
// than one way, it follows each reading, and gives an answer only if they agree.

// answer is what a scan says of one holding: that it cannot tell, or else exit if one is due and kept if not.
type answer struct {
	ending
	entered int // the bar from which it was followed
	exit    Row
	kept    Kept
	name    string // of the security, for when it cannot tell
	err     error
}

// reading is a holding with nothing left open. Its Price is in the prices of bar.
type reading struct {
	Holding
	bar   int
	first int   // the first bar that is held against levels of unknown age
	doubt error // to give if it leads to another answer than the plain reading
}

func (r *recorded) check(h Holding) answer {
	plain, others, err := r.readings(h)
	if err != nil {
		return answer{err: err}
	}
	a := r.follow(plain)
	for _, gap := range r.gaps {
		if a.err == nil && gap > plain.bar && (!a.Due || r.series.TradingDay(r.series.Time[gap]) <= r.series.TradingDay(r.series.Time[a.Bar])) {
			a.err = r.gapError(gap)
		}
	}
	for _, other := range others {
		if a.err == nil && r.follow(other).Due != a.Due {
			a.err = other.doubt
		}
	}
	if a.err == nil && r.closed != nil {
		if closed := r.closed.check(h); closed.err != nil || closed.Due != a.Due {
			a.err = r.gapError(r.gaps[len(r.gaps)-1])
		}
	}
	return a
}

// readings returns the plainest way to take a holding, and the others.
func (r *recorded) readings(h Holding) (plain reading, others []reading, err error) {
	s := r.series
	last := s.Len() - 1
	plain = reading{Holding: h, bar: max(r.first-1, 1), first: r.first}
	if h.Time != "" {
		if plain.bar, err = r.entryBar(h.Time); err != nil {
			return plain, nil, err
		}
	}
	if plain.bar > last || h.Time == "" && plain.bar == last {
		return plain, nil, msg.Errorf("its bars end at %s, before the time from which it is to be followed", s.FormatTime(s.Time[last]))
	}
	if r.unquoted && (h.Price > 0 || h.Stop > 0 || h.Target > 0) {
		return plain, nil, msg.Errorf("its bars are adjusted with nothing to undo it, so the holding's prices cannot be set beside them; use unadjusted prices, or set data.adjusted to forward if the latest are the quoted ones")
	}
	opening, today := plain.bar, s.TradingDay(s.Time[plain.bar])
	for h.Time != "" && !strings.Contains(h.Time, ":") && plain.bar < last && s.TradingDay(s.Time[plain.bar+1]) == today {
		plain.bar++
	}
	other := func(doubt error, change func(*reading)) {
		changed := plain
		changed.doubt = doubt
		change(&changed)
		others = append(others, changed)
	}
	sinceEntry := s.FactorAt(last) / s.FactorAt(plain.bar)
	traded := func(price float64) bool { return r.traded(price, opening, plain.bar+1) }
	switch cost := h.Price; {
	case h.Time == "":
		plain.Price = cost * sinceEntry
		if old, step := r.restated(cost, last); step > 0 && r.traded(cost, max(0, step-recentBars), step) {
			other(r.stepError(cost, step), func(o *reading) { o.Price = old * sinceEntry })
		}
	case s.Quoting.Lost && cost > 0 && !traded(cost): // forward adjustment has moved the entry's bar from under it
		plain.Price = math.NaN()
	case sinceEntry == 1 || !(cost > 0) || traded(cost):
	case traded(cost * sinceEntry): // a broker has restated it
		plain.Price = cost * sinceEntry
	default:
		other(r.stepError(cost, r.lastStep()), func(o *reading) { o.Price = cost * sinceEntry })
	}
	if old, step := r.restated(h.Stop, r.first); step > 0 {
		other(r.stepError(h.Stop, step), func(o *reading) { o.Stop = old })
	}
	if old, step := r.restated(h.Target, r.first); step > 0 && step >= r.first {
		other(r.stepError(h.Target, step), func(o *reading) { o.Target = old })
	}
	if opening < plain.bar {
		other(msg.Errorf("the answer depends on when in the day it was entered; add the time to its date"), func(o *reading) { o.bar = opening })
	}
	if morning := dayBefore(s, last) + 1; !r.since && morning < r.first {
		other(msg.Errorf("an exit came earlier in the day, if it was held on these terms then; scan from %s", s.FormatTime(s.Time[morning])), func(o *reading) {
			if o.first = morning; h.Time == "" {
				o.bar = max(morning-1, 1)
			}
		})
	}
	return plain, others, nil
}

const (
	recentBars = 250  // how far back an ex-rights day can cast doubt on a price
	costMargin = 0.01 // by which fees can take a cost outside its bar
)

// traded reports whether one of the bars from from up to to spans a price.
func (r *recorded) traded(price float64, from, to int) bool {
	for i := from; i < to; i++ {
		if price >= r.series.Low[i]*(1-costMargin) && price <= r.series.High[i]*(1+costMargin) {
			return true
		}
	}
	return false
}

// lastStep returns the latest bar that is an ex-rights day, or 0.
func (r *recorded) lastStep() int {
	i := len(r.series.Factor) - 1
	for i > 0 && r.series.Factor[i] == r.series.Factor[i-1] {
		i--
	}
	return max(i, 0)
}

// restated takes a price as one noted before the latest ex-rights day, and returns it in today's prices
// with that day's bar. The bar is 0 unless that is likely: the day is recent, and either comes from the bar
// fresh on, or prices have stayed below this one since.
func (r *recorded) restated(price float64, fresh int) (today float64, step int) {
	s := r.series
	if step = r.lastStep(); !(price > 0) || step == 0 || step < s.Len()-recentBars || step < fresh && price <= slices.Max(s.High[step:]) {
		return price, 0
	}
	return price * s.Factor[step-1] / s.Factor[step], step
}

func (r *recorded) stepError(price float64, step int) error {
	return msg.Errorf("the answer depends on whether %s is from before or after the ex-rights day %s; give the date of entry with the price paid on it, and your own stop and target in today's prices",
		msg.Price(price), r.series.FormatTime(r.series.Time[step]))
}

// follow holds a reading from its entry or, with no date, through the listed bars.
func (r *recorded) follow(h reading) (a answer) {
	s, c, dated := r.series, *r.config, h.Time != ""
	enter, exit := backtest.Buy, backtest.Sell
	if h.Short {
		enter, exit = backtest.Short, backtest.Cover
	}
	decided := h.bar
	if dated {
		decided = max(0, h.bar-1-c.Execution.Latency.Bars())
	}
	signal := r.signalBehind(enter, exit, decided)
	entry := signal
	entry.Reason = structure.NoReason
	if period := c.ATRPeriod(); period > 0 && !(entry.ATR > 0) {
		bars, line := s.Adjusted(), indicator.State{Name: indicator.ATR, Periods: [3]int{period}}
		entry.ATR = line.Step(nil, bars.High, bars.Low, bars.Close)[decided]
	}
	unknown := h.keepKnown(&c.Exits, &entry)
	if c.Manager != nil {
		if c.Manager, entry.Review = h.manager(*c.Manager), r.review(); c.Manager == nil {
			unknown, entry.Review = append(unknown, "position"), 0
		}
	}
	later := slices.DeleteFunc(slices.Clone(r.Signals[r.from(decided+1):]), func(next backtest.Signal) bool {
		if next.Action == backtest.Noted {
			return int(next.Bar) < h.bar
		}
		return next.Action != exit && (!next.Action.IsNotice() || next.Ref != signal.Ref)
	})
	a.entered = h.bar
	a.ending, a.err = hold(c, s, position{Signal: entry, Notes: r.notesOn(decided), Bar: h.bar, Price: h.Price, Earlier: !dated, Recent: r.first}, later)
	if own := h.ownExit(s); own.Due && (!a.Due || own.Bar <= a.Bar) {
		a.ending = own
	}
	switch {
	case a.err != nil:
	case a.Due:
		if a.exit = r.row(signal); signal.Ref == 0 {
			a.exit.Seen = Moment{}
		}
		a.exit.Action, a.exit.Due, a.exit.Purpose = exit, momentOf(s, int32(a.Bar)), a.Purpose
	case unknown != nil:
		a.err = msg.Errorf("nothing else calls for an exit, but %s cannot be worked out; give its date and price of entry", msg.Join(unknown))
	default:
		if a.kept = r.levels(h.Holding, a.ending); a.Advice.Yields { // the row to give if it is rotated out
			a.exit = r.row(signal)
			a.exit.Seen, a.exit.Action, a.exit.Due, a.exit.Purpose = Moment{}, exit, momentOf(s, int32(s.Len()-1)), backtest.ForRotation
		}
	}
	return a
}

// keepKnown takes from the spec's exits those that the holder's own replace, and those that this reading
// cannot measure. It returns the keys of the exits that may be due unseen.
func (h reading) keepKnown(e *backtest.Exits, entry *backtest.Signal) (unknown []string) {
	if h.Stop > 0 {
		e.Stop, entry.Stop = backtest.Distance{}, math.NaN()
	}
	if h.Target > 0 {
		e.Target, entry.Target = backtest.Distance{}, math.NaN()
	}
	dated := h.Time != ""
	for _, exit := range []struct {
		key string
		*backtest.Distance
	}{{"strategy.stop", &e.Stop}, {"strategy.target", &e.Target}, {"strategy.trailing_stop", &e.Trail}} {
		known := dated || h.Price > 0
		switch text := exit.String(); {
		case exit.IsZero():
			continue
		case exit.IsRule() && (exit.Distance == &e.Trail || rules.ReadsPosition(text)):
			known = dated
		case exit.IsRule(): // the entry's signal has it
			known = exit.Distance == &e.Stop && entry.Stop > 0 || exit.Distance == &e.Target && entry.Target > 0
		case text == "void":
			known = entry.Ref != 0 && entry.Kind.IsBuy() != h.Short
		case strings.HasSuffix(text, "atr"):
			known = dated && entry.ATR > 0
		}
		// With no date the best price is not known, though the cost bounds it.
		if !known || !dated && exit.Distance == &e.Trail {
			unknown = append(unknown, exit.key)
		}
		if !known {
			*exit.Distance = backtest.Distance{}
		}
	}
	if !dated && !e.TimeStop.IsZero() {
		unknown, e.TimeStop = append(unknown, "strategy.time_stop"), backtest.Span{}
	}
	return unknown
}

// levels returns the first quotes at which the next bar would set off a stop or a target.
func (r *recorded) levels(h Holding, o ending) Kept {
	nearer, stopSide, targetSide := math.Max, math.Floor, math.Ceil
	if h.Short {
		nearer, stopSide, targetSide = math.Min, math.Ceil, math.Floor
	}
	if h.Stop > 0 && o.Stop > 0 { // a trailing stop runs beside the holder's own
		o.Stop = nearer(o.Stop, h.Stop)
	} else if h.Stop > 0 {
		o.Stop = h.Stop
	}
	if h.Target > 0 {
		o.Target = h.Target
	}
	s := r.series
	return Kept{securityOf(s), h.Short, s.Close[s.Len()-1], r.quote(o.Stop, stopSide), r.quote(o.Target, targetSide), false}
}

// ownExit looks for the holder's own stop and target. They may have been moved
// since the entry, so only the listed bars are held against them.
func (h reading) ownExit(s *data.Series) ending {
	latest := s.FactorAt(s.Len() - 1)
	for i := max(h.first, h.bar); i < s.Len(); i++ {
		low, high := s.Low[i], s.High[i]
		if i == h.bar { // its extremes may have come before the entry
			low, high = s.Close[i], s.Close[i]
		}
		low, high = low*(s.FactorAt(i)/latest), high*(s.FactorAt(i)/latest)
		if h.Stop > 0 && (!h.Short && low <= h.Stop || h.Short && high >= h.Stop) {
			return ending{Due: true, Bar: i, Purpose: backtest.ForStop}
		}
		if h.Target > 0 && (!h.Short && high >= h.Target || h.Short && low <= h.Target) {
			return ending{Due: true, Bar: i, Purpose: backtest.ForTarget}
		}
	}
	return ending{}
}

// entryBar returns the first bar that closes after a time, and no earlier than the second.
func (r *recorded) entryBar(text string) (int, error) {
	s := r.series
	t, err := sheet.Time(text, s.Location)
	if err == nil && t < s.Time[0]-int64(data.Day) {
		err = msg.Errorf("its bars start at %s, after it was entered", s.FormatTime(s.Time[0]))
	}
	return max(1, sort.Search(s.Len(), func(i int) bool { return s.Closes(s.Time[i]) > t })), err
}

// signalBehind returns the latest entry signal that still stood at a bar's close,
// with no exit signal since, and otherwise a signal that rests on nothing.
func (r *recorded) signalBehind(enter, exit backtest.Action, bar int) backtest.Signal {
	failed := map[uint64]bool{}
	for _, signal := range slices.Backward(r.Signals[:r.from(bar+1)]) {
		if signal.Action == enter && !failed[signal.Ref] && r.forbids(signal) != backtest.AlreadyBroken {
			return signal
		}
		if signal.Action == exit {
			break
		}
		if signal.Action == backtest.Withdrawn {
			failed[signal.Ref] = true
		}
	}
	return backtest.NewSignal(r.series, bar, enter)
}
