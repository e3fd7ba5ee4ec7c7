package data

import (
	"cmp"
	"slices"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

// orderTimes makes the times true instants in ascending order, and settles the period.
func (c *cleaner) orderTimes() error {
	t, s := c.table, c.series
	if err := t.CheckPieces(piecePeriod); err != nil {
		return err
	}
	c.toInstants()
	if !c.dated {
		c.restampMornings()
	}
	detected := Period(0)
	if !c.dated { // the stamps may have moved
		c.rising = isRising(t.Time)
	}
	if !c.rising && !slices.IsSorted(t.Time) {
		rows := c.sortedRows()
		sorted := make([]int64, len(rows))
		for k, i := range rows {
			sorted[k] = t.Time[i]
		}
		detected = bar.DetectPeriod(sorted)
		c.settlePeriod(detected)
		c.reportDisorder()
		t.Select(rows)
	} else {
		detected = bar.DetectPeriod(t.Time)
		c.settlePeriod(detected)
	}
	if stated := c.options.Period; stated != 0 && detected != 0 && detected*3 <= stated {
		return &decode.Error{File: t.File, Cause: msg.Errorf(
			"data.period is %s, but the bars are %s apart; remove the key, and resample with levels or \"chanlun data convert --to\"", stated, detected)}
	} else if stated != 0 && detected >= 3*stated && t.Len() >= 20 {
		s.addFinding(KindLayout, Warning, msg.New("data.period is %s, and was followed, but most bars are %s apart", stated, detected))
	}
	if s.Period >= Day && !c.dated {
		c.toMidnights()
		c.rising = false
	}
	return nil
}

// isRising reports whether each time is known, and later than the one before.
func isRising(times []int64) bool {
	last := int64(decode.NoTime)
	for _, t := range times {
		if t <= last {
			return false
		}
		last = t
	}
	return true
}

func areMidnights(walls []int64) bool {
	return !slices.ContainsFunc(walls, func(wall int64) bool { return wall%zone.Day != 0 })
}

// piecePeriod returns the period of one of several files, or 0 if it is too short to tell.
func piecePeriod(times []int64) int64 {
	if len(times) < 5 {
		return 0
	}
	return int64(bar.DetectPeriod(slices.Sorted(slices.Values(times))))
}

func (c *cleaner) settlePeriod(detected Period) {
	s := c.series
	if s.Period = cmp.Or(s.Period, detected); s.Period != 0 {
		return
	}
	if s.Period = Day; c.table.Len() > 0 && zone.Of(s.Location).Wall(c.table.Time[0])%zone.Day != 0 {
		s.Period = Minute
	}
}

// toInstants turns the table oldest first, reads its clock in the data's zone, and gives futures
// night bars their calendar dates.
func (c *cleaner) toInstants() {
	t, s := c.table, c.series
	z, last := zone.Of(s.Location), int64(decode.NoTime)
	if c.dated = readOwnClock(t, last) && t.Zone == s.Location; t.Wall && t.MaybeUTC && c.fitsAsUTC() {
		t.Wall = false
		s.addFinding(KindLayout, Note, msg.New("the file's INT96 times name no zone, and were read as UTC, since only then do they fit the market's days and hours"))
	}
	wall := func(i int) int64 { return t.Time[i] }
	if !t.Wall {
		wall = func(i int) int64 { return z.Wall(t.Time[i]) }
	}
	sorted := c.rising && t.Wall || slices.IsSorted(t.Time)
	if !sorted {
		c.turnNewestFirst(wall)
	}
	byTradingDay := c.options.NightDates == "trading-day"
	if c.options.NightDates == "" && (s.Calendar.Hours().Nights || !sorted && s.Calendar.Market() == "plain") {
		if byTradingDay = datedByTradingDay(t.Len(), wall); byTradingDay {
			s.addFinding(KindLayout, Note, msg.New("night bars carry the date of their trading day, and were given their calendar dates"))
		}
	}
	if t.Wall && s.Location != time.UTC {
		c.dated = readClock(z, t, sorted, last)
	}
	if byTradingDay {
		s.Calendar.FromTradingDates(t.Time, s.Location)
		c.dated = false
	}
}

// fitsAsUTC reports whether the table's times fall on the market's midnights or in its hours if they are
// UTC, and less often if they are on its own clock.
func (c *cleaner) fitsAsUTC() bool {
	s, z := c.series, zone.Of(c.series.Location)
	count := func(instant func(int64) int64) int {
		midnights, inHours := 0, 0
		for _, i := range sampleRows(c.table.Len(), hoursSample) {
			t := instant(c.table.Time[i])
			if z.Wall(t)%zone.Day == 0 {
				midnights++
			}
			if s.Calendar.Hours().Scheduled {
				if _, ok := s.SessionEnd(t-1, t+1, 0); ok {
					inHours++
				}
			}
		}
		return max(midnights, inHours)
	}
	asUTC := count(func(t int64) int64 { return t })
	return asUTC > count(z.Instant) && asUTC*2 > min(c.table.Len(), hoursSample)
}

// readOwnClock makes instants of wall times whose zone the file states. last is the instant before them.
func readOwnClock(t *decode.Table, last int64) (dated bool) {
	if !t.Wall || t.Zone == nil {
		return false
	}
	t.Wall = false
	return readClock(zone.Of(t.Zone), t, false, last)
}

// readClock turns wall times into instants, which come after last. sorted says that they are known to be
// in order. It reports true only if all are midnights.
func readClock(z *zone.Table, t *decode.Table, sorted bool, last int64) (dated bool) {
	times := t.Time
	if len(times) > 0 && (sorted || slices.IsSorted(times)) && times[0] != decode.NoTime {
		if offset, steady := z.Steady(times[0]-zone.Day, times[len(times)-1]+2*zone.Day); steady {
			dated = t.Dates || areMidnights(times)
			for i := range times {
				times[i] -= offset
			}
			return dated
		}
	}
	for i, wall := range times {
		last = instantAfter(z, wall, last)
		times[i] = last
	}
	return false
}

// instantAfter returns the instant at which the clock shows wall. In the hour that repeats when
// daylight saving ends, it is the second such instant if the first has passed.
func instantAfter(z *zone.Table, wall, last int64) int64 {
	t := z.Instant(wall)
	if t <= last && t+zone.Hour > last && z.Wall(t+zone.Hour) == wall {
		return t + zone.Hour
	}
	return t
}

// turnNewestFirst reverses the table, or each file of a joined one, if it runs backwards.
func (c *cleaner) turnNewestFirst(wall func(int) int64) {
	rows, turned := rowNumbers(c.table.Len()), false
	end := len(rows)
	for _, piece := range slices.Backward(append([]decode.Piece{{}}, c.table.Pieces...)) {
		balance := 0
		for i := piece.Row + 1; i < end; i++ {
			if a, b := wall(i-1), wall(i); !crossesNight(a, b) && !crossesNight(b, a) {
				balance += cmp.Compare(b, a)
			}
		}
		if balance < 0 {
			slices.Reverse(rows[piece.Row:end])
			turned = true
		}
		end = piece.Row
	}
	if turned {
		c.table.Select(rows)
		c.series.addFinding(KindLayout, Note, msg.New("the file runs newest first, and was reversed"))
	}
}

// Chinese futures do not trade between these hours of the day.
const afternoonEnd, eveningBegins = 16 * zone.Hour, 20 * zone.Hour

func dateAndClock(wall int64) (day, clock int64) {
	day = zone.FloorDiv(wall, zone.Day)
	return day, wall - day*zone.Day
}

// crossesNight reports whether a is in the evening and b earlier on the same date.
func crossesNight(a, b int64) bool {
	dayA, clockA := dateAndClock(a)
	dayB, clockB := dateAndClock(b)
	return dayA == dayB && clockA >= eveningBegins && clockB <= afternoonEnd
}

// datedByTradingDay reports whether night bars carry the next trading day's date. Such a file steps
// from an evening back to the morning of the same date or, if someone has sorted it, has bars in the
// small hours of Mondays and never of Saturdays.
func datedByTradingDay(n int, wall func(int) int64) bool {
	var back, forward, mondays, saturdays int
	for i := range n {
		now := wall(i)
		day, clock := dateAndClock(now)
		switch {
		case clock > afternoonEnd && clock < eveningBegins:
			return false
		case i > 0 && crossesNight(wall(i-1), now):
			back++
		case i > 0 && crossesNight(now, wall(i-1)):
			forward++
		}
		if weekday := zone.Weekday(day); weekday == time.Saturday {
			saturdays++
		} else if weekday == time.Monday && clock > 0 && clock <= 3*zone.Hour {
			mondays++
		}
	}
	return back > forward || mondays > 0 && saturdays == 0 && forward > 0
}

func (c *cleaner) sortedRows() []int32 {
	times := c.table.Time
	rows := rowNumbers(len(times))
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(a, b)) })
	return rows
}

func (c *cleaner) reportDisorder() {
	t, s := c.table, c.series
	for i := 1; i < t.Len(); i++ {
		if t.Time[i] >= t.Time[i-1] {
			continue
		}
		before, _ := t.Locate(t.Lines.Of(i - 1))
		if file, _ := t.Locate(t.Lines.Of(i)); file == before { // files may overlap
			c.note(c.options.disorderRule(), i, func() msg.Text {
				return msg.New("%s comes after %s", s.FormatTime(t.Time[i]), s.FormatTime(t.Time[i-1]))
			})
		}
	}
}

// toMidnights stamps daily and longer bars at the midnight that starts their date.
func (c *cleaner) toMidnights() {
	t, s := c.table, c.series
	z := zone.Of(s.Location)
	dates := z
	for _, location := range []*time.Location{time.UTC, cmp.Or(t.Zone, time.UTC)} { // their midnight is a date, wherever the market is
		if own := zone.Of(location); !t.Wall && !slices.ContainsFunc(t.Time, func(ms int64) bool { return own.Wall(ms)%zone.Day != 0 }) {
			dates = own
		}
	}
	shift := int64(0)
	if !t.Wall && startsOnSundays(t.Time, dates) {
		shift = 1
		s.addFinding(KindLayout, Warning, msg.New(
			"in %s the daily bars fall on Sunday to Thursday, so each was given the next date; set data.timezone to the market's zone", s.Location))
	}
	for i, ms := range t.Time {
		if wall := dates.Wall(ms); wall%zone.Day != 0 || dates != z {
			t.Time[i] = z.Instant((zone.FloorDiv(wall, zone.Day) + shift) * zone.Day)
		}
	}
}

// startsOnSundays reports whether daily bars are stamped late on the evening before their weekday,
// as midnight in Shanghai is when read in UTC.
func startsOnSundays(times []int64, z *zone.Table) bool {
	var count [7]int
	for _, ms := range times {
		day, clock := dateAndClock(z.Wall(ms))
		if count[zone.Weekday(day)]++; clock < 12*zone.Hour {
			return false
		}
	}
	return count[time.Sunday] > 0 && count[time.Monday] > 0 && (count[time.Friday]+count[time.Saturday])*4 < count[time.Sunday]
}
