package bar

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// Alignment says how bars shorter than a day are cut where a market has breaks.
type Alignment string

// The alignments.
const (
	ByTradingMinutes Alignment = "trading" // count the minutes traded since the trading day began
	ByClock          Alignment = "clock"   // cut on the clock; a break shortens a bar
)

// Calendar knows when a market trades. It is safe for concurrent use. Questions about bars go
// through [Info], which adds their period and label. A nil Calendar is the plain market's.
type Calendar struct {
	source calendarSource
	market string
	hours  marketHours
	zone   *zone.Table // of the sessions; nil to use the data's
	timetable
	guessed   bool // the futures product is unknown, so its hours are too
	alignment Alignment
	holidays  Holidays
	dataZone  atomic.Pointer[zone.Table] // the zone last asked about
}

// timetable is what follows from a market's sessions.
type timetable struct {
	sessions   []Session
	halfDay    []Session // nil if the market has no half days
	scheduled  bool      // it has sessions and shuts at weekends
	dayStart   int64     // where the trading day begins on its own clock: negative with a night Session
	splitNight bool      // a weekend can come between the night and the day
	grain      int64     // every session starts and ends on a multiple of this
}

// Session is a stretch of trading, in milliseconds from the midnight that starts the trading day's
// date. A night session counts as if it were the evening before, so it starts below zero.
type Session struct{ From, To int64 }

// A Chinese trading day begins at 18:00 on the trading day before; its night is over by 06:00.
const (
	eveningStart = -6 * zone.Hour
	nightEnd     = 6 * zone.Hour
)

var (
	wholeDay      = []Session{{0, zone.Day}}
	plainCalendar = &Calendar{
		source: calendarSource{calendarFormat, Schedule{Market: "plain", Alignment: ByTradingMinutes}},
		market: "plain", timetable: timetable{sessions: wholeDay, grain: zone.Day}, alignment: ByTradingMinutes,
	}
)

func (c *Calendar) build(from calendarSource) error {
	if _, known := hoursByMarket[from.Market]; !known {
		return setting.OneOf("market.preset", from.Market, slices.Sorted(maps.Keys(hoursByMarket)))
	}
	*c = Calendar{source: from, market: from.Market, hours: hoursByMarket[from.Market], alignment: from.Alignment, holidays: from.Holidays}
	if c.hours.zone != nil {
		c.zone = c.hours.zone()
	}
	if len(from.Sessions) > 0 {
		return c.setSessions(from.Sessions)
	}
	return c.setUsualSessions(from.Symbol)
}

// usualTimetables spares each of a market's symbols the parsing of its hours.
var usualTimetables sync.Map // a market and its hours, to their timetable

func (c *Calendar) setUsualSessions(symbol string) error {
	hours := c.hours.sessions
	if c.market == "cn-future" {
		product, known := market.ProductHours(symbol)
		hours, c.guessed = cmp.Or(product, hours), !known
	}
	if known, found := usualTimetables.Load([2]string{c.market, hours}); found {
		c.timetable = known.(timetable)
		return nil
	}
	err := c.setSessions(strings.Fields(hours))
	if err == nil {
		usualTimetables.Store([2]string{c.market, hours}, c.timetable)
	}
	return err
}

func (c *Calendar) setSessions(stated []string) (err error) {
	if c.sessions, err = parseSessions(stated); err != nil {
		return err
	}
	if c.scheduled = len(c.sessions) > 0; !c.scheduled {
		c.sessions = wholeDay
	}
	if c.market == "us-stock" && slices.Equal(stated, []string{usHours}) {
		c.halfDay = []Session{{c.sessions[0].From, usHalfDayClose}}
	}
	if c.sessions[0].From < 0 || c.market == "cn-future" && c.lastClose() <= zone.Day+eveningStart {
		c.dayStart = eveningStart
		c.splitNight = !slices.ContainsFunc(c.sessions, func(s Session) bool { return s.From < nightEnd && s.To >= nightEnd })
	}
	c.grain = zone.Day
	for _, s := range slices.Concat(c.sessions, c.halfDay) {
		c.grain = commonDivisor(commonDivisor(c.grain, s.From+zone.Day), s.To+zone.Day)
	}
	return nil
}

func (c *Calendar) lastClose() int64 { return c.sessions[len(c.sessions)-1].To }

func (c *Calendar) orPlain() *Calendar {
	if c == nil {
		return plainCalendar
	}
	return c
}

// Market returns the name of the preset.
func (c *Calendar) Market() string { return c.orPlain().market }

// Location returns the zone in which the market's times are usually written, or nil for plain.
func (c *Calendar) Location() *time.Location {
	if c = c.orPlain(); c.zone != nil {
		return c.zone.Location()
	}
	return c.hours.location
}

// Trades reports whether the market is open on a day, counted from 1970-01-01.
func (c *Calendar) Trades(day int64) bool {
	if c = c.orPlain(); c.scheduled {
		if weekday := zone.Weekday(day); weekday == time.Saturday || weekday == time.Sunday {
			return false
		}
	}
	return !c.holidays.has(day)
}

// TradingDayFrom returns the first trading day from day on, walking by step, which is 1 or -1.
func (c *Calendar) TradingDayFrom(day, step int64) int64 {
	for !c.Trades(day) {
		day += step
	}
	return day
}

func (c *Calendar) sessionsOn(day int64) []Session {
	if c.halfDay != nil && isUSHalfDay(day) {
		return c.halfDay
	}
	return c.sessions
}

// FromTradingDates rewrites, in place, night stamps that carry the date of their trading day into
// true instants: Monday 21:05 becomes the Friday before. location is the zone they were read in.
func (c *Calendar) FromTradingDates(times []int64, location *time.Location) {
	c = c.orPlain()
	z := c.zoneOf(location)
	for i, t := range times {
		wall := z.Wall(t)
		day := zone.FloorDiv(wall, zone.Day)
		clock := wall - day*zone.Day
		if clock >= zone.Day+eveningStart {
			clock -= zone.Day
		}
		if clock < nightEnd {
			times[i] = z.Instant(c.nightDate(day)*zone.Day + clock)
		}
	}
}

// nightDate returns the date whose midnight falls in the night session of a trading day.
func (c *Calendar) nightDate(day int64) int64 {
	day = c.TradingDayFrom(day-1, -1)
	for zone.Weekday(day) == time.Saturday || zone.Weekday(day) == time.Sunday { // on the plain market too
		day--
	}
	return day + 1
}

var utcZone = zone.New(time.UTC)

func (c *Calendar) zoneOf(location *time.Location) *zone.Table {
	switch {
	case location == nil || location == time.UTC:
		return utcZone
	case c.zone != nil && c.zone.Location() == location:
		return c.zone
	}
	z := c.dataZone.Load()
	if z == nil || z.Location() != location {
		z = zone.New(location)
		c.dataZone.Store(z)
	}
	return z
}
