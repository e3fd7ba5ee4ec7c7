package tabular

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
)

const noDay = math.MinInt64

// Day returns a cell of a column of times as a date, in days from 1970-01-01.
func (r Row) Day(column string) (int64, error) {
	c := &r.table.columns[r.index(column)]
	for _, text := range c.times[len(c.days):] {
		day, ok := literal.ParseDay(text)
		if !ok {
			day = noDay
		}
		c.days = append(c.days, day)
	}
	if c.timeOf == nil || c.days[c.timeOf[r.at]] == noDay {
		return 0, msg.Errorf("%.40q is not a date; write it as 2024-10-01", r.Get(column))
	}
	return c.days[c.timeOf[r.at]], nil
}

// respell rewrites the times among values that need the rest of the file to be read, such as 03/04/2024
// and a spreadsheet's count of days, with the year first. It returns the index of any fault.
func (t *table) respell(values []string) (at int, err error) {
	f := literal.StampFormat{From1904: t.from1904}
	if slices.ContainsFunc(values, func(value string) bool { return f.Parse([]byte(value)).Kind == literal.OpenOrder }) {
		// Rows may be in any order, so their sequence is no evidence; any column of times is.
		if example, ok := f.SettleOrder(t.allTimes); literal.IsDotted(example) {
			f.Order = "dmy"
		} else if !ok || example != nil {
			at = max(0, slices.Index(values, string(example)))
			return at, msg.Errorf("the date %q may have its day or its month first, and nothing settles it; write the year first, as in 2024-03-04", example)
		}
	}
	for i, value := range values {
		switch s := f.Parse([]byte(value)); {
		case s.Kind == literal.RuinedStamp:
			return i, msg.Errorf("the time %q was rounded by a spreadsheet and cannot be recovered; export the file again, and do not save it from a spreadsheet", value)
		case s.Kind == literal.OffsetStamp:
			values[i] = time.UnixMilli(s.Ms).In(literal.FixedZone(int(s.Offset))).Format(time.RFC3339Nano)
		case s.Wall():
			values[i] = formatWall(s.Ms, strings.Contains(value, ":"))
		case isEndless(value):
			values[i] = ""
		}
	}
	return 0, nil
}

// isEndless reports whether a cell is one of the far dates that databases write for none.
func isEndless(value string) bool {
	return slices.Contains([]string{"9999-12-31", "9999/12/31", "99991231", "2999-12-31", "29991231"}, value)
}

func formatWall(ms int64, timed bool) string {
	if !timed && ms%zone.Day == 0 {
		return time.UnixMilli(ms).UTC().Format(time.DateOnly)
	}
	return time.UnixMilli(ms).UTC().Format("2006-01-02 15:04:05.999")
}

func (t *table) allTimes(yield func([]byte) bool) {
	for row := range t.rows {
		for k, c := range t.form.Columns {
			for _, place := range t.places[k] {
				if c.Kind == Time && !yield([]byte(t.cell(row, place))) {
					return
				}
			}
		}
	}
}

// isClockHeading reports whether a column that stands beside one of dates may hold times of day.
func isClockHeading(heading string) bool {
	return strings.Contains(key(heading), "time") || strings.Contains(heading, "时间")
}

// joinClocks adds each time of day to its date. A cell that has a date of its own replaces it.
func (t *table) joinClocks(dates, clocks []string) (at int, err error) {
	f := literal.StampFormat{From1904: t.from1904}
	for _, clock := range clocks { // 93500 is 09:35:00, and so 935 beside it is 00:09:35
		if n := literal.LeadingDigits([]byte(clock)); n == len(clock) && n <= 9 && f.Parse([]byte(clock)).Kind != literal.WallStamp {
			f.ClockDigits = max(f.ClockDigits, literal.ClockWidth(n))
		}
	}
	own := slices.Clone(clocks)
	if at, err := t.respell(own); err != nil {
		return at, err
	}
	for i, clock := range clocks {
		s, date := f.Parse([]byte(clock)), f.Parse([]byte(dates[i]))
		ms, isClock := f.ParseClock([]byte(clock))
		switch {
		case clock == "":
		case isClock && s.Kind != literal.WallStamp && own[i] != dates[i] && date.Kind == literal.WallStamp:
			dates[i] = formatWall(zone.FloorDiv(date.Ms, zone.Day)*zone.Day+ms, true)
		case isClock && own[i] != dates[i] && s.Kind != literal.WallStamp && dates[i] != "": // the date is at fault
		case s.Kind == literal.NotAStamp && !strings.ContainsAny(clock, "-/") && dates[i] != "":
			return i, msg.Errorf("%q is not a time of day; write it as 09:35 or 09:35:00", clock)
		default:
			dates[i] = cmp.Or(own[i], dates[i])
		}
	}
	return 0, nil
}
