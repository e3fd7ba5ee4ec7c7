package measure

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// Year is the length of a year in milliseconds.
const Year = 365.25 * float64(data.Day)

// MinDays is the least for which a daily Sharpe ratio has a usable distribution.
const MinDays = 20

// Days groups the bars of some series by trading day, from data.from on. With bars longer than a day, a
// "day" is one bar. It depends on their times alone, so it also serves their shuffles.
type Days struct {
	Axis    []int64 // every time at which one of the series has a bar
	Time    []int64 // of each day's last bar
	PerYear float64

	info    data.Info
	ends    []int32 // each day's last place on Axis
	symbols int
	listed  []int32 // the number of symbols between their first and last bar, on each day
}

// dayRun is one symbol's bars on one day: those from first up to but not including end.
type dayRun struct{ day, first, end int32 }

// Axis returns every time at which one of series has a bar, in order. An account keeps its record on it.
func Axis(series []*data.Series) []int64 {
	axis := series[0].Time
	for _, s := range series[1:] {
		axis = bar.UnionOf(axis, s.Time)
	}
	return axis
}

// NewDays groups series, which need no prices.
func NewDays(series ...*data.Series) *Days {
	axis := Axis(series)
	axis = axis[FirstTraded(&data.Series{Info: series[0].Info, Columns: data.Columns{Time: axis}}):]
	d := &Days{Axis: axis, info: series[0].Info, symbols: len(series)}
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
	case d.info.Calendar != nil && strings.HasPrefix(d.info.Calendar.Market(), "cn-"):
		d.PerYear = 243
	default:
		d.PerYear = 252
	}
	d.listed = make([]int32, len(d.Time))
	for _, s := range series {
		for day, last := d.Before(s.Time[FirstTraded(s)]), d.Before(s.Time[s.Len()-1]); day <= last; day++ {
			d.listed[day]++
		}
	}
	return d
}

// runs yields the days of s.
func (d *Days) runs(s *data.Series) iter.Seq[dayRun] {
	return func(yield func(dayRun) bool) {
		first := FirstTraded(s)
		for day, end := d.Before(s.Time[first]), first; end < s.Len(); first = end {
			for s.Time[first] > d.Time[day] {
				day++
			}
			for end < s.Len() && s.Time[end] <= d.Time[day] {
				end++
			}
			if !yield(dayRun{int32(day), int32(first), int32(end)}) {
				return
			}
		}
	}
}

// OnAxis returns the part of an account's curve that lies on Axis.
func (d *Days) OnAxis(curve []float64) []float64 { return curve[len(curve)-len(d.Axis):] }

// HeldOut returns the first day that is out of sample, or Len if none is. The boundary moves back to the
// start of its trading day.
func (d *Days) HeldOut(split spec.Split) (int, error) {
	if split.Date != "" {
		from, err := d.info.ParseTime(split.Date)
		if err != nil {
			return 0, &setting.Error{Key: "validation.out_of_sample", Cause: err}
		}
		return d.Before(from), nil
	}
	place := len(d.Axis) - int(split.Share*float64(len(d.Axis))+0.5)
	if place >= len(d.Axis) || d.Before(d.Axis[place]) == 0 {
		return d.Len(), nil
	}
	return d.Before(d.Axis[place]), nil
}

// Len returns the number of days.
func (d *Days) Len() int { return len(d.Time) }

// Numbers returns each day as a trading day since 1970.
func (d *Days) Numbers() []int32 {
	numbers := make([]int32, d.Len())
	for i, t := range d.Time {
		numbers[i] = d.info.TradingDay(t)
	}
	return numbers
}

// Before returns the number of days that end before t.
func (d *Days) Before(t int64) int {
	n, _ := slices.BinarySearch(d.Time, t)
	return n
}

// Place returns the place on Axis of a day's first bar. day may be Len.
func (d *Days) Place(day int) int {
	if day == 0 {
		return 0
	}
	return int(d.ends[day-1]) + 1
}

// Years returns the calendar time that the days from from up to but not including to cover.
func (d *Days) Years(from, to int) float64 {
	start := d.Axis[0]
	if from > 0 {
		start = d.Time[from-1]
	}
	return float64(d.Time[to-1]-start) / Year
}

// Returns appends to dst the daily returns of an equity curve that started at cash.
func (d *Days) Returns(dst, equity []float64, cash float64) []float64 {
	equity, last := d.OnAxis(equity), cash
	for _, end := range d.ends {
		change := 0.0
		if last > 0 { // a ruined account has no return
			change = equity[end]/last - 1
		}
		dst, last = append(dst, change), equity[end]
	}
	return dst
}

// Hold adds to returns, which has a place for each day, the share of s in holding all the series: from the
// first close, without costs, in equal parts restored daily, each from its first bar to its last.
func (d *Days) Hold(returns []float64, s *data.Series) {
	s = rolled(s)
	first := FirstTraded(s)
	times, ends := s.Time, d.Time
	day, last := d.Before(times[first]), Adjusted(s, s.Close, first)
	for i := first; i < len(times); i++ {
		for times[i] > ends[day] {
			day++
		}
		if i+1 == len(times) || times[i+1] > ends[day] {
			price := Adjusted(s, s.Close, i)
			returns[day] += (price/last - 1) / float64(d.listed[day])
			last = price
		}
	}
}

// Follow returns the daily returns of another series, by its last close of each day.
func (d *Days) Follow(other *data.Series) []float64 {
	other = rolled(other)
	returns, next, last := make([]float64, d.Len()), 0, 0.0
	for day, t := range d.Time {
		for next < other.Len() && other.TradingDay(other.Time[next]) <= d.info.TradingDay(t) {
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

// Total returns the sum of timing returns, or NaN if there are none.
func Total(timing []float64) float64 { return stats.Mean(timing) * float64(len(timing)) }

// Score is a trial's yearly timing Sharpe, NaN if it never traded.
type Score struct{ InSample, Whole float64 }

// Daily scores results, and reuses its memory from one to the next.
type Daily struct{ returns, timing []float64 }

// Score compares a result with the returns of holding what it traded. Days before heldOut are in sample.
func (d *Daily) Score(days *Days, res *backtest.Result, market []float64, heldOut int) Score {
	d.returns = days.Returns(d.returns[:0], res.Equity, res.InitialCash.Float64())
	until := func(day int) float64 {
		d.timing = Timing(d.timing[:0], d.returns[:day], market, stats.Mean(days.OnAxis(res.Exposure)[:days.Place(day)]))
		return stats.Sharpe(d.timing, days.PerYear)
	}
	return Score{until(heldOut), until(days.Len())}
}

// ZeroIfNaN returns x, or 0 for what is undefined.
func ZeroIfNaN(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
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
		repeated := legs[leg] || d.symbols > 1 && days[day]
		if legs[leg] = true; repeated || t.Standing {
			continue
		}
		days[day], entered = true, append(entered, day)
	}
	return entered
}
