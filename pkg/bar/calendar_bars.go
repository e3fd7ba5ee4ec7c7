package bar

import "github.com/chanlun-go/chanlun/internal/zone"

// Label returns which end of a bar the market's vendors usually stamp, or "" for plain.
func (c *Calendar) Label() Label { return c.orPlain().hours.label }

func (p Period) stride() stride {
	switch {
	case p.Intraday():
		return stride{ms: int64(p)}
	case p >= Month && p%Month == 0:
		return stride{months: int64(p / Month)}
	case p >= Week && p%Week == 0:
		return stride{weeks: int64(p / Week)}
	}
	return stride{days: max(1, int64(p/Day))}
}

// clock returns the calendar, and the zone that its sessions are in.
func (i *Info) clock() (*Calendar, *zone.Table) {
	c := i.Calendar.orPlain()
	if c.zone != nil {
		return c, c.zone
	}
	return c, c.zoneOf(i.Location)
}

// within returns an instant inside the intraday bar stamped t.
func (i *Info) within(t int64) int64 {
	if i.Label == LabelOpen {
		return t
	}
	return t - 1
}

// midnight returns the stamp of a daily bar.
func (i *Info) midnight(day int64) int64 {
	return i.Calendar.orPlain().zoneOf(i.Location).Instant(day * zone.Day)
}

func (i *Info) day(t int64) int64 {
	if !i.Period.Intraday() {
		return zone.FloorDiv(i.Calendar.orPlain().zoneOf(i.Location).Wall(t), zone.Day)
	}
	c, z := i.clock()
	if c.dayStart == 0 {
		return zone.FloorDiv(z.Wall(i.within(t)), zone.Day)
	}
	return c.locate(z, i.within(t)).day
}

// TradingDay returns the trading day (交易日) of the bar stamped t, in days from 1970-01-01. A night
// bar belongs to the next trading day.
func (i *Info) TradingDay(t int64) int32 { return int32(i.day(t)) }

// TimeSlot returns the same number for bars at the same time of day on the market's clock: the
// milliseconds from midnight to the stamp t. It is 0 for daily and longer bars.
func (i *Info) TimeSlot(t int64) int32 {
	if !i.Period.Intraday() {
		return 0
	}
	_, z := i.clock()
	wall := z.Wall(t)
	return int32(wall - zone.FloorDiv(wall, zone.Day)*zone.Day)
}

// Opens returns the instant at which the bar stamped t begins.
func (i *Info) Opens(t int64) int64 {
	if i.Period.Intraday() && i.Label == LabelOpen {
		return t
	}
	c, z := i.clock()
	if !i.Period.Intraday() {
		first, _ := c.daysAround(i.day(t), i.Period.stride())
		return c.dayOpens(z, first)
	}
	if c.breaksCut(i.Period) {
		if s := c.slotAt(z, t-1, int64(i.Period), 0); s.Close == t {
			return s.Open
		}
	}
	return t - int64(i.Period)
}

// Closes returns the instant at which the bar stamped t ends, and so becomes known.
func (i *Info) Closes(t int64) int64 {
	if i.Period.Intraday() && i.Label != LabelOpen {
		return t
	}
	c, z := i.clock()
	if !i.Period.Intraday() {
		_, last := c.daysAround(i.day(t), i.Period.stride())
		return c.dayCloses(z, last)
	}
	if c.breaksCut(i.Period) {
		if s := c.slotAt(z, t, int64(i.Period), 0); s.Open == t {
			return s.Close
		}
	}
	return t + int64(i.Period)
}

// breaksCut reports whether some intraday bars of period p are shortened or stretched by a break.
func (c *Calendar) breaksCut(p Period) bool { return c.scheduled && c.grain%int64(p) != 0 }

// Next returns the stamp of the bar that is due after the one stamped t; [Info.Closes] of that says
// when it is due. Without a list of holidays it may fall on one.
func (i *Info) Next(t int64) int64 {
	c, z := i.clock()
	if !i.Period.Intraday() {
		_, last := c.daysAround(i.day(t), i.Period.stride())
		first, last := c.daysAround(c.TradingDayFrom(last+1, 1), i.Period.stride())
		if i.Label == LabelOpen {
			return i.midnight(first)
		}
		return i.midnight(last)
	}
	closes := i.Closes(t)
	opens := c.nextTrade(z, closes)
	if !c.scheduled && opens == closes {
		return t + int64(i.Period)
	}
	if i.Label == LabelOpen {
		return opens
	}
	return c.slotAt(z, opens, int64(i.Period), 0).Close
}

// Skipped returns how many bars were due between those stamped before and after, on their own
// trading days. Whole days and whole night sessions do not count, as they may be holidays, except on
// a market that never shuts. The plain market has no hours, so nothing is skipped there.
func (i Info) Skipped(before, after int64) int {
	c, z := i.clock()
	switch {
	case c.IsPlain() || c.scheduled && !i.Period.Intraday():
		return 0
	case !c.scheduled && c.holidays.Shut == nil:
		return max(0, int((after-before+int64(i.Period)/2)/int64(i.Period))-1)
	}
	firstDay, lastDay, end := i.day(before), i.day(after), i.Closes(after)
	nightTraded := c.isNight(c.locate(z, i.within(after)).clock)
	skipped := 0
	for t := i.Next(before); i.Closes(t) < end && t < after; t = i.Next(t) {
		if day := i.day(t); day == firstDay || !i.Period.Intraday() {
			skipped++
		} else if day < lastDay {
			t = c.dayCloses(z, c.TradingDayFrom(lastDay-1, -1))
			if i.Label == LabelOpen {
				t -= int64(i.Period)
			}
		} else if nightTraded || !c.isNight(c.locate(z, i.within(t)).clock) {
			skipped++
		}
	}
	return skipped
}
