// Package measure turns an account's bar-by-bar record into the daily series that statistics work on.
package measure

import (
	"slices"
	"time"

	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// Year is the length of a year in milliseconds.
const Year = 365.25 * float64(data.Day)

// Days groups the bars of some series by trading day. With bars longer than a day, a "day" is one
// bar. It depends on their times alone, so it also serves their shuffles.
type Days struct {
	Time    []int64 // of each day's last bar
	PerYear float64

	start   int64      // time of the first bar
	ends    []int32    // each day's last place on the account's time axis
	symbols [][]dayRun // each symbol's days
	listed  []int32    // the number of symbols between their first and last bar, on each day
}

// dayRun is one symbol's bars on one day: those from first up to but not including end.
type dayRun struct{ day, first, end int32 }

// Axis returns every time at which one of series has a bar, in order. An account keeps its record on it.
func Axis(series []*data.Series) []int64 {
	axis := series[0].Time
	for _, s := range series[1:] {
		if !slices.Equal(axis, s.Time) {
			axis = slices.Concat(axis, s.Time)
			slices.Sort(axis)
			axis = slices.Compact(axis)
		}
	}
	return axis
}

// NewDays groups series, whose [Axis] is axis.
func NewDays(series []*data.Series, axis []int64) *Days {
	d := &Days{start: axis[0]}
	var weekends int
	for i, next := 0, series[0].TradingDay(axis[0]); i < len(axis); i++ {
		day := next
		if i+1 < len(axis) {
			next = series[0].TradingDay(axis[i+1])
		}
		if i+1 == len(axis) || next != day {
			d.Time, d.ends = append(d.Time, axis[i]), append(d.ends, int32(i))
			if weekday := time.Unix(int64(day)*86400, 0).UTC().Weekday(); weekday == time.Saturday || weekday == time.Sunday {
				weekends++
			}
		}
	}
	switch period := series[0].Period; {
	case period > data.Day:
		d.PerYear = Year / float64(period)
	case weekends*4 > len(d.Time):
		d.PerYear = 365
	case weekends*8 > len(d.Time): // as for currencies, whose week opens on Sunday evening
		d.PerYear = 313
	default:
		d.PerYear = 252
	}
	d.listed = make([]int32, len(d.Time))
	for _, s := range series {
		runs := d.runs(s)
		d.symbols = append(d.symbols, runs)
		for day := runs[0].day; day <= runs[len(runs)-1].day; day++ {
			d.listed[day]++
		}
	}
	return d
}

func (d *Days) runs(s *data.Series) []dayRun {
	runs, day := make([]dayRun, 0, min(len(d.Time), s.Len())), 0
	for i, t := range s.Time {
		if i > 0 && t <= d.Time[day] {
			runs[len(runs)-1].end++
			continue
		}
		for t > d.Time[day] {
			day++
		}
		runs = append(runs, dayRun{int32(day), int32(i), int32(i + 1)})
	}
	return runs
}

// Len returns the number of days.
func (d *Days) Len() int { return len(d.Time) }

// Before returns the number of days that end before t.
func (d *Days) Before(t int64) int {
	n, _ := slices.BinarySearch(d.Time, t)
	return n
}

// Place returns the place on the account's time axis of a day's first bar. day may be Len.
func (d *Days) Place(day int) int {
	if day == 0 {
		return 0
	}
	return int(d.ends[day-1]) + 1
}

// Years returns the calendar time that the days from from up to but not including to cover.
func (d *Days) Years(from, to int) float64 {
	start := d.start
	if from > 0 {
		start = d.Time[from-1]
	}
	return float64(d.Time[to-1]-start) / Year
}

// Returns appends to dst the daily returns of an equity curve that started at cash.
func (d *Days) Returns(dst, equity []float64, cash float64) []float64 {
	last := cash
	for _, end := range d.ends {
		change := 0.0
		if last > 0 { // a ruined account has no return
			change = equity[end]/last - 1
		}
		dst, last = append(dst, change), equity[end]
	}
	return dst
}

// Benchmark appends to dst the daily returns of holding series, from the first close, without costs.
// Several are held in equal parts, restored daily, each from its first bar to its last.
func (d *Days) Benchmark(dst []float64, series []*data.Series) []float64 {
	dst = append(dst, make([]float64, d.Len())...)
	returns := dst[len(dst)-d.Len():]
	for k, s := range series {
		s = rolled(s)
		last := Adjusted(s, s.Close, 0)
		for _, run := range d.symbols[k] {
			price := Adjusted(s, s.Close, int(run.end-1))
			returns[run.day] += (price/last - 1) / float64(d.listed[run.day])
			last = price
		}
	}
	return dst
}

// Follow returns the daily returns of another series, by its last close of each of own's trading days.
func (d *Days) Follow(own data.Info, other *data.Series) []float64 {
	other = rolled(other)
	returns, next, last := make([]float64, d.Len()), 0, 0.0
	for day, t := range d.Time {
		for next < other.Len() && other.TradingDay(other.Time[next]) <= own.TradingDay(t) {
			next++
		}
		if next == 0 {
			continue
		}
		price := Adjusted(other, other.Close, next-1)
		if last > 0 {
			returns[day] = price/last - 1
		}
		last = price
	}
	return returns
}

// Adjusted returns bar i of one of s's price columns, adjusted for ex-rights days.
func Adjusted(s *data.Series, prices []float64, i int) float64 {
	return prices[i] * s.FactorAt(i)
}

// rolled returns s with a Factor that also closes the gap at each marked roll, which nobody earns.
func rolled(s *data.Series) *data.Series {
	if s.Roll == nil {
		return s
	}
	held, scale := *s, 1.0
	held.Factor = make([]float64, s.Len())
	for i := range held.Factor {
		if i > 0 && s.Roll[i] {
			scale *= Adjusted(s, s.Close, i-1) / Adjusted(s, s.Open, i)
		}
		if held.Factor[i] = scale; s.Factor != nil {
			held.Factor[i] *= s.Factor[i]
		}
	}
	return &held
}

// Timing appends to dst what returns made beyond holding a constant exposure to the benchmark.
func Timing(dst, returns, benchmark []float64, exposure float64) []float64 {
	for i, r := range returns {
		dst = append(dst, r-exposure*benchmark[i])
	}
	return dst
}

// Daily holds the daily series of a rerun, and reuses their memory for the next.
type Daily struct {
	Market          []float64 // from [Days.Benchmark]
	returns, timing []float64
}

// TimingSharpe returns the yearly Sharpe ratio of a result's timing return.
func (d *Daily) TimingSharpe(days *Days, res *backtest.Result) float64 {
	d.returns = days.Returns(d.returns[:0], res.Equity, res.InitialCash.Float64())
	d.timing = Timing(d.timing[:0], d.returns, d.Market, stats.Mean(res.Exposure))
	return stats.Sharpe(d.timing, days.PerYear)
}

// Setups counts the trades that are separate evidence, in all and among those entered on or after
// the day heldOut.
func (d *Days) Setups(trades []backtest.Trade, heldOut int) (all, outOfSample int) {
	days := d.SetupDays(trades)
	for _, day := range days {
		if day >= heldOut {
			outOfSample++
		}
	}
	return len(days), outOfSample
}

// SetupDays returns the day of entry of each trade that is separate evidence. Retries on one leg
// count once, and so do a portfolio's entries on one day.
func (d *Days) SetupDays(trades []backtest.Trade) (entered []int) {
	type setup struct {
		feed   int
		leg    int32
		action backtest.Action
	}
	legs, days := map[setup]bool{}, map[int]bool{}
	for i := range trades {
		t := &trades[i]
		leg, day := setup{t.Feed, t.Signal.Setup, t.Signal.Action}, d.Before(t.EntryTime)
		repeated := legs[leg] || len(d.symbols) > 1 && days[day]
		if legs[leg] = true; repeated || t.Standing {
			continue
		}
		days[day], entered = true, append(entered, day)
	}
	return entered
}
