package data

import (
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
)

const (
	longestHoliday = 15 // in weekdays; the Spring Festival shut Shanghai for 13 in 1999
	shortestBreak  = 15 * zone.Minute
)

func (in *inspector) checkMissingBars() {
	missing := in.dueBetween
	if in.calendar.IsPlain() {
		missing = in.usualBetween()
	}
	for i := 1; i < in.Len(); i++ {
		if in.Time[i]-in.Time[i-1] <= int64(in.Period) {
			continue
		}
		if n := missing(i); n > 0 {
			in.report(i, KindMissingBars, Warning, n, func() msg.Text {
				return msg.New("bars missing between %s and %s: %d", in.timeOf(i-1), in.timeOf(i), n)
			})
		}
	}
}

// dueBetween counts the bars that the calendar expects between bar i and the one before.
func (in *inspector) dueBetween(i int) int {
	// Nothing trades during the closing auction, and many vendors give its minutes no bars.
	const auctionFrom, auctionTo = 14*zone.Hour + 57*zone.Minute, 15 * zone.Hour
	before, after := in.Time[i-1], in.Time[i]
	if in.calendar.IsAShare() && after-before <= auctionTo-auctionFrom {
		if clock := in.Clock(in.Closes(before)); clock >= auctionFrom && clock < auctionTo {
			return 0
		}
	}
	return in.Skipped(before, after)
}

// usualBetween stands in for dueBetween where the hours are not known. Unless the series trades round
// the clock, it expects only the times of day that nearly every day has, between two bars of one day.
func (in *inspector) usualBetween() func(i int) int {
	period := int64(in.Period)
	if in.roundTheClock() {
		return func(i int) int { return int((in.Time[i]-in.Time[i-1]+period/2)/period) - 1 }
	}
	days := len(in.days) - 1
	if !in.Period.Intraday() {
		return func(int) int { return 0 }
	}
	in.reportFile(KindHours, Note, 0, msg.New("the plain market has no hours, so the zone and label were not checked, and missing bars only within a day; set market.preset"))
	if days < 3 || in.Period < Second {
		return func(i int) int { // too little to learn from: count only what is too short for a break
			if hole := in.Time[i] - in.Time[i-1] - period; hole < shortestBreak {
				return int(hole / period)
			}
			return 0
		}
	}
	slotOf := func(i int) int64 { return int64(in.TimeSlot(in.Time[i])) / period }
	seen := make([]int, zone.Day/period+1)
	for i := range in.Time {
		seen[slotOf(i)]++
	}
	return func(i int) (count int) {
		if in.TradingDay(in.Time[i]) != in.TradingDay(in.Time[i-1]) {
			return 0
		}
		for slot, end := slotOf(i-1)+1, slotOf(i); slot < end; slot++ {
			if (seen[slot]+1)*10 >= days*9 {
				count++
			}
		}
		return count
	}
}

// roundTheClock reports whether the bars fill nine tenths of the time that they span, which no
// market with nights or weekends off does for long.
func (in *inspector) roundTheClock() bool {
	span := in.Time[in.Len()-1] - in.Time[0]
	return in.Period <= Day && span > 14*zone.Day && int64(in.Len())*int64(in.Period) > span/10*9
}

// checkAbsentDays reports trading days that have no bar.
func (in *inspector) checkAbsentDays() {
	c := in.calendar
	if in.Period > Day || !in.hours.Scheduled && (!c.IsPlain() || in.roundTheClock()) {
		return // checkMissingBars has counted them
	}
	maybeHolidays, firstBar := 0, 0
	for k := 1; k < len(in.days)-1; k++ {
		before, after := in.days[k-1].Day, in.days[k].Day
		if after == before+1 {
			continue
		}
		absent, known := in.weekdaysBetween(before, after)
		switch i := in.days[k].Bar; {
		case known > 0:
			in.report(i, KindSuspension, Warning, known, func() msg.Text {
				return msg.New("a suspension, or lost data, between %s and %s; trading days without bars: %d", formatDay(before), formatDay(after), known)
			})
		case absent > longestHoliday:
			in.report(i, KindSuspension, Note, absent, func() msg.Text {
				return msg.New("%d weekdays between %s and %s have no bars, which is longer than any holiday: a suspension, or lost data", absent, formatDay(before), formatDay(after))
			})
		case absent > 0:
			if maybeHolidays += absent; firstBar == 0 {
				firstBar = i
			}
		}
	}
	if maybeHolidays > 0 {
		in.report(firstBar, KindAbsentDays, Note, maybeHolidays, func() msg.Text {
			return msg.New("weekdays without bars: %d, first before %s; data.holidays or data.reference would tell holidays from suspensions and lost days", maybeHolidays, in.timeOf(firstBar))
		})
	}
	in.checkAbsentNights()
}

// weekdaysBetween counts the weekdays strictly between two days that are not listed holidays, and
// those of them for which the holidays are known.
func (in *inspector) weekdaysBetween(before, after int64) (absent, known int) {
	for day := before + 1; day < after; day++ {
		if weekday := zone.Weekday(day); weekday == time.Saturday || weekday == time.Sunday || !in.calendar.Trades(day) {
			continue
		}
		if absent++; in.calendar.KnowsHolidays(day) {
			known++
		}
	}
	return absent, known
}

// checkAbsentNights notes the trading days that lack their night session and follow no holiday.
func (in *inspector) checkAbsentNights() {
	c := in.calendar
	count, first := 0, 0
	for k := 1; k < len(in.days)-1 && in.Period.Intraday() && !in.hours.Guessed; k++ {
		d := in.days[k]
		if c.HasNight(d.Day) && c.TradingDayFrom(d.Day-1, -1) == in.days[k-1].Day && !in.AtNight(in.Time[d.Bar]) {
			if count++; count == 1 {
				first = d.Bar
			}
		}
	}
	if count > 0 {
		in.found = append(in.found, foundCases{Finding: in.findingAt(first, KindAbsentDays, Note, count,
			msg.New("trading days without their night session: %d, first %s", count, formatDay(int64(in.TradingDay(in.Time[first])))))})
	}
}

// checkFlatDays reports runs of whole days that are marked suspended, or are flat with no volume.
func (in *inspector) checkFlatDays() {
	days := len(in.days) - 1
	for k := 0; k < days; k++ {
		from := k
		for k < days && in.allIdle(in.days[k].Bar, in.days[k+1].Bar) {
			k++
		}
		if first, end := in.days[from].Bar, in.days[k].Bar; end > first {
			in.report(first, KindSuspension, Note, end-first, func() msg.Text {
				return msg.New("suspended, or flat with no volume, from %s to %s; bars that are kept but cannot be traded: %d", in.timeOf(first), in.timeOf(end-1), end-first)
			})
		}
	}
}

func (in *inspector) allIdle(from, to int) bool {
	for i := from; i < to; i++ {
		if flat := in.HasVolume && in.Volume[i] == 0 && in.High[i] == in.Low[i]; !flat && !at(in.Suspended, i, false) {
			return false
		}
	}
	return true
}
