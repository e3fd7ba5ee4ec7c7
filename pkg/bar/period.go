package bar

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// Period is the nominal length of a bar in milliseconds, so periods can be compared and multiplied:
// 5 * Minute. Zero means not known.
type Period int64

// The units of a [Period]. Month is the mean Gregorian month, and stands for the calendar month.
const (
	Second Period = 1000
	Minute        = 60 * Second
	Hour          = 60 * Minute
	Day           = 24 * Hour
	Week          = 7 * Day
	Month         = 2629746 * Second
)

var periodUnits = map[string]Period{
	"ms": 1, "s": Second, "sec": Second, "秒": Second,
	"m": Minute, "min": Minute, "分": Minute, "分钟": Minute,
	"h": Hour, "hour": Hour, "小时": Hour,
	"d": Day, "day": Day, "daily": Day, "日": Day, "日线": Day,
	"w": Week, "week": Week, "weekly": Week, "周": Week, "周线": Week,
	"mo": Month, "month": Month, "monthly": Month, "月": Month, "月线": Month,
	"q": 3 * Month, "季": 3 * Month, "季线": 3 * Month, "y": 12 * Month, "年": 12 * Month, "年线": 12 * Month,
}

// ParsePeriod reads a period such as 30s, 5m, 4h, 1d, 1w, 1mo, 30分钟 or 日线.
func ParsePeriod(text string) (Period, error) {
	trimmed := strings.TrimSpace(text)
	name := strings.TrimLeft(trimmed, "0123456789")
	if name == "M" {
		return 0, msg.Errorf("%q is minutes to some programs and months to others; write m for minutes or mo for months", text)
	}
	count, err := int64(1), error(nil)
	if name != trimmed {
		count, err = strconv.ParseInt(strings.TrimSuffix(trimmed, name), 10, 64)
	}
	unit := periodUnits[strings.ToLower(strings.TrimSpace(name))]
	if err != nil || unit == 0 || count < 1 || count > math.MaxInt64/4/int64(unit) {
		return 0, msg.Errorf("%q is not a period; write one such as 30s, 5m, 4h, 1d, 1w or 1mo", text)
	}
	return Period(count) * unit, nil
}

// String returns the form that [ParsePeriod] reads. An hour is written 60m, as Chinese charts name it.
func (p Period) String() string {
	count := func(unit Period, name string) string { return strconv.FormatInt(int64(p/unit), 10) + name }
	switch {
	case p == 0:
		return ""
	case p%Month == 0:
		return count(Month, "mo")
	case p%Week == 0:
		return count(Week, "w")
	case p%Day == 0:
		return count(Day, "d")
	case p%Hour == 0 && p > Hour:
		return count(Hour, "h")
	case p%Minute == 0:
		return count(Minute, "m")
	case p%Second == 0:
		return count(Second, "s")
	}
	return count(1, "ms")
}

// Intraday reports whether p is known and shorter than a day.
func (p Period) Intraday() bool { return 0 < p && p < Day }

// MarshalText implements [encoding.TextMarshaler].
func (p Period) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler]. Empty text is the zero Period.
func (p *Period) UnmarshalText(text []byte) (err error) {
	if *p = 0; len(text) > 0 {
		*p, err = ParsePeriod(string(text))
	}
	return err
}

// DetectPeriod returns the commonest step between ascending times, or 0 if there is no step. A period
// that charts offer counts double, since breaks in trading make odd steps as often as regular ones.
func DetectPeriod(times []int64) Period {
	const stretches, length = 8, 128
	stride, days, steps := max(length, len(times)/stretches), 0, 0
	stretch := func(from int) []int64 { return times[from-1 : min(from+length, len(times))] }
	for from := 1; from < len(times); from += stride {
		days, steps = days+countDays(stretch(from)), steps+len(stretch(from))-1
	}
	if 4*days > 3*steps {
		return Day
	}
	// Equal steps come in runs, so few need the map.
	type run struct {
		step  Period
		count int
	}
	others := make([]run, 0, length)
	for from := 1; from < len(times); from += stride {
		for i, t := range stretch(from)[1:] {
			switch step, n := Period(t-times[from+i-1]), len(others); {
			case isNextDay(step):
			case n > 0 && others[n-1].step == step:
				others[n-1].count++
			default:
				others = append(others, run{step, 1})
			}
		}
	}
	merit, intradayLead := map[Period]int{Day: days}, -days
	for _, other := range others {
		step := nominalStep(other.step)
		if merit[step] += other.count; step.Intraday() {
			intradayLead += 3 * other.count
		} else if step > 0 {
			intradayLead -= other.count
		}
	}
	delete(merit, 0)
	var period Period
	for _, step := range slices.Sorted(maps.Keys(merit)) {
		if step >= Day && intradayLead > 0 { // a quarter of the steps are shorter, so these are nights and weekends
			break
		}
		if step >= Day || Day%step == 0 && step != 45*Minute {
			merit[step] *= 2
		}
		if merit[step] > merit[period] {
			period = step
		}
	}
	if period == 210*Minute { // 11:30 and 15:00: two hours of trading, and lunch
		return 2 * Hour
	}
	return period
}

// nominalStep rounds away what daylight saving, holidays and the lengths of months do to a step.
func nominalStep(step Period) Period {
	days := (step + Day/2) / Day
	switch {
	case step < Day-Hour:
		return max(0, step)
	case days >= 25:
		return (step + Month/2) / Month * Month
	case days >= 6:
		return (days + 3) / 7 * Week
	}
	return Day
}

// Check returns an error if no calendar can cut bars of this length.
func (p Period) Check() error {
	if p <= 0 || p > Day && p%Day != 0 && p%Month != 0 {
		return msg.Errorf("the period %q is neither part of a day nor a whole number of days or months", p)
	}
	return nil
}

// isNextDay reports whether a step may be that between two daily bars, across a weekend or a short holiday.
func isNextDay(step Period) bool { return uint64(step-Day) <= uint64(4*Day) }

// countDays counts such steps between some times, with no branch to mispredict.
//
//go:noinline
func countDays(times []int64) (days int) {
	last := times[0]
	for _, t := range times[1:] {
		if isNextDay(Period(t - last)) {
			days++
		}
		last = t
	}
	return days
}
