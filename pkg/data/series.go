package data

import (
	"cmp"
	"math"
	"sort"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

// Series is the clean bars of one symbol, in strictly ascending time.
type Series struct {
	Info
	Columns
	// Findings says what was repaired, dropped or inferred on the way in.
	Findings []Finding
	// Others is the rest of the market while a strategy runs on the series, and otherwise nil.
	Others Others

	lines       decode.Lines
	firstRow    int // of lines, after a Slice
	headings    decode.Headings
	allHeadings []string // of its file, read or not
	// exchangePreClose says that PreClose is known to be the exchange's, so years with no step had no ex-rights day.
	exchangePreClose bool
	loan             *decode.Loan // of its columns, or nil
}

// New checks plain slices and returns them as a Series, without copying. Volume may be nil. What
// info leaves out is filled in: the period is detected, and the zone and label are the calendar's,
// or else UTC and close.
func New(info Info, c Columns) (*Series, error) {
	if c.Len() == 0 {
		return nil, msg.Errorf("there are no bars")
	}
	if info.HasVolume = info.HasVolume && c.Volume != nil; c.Volume == nil {
		c.Volume = make([]float64, c.Len())
	}
	if err := checkLengths(&c); err != nil {
		return nil, err
	}
	if i := firstFault(&c); i >= 0 {
		if i > 0 && c.Time[i] <= c.Time[i-1] {
			return nil, msg.Errorf("bar %d is not later than the bar before it; sort the bars and remove duplicates", i)
		}
		return nil, msg.Errorf("bar %d is impossible: open %v, high %v, low %v, close %v, volume %v",
			i, c.Open[i], c.High[i], c.Low[i], c.Close[i], c.Volume[i])
	}
	if !inMilliseconds(c.Time) {
		return nil, msg.Errorf("the first time is %d, which is not in Unix milliseconds; convert the times, as time.Time.UnixMilli does", c.Time[0])
	}
	s := &Series{Info: info, Columns: c}
	return s, s.complete()
}

// inMilliseconds reports whether rising times can be Unix milliseconds. Seconds would read as intraday bars
// from before 1973, and finer units as bars from after the year 5000.
func inMilliseconds(times []int64) bool {
	first, last := times[0], times[len(times)-1]
	seconds := first >= 1e8 && last < 1e11 && len(times) > 1 && bar.DetectPeriod(times).Intraday()
	return !seconds && last < 1e14
}

// complete fills in what Info leaves out.
func (s *Series) complete() (err error) {
	if s.Calendar == nil {
		if s.Calendar, err = NewCalendar(Options{Symbol: s.Symbol}); err != nil {
			return err
		}
	}
	s.ZoneAssumed = s.ZoneAssumed || s.Location == nil && s.Calendar.Location() == nil
	s.LabelAssumed = s.LabelAssumed || s.Label == ""
	s.Location = cmp.Or(s.Location, s.Calendar.Location(), time.UTC)
	s.Label = cmp.Or(s.Label, s.Calendar.Label(), LabelClose)
	s.HasST = s.HasST || s.ST != nil
	if s.Period == 0 {
		s.Period = cmp.Or(bar.DetectPeriod(s.Time), Day)
	}
	for i := 0; i < len(s.Volume) && !s.HasVolume; i++ {
		s.HasVolume = s.Volume[i] > 0
	}
	return nil
}

func checkLengths(c *Columns) error {
	even := c.Open != nil && c.High != nil && c.Low != nil && c.Close != nil
	for _, column := range c.Numbers() {
		even = even && (*column == nil || len(*column) == c.Len())
	}
	for _, column := range c.Flags() {
		even = even && (*column == nil || len(*column) == c.Len())
	}
	for _, extra := range c.Extra {
		even = even && len(extra.Values) == c.Len()
	}
	if !even {
		return msg.Errorf("the columns differ in length; each needs one value for each of the %d times", c.Len())
	}
	return nil
}

// firstFault returns the first row that is out of order or impossible, or -1.
func firstFault(c *Columns) int {
	n := c.Len()
	open, high, low, closes, volume := c.Open[:n], c.High[:n], c.Low[:n], c.Close[:n], c.Volume[:n]
	last := int64(math.MinInt64)
	for i, t := range c.Time {
		if t <= last || !sound(open[i], high[i], low[i], closes[i], volume[i]) {
			return i
		}
		last = t
	}
	return -1
}

// sound reports whether the numbers are finite and the high and low span the bar. NaN fails.
func sound(open, high, low, closing, volume float64) bool {
	return low <= open && open <= high && low <= closing && closing <= high &&
		volume >= 0 && high-low+volume <= math.MaxFloat64
}

// Slice returns the bars from from up to but not including to, sharing their memory and findings.
func (s *Series) Slice(from, to int) *Series {
	out := *s
	out.Columns = s.Columns.Slice(from, to)
	if out.firstRow += from; from > 0 {
		out.Earlier = nil // they no longer lead up to the first bar
	}
	return &out
}

// Line returns the line of the file that bar i came from, or its record in a file that has no
// lines, counting from 1. It is 0 for bars that were not read from a file.
func (s *Series) Line(i int) int { return s.lines.Of(s.firstRow + i) }

// Headings returns the heading in the file of each field that was read, by names such as "time", "clock",
// "close" and "symbol". It must not be changed.
func (s *Series) Headings() map[string]string { return s.headings }

// ClosedBy returns the number of bars that have closed at the time t.
func (s *Series) ClosedBy(t int64) int {
	return sort.Search(s.Len(), func(i int) bool { return s.Closes(s.Time[i]) > t })
}

// Bars implements [bar.Series].
func (s *Series) Bars() (*Info, *Columns) { return &s.Info, &s.Columns }

// splitDays returns where each trading day starts, and then where the series ends.
func (s *Series) splitDays() []bar.DayStart { return s.SplitDays(s.Time) }

// firstOn returns the first bar, from a given one on, whose trading day is not before day; or else the number of bars.
func (s *Series) firstOn(day int64, from int) int {
	isOn := func(ahead int) bool { return int64(s.TradingDay(s.Time[from+ahead])) >= day }
	switch left := s.Len() - from; {
	case left == 0 || isOn(0):
		return from
	case !isOn(left - 1):
		return s.Len()
	default:
		return from + sort.Search(left, isOn)
	}
}
