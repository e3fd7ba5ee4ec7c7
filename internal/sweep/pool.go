package sweep

import (
	"encoding/json"

	"github.com/chanlun-go/chanlun/internal/measure"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

// track is one trial's record on the sweep's days: of its one account, or the sum of its accounts.
type track struct {
	totals
	books    int
	returns  []float64 // while books are being added, their equity
	exposure []float32 // and the value that they hold
	market   []float64 // shared by the trials of a dataset
}

// runTrials runs every trial on the real bars, and adds up each one's books.
func (r *run) runTrials() error {
	n := r.days.Len()
	r.tracks, r.scores = make([]track, len(r.grid)), make([]score, len(r.grid))
	markets, listed := map[*dataset][]float64{}, map[*dataset][]int{}
	for _, d := range r.datasets {
		markets[d], listed[d] = make([]float64, n), make([]int, n)
		for _, i := range d.trials {
			r.tracks[i] = track{books: len(d.books), returns: make([]float64, n), exposure: make([]float32, n), market: markets[d]}
			r.scores[i] = noScore
		}
	}
	err := r.perform(msg.New("Trials"), 0, 0, func(p part, res *result) {
		days := make([]int, len(res.Days))
		for i, t := range res.Days {
			days[i] = r.days.Before(t)
		}
		if p.leads {
			for i, day := range days {
				markets[p.dataset][day] += res.Market[i]
			}
			for day := days[0]; day <= days[len(days)-1]; day++ {
				listed[p.dataset][day]++
			}
		}
		for k, i := range p.trials {
			r.tracks[i].addBook(res.Outcomes[k], days)
			r.scores[i].add(res.Outcomes[k].Score, r.tracks[i].books)
		}
	})
	for d, market := range markets {
		for day := range market {
			market[day] /= float64(max(1, listed[d][day]))
		}
	}
	for i := range r.tracks {
		r.tracks[i].finish()
	}
	return err
}

// addBook adds an account whose days are these of the sweep's. It is in cash before its first.
func (t *track) addBook(o outcome, days []int) {
	t.add(o.Totals)
	equity, held, next := o.Totals.Cash.InexactFloat64(), float32(0), 0
	for day := range t.returns {
		if next == len(days) {
			held = 0
		}
		for ; next < len(days) && days[next] == day; next++ {
			equity = o.Equity[next]
			held = o.Exposure[next] * float32(equity)
		}
		t.returns[day] += equity
		t.exposure[day] += held
	}
}

func (t *track) finish() {
	last := t.Cash.InexactFloat64()
	if t.books > 1 {
		t.MaxDrawdown = stats.MaxDrawdown(last, t.returns)
	}
	for day, equity := range t.returns {
		t.returns[day], t.exposure[day] = 0, float32(zeroIfNaN(stats.Ratio(float64(t.exposure[day]), equity)))
		if last > 0 { // a ruined account has no return
			t.returns[day] = equity/last - 1
		}
		last = equity
	}
}

// timing appends to dst the timing returns of some days, at their own mean exposure.
func (t *track) timing(dst []float64, days stats.Span) []float64 {
	var exposure float64
	for _, e := range t.exposure[days.From:days.To] {
		exposure += float64(e)
	}
	return measure.Timing(dst, t.returns[days.From:days.To], t.market[days.From:days.To], exposure/float64(days.To-days.From))
}

func (t *track) metrics(perYear float64, s score) Metrics {
	cash := t.Cash.InexactFloat64()
	net := t.Final.Sub(t.Cash).InexactFloat64() / cash
	return Metrics{
		Trades:       t.Trades,
		WinRate:      verify.Number(stats.Ratio(float64(t.Wins), float64(t.Trades))),
		PayoffRatio:  verify.Number(stats.Ratio(t.Won, float64(t.Wins)) / stats.Ratio(t.Lost, float64(t.Losses))),
		MaxDrawdown:  verify.Number(t.MaxDrawdown),
		GrossReturn:  verify.Number(net + t.Fees.Add(t.Slippage).InexactFloat64()/cash),
		NetReturn:    verify.Number(net),
		Sharpe:       verify.Number(stats.Sharpe(t.returns, perYear)),
		TimingSharpe: verify.Number(s.Whole),
		Fees:         json.Number(t.Fees.String()),
		FinalEquity:  json.Number(t.Final.String()),
	}
}
