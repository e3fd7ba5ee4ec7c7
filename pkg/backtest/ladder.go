package backtest

import (
	"cmp"
	"math"
	"slices"
)

// rungs are the steps of the hindsight ladder.
var rungs = []struct {
	name      string
	level     realism
	survivors bool // only the signals that the final chart still shows
}{
	{"chart", atChart, true},
	{"confirmed", atClose, true},
	{"all-signals", atClose, false},
	{"next-open", atNextOpen, false},
	{"slippage", withSlippage, false},
	{"fees", withFees, false},
	{"risk-controls", withControls, false},
	{"market-rules", withRules, false},
}

// Ladder trades the same signals eight times, each with one more piece of reality. Only the last
// step could have been traded, and it is what Run returns.
func Ladder(c Config, feeds ...Feed) ([]Step, error) {
	r, err := newRunner(c)
	if err != nil {
		return nil, err
	}
	r.noCurve, r.keepsStamps = true, true
	surviving, drawn := survivors(feeds)
	steps := make([]Step, len(rungs))
	// From the last step back, so that the signals are checked as given and moved only when done with.
	for i, rung := range slices.Backward(rungs) {
		traded := feeds
		if rung.survivors {
			traded = surviving
		}
		if rung.level == atChart {
			if !drawn {
				steps[i] = Step{Name: rung.name, NetReturn: math.NaN(), MeanReturn: math.NaN(), WinRate: math.NaN()}
				continue
			}
			backdate(traded)
		}
		if i == len(rungs)-1 || rung.survivors { // the others trade the same signals as the last
			if err := r.take(traded); err != nil {
				return nil, err
			}
		}
		if steps[i], err = r.climb(rung.name, rung.level); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// ChartStep is the ladder's first step for signals that were read off the final chart, as those of
// [Setup.RecordFinalChart] are.
func ChartStep(c Config, feeds ...Feed) (Step, error) {
	r, err := newRunner(c)
	if err != nil {
		return Step{}, err
	}
	r.noCurve = true
	surviving, _ := survivors(feeds)
	backdate(surviving)
	if err := r.take(surviving); err != nil {
		return Step{}, err
	}
	return r.climb(rungs[0].name, atChart)
}

func (r *runner) climb(name string, level realism) (Step, error) {
	if err := r.trade(level, nothing); err != nil {
		return Step{}, err
	}
	t := &r.Tally
	return Step{
		Name: name, Defined: true, NetReturn: r.result.NetReturn(), Trades: t.Trades, Capped: t.Capped,
		MeanReturn: t.Returns / float64(t.Trades), WinRate: float64(t.Wins) / float64(t.Trades),
	}, nil
}

// survivors returns the feeds without the signals that were later withdrawn, in copies of the lists that
// backdate would change. drawn reports whether any signal has an object on the chart.
func survivors(feeds []Feed) (surviving []Feed, drawn bool) {
	withdrawn, kept := map[uint64]bool{}, []Signal{}
	for _, f := range feeds {
		clear(withdrawn)
		f.Signals = f.tradable()
		hasObjects := false
		for i := range f.Signals {
			if s := &f.Signals[i]; s.Ref != 0 {
				if drawn, hasObjects = true, true; s.Action == Withdrawn {
					withdrawn[s.Ref] = true
				}
			}
		}
		if !hasObjects && slices.IsSortedFunc(f.Signals, inTurn) {
			surviving = append(surviving, f)
			continue
		}
		if kept = kept[:0]; cap(kept) < len(f.Signals) {
			kept = make([]Signal, 0, len(f.Signals))
		}
		for i := range f.Signals {
			if !withdrawn[f.Signals[i].Ref] {
				kept = append(kept, f.Signals[i])
			}
		}
		if f.Signals = kept; len(feeds) > 1 { // the room to spare would add up
			f.Signals = slices.Clone(kept)
		}
		surviving = append(surviving, f)
	}
	return surviving, drawn
}

// backdate moves each signal, in place, to the bar on which the chart draws it.
func backdate(feeds []Feed) {
	for _, f := range feeds {
		first := int32(firstTraded(f.Series))
		for i := range f.Signals {
			if s := &f.Signals[i]; s.Ref != 0 && !s.Action.IsNotice() {
				s.Bar = min(max(s.ChartBar, first), s.Bar)
			}
		}
		if !slices.IsSortedFunc(f.Signals, inTurn) {
			slices.SortStableFunc(f.Signals, inTurn)
		}
	}
}

func inTurn(a, b Signal) int {
	if a.Bar != b.Bar {
		return cmp.Compare(a.Bar, b.Bar)
	}
	return turn(a.Action) - turn(b.Action)
}

// turn orders the signals of one bar: notices, exits, entries.
func turn(a Action) int {
	switch {
	case a.IsNotice():
		return 0
	case a.IsEntry():
		return 2
	}
	return 1
}
