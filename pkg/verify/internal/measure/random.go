package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/finding"
)

// RandomEntries tests a result's closed trades against the same trades on random days. It returns their
// mean log return and those of the draws, of which there are none if there is no such trade.
func RandomEntries(ctx context.Context, f *finding.Findings, res *backtest.Result, seed uint64) (observed float64, values []float64, err error) {
	holdings := make([]holding, 0, len(res.Trades))
	series, traded := make([]*data.Series, len(res.Symbols)), make([]*data.Series, len(res.Symbols))
	for i := range res.Trades {
		if t := &res.Trades[i]; !t.Standing {
			holdings = append(holdings, holding{t.Feed, t.EntryBar, t.ExitBar, t.Signal.Action == backtest.Short, t.Gross.Float64() / t.Value.Float64()})
			if traded[t.Feed] == nil && err == nil {
				traded[t.Feed], err = res.Symbols[t.Feed].Bars()
			}
		}
	}
	if len(holdings) == 0 || err != nil {
		f.Risk("no-chance-test", msg.New("With no closed trade there was nothing to test against chance."))
		return math.NaN(), nil, err
	}
	for i, symbol := range res.Symbols {
		series[i] = symbol.Series
	}
	e := newEntries(NewDays(series...), traded, holdings)
	values = make([]float64, Resamples(len(holdings)+e.days.Len()))
	batch := max(1, min(movesInBatch/(len(holdings)+len(e.pieces)), (len(values)-1)/work.Workers()+1))
	err = work.Each(ctx, (len(values)-1)/batch+1, func(_, i int) error {
		e.draw(values[i*batch:min((i+1)*batch, len(values))], seed, i*batch)
		return nil
	})
	f.Fact("random-entries", msg.New("Against the same trades moved to random days (%d draws), p is %s.", len(values), finding.Fixed(stats.PValue(e.observed, values), 3)))
	return e.observed, values, err
}

// movesInBatch bounds the trades and pieces, times the draws, that one core works on at a time.
const movesInBatch = 500_000

// holding is a closed trade, as far as its timing goes.
type holding struct {
	Symbol      int
	Entry, Exit int // bars of that symbol
	Short       bool
	Return      float64 // on the value traded, before costs
}

func (h holding) sign() float64 {
	if h.Short {
		return -1
	}
	return 1
}

// entries moves trades to random days, to show what the same exposure makes without timing.
//
// The days are cut into pieces wherever nothing is held overnight. The pieces are shuffled, then
// rotated. So each trade keeps its side, its length and its time of day (and with them T+1), trades
// never come to overlap, and symbols entered together stay together. Costs would be the same for
// every draw, so they are left out. It is safe for concurrent use.
type entries struct {
	// observed is the real trades' mean log return.
	observed float64

	days   *Days
	series []*data.Series
	runs   [][]dayRun // of each series
	pieces []piece
	trades int
}

// piece is a run of days, and the trades that begin and end in it.
type piece struct {
	days   int
	trades []movable
	before int // the trades of earlier pieces
}

type movable struct {
	holding
	day, slot int // from the piece's first day, and from the day's first bar
}

// newEntries prepares the trades that were made on series, of which those with none may be nil.
func newEntries(days *Days, series []*data.Series, trades []holding) *entries {
	e := &entries{days: days, series: make([]*data.Series, len(series)), runs: make([][]dayRun, len(series)), trades: len(trades)}
	for i, s := range series {
		if s != nil {
			e.series[i], e.runs[i] = rolled(s), slices.Collect(days.runs(s))
		}
	}
	starting, reach := make([][]movable, days.Len()), make([]int, days.Len())
	for _, t := range trades {
		times := series[t.Symbol].Time
		day := days.Before(times[t.Entry])
		run, _ := e.run(t.Symbol, day)
		starting[day] = append(starting[day], movable{t, 0, t.Entry - int(run.first)})
		reach[day] = max(reach[day], days.Before(times[t.Exit]))
		e.observed += t.sign() * math.Log(max(1+t.sign()*t.Return, 1e-9)) / float64(len(trades))
	}
	var current piece
	for day, heldUntil := 0, 0; day < days.Len(); day++ {
		for _, t := range starting[day] {
			t.day = current.days
			current.trades = append(current.trades, t)
		}
		starting[day] = nil
		current.days++
		if heldUntil = max(heldUntil, reach[day]); heldUntil <= day {
			e.pieces, current = append(e.pieces, current), piece{before: current.before + len(current.trades)}
		}
	}
	return e
}

// run returns a symbol's bars on a day, if it has any.
func (e *entries) run(symbol, day int) (dayRun, bool) {
	runs := e.runs[symbol]
	// Each day has at most one run, so the search lies between the counts of days from either end.
	sinceFirst, untilLast := day-int(runs[0].day), int(runs[len(runs)-1].day)-day
	if sinceFirst < 0 || untilLast < 0 {
		return dayRun{}, false
	}
	runs = runs[max(len(runs)-1-untilLast, 0):min(sinceFirst+1, len(runs))]
	at, found := slices.BinarySearchFunc(runs, day, func(r dayRun, day int) int { return int(r.day) - day })
	if !found {
		return dayRun{}, false
	}
	return runs[at], true
}

// draw sets means to the mean log returns, open to open, of the arrangements under seed from the first-th
// on. A trade that lands where it could not be made is left out; if all do, the mean is NaN.
func (e *entries) draw(means []float64, seed uint64, first int) {
	draws, days := len(means), e.days.Len()
	orders, starts := make([][]int, draws), make([]int, len(e.pieces)*draws)
	for n := range means {
		rng := rand.New(rand.NewPCG(seed, 0xd1342543de82ef95*uint64(first+n+1)))
		start := rng.IntN(days)
		orders[n] = rng.Perm(len(e.pieces))
		for _, k := range orders[n] {
			starts[k*draws+n] = start
			start += e.pieces[k].days
		}
	}
	// A trade is moved for all the draws together, while its symbol's bars are in the processor's cache.
	returns := make([]float64, draws*e.trades)
	for k, p := range e.pieces {
		for i, t := range p.trades {
			for n, start := range starts[k*draws:][:draws] {
				returns[n*e.trades+p.before+i] = e.trade(t, (start+t.day)%days)
			}
		}
	}
	for n, order := range orders {
		var sum, count float64
		for _, k := range order {
			for _, r := range returns[n*e.trades+e.pieces[k].before:][:len(e.pieces[k].trades)] {
				if !math.IsNaN(r) {
					sum, count = sum+r, count+1
				}
			}
		}
		means[n] = sum / count
	}
}

// trade returns the log return of t when it is entered on a day, or NaN if it could not be.
func (e *entries) trade(t movable, day int) float64 {
	run, ok := e.run(t.Symbol, day)
	s, entry := e.series[t.Symbol], int(run.first)+t.slot
	exit := entry + t.Exit - t.Entry
	if !ok || entry >= int(run.end) || exit >= s.Len() || !traded(s, entry) {
		return math.NaN()
	}
	prices := s.Open
	if exit == entry {
		prices = s.Close
	}
	return t.sign() * math.Log(Adjusted(s, prices, exit)/Adjusted(s, s.Open, entry))
}

// traded is false for a suspension, and for a whole day at one price, which is a locked limit.
func traded(s *data.Series, bar int) bool {
	if s.Suspended != nil && s.Suspended[bar] {
		return false
	}
	return s.High[bar] > s.Low[bar] || s.Period.Intraday() && (s.Volume[bar] > 0 || !s.HasVolume)
}
