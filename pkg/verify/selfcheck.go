package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

const (
	replayedSymbols = 8         // of a portfolio
	replayedSignals = 24        // prefixes of one symbol that end on a signal's bar
	replayedBars    = 6_000_000 // in all of those together
)

// digestCuts returns the prefixes of n bars whose events are compared, as well as their signals.
func digestCuts(n int) []int {
	return slices.Compact([]int{max(n/10, 1), max(n/3, 1), max(n*3/4, 1)})
}

// replay is one prefix to run from scratch. digest indexes the whole run's digest of it, or is -1.
type replay struct{ symbol, bars, digest int }

// replayStride returns how far apart the replayed symbols are. The first is one.
func (r *run) replayStride() int { return (len(r.symbols) + replayedSymbols - 1) / replayedSymbols }

func (r *run) planReplays() (replays []replay) {
	n := len(r.symbols)
	stride, budget := r.replayStride(), replayedBars/min(n, replayedSymbols)
	for k := 0; k < n; k += stride {
		for i, bars := range digestCuts(r.basket.Symbols[k].Series.Len()) {
			replays = append(replays, replay{k, bars, i})
		}
		// A peek of one bar shows only at a prefix's very end, so end some on signals.
		signals := signalsBefore(r.symbols[k].signals, budget/replayedSignals*2)
		for i := range min(replayedSignals, len(signals)) {
			bars := int(signals[i*len(signals)/min(replayedSignals, len(signals))].Bar) + 1
			replays = append(replays, replay{k, bars, -1})
		}
	}
	return replays
}

// checkCausality runs prefixes of the data from scratch. Each must give what the whole run had by then.
func (r *run) checkCausality() error {
	if r.Signals != nil {
		if r.evidence.Causal = r.SignalsCausal; !r.SignalsCausal {
			r.report.Risk("signals-unaudited", msg.New("Nothing shows that these signals were known on their dates: survivors read off a final chart can be dated to look honest. Run the program that makes them under \"chanlun audit\"."))
		}
		return nil
	}
	replays, symbols := r.planReplays(), measure.Reusing(r.basket.Symbols)
	differs := make([]bool, len(replays))
	err := work.Each(r.ctx, len(replays), func(_, i int) error {
		p, whole := replays[i], &r.symbols[replays[i].symbol]
		prefix, err := measure.Slice(symbols[p.symbol], 0, p.bars).Bars()
		if err != nil {
			return err
		}
		prefix = r.around.Until(prefix, r.recuts(i, len(replays))).Around(prefix)
		got, err := backtest.Trace(prefix, r.setup.Recording, r.setup.Strategy(prefix), []int{p.bars})
		differs[i] = err == nil && (!slices.EqualFunc(got.Signals, signalsBefore(whole.signals, p.bars), sameSignal) ||
			p.digest >= 0 && got.Digests[0] != whole.digests[p.digest])
		return err
	})
	if err != nil {
		return err
	}
	if i := slices.Index(differs, true); i >= 0 {
		r.lookedAhead(symbols[replays[i].symbol].Series, replays[i].bars)
		return nil
	}
	r.evidence.Causal = true
	what := msg.New("the data")
	if symbols := len(slices.CompactFunc(slices.Clone(replays), func(a, b replay) bool { return a.symbol == b.symbol })); symbols < len(r.symbols) {
		what = msg.New("%d of the %d symbols", symbols, len(r.symbols))
	}
	r.report.Fact("causal", msg.New("No look-ahead was found: %d {prefix|prefixes} of %v, each run from scratch, gave the signals that the whole run had by then.", len(replays), what))
	return nil
}

func (r *run) lookedAhead(s *data.Series, bars int) {
	r.evidence.SelfCheckFailed = true
	r.report.Risk("look-ahead", msg.New("Look-ahead: run on %s only up to bar %d (%s), the result differs from what the whole run had by then. Something reads later bars, or is not repeatable; mend that before reading any figure.",
		s.Symbol, bars-1, s.FormatTime(s.Time[bars-1])))
}

// checkFills does for the account what checkCausality does for the signals.
func (r *run) checkFills() error {
	res := r.result
	if len(res.Fills) == 0 || r.evidence.SelfCheckFailed {
		return nil
	}
	early, _ := slices.BinarySearchFunc(res.Fills, res.Time[min(len(res.Time)-1, replayedBars/6)], fillOrder)
	until := res.Fills[early/2].Time + 1
	feeds := make([]backtest.Feed, len(r.feeds))
	for i, f := range r.basket.Reusing(r.feeds) {
		bars, trades := f.Series.Search(until - 1)
		// A symbol with no bar at the cut keeps its next one. Without it, one that is yet to be listed
		// would leave the portfolio and change every size, and a suspended one would seem delisted.
		feeds[i] = measure.Slice(f, 0, min(bars+1, f.Series.Len()))
		if trades {
			bars++
		}
		feeds[i].Signals = signalsBefore(f.Signals, bars)
	}
	runner, err := backtest.NewRunner(r.setup.Config)
	if err != nil {
		return err
	}
	got, err := runner.Trade(feeds...)
	if err != nil {
		return err
	}
	n, _ := slices.BinarySearchFunc(res.Fills, until, fillOrder)
	m, _ := slices.BinarySearchFunc(got.Fills, until, fillOrder)
	if !slices.EqualFunc(got.Fills[:m], res.Fills[:n], func(a, b backtest.Fill) bool {
		return a.Time == b.Time && a.Quantity == b.Quantity && a.Price == b.Price && a.Fees == b.Fees
	}) {
		r.lookedAhead(feeds[0].Series, feeds[0].Series.Len())
		return nil
	}
	r.report.Fact("fills-causal", msg.New("With the data cut off at %s, the account made the same fills up to then (%s).", r.formatTime(until-1), finding.Count(n)))
	return nil
}

func fillOrder(f backtest.Fill, t int64) int { return int(min(max(f.Time-t, -1), 1)) }

func sameSignal(a, b backtest.Signal) bool {
	for _, s := range []*backtest.Signal{&a, &b} {
		for _, price := range []*float64{&s.ChartPrice, &s.VoidPrice, &s.Stop, &s.Target, &s.ATR, &s.Rank} {
			if math.IsNaN(*price) {
				*price = math.Inf(-1) // NaN stands for none, and is not equal to itself
			}
		}
	}
	return a == b
}

func (r *run) checkAccount() error {
	res := r.result
	if err := res.Reconcile(); err != nil {
		r.evidence.SelfCheckFailed = true
		r.report.Risk("unreconciled", msg.New("The account does not reconcile: %v. This is a fault in chanlun; please report it.", err))
		return nil
	}
	r.report.Fact("reconciled", msg.New("The account reconciles, recomputed from its fills: %s at the start, %s realised and %s unrealised make %s.",
		money(res.InitialCash), money(res.Realised), money(res.Unrealised), money(res.FinalEquity)))
	return nil
}

func money(d exact.Decimal) fmt.Stringer { return finding.Money(d.Big().StringFixed(2)) }
