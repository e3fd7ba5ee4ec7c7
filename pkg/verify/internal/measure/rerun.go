package measure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// A pass reads each symbol of a large basket once, and records it under several shuffles.
const (
	// ShufflesInPass is the most that one pass serves.
	ShufflesInPass = 10
	signalsInPass  = 1_500_000 // of all those together, unless one alone has more
)

// Rerunner runs trials on shuffled bars, and reuses its memory. It is not safe for concurrent use.
type Rerunner struct {
	// Inspect, if set, is shown each shuffle's feeds before the first trial trades them.
	Inspect func(shuffle int, feeds []backtest.Feed) error
	// Progress, if set, is told of the bars just shuffled.
	Progress func(bars int)

	plan     *Plan
	trials   []Trial
	recorder *Recorder
	runners  []*backtest.Runner
	width    int       // of a pass
	slots    []slot    // one for each symbol of a small basket, or else one for all
	passed   []*result // of the latest pass
	daily    Daily
}

type slot struct {
	dealt
	signals Recorded
}

// result is what a pass leaves of one shuffle.
type result struct {
	order      order
	references []backtest.Reference
	around     *backtest.Surroundings
	feeds      [][]backtest.Feed // [trial][symbol]
	market     []float64
	signals    shelf     // of a large basket
	chains     []float64 // likewise, one symbol after another
}

// NewRerunner returns a Rerunner of trials, whose References are replaced by the basket's.
func (p *Plan) NewRerunner(trials ...Trial) (*Rerunner, error) {
	r := &Rerunner{plan: p, trials: trials, recorder: NewRecorder(trials), width: p.width(), slots: make([]slot, max(1, len(p.cards)))}
	for _, trial := range trials {
		runner, err := backtest.NewRunner(trial.Config)
		if err != nil {
			return nil, err
		}
		runner.KeepStamps()
		if r.runners = append(r.runners, runner); trial.Inputs.Across() {
			r.width = min(r.width, max(1, rankedInPass/p.bars))
		}
	}
	return r, nil
}

// Run returns each trial's score on the shuffles from from up to but not including to. Days before
// heldOut are in sample. A shuffle depends on its number and the seed alone.
func (r *Rerunner) Run(ctx context.Context, seed uint64, from, to, heldOut int) (scores [][]Score, err error) {
	for from < to {
		results, err := r.pass(ctx, seed, from, min(to-from, r.width))
		if err != nil {
			return nil, err
		}
		for _, res := range results {
			row, err := r.trade(ctx, from, res, heldOut)
			if err != nil {
				return nil, err
			}
			scores, from = append(scores, row), from+1
		}
	}
	return scores, nil
}

func (r *Rerunner) trade(ctx context.Context, shuffle int, res *result, heldOut int) ([]Score, error) {
	row, shared := make([]Score, len(r.trials)), Reusing(res.feeds[0])
	for i, feeds := range res.feeds {
		for k := range feeds {
			feeds[k].Load = shared[k].Load
		}
		if i == 0 && r.Inspect != nil {
			if err := r.Inspect(shuffle, feeds); err != nil {
				return nil, err
			}
		}
		traded, err := r.runners[i].Rerun(feeds...)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		row[i] = r.daily.Score(r.plan.days, traded, res.market, heldOut)
		clear(feeds)
	}
	return row, nil
}

// pass records up to count shuffles. It gives up the last ones if their signals would take too much memory.
func (r *Rerunner) pass(ctx context.Context, seed uint64, from, count int) ([]*result, error) {
	p := r.plan
	for len(r.passed) < count {
		r.passed = append(r.passed, &result{feeds: make([][]backtest.Feed, len(r.trials)), market: make([]float64, p.days.Len())})
	}
	results, done := r.passed[:count], 0
	for i, res := range results {
		r.begin(res, seed, from+i)
		res.around = p.surroundings(ctx, res.order, res.references)
	}
	defer func() {
		for _, res := range results {
			res.around = nil
		}
	}()
	for k, symbol := range p.basket.Symbols {
		c, err := p.cardsOf(k)
		for i := 0; i < len(results) && err == nil; i++ {
			err = r.record(results[i], k, c)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if p.cards == nil {
			p.basket.Done(k, c.source)
		}
		p.discard(c)
		if done += symbol.Series.Len(); done*20 > p.bars { // enough to project from
			r.width = min(r.width, max(1, int(signalsInPass/math.Max(1, float64(results[0].signals.count)*float64(p.bars)/float64(done)))))
			r.passed, results = slices.Delete(r.passed, min(r.width, len(r.passed)), len(r.passed)), results[:min(r.width, len(results))]
		}
		if r.Progress != nil {
			r.Progress(symbol.Series.Len() * len(results))
		}
	}
	return results, nil
}

func (r *Rerunner) begin(res *result, seed uint64, shuffle int) {
	r.plan.draw(&res.order, seed, shuffle)
	clear(res.market)
	if res.chains = res.chains[:0]; r.plan.cards == nil {
		res.chains = slices.Grow(res.chains, r.plan.bars/chainStep+len(r.plan.basket.Symbols))
	}
	for i := range res.feeds {
		res.feeds[i] = res.feeds[i][:0]
	}
	if res.signals.empty(); res.references == nil {
		for _, ref := range r.plan.basket.References {
			res.references = append(res.references, backtest.Reference{Role: ref.Role})
		}
	}
	for i, c := range r.plan.references {
		ref := &res.references[i]
		again := dealt{Series: ref.Series}
		c.dealTo(&again, res.order)
		if ref.Series = again.Series; ref.Role == backtest.Traded {
			c.roundToTicks(ref.Series)
		}
	}
}

// record adds the k-th symbol to one shuffle.
func (r *Rerunner) record(res *result, k int, c *cards) (err error) {
	s, symbol := &r.slots[k%len(r.slots)], backtest.Feed{}
	c.dealTo(&s.dealt, res.order)
	s.Others = res.around
	if s.signals, err = r.recorder.Record(s.Series, s.signals); err != nil {
		return err
	}
	s.Others = nil
	if r.plan.cards == nil && s.Roll == nil { // only the return of holding it is taken from these bars
		c.ticks.round(s.Close)
	} else {
		c.roundToTicks(s.Series)
	}
	signals := s.signals
	if symbol.Series = s.Series; r.plan.cards == nil { // the slot is about to be reused
		signals = res.signals.keep(signals)
		symbol = r.again(res, k, &s.dealt, c.ticks)
	}
	for i := range r.trials {
		f, err := Feed(backtest.Setup{References: res.references}, symbol, s.Series, r.recorder.Signals(signals, i))
		if err != nil {
			return err
		}
		res.feeds[i] = append(res.feeds[i], f)
	}
	r.plan.days.Hold(res.market, cmp.Or(backtest.Setup{References: res.references}.TradeOn(), s.Series))
	return nil
}

// again returns a feed, without signals, that deals the k-th symbol's bars anew when they are wanted.
func (r *Rerunner) again(res *result, k int, d *dealt, ticks grid) backtest.Feed {
	p, order := r.plan, res.order
	f := p.basket.Symbols[k].Lazy(func() (*data.Series, error) {
		c, err := p.cardsOf(k)
		if err != nil {
			return nil, err
		}
		defer p.discard(c)
		s := c.deal(order)
		c.roundToTicks(s)
		return s, nil
	})
	if !d.isPlain() {
		return f
	}
	res.chains = append(res.chains, d.chain...)
	chain := res.chains[len(res.chains)-len(d.chain):]
	f.Open = func() (backtest.Draft, error) {
		source, err := p.basket.traded(k)
		if err != nil {
			return nil, err
		}
		return recipe{p.axis, order, chain, ticks}.open(source), nil
	}
	return f
}
