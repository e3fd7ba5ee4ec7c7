package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

// This file judges what a strategy reads beyond its own prices.

const (
	// apartDelay is by how many of its own bars a file of data.others is delayed at least, to see if an edge needs it fresh.
	apartDelay = 5
	// longestLead is how far ahead, in its own bars, such a file is searched for the traded bars' moves.
	longestLead = 250
	// staleDays is how long before the data another symbol may end. No holiday is longer.
	staleDays = 14
	// recutBars bounds the bars of the members that the replays go through again, all together.
	recutBars = 20_000_000
)

// gap is something that the strategy reads, and that one symbol lacks.
type gap struct {
	input int
	why   error
}

// gapsOf returns what s lacks of the inputs that are read on the members.
func (r *run) gapsOf(s *data.Series) (gaps []gap) {
	terms, i := r.setup.Config.Market, 0
	for on, in := range r.setup.Inputs.All() {
		if i++; on != "" {
			continue
		}
		if err := in.Doubt(s, terms); err != nil {
			gaps = append(gaps, gap{i, err})
		}
	}
	return gaps
}

// describeInputs says how the inputs were read, and where they are missing.
func (r *run) describeInputs() error {
	var kinds []gap
	counts := map[int]int{}
	for i := range r.symbols {
		for _, g := range r.symbols[i].gaps {
			if counts[g.input]++; counts[g.input] == 1 && !slices.ContainsFunc(kinds, func(k gap) bool { return k.why.Error() == g.why.Error() }) {
				kinds = append(kinds, g)
			}
		}
	}
	for _, g := range kinds {
		r.report.Risk("input-incomplete", msg.New("An input is incomplete for %s of the %s {symbol|symbols}: %v.", finding.Count(counts[g.input]), finding.Count(len(r.symbols)), g.why))
	}
	var names []string
	stale := r.traded[0].Closes(r.days.Time[r.days.Len()-1]) - int64(staleDays*data.Day) - 1 // more than staleDays before the end
	for _, ref := range r.basket.References {
		if name := ref.Role.Name(); name != "" {
			names = append(names, name)
		}
		if warning, ended := ref.EndedBy(stale); ended {
			r.report.Risk("other-ends-early", warning)
		}
	}
	if names != nil {
		r.report.Fact("other-symbols", msg.New("Each bar saw only those bars of %s that had closed by its own close. They were cut off in the replays, and shuffled with the rest.", msg.Join(names)))
	}
	return nil
}

// recuts reports whether the i-th of so many replays goes through the cross-section again.
func (r *run) recuts(i, replays int) bool {
	return i%(1+replays*r.basket.Bars()/recutBars) == 0
}

// suspects returns the inputs that the user may have made with hindsight: columns, and files of other bars.
func (r *run) suspects() (columns, files []string) {
	names := r.setup.Inputs.Columns()
	for i := 0; i < len(r.symbols) && r.Strategy != nil; i++ { // it can read them without a plan
		names = append(names, r.symbols[i].columns...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		columns = append(columns, fmt.Sprintf("column(%q)", name))
	}
	for _, ref := range r.basket.References {
		if ref.Apart {
			files = append(files, fmt.Sprintf("symbol(%q)", ref.Role.Name()))
		}
	}
	return columns, files
}

// recordBare returns the feeds under s with every column of the user's empty, and every file of data.others late.
func (r *run) recordBare(s *spec.Spec, delay int) ([]backtest.Feed, error) {
	bare := r.basket.Map(func(s *data.Series) *data.Series {
		blank := *s
		blank.Extra = s.MapExtra(func(values []float64) []float64 { return slices.Repeat([]float64{math.NaN()}, len(values)) })
		return &blank
	})
	for i, ref := range bare.References {
		if ref.Apart {
			bare.References[i].Series = delayed(ref.Series, delay)
		}
	}
	return r.recordAgain(s.WithoutColumns(), bare.Symbols, bare.Surroundings(r.ctx))
}

// delay returns by how many bars the files of data.others must be late for none to foretell the longest symbol.
func (r *run) delay() (int, error) {
	own, err := slices.MaxFunc(r.basket.Symbols, func(a, b backtest.Feed) int { return a.Series.Len() - b.Series.Len() }).Bars()
	lead := 0
	for _, ref := range r.basket.References {
		if ref.Apart && err == nil {
			lead = max(lead, leadOf(ref.Series, own))
		}
	}
	return lead + apartDelay, err
}

// leadOf returns the most bars by which other's rises and falls come before own's far more often than by chance, or 0.
func leadOf(other, own *data.Series) (lead int) {
	const most, deviations = 20_000, 6
	var first, then []float64 // the direction of each over a bar of other
	last := other.ClosedBy(own.Closes(own.Time[own.Len()-1]))
	for i := max(1, last-most); i < last; i++ {
		if from, to := own.ClosedBy(other.Closes(other.Time[i-1])), own.ClosedBy(other.Closes(other.Time[i])); from > 0 {
			first = append(first, float64(cmp.Compare(measure.Adjusted(other, other.Close, i), measure.Adjusted(other, other.Close, i-1))))
			then = append(then, float64(cmp.Compare(measure.Adjusted(own, own.Close, to-1), measure.Adjusted(own, own.Close, from-1))))
		}
	}
	a, b := stats.Mean(first), stats.Mean(then)
	for k := 1; k <= longestLead && k < len(first); k++ {
		agreed := 0.0
		for i, x := range first[:len(first)-k] {
			agreed += (x - a) * (then[i+k] - b)
		}
		if math.Abs(agreed) > deviations*math.Sqrt(float64(len(first)-k)) {
			lead = k
		}
	}
	return lead
}

// delayed returns s with each bar at the time of a later one, and its first bar until then.
func delayed(s *data.Series, bars int) *data.Series {
	late, bars := *s, min(bars, s.Len())
	for _, column := range late.Numbers() {
		if values := *column; values != nil {
			*column = slices.Concat(slices.Repeat(values[:1], bars), values[:len(values)-bars])
		}
	}
	return &late
}

// surround gives the run the rest of the market, if its strategy reads any.
func (r *run) surround() error {
	r.around = r.freshSurroundings()
	return nil
}

// freshSurroundings are for a rerun, so that what it measures is dropped with it.
func (r *run) freshSurroundings() *backtest.Surroundings {
	if !r.setup.ReadsOthers() {
		return nil
	}
	return r.basket.Surroundings(r.ctx)
}
