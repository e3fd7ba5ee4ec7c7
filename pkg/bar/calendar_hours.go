package bar

import (
	"math"
	"slices"
	"time"

	"github.com/chanlun-go/chanlun/internal/zone"
)

// This file answers those who check bars against the market's hours, or make bars of their own.

// Hours is the outline of a market's day.
type Hours struct {
	Sessions  []Session
	Scheduled bool  // it has sessions, and shuts at weekends
	Guessed   bool  // the futures product is unknown, so its hours are too
	Nights    bool  // evening bars belong to the next trading day (夜盘)
	Lead      int64 // how long before a session its call auction can print
}

// Hours returns the outline of a full day. Its sessions must not be changed.
func (c *Calendar) Hours() Hours {
	c = c.orPlain()
	return Hours{c.sessions, c.scheduled, c.guessed, c.dayStart < 0, c.hours.lead}
}

// IsPlain reports whether nothing is known of the market's hours.
func (c *Calendar) IsPlain() bool { return c.Market() == "plain" && !c.orPlain().scheduled }

// IsAShare reports whether the market is that of China's stock exchanges.
func (c *Calendar) IsAShare() bool { return c.Market() == "cn-stock" || c.Market() == "cn-etf" }

// ListsShares reports whether the market has ex-rights days.
func (c *Calendar) ListsShares() bool { return c.IsAShare() || c.Market() == "us-stock" }

// KnowsHolidays reports whether a day lies in the stretch for which the holidays are known.
func (c *Calendar) KnowsHolidays(day int64) bool { return c.orPlain().holidays.covers(day) }

// TradingTime returns how long the market is open on a full day.
func (c *Calendar) TradingTime() (ms int64) {
	for _, s := range c.orPlain().sessions {
		ms += s.To - s.From
	}
	return ms
}

// Clock returns the time that the trading day's clock shows at the instant t, counted as in a [Session].
func (i *Info) Clock(t int64) int64 {
	c, z := i.clock()
	return c.locate(z, t).clock
}

// AtNight reports whether the intraday bar stamped t is in a night session.
func (i *Info) AtNight(t int64) bool { return i.Calendar.orPlain().isNight(i.Clock(i.within(t))) }

// DayOpens returns the instant at which the trading day that holds the instant t opens.
func (i *Info) DayOpens(t int64) int64 {
	c, z := i.clock()
	return c.dayOpens(z, c.locate(z, t).day)
}

// FirstStamp returns the stamp of the first bar on or after a day.
func (i *Info) FirstStamp(day int64) int64 {
	c, z := i.clock()
	day = c.TradingDayFrom(day, 1)
	var s Slot
	if i.Period.Intraday() {
		s = c.slotAt(z, c.dayOpens(z, day), int64(i.Period), 0)
	} else {
		first, last := c.daysAround(day, i.Period.stride())
		s.Open, s.Close = i.midnight(first), i.midnight(last)
	}
	if i.Label == LabelOpen {
		return s.Open
	}
	return s.Close
}

// SlotOfTick returns the intraday bar that a tick at the instant t goes into. On a Chinese market the
// opening auction joins the first bar, and what prints in the minute after a session joins its last.
func (i *Info) SlotOfTick(t int64) Slot {
	c, z := i.clock()
	s := c.slotAt(z, t, int64(i.Period), 0)
	if !s.InSession && c.hours.lead > 0 {
		// The closing print comes first, as a break may be no longer than the lead.
		if s = c.slotAt(z, t-t%int64(Minute)-1, int64(i.Period), 0); !s.InSession {
			s = c.slotAt(z, t, int64(i.Period), c.hours.lead)
		}
	}
	return s
}

// SessionEnd returns the end of the session that a bar overlaps, or begins at most lead before.
func (i *Info) SessionEnd(opens, closes, lead int64) (end int64, ok bool) {
	c, z := i.clock()
	m := c.locate(z, closes-1)
	for _, s := range c.sessionsOn(m.day) {
		if m.clock >= s.From-lead && m.clock-(closes-1-opens) < s.To && c.Trades(m.day) {
			return m.midnight + s.To - m.offset, true
		}
	}
	return math.MinInt64, false
}

// DayStart is the first bar of a trading day.
type DayStart struct {
	Bar int
	Day int64
}

// SplitDays returns where each trading day starts among ascending stamps, and then where they end.
func (i *Info) SplitDays(times []int64) []DayStart { return i.SplitDaysIn(nil, times) }

// SplitDaysIn is [Info.SplitDays] in the memory of reuse.
func (i *Info) SplitDaysIn(reuse []DayStart, times []int64) []DayStart {
	days := reuse[:0]
	c, z := i.clock()
	until := int64(0)
	if !i.Period.Intraday() {
		return splitDates(days, c.zoneOf(i.Location), times)
	}
	for k, t := range times {
		if k > 0 && t < until {
			continue
		}
		day := i.day(t)
		if k == 0 || day != days[len(days)-1].Day {
			days = append(days, DayStart{k, day})
		}
		until = z.Instant((day+1)*zone.Day + c.dayStart)
	}
	return append(days, DayStart{Bar: len(times)})
}

// Zone returns the zone of the sessions, or nil if they are in the data's own.
func (c *Calendar) Zone() *time.Location {
	if c = c.orPlain(); c.zone == nil {
		return nil
	}
	return c.zone.Location()
}

// splitDates is SplitDays for bars of a day or longer. It looks the zone up only when its offset changes.
func splitDates(days []DayStart, z *zone.Table, times []int64) []DayStart {
	days = slices.Grow(days, len(times)+1)[:len(times)+1]
	n, offset, until, last := 0, int64(0), int64(math.MinInt64), int64(math.MinInt64)
	for k, t := range times {
		if t >= until {
			offset, until = z.Offset(t)
		}
		if day := zone.FloorDiv(t+offset, zone.Day); day != last {
			days[n], n, last = DayStart{k, day}, n+1, day
		}
	}
	return append(days[:n], DayStart{Bar: len(times)})
}

// TradesOn reports whether any of some ascending stamps falls on a holiday.
func (i *Info) TradesOn(h *Holidays, times []int64) bool {
	if len(times) > 0 && !i.Period.Intraday() && times[0] >= zone.Day {
		if offset, steady := i.Calendar.orPlain().zoneOf(i.Location).Steady(times[0], times[len(times)-1]); steady {
			shut, met, start := h.Shut, byte(0), h.First*zone.Day-offset
			for _, t := range times {
				if k := uint64(t-start) / uint64(zone.Day); k < uint64(len(shut)) {
					met |= shut[k]
				}
			}
			return met != 0
		}
	}
	days := i.SplitDays(times)
	return slices.ContainsFunc(days[:len(days)-1], func(start DayStart) bool { return h.has(start.Day) })
}
