package sweep

import (
	"slices"
	"sync/atomic"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

// checkChosen gives the chosen trial the checks of a backtest, account by account, and takes on their
// evidence and findings.
func (r *run) checkChosen() error {
	d := r.datasetOf(int(r.report.Chosen))
	s, err := r.specOfChosen(len(d.accounts) > 1)
	if err != nil {
		return err
	}
	reports := make([]*verify.Report, len(d.accounts))
	update, finish := r.progress(msg.New("Checking the chosen trial"))
	defer finish()
	var done atomic.Int64
	err = work.Each(r.ctx, len(reports), func(_, i int) (err error) {
		reports[i], err = r.check(s, d, d.accounts[i])
		update(done.Add(1), int64(len(reports)))
		return err
	})
	if err != nil {
		return err
	}
	evidence, findings := verify.Merge(reports...)
	r.evidence, r.report.Chance.RandomEntries = evidence, verify.NewTest(0, nil)
	measure.DescribeSkipped(&r.report.Findings, d.whole.Skipped)
	// The skipped files are told once, and one symbol's ending before the split says nothing of the whole.
	findings.Risks = slices.DeleteFunc(findings.Risks, func(f finding.Finding) bool {
		return f.ID == "file-skipped" || f.ID == "no-out-of-sample" && r.report.OutOfSample != nil
	})
	r.report.Append(findings)
	if len(reports) > 1 {
		r.report.Assume("separate-accounts", msg.New("Each of the %s symbols has the spec's cash to itself, and results are their sum. Trials are ranked by the mean of the symbols' timing Sharpes.", finding.Count(len(reports))))
		r.report.Risk("survivors", msg.New("Symbols that were delisted may be missing from the data, which flatters any result. Include them, or give market.members."))
		return nil
	}
	if own, checked := r.report.Trials[r.report.Chosen].Metrics.FinalEquity, reports[0].Metrics.FinalEquity; own != checked {
		r.evidence.SelfCheckFailed = true
		r.report.Risk("trial-differs", msg.New("The chosen trial ended at %s in the sweep and at %s as a backtest. A worker or chanlun itself is at fault; please report it.", own, checked))
	}
	observed, values, err := measure.RandomEntries(r.ctx, &r.report.Findings, reports[0].Detail.Result, r.Spec.Validation.Seed)
	r.report.Chance.RandomEntries = verify.NewTest(observed, values)
	return err
}

// specOfChosen returns the spec under which an account's backtest is split where the sweep is.
func (r *run) specOfChosen(several bool) (*spec.Spec, error) {
	var sets []string
	if from := r.report.Data.HeldOutFrom; from != "" && (r.clock != nil || r.InSample) { // a share would fall on another day
		sets = append(sets, "validation.out_of_sample="+from)
	}
	if several {
		sets = append(sets, `market.symbol=""`, `market.listed=""`, `validation.benchmark=""`)
	}
	return r.grid[r.report.Chosen].spec.WithParamsChecked().With(sets...)
}

func (r *run) check(s *spec.Spec, d *dataset, a account) (*verify.Report, error) {
	in := verify.Input{Spec: s, Source: d.source, SkipBadFiles: true, Strategy: r.Strategy, InSample: r.InSample, Lang: r.Lang}
	if len(a.Symbols) == 1 && (backtest.Setup{References: a.References}).TradeOn() == nil {
		bars, err := a.Symbols[0].Bars()
		if err != nil {
			return nil, err
		}
		in.Source = d.source.Alone(bars)
	}
	report, err := verify.Check(r.ctx, in)
	if err != nil || len(d.accounts) == 1 {
		return report, err
	}
	report.Detail.Evidence.Timing, report.Detail.Evidence.BareTiming = nil, nil // keep only what is merged
	return &verify.Report{Conclusion: report.Conclusion, Data: report.Data, Detail: verify.Detail{Evidence: report.Detail.Evidence}}, nil
}

// estimate adds the figures that allow for the choice. With one trial there was none, and they are a backtest's.
func (r *run) estimate() error {
	out, e := r.report, &r.evidence
	e.Trials, e.Years = out.TrialsCounted, r.days.Years(0, r.days.Len())
	if out.Data.Accounts > 1 {
		t := &r.tracks[out.Chosen]
		e.Timing, e.HeldOutTiming = t.timing(nil, r.whole()), verify.Number(measure.Total(t.timing(nil, stats.Span{From: r.heldOut, To: r.days.Len()})))
		e.WeighSetups(r.days.Numbers(), t.returns, t.Cash.InexactFloat64())
	}
	n := len(e.Timing)
	if n >= measure.MinDays {
		e.DeflatedSharpe = verify.Number(stats.MomentsOf(e.Timing).DSR(e.Trials, 1/float64(n)))
		out.Assume("stationary", msg.New("The intervals and the deflated Sharpe take the %s days as draws from one unchanging market, and the latter as independent too.", finding.Count(n)))
	}
	var err error
	if out.DeflatedSharpe = e.DeflatedSharpe; len(r.grid) > 1 {
		e.HeldOutTiming, e.TimingSharpe = min(e.HeldOutTiming, out.WalkForward.TimingReturn), out.WalkForward.TimingSharpe
	} else if e.DeflatedSharpe.Defined() {
		e.TimingSharpe, err = r.interval(e.Timing)
	}
	return err
}
