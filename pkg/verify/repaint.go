package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/structure"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

// horizons are how many bars after a signal its follow-through is measured.
var horizons = [...]int{5, 20}

// fates gathers what became of signals.
type fates struct {
	seen, withdrawn, broken int
	lags, finalLags         histogram
	reasons                 histogram
	fromChart, fromKnown    [len(horizons)]moments
}

func (f *fates) add(life *backtest.Life) {
	f.seen++
	f.lags.add(life.Seen-life.ChartBar, 1)
	if life.Final >= 0 {
		f.finalLags.add(life.Final-life.ChartBar, 1)
	}
	switch life.Fate {
	case backtest.FateWithdrawn:
		f.withdrawn++
	case backtest.FateBroken:
		f.broken++
	default:
		return
	}
	f.reasons.add(int32(life.Reason), 1)
}

func (f *fates) follow(s *data.Series, life *backtest.Life) {
	for i, bars := range horizons {
		if end := int(life.ChartBar) + bars; life.ChartBar >= 0 && end < s.Len() && life.Fate != backtest.FateWithdrawn {
			f.fromChart[i].add(measure.Adjusted(s, s.Close, end)/life.ChartPrice - 1)
		}
		if int(life.Seen)+bars < s.Len() {
			f.fromKnown[i].add(moveAfter(s, int(life.Seen), bars))
		}
	}
}

// moveAfter is the return from the open after a bar to the close so many bars after it.
func moveAfter(s *data.Series, bar, bars int) float64 {
	return measure.Adjusted(s, s.Close, bar+bars)/measure.Adjusted(s, s.Open, bar+1) - 1
}

func (f *fates) merge(other *fates) {
	f.seen, f.withdrawn, f.broken = f.seen+other.seen, f.withdrawn+other.withdrawn, f.broken+other.broken
	f.lags.merge(&other.lags)
	f.finalLags.merge(&other.finalLags)
	f.reasons.merge(&other.reasons)
	for i := range horizons {
		f.fromChart[i].merge(other.fromChart[i])
		f.fromKnown[i].merge(other.fromKnown[i])
	}
}

// repaints is the fates of each kind of signal, and the moves that followed any bar.
type repaints struct {
	byKind [structure.SellSame + 1]*fates
	base   [len(horizons)]moments
}

func (p *repaints) of(kind structure.Kind) *fates {
	if p.byKind[kind] == nil {
		p.byKind[kind] = new(fates)
	}
	return p.byKind[kind]
}

// countRepaints follows every point and stroke end on the trigger level to its fate.
func countRepaints(s *data.Series, lives []backtest.Life) repaints {
	p, first := repaints{}, measure.FirstTraded(s)
	for i := range lives {
		if life := &lives[i]; life.Level == 0 && int(life.Seen) >= first {
			f := p.of(life.Kind)
			f.add(life)
			f.follow(s, life)
		}
	}
	for i, bars := range horizons {
		var n, sum, squares float64 // apart, so that they stay in registers
		for bar := first; bar < s.Len()-bars; bar++ {
			x := moveAfter(s, bar, bars)
			n, sum, squares = n+1, sum+x, squares+x*x
		}
		p.base[i] = moments{n, sum, squares}
	}
	return p
}

// describeRepaints merges the symbols' counts.
func (r *run) describeRepaints() error {
	all, points := repaints{}, new(fates)
	var kinds []structure.Kind
	for i := range r.symbols {
		one := &r.symbols[i].repaints
		for k, f := range one.byKind {
			if f == nil {
				continue
			}
			kind := structure.Kind(k)
			if all.byKind[kind] == nil {
				kinds = append(kinds, kind)
			}
			if all.of(kind).merge(f); kind != structure.Bottom && kind != structure.Top {
				points.merge(f)
			}
		}
		for i := range horizons {
			all.base[i].merge(one.base[i])
		}
		clear(one.byKind[:])
	}
	for _, kind := range slices.SortedFunc(slices.Values(kinds), buysFirst) {
		r.reportFates(kind, all.byKind[kind], all.base)
	}
	if points.seen > 0 {
		r.report.Fact("repaint", msg.New("Of %s buy and sell points seen as the bars arrived, %s were later withdrawn from the chart. The median lag from a point's extreme, in %s bars, was %s until it was seen and %s until it was final.",
			finding.Count(points.seen), finding.Percent(float64(points.withdrawn)/float64(points.seen)), r.report.Data.Period, finding.Fixed(points.lags.median(), 0), finding.Fixed(points.finalLags.median(), 0)))
	}
	r.reportStalls()
	return nil
}

// buysFirst orders the buy points, then the sell points, then the two stroke ends.
func buysFirst(a, b structure.Kind) int {
	group := func(k structure.Kind) int {
		switch {
		case k == structure.Bottom || k == structure.Top:
			return 2
		case k.IsBuy():
			return 0
		}
		return 1
	}
	return cmp.Or(group(a)-group(b), cmp.Compare(a, b))
}

func (r *run) reportFates(kind structure.Kind, f *fates, base [len(horizons)]moments) {
	row := Repaint{kind.String(), f.seen, f.withdrawn, f.broken, Number(f.withdrawn) / Number(f.seen), f.lags.median(), f.finalLags.median(), []Count{}}
	reasons := f.reasons.counts()
	for _, code := range slices.Sorted(maps.Keys(reasons)) {
		reason := structure.Reason(code)
		row.Reasons = append(row.Reasons, Count{reason.String(), r.lang.Of(reason.Describe()), reasons[code]})
	}
	r.report.Repaint = append(r.report.Repaint, row)
	direction := Number(-1)
	if kind.IsBuy() {
		direction = 1
	}
	for i, bars := range horizons {
		r.report.FollowThrough = append(r.report.FollowThrough, FollowThrough{
			Kind: kind.String(), Bars: bars, Count: int(f.fromKnown[i].n), Error: f.fromKnown[i].standardError(),
			FromChart: direction * f.fromChart[i].mean(), FromKnown: direction * f.fromKnown[i].mean(), BaseRate: direction * base[i].mean(),
		})
	}
}

func (r *run) reportStalls() {
	first, total := -1, 0
	for k := range r.symbols {
		if total += len(r.symbols[k].stalls); first < 0 && total > 0 {
			first = k
		}
	}
	if first < 0 {
		return
	}
	s, stall := r.basket.Symbols[first].Series, r.symbols[first].stalls[0]
	r.report.Risk("stall", msg.New("Places where the chart waited unusually long: %d. The first is on %s at bar %d (%s): %s. Look there with \"chanlun explain\".",
		total, s.Symbol, max(stall.From, 0), s.FormatTime(s.Time[max(stall.From, 0)]), stall.Reason.Describe()))
}
