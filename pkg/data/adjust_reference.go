package data

import (
	"math"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// actionStep returns the growth in Factor from the actions after the last bar, up to day, the cash
// that they paid on a share, and the shares that it became, or 0 if nothing happened.
func (a *Adjuster) actionStep(day int64, open float64) (step, dividend, shares float64, err error) {
	last := a.state.Close
	reference, dividend, shares, ruinous := a.outcome(a.actions, day)
	if ruinous != nil && a.refute(day) {
		return 1, 0, 0, nil
	} else if ruinous != nil {
		return 0, 0, 0, setting.Invalid("data.actions", "the dividend of %v on %s is not less than the price of %v; give amounts per share, and unadjusted prices",
			ruinous.Dividend, formatDay(int64(ruinous.Day)), last)
	}
	step = last / reference
	// After a suspension a stock may have no limit, so only the next day's open can refute an action.
	highest := 2*reference - a.lowestOpen(reference, day)
	contradicted, nextDay := open > highest && last > highest, !hasWeekday(a.state.Day+1, day)
	// In a restructuring the new shares go to creditors, and the stock resumes near its old price.
	if contradicted && (nextDay || open*open > last*reference) && a.refute(day) {
		return 1, 0, 0, nil
	} else if contradicted && nextDay {
		return 0, 0, 0, setting.Invalid("data.actions", "%s opens at %v on %s, far above the %.2f that the actions imply; check the dates, that amounts are per share, and that the prices are unadjusted",
			a.info.Symbol, open, formatDay(day), reference)
	}
	if step == 1 && dividend == 0 && shares == 1 {
		shares = 0
	}
	return step, dividend, shares, nil
}

// outcome returns what those of some actions that fall after the last bar, up to day, make of its close and of a
// share. It stops at one that would leave no price, and returns that.
func (a *Adjuster) outcome(actions []Action, day int64) (reference, dividend, shares float64, ruinous *Action) {
	reference, shares = a.state.Close, 1
	for coming := a.coming(actions); len(coming) > 0 && int64(coming[0].Day) <= day; coming = coming[1:] {
		act := &coming[0]
		dividend, shares = dividend+float64(act.Dividend*shares), shares*(1+act.Bonus)
		if reference = (reference - act.Dividend + float64(act.RightsPrice*act.Rights)) / (1 + act.Bonus + act.Rights); reference <= 0 {
			return 0, 0, 0, act
		}
		if a.info.Calendar.IsAShare() { // the exchange rounds half up to the tick
			reference = nearestTick(reference+1e-9, a.tick)
		}
	}
	return reference, math.Round(dividend*1e8) / 1e8, shares, nil
}

// partsOf divides a step that a column gave into the shares that one became and its dividend. They are those that
// the market's table lists, if they explain the step, and otherwise the likeliest.
func (a *Adjuster) partsOf(step float64, day int64) (shares, dividend float64) {
	const slack = 0.01 // an exchange's reference price leaves out the shares that a company holds itself
	last := a.state.Close
	if coming := a.coming(a.listed); len(coming) > 0 && int64(coming[0].Day) <= day {
		if reference, dividend, shares, _ := a.outcome(coming, day); math.Abs(reference-last/step) <= slack*reference+a.tick {
			return shares, dividend
		}
	}
	return market.LikelyParts(last, last/step, a.tick)
}

// coming returns those of some actions that fall after the last bar.
func (a *Adjuster) coming(actions []Action) []Action {
	return actions[sort.Search(len(actions), func(i int) bool { return int64(actions[i].Day) > a.state.Day }):]
}

// coast does all that Push would with the bars of s from one on that lie before the next action. It returns the first that does not.
func (a *Adjuster) coast(s *Series, factors []float64, from int) (to int) {
	if !a.state.Started {
		return from
	}
	to = s.Len()
	if coming := a.coming(a.actions); len(coming) > 0 {
		to = s.firstOn(int64(coming[0].Day), from)
	}
	if quiet, factor := factors[from:to], a.state.Factor; len(quiet) > 0 {
		for i := range quiet {
			quiet[i] = factor
		}
		a.state.Day, a.state.Close = int64(s.TradingDay(s.Time[to-1])), s.Close[to-1]
	}
	return to
}

// refute passes over a day's actions, which the prices contradict, if the table is of a whole market: one
// row must not cost all the other stocks. A stream has no findings to tell of it, and so is refused.
func (a *Adjuster) refute(day int64) bool {
	if a.table.Through == 0 || !a.wholeFile {
		return false
	}
	a.refuted = append(a.refuted, day)
	return true
}

// describeRefuted tells of the actions that were passed over. Several put the stock's other ones in doubt.
func (a *Adjuster) describeRefuted(s *Series) {
	if len(a.refuted) == 0 {
		return
	}
	kind, i := KindAdjustment, slices.IndexFunc(s.Time, func(t int64) bool { return int64(s.TradingDay(t)) >= a.refuted[0] })
	if len(a.refuted) > 1 {
		kind = KindUnadjusted
	}
	s.Findings = append(s.Findings, s.findingAt(i, kind, Warning, len(a.refuted), msg.New(
		"ex-rights days that the prices contradict, and that were not applied: %d, first %s (%v after %v)", len(a.refuted), s.FormatTime(s.Time[i]), s.Open[i], s.Close[i-1])))
}

// checkActions warns of ex-rights days on which the price fell far less than the actions say, since
// adjusting them makes a rally that may never have happened.
func (s *Series) checkActions(stepped []int) {
	const doubtfulGain = 1.2
	first, count := 0, 0
	for _, i := range slices.Backward(stepped) {
		if step := s.Factor[i] / s.Factor[i-1]; step > doubtfulGain && s.Open[i]*step > s.Close[i-1]*doubtfulGain {
			first, count = i, count+1
		}
	}
	if count > 0 {
		s.Findings = append(s.Findings, s.findingAt(first, KindAdjustment, Warning, count, msg.New(
			"ex-rights days that open far above the price that data.actions implies: %d, first %s (%v against %.2f); check the dates, that amounts are per share, and that the prices are unadjusted",
			count, s.FormatTime(s.Time[first]), s.Open[first], s.Close[first-1]*s.Factor[first-1]/s.Factor[first])))
	}
}
