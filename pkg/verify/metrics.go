package verify

import (
	"cmp"
	"encoding/json"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

// record is an account's result, with the daily series made from it.
type record struct {
	result    *backtest.Result
	traded    []*data.Series
	days      *measure.Days
	setupDays []int
	// market is the return of holding what was traded, and benchmark the one that is shown.
	returns, market, benchmark []float64
}

// holdAll makes the days, and the returns of holding what is traded.
func (r *run) holdAll() error {
	r.traded = r.basket.Traded()
	r.days = measure.NewDays(r.traded...)
	r.market = make([]float64, r.days.Len())
	for i, f := range r.feeds { // in order, so that the sums do not depend on the cores
		s, err := f.Series, error(nil)
		if f.Load != nil {
			s, err = r.basket.Visit(i)
		}
		if err := cmp.Or(err, r.ctx.Err()); err != nil {
			return err
		}
		r.days.Hold(r.market, s)
		r.basket.Done(i, s)
	}
	return nil
}

func (r *record) metrics() Metrics {
	res, whole := r.result, r.sample(0, r.days.Len())
	whole.NetReturn = Number(res.NetReturn())
	return Metrics{
		Sample:          *whole,
		GrossReturn:     Number(res.GrossReturn()),
		TotalLossReturn: Number(res.Stranded.NetReturn),
		Volatility:      Number(stats.Volatility(r.returns, r.days.PerYear)),
		Sortino:         Number(stats.Sortino(r.returns, r.days.PerYear)),
		Calmar:          Number(stats.Calmar(float64(whole.AnnualReturn), float64(whole.MaxDrawdown))),
		InitialCash:     jsonNumber(res.InitialCash), FinalEquity: jsonNumber(res.FinalEquity),
		Realised: jsonNumber(res.Realised), Unrealised: jsonNumber(res.Unrealised),
		Fees: jsonNumber(res.Fees), Slippage: jsonNumber(res.Slippage),
	}
}

// measure works out the result over the whole run and over each part.
func (r *run) measure() (err error) {
	r.returns = r.days.Returns(nil, r.result.Equity, r.result.InitialCash.Float64())
	r.benchmark, r.setupDays = r.market, r.days.SetupDays(r.result.Trades)
	if r.heldOut = r.days.Len(); !r.InSample {
		if r.heldOut, err = r.days.HeldOut(r.Spec.Validation.OutOfSample); err != nil {
			return err
		}
	}
	other, err := r.Spec.LoadOther(r.Spec.Validation.Benchmark)
	if err != nil {
		return err
	}
	if other != nil {
		r.useBenchmark(other)
	}
	r.report.Metrics = r.metrics()
	r.report.InSample, r.report.OutOfSample = r.sample(0, r.heldOut), r.sample(r.heldOut, r.days.Len())
	r.report.Detail = Detail{
		Spec: r.Spec, Drawn: r.basket.Drawn(), Feeds: r.feeds, Result: r.result,
		Days: r.days.Time, Equity: r.growth(), Benchmark: stats.Curve(r.benchmark), OutOfSampleFrom: r.heldOut,
	}
	e := &r.evidence
	e.Years, e.Timing = r.days.Years(0, r.days.Len()), r.timing(0, r.days.Len())
	for _, day := range r.setupDays {
		number := r.traded[0].TradingDay(r.days.Time[day])
		if e.Setups = append(e.Setups, number); day >= r.heldOut {
			e.HeldOutSetups = append(e.HeldOutSetups, number)
		}
	}
	e.HeldOutTiming, e.Gains = Number(measure.Total(r.timing(r.heldOut, r.days.Len()))), r.gains(float64(r.report.Metrics.Exposure))
	e.WeighSetups(r.days.Numbers(), r.returns, r.result.InitialCash.Float64())
	return nil
}

// timing returns the timing returns of some days, at their own mean exposure.
func (r *record) timing(from, to int) []float64 {
	exposure := stats.Mean(r.days.OnAxis(r.result.Exposure)[r.days.Place(from):r.days.Place(to)])
	return measure.Timing(nil, r.returns[from:to], r.market[from:to], exposure)
}

// growth returns each day's equity over the starting cash. Compounded returns would stop at ruin.
func (r *record) growth() []float64 {
	curve := make([]float64, r.days.Len())
	for day := range curve {
		curve[day] = r.days.OnAxis(r.result.Equity)[r.days.Place(day+1)-1] / r.result.InitialCash.Float64()
	}
	return curve
}

func (r *run) useBenchmark(s *data.Series) {
	r.benchmark, r.report.Data.Benchmark = r.days.Follow(s), s.Symbol
	own, first, last := r.traded[0], s.Time[0], s.Time[s.Len()-1]
	if s.TradingDay(first) > own.TradingDay(r.days.Time[0]) || s.TradingDay(last) < own.TradingDay(r.days.Time[r.days.Len()-1]) {
		r.report.Risk("benchmark-short", msg.New("The benchmark %s covers only %s to %s and counts as flat outside that; give a longer one.",
			s.Symbol, s.FormatTime(first), s.FormatTime(last)))
	}
}

// sample measures the days from from up to but not including to. It is nil if there are none.
func (r *record) sample(from, to int) *Sample {
	if from == to {
		return nil
	}
	res, first, end := r.result, r.days.Place(from), r.days.Place(to)
	start, axis, equity := res.InitialCash.Float64(), r.days.Axis, r.days.OnAxis(res.Equity)
	if first > 0 {
		start = equity[first-1]
	}
	var trades tally
	for i := range res.Trades {
		if t := &res.Trades[i]; t.EntryTime >= axis[first] && t.EntryTime <= axis[end-1] {
			trades.add(t)
		}
	}
	setups := 0
	for _, day := range r.setupDays {
		if from <= day && day < to {
			setups++
		}
	}
	net, exposure := stats.Ratio(equity[end-1], max(start, 0))-1, stats.Mean(r.days.OnAxis(res.Exposure)[first:end])
	winRate := stats.Wilson(trades.wins, trades.count, 0.95)
	s := &Sample{
		From: r.formatTime(axis[first]), To: r.formatTime(axis[end-1]),
		Trades: trades.count, Setups: setups,
		NetReturn: Number(net), AnnualReturn: undefined,
		BuyAndHold:  Number(stats.Compound(r.benchmark[from:to])),
		MaxDrawdown: Number(stats.MaxDrawdown(start, equity[first:end])),
		WinRate:     trades.winRate(), WinRateLow: Number(winRate.Low), WinRateHigh: Number(winRate.High),
		PayoffRatio:  trades.payoffRatio(),
		Sharpe:       Number(stats.Sharpe(r.returns[from:to], r.days.PerYear)),
		TimingSharpe: Number(stats.Sharpe(r.timing(from, to), r.days.PerYear)),
		Exposure:     Number(exposure),
	}
	if years := r.days.Years(from, to); years > 0.98 { // a calendar year lacks its first and last holidays
		s.AnnualReturn = Number(stats.CAGR(net, years))
	}
	if !s.Sharpe.Defined() { // an account that never moved
		s.TimingSharpe = undefined
	}
	return s
}

// tally sums closed trades. One that made nothing after costs is neither a win nor a loss.
type tally struct {
	count, wins, losses int
	won, lost, returns  float64
	net                 exact.Decimal
}

func (s *tally) add(t *backtest.Trade) {
	s.count, s.returns, s.net = s.count+1, s.returns+t.Return(), s.net.Add(t.Net)
	if net := t.Net.Float64(); net > 0 {
		s.wins, s.won = s.wins+1, s.won+net
	} else if net < 0 {
		s.losses, s.lost = s.losses+1, s.lost-net
	}
}

func (s *tally) winRate() Number  { return Number(stats.Ratio(float64(s.wins), float64(s.count))) }
func (s *tally) perTrade() Number { return Number(stats.Ratio(s.returns, float64(s.count))) }

func (s *tally) payoffRatio() Number {
	return Number(stats.Ratio(s.won, float64(s.wins)) / stats.Ratio(s.lost, float64(s.losses)))
}

func (r *record) formatTime(ms int64) string { return r.traded[0].FormatTime(ms) }

func jsonNumber(d exact.Decimal) json.Number { return json.Number(d.String()) }
