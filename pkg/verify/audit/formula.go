package audit

import (
	"cmp"
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/formula"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

// MoveBars is over how many bars the move after an arrow is measured.
const MoveBars = 5

// chartedSymbols is how many symbols a report keeps to draw.
const chartedSymbols = 8

// FormulaInput is a TongDaXin formula to audit, on every symbol of a market.
type FormulaInput struct {
	// Spec names the formula in strategy.formula, and holds its params.
	Spec *spec.Spec
	// Source holds the bars. By default they are those that the spec names.
	Source *data.Source
	// Backtest also has the spec's rules judged, as a trial in Ledger.
	Backtest bool
	Ledger   verify.Ledger

	Lang     string // "en" or "zh"; by default the spec's
	Progress func(done, total int64)
}

// FormulaReport is what the audit of a formula found. Its counts of signals are those of all the outputs.
type FormulaReport struct {
	Repaints bool           `json:"repaints"`
	Verdict  verify.Verdict `json:"verdict,omitempty"` // only with a backtest
	Lang     string         `json:"lang"`
	Formula  string         `json:"formula"`
	Symbol   string         `json:"symbol,omitempty"` // if there is one only
	Symbols  int            `json:"symbols"`
	Bars     int            `json:"bars"`

	LookAhead []LookAhead `json:"look_ahead"`
	Arrows
	Outputs []FormulaOutput `json:"outputs"`

	finding.Findings
	Backtest *verify.Report `json:"backtest,omitempty"`

	// Spec and Charted are what a page draws: the first few symbols.
	Spec    *spec.Spec     `json:"-"`
	Charted []*data.Series `json:"-"`
}

// LookAhead is a call that reads later bars, with the outputs that rest on it.
type LookAhead struct {
	formula.Use
	Outputs []string `json:"outputs"`
}

// Arrows counts what became of signals.
type Arrows struct {
	Signals   int           `json:"signals"`      // on the final chart
	Seen      int           `json:"signals_seen"` // on the chart at one time or another
	Vanished  Fault         `json:"vanished"`
	Withdrawn verify.Number `json:"withdrawn"` // the share of Seen that vanished
	Stayed    verify.Number `json:"stayed"`    // the median number of bars until one did
	Backdated Fault         `json:"backdated"`
	Lag       Lag           `json:"lag"`
}

// FormulaOutput is the audit of one output. A line that is no signal has no Arrows.
type FormulaOutput struct {
	Name   string `json:"name"`
	Line   int    `json:"line"`
	Label  string `json:"label,omitempty"`
	Signal bool   `json:"signal"`
	Arrows
	// Revised is the share of bars that the final chart shows otherwise than they were shown then.
	Revised verify.Number `json:"revised"`
	// The mean return over MoveBars bars from the next open: after the bars of the final chart's arrows,
	// and after the bars on which arrows appeared.
	MoveOnChart verify.Number `json:"move_on_chart"`
	MoveAsSeen  verify.Number `json:"move_as_seen"`
}

// RunFormula replays a formula over a market. An error means that it could not; repainting is a report.
func RunFormula(ctx context.Context, in FormulaInput) (*FormulaReport, error) {
	if in.Spec == nil {
		return nil, msg.Errorf("there is no spec; start from spec.Load or spec.Preset")
	}
	f, err := in.Spec.Formula()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(formula.Check(f.Outputs...), f.CheckOutputs()); err != nil {
		return nil, err
	}
	source, err := in.Spec.Source(in.Source)
	if err != nil {
		return nil, err
	}
	r := &FormulaReport{Lang: cmp.Or(in.Lang, in.Spec.Lang, string(msg.English)), Formula: filepath.Base(in.Spec.Strategy.Formula), Spec: in.Spec}
	totals, outcome, err := r.replay(ctx, in, f.Outputs, source)
	if err != nil {
		return nil, err
	}
	r.sumUp(f.Outputs, totals)
	r.describe(f.Outputs, outcome)
	if r.Word(r.Lang, in.Spec.Inputs()...); !in.Backtest {
		return r, nil
	}
	r.Backtest, err = verify.Run(ctx, verify.Input{Spec: in.Spec, Source: in.Source, Ledger: in.Ledger, Lang: r.Lang, Progress: in.Progress})
	if err != nil {
		return nil, err
	}
	r.Verdict = conclude(&r.Findings, r.Backtest)
	return r, nil
}

func (r *FormulaReport) replay(ctx context.Context, in FormulaInput, outputs []*formula.Output, source *data.Source) ([]tally, data.Outcome, error) {
	type replayed struct {
		series  *data.Series
		tallies []tally
	}
	totals, indices := make([]tally, len(outputs)), in.Spec.Indices()
	outcome, err := data.Map(ctx, source, in.Progress, func(s *data.Series) (replayed, error) {
		bars, err := in.Spec.FormulaBars(s)
		if err = cmp.Or(err, backtest.CheckPrices(s)); err != nil {
			return replayed{}, err
		}
		histories, err := formula.Replay(outputs, bars, indices)
		one := replayed{s, make([]tally, len(histories))}
		for i, h := range histories {
			one.tallies[i].count(bars, outputs[i].Name, h)
		}
		return one, err
	}, func(one replayed) error {
		for i := range totals {
			totals[i].merge(&one.tallies[i])
		}
		if len(r.Charted) < chartedSymbols {
			r.Charted = append(r.Charted, one.series)
		}
		return nil
	})
	switch {
	case err != nil || outcome.Interrupted:
		return nil, outcome, cmp.Or(err, ctx.Err())
	case outcome.Symbols == 0 && len(outcome.Failed) > 0:
		return nil, outcome, in.Spec.Locate(outcome.Failed[0].Err)
	case totals[0].bars == 0:
		return nil, outcome, msg.Errorf("there are no bars")
	case outcome.Symbols == 1:
		r.Symbol = r.Charted[0].Symbol
	}
	r.Symbols, r.Bars = outcome.Symbols, totals[0].bars
	return totals, outcome, nil
}

// tally is the arrows of an output, in a form that adds up across symbols.
type tally struct {
	bars, revised, seen int
	vanished, backdated Fault
	stays, lags         histogram
	onChart, asSeen     mean
}

func (t *tally) count(s *data.Series, name string, h formula.History) {
	first := int32(measure.FirstTraded(s))
	moment := func(bar int32) Moment { return Moment{int(bar), s.FormatTime(s.Time[bar])} }
	note := func(f *Fault, bar, changed int32) {
		if f.Count++; f.First == nil {
			f.First = &Example{Action: name, Symbol: s.Symbol, Dated: moment(bar), Before: moment(changed - 1), After: moment(changed)}
		}
	}
	t.bars, t.revised, t.stays, t.lags = s.Len()-int(first), h.Revised, histogram{}, histogram{}
	for _, a := range h.Arrows {
		if a.Seen < first {
			continue
		}
		t.seen++
		if t.asSeen.addMove(s, int(a.Seen)); a.Gone < 0 {
			t.onChart.addMove(s, int(a.Bar))
		} else {
			note(&t.vanished, a.Bar, a.Gone)
			t.stays[a.Gone-a.Seen]++
		}
		if a.Seen > a.Bar {
			note(&t.backdated, a.Bar, a.Seen)
			t.lags[a.Seen-a.Bar]++
		}
	}
}

func (t *tally) merge(o *tally) {
	t.bars, t.revised, t.seen = t.bars+o.bars, t.revised+o.revised, t.seen+o.seen
	t.vanished = Fault{t.vanished.Count + o.vanished.Count, cmp.Or(t.vanished.First, o.vanished.First)}
	t.backdated = Fault{t.backdated.Count + o.backdated.Count, cmp.Or(t.backdated.First, o.backdated.First)}
	t.stays, t.lags = t.stays.plus(o.stays), t.lags.plus(o.lags)
	t.onChart, t.asSeen = t.onChart.plus(o.onChart), t.asSeen.plus(o.asSeen)
}

func (t *tally) arrows() Arrows {
	return Arrows{
		Signals: t.seen - t.vanished.Count, Seen: t.seen, Vanished: t.vanished, Backdated: t.backdated,
		Withdrawn: verify.Number(stats.Ratio(float64(t.vanished.Count), float64(t.seen))), Stayed: t.stays.quantile(0.5),
		Lag: Lag{t.backdated.Count, t.lags.quantile(0.5), t.lags.quantile(1)},
	}
}

// histogram counts numbers of bars, of which there may be millions but few distinct.
type histogram map[int32]int

func (h histogram) plus(o histogram) histogram {
	if h == nil {
		h = histogram{}
	}
	for bars, n := range o {
		h[bars] += n
	}
	return h
}

// quantile returns the least value with at least a share of them at or below it.
func (h histogram) quantile(share float64) verify.Number {
	total, below := 0, 0
	for _, n := range h {
		total += n
	}
	for _, bars := range slices.Sorted(maps.Keys(h)) {
		if below += h[bars]; float64(below) >= share*float64(total) {
			return verify.Number(bars)
		}
	}
	return verify.Number(math.NaN())
}

type mean struct{ sum, n float64 }

func (m mean) plus(o mean) mean     { return mean{m.sum + o.sum, m.n + o.n} }
func (m mean) value() verify.Number { return verify.Number(stats.Ratio(m.sum, m.n)) }

func (m *mean) addMove(s *data.Series, bar int) {
	if bar+MoveBars < s.Len() {
		*m = m.plus(mean{measure.Adjusted(s, s.Close, bar+MoveBars)/measure.Adjusted(s, s.Open, bar+1) - 1, 1})
	}
}

func (r *FormulaReport) sumUp(outputs []*formula.Output, totals []tally) {
	var all tally
	r.LookAhead = []LookAhead{}
	for i, o := range outputs {
		t := &totals[i]
		all.merge(t)
		r.Outputs = append(r.Outputs, FormulaOutput{
			Name: o.Name, Line: o.Line, Label: o.Label, Signal: o.Signal, Arrows: t.arrows(),
			Revised: verify.Number(t.revised) / verify.Number(t.bars), MoveOnChart: t.onChart.value(), MoveAsSeen: t.asSeen.value(),
		})
		for _, use := range o.Ahead {
			at := slices.IndexFunc(r.LookAhead, func(l LookAhead) bool { return l.Use == use })
			if at < 0 {
				at, r.LookAhead = len(r.LookAhead), append(r.LookAhead, LookAhead{Use: use})
			}
			r.LookAhead[at].Outputs = append(r.LookAhead[at].Outputs, o.Name)
		}
	}
	slices.SortStableFunc(r.LookAhead, func(a, b LookAhead) int { return a.Line - b.Line })
	r.Arrows, r.Repaints = all.arrows(), all.revised+all.vanished.Count+all.backdated.Count > 0
}

func (r *FormulaReport) describe(outputs []*formula.Output, outcome data.Outcome) {
	if e := r.Vanished.First; e != nil {
		r.Fact("vanished", msg.New("Of %s arrows that appeared, %s vanished. One: %s on %s, dated %s, was gone at %s.",
			finding.Count(r.Seen), finding.Percent(r.Withdrawn), e.Action, e.Symbol, e.Dated, e.After))
	}
	if e := r.Backdated.First; e != nil {
		r.Fact("backdated", msg.New("Arrows were drawn on earlier bars (%s), at most %s back. One: %s on %s, dated %s, appeared at %s.",
			finding.Count(r.Backdated.Count), finding.Fixed(r.Lag.Max, 0), e.Action, e.Symbol, e.Dated, e.After))
	}
	switch {
	case r.Repaints:
		r.Risk("repaints", msg.New("The final chart of this formula holds hindsight, as does any test that reads it. Judge it only on what it showed at the time."))
	case len(r.LookAhead) > 0:
		r.Risk("may-repaint", msg.New("It calls functions that read later bars, though on these bars no output ever changed. On others one may."))
	default:
		r.Fact("no-repainting", msg.New("No output calls a function that reads later bars, so none can change once its bar has closed."))
	}
	if i := slices.IndexFunc(outputs, func(o *formula.Output) bool { return o.Quotes }); i >= 0 {
		r.Assume("price-levels", msg.New("%s depends on the level of prices, so a forward-adjusted chart redraws it after each ex-rights day. Here each bar has the quotes of its own day.", outputs[i].Name))
	}
	r.Assume("closed-bars", msg.New("Signals are read once a bar has closed. While it is open, those of any formula come and go."))
	if len(outcome.Failed) > 0 {
		r.Risk("files-skipped", msg.New("Files that could not be used, and were left out: %d. The first: %v", len(outcome.Failed), outcome.Failed[0].Err))
	}
}
