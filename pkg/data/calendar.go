package data

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// Alignment says how bars shorter than a day are cut where a market has breaks.
type Alignment string

// The alignments.
const (
	ByTradingMinutes Alignment = "trading" // count the minutes traded since the trading day began
	ByClock          Alignment = "clock"   // cut on the clock; a break shortens a bar
)

// Adjustment says what has been done to a file's prices about ex-rights days (复权).
type Adjustment string

// The adjustments.
const (
	Unadjusted        Adjustment = "none"     // 不复权: the prices that traded
	ForwardAdjusted   Adjustment = "forward"  // 前复权: pinned to the latest price
	BackwardAdjusted  Adjustment = "backward" // 后复权: pinned to the earliest
	UnknownAdjustment Adjustment = "unknown"
)

// validateCalendar checks the choices and the trading hours, without opening the files that o names.
func (o Options) validateCalendar() error {
	if err := setting.CheckChoices("data", o); err != nil {
		return err
	}
	if o.Holidays != "" && o.Reference != "" {
		return setting.Invalid("data.reference", "data.holidays gives the holidays too; keep one of the two")
	}
	_, err := parseSessions(o.Sessions)
	return err
}

// Calendar knows when a market trades. It is safe for concurrent use. Questions about bars go
// through [Info], which adds their period and label. A nil Calendar is the plain market's.
type Calendar struct {
	source     calendarSource
	market     string
	hours      marketHours
	zone       *zone.Table // of the sessions; nil to use the data's
	sessions   []session
	halfDay    []session // nil if the market has no half days
	scheduled  bool      // it has sessions and shuts at weekends
	guessed    bool      // the futures product is unknown, so its hours are too
	dayStart   int64     // where the trading day begins on its own clock: negative with a night session
	splitNight bool      // a weekend can come between the night and the day
	grain      int64     // every session starts and ends on a multiple of this
	alignment  Alignment
	holidays   holidays
	dataZone   atomic.Pointer[zone.Table] // the zone last asked about
}

// session is a stretch of trading, in milliseconds from the midnight that starts the trading day's
// date. A night session counts as if it were the evening before, so it starts below zero.
type session struct{ from, to int64 }

// A Chinese trading day begins at 18:00 on the trading day before; its night is over by 06:00.
const (
	eveningStart = -6 * zone.Hour
	nightEnd     = 6 * zone.Hour
)

var (
	wholeDay      = []session{{0, zone.Day}}
	plainCalendar = &Calendar{
		source: calendarSource{Format: calendarFormat, Market: "plain", Alignment: ByTradingMinutes},
		market: "plain", sessions: wholeDay, grain: zone.Day, alignment: ByTradingMinutes,
	}
)

// NewCalendar returns the calendar of o.Market, a preset such as cn-stock; "" means plain. o.Symbol
// matters for cn-future, where each product has its own hours. Of the other options it reads Sessions,
// Holidays, Reference and Resample.
func NewCalendar(o Options) (*Calendar, error) {
	if err := o.validateCalendar(); err != nil {
		return nil, err
	}
	holidays, err := loadHolidays(o.Market, o)
	if err != nil {
		return nil, err
	}
	c := new(Calendar)
	source := calendarSource{calendarFormat, cmp.Or(o.Market, "plain"), o.Symbol, o.Sessions, cmp.Or(o.Resample, ByTradingMinutes), holidays}
	if err := c.build(source); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Calendar) build(from calendarSource) error {
	if err := setting.OneOf("market.preset", from.Market, slices.Sorted(maps.Keys(hoursByMarket))); err != nil {
		return err
	}
	*c = Calendar{source: from, market: from.Market, hours: hoursByMarket[from.Market], alignment: from.Alignment, holidays: from.Holidays}
	if c.hours.zone != nil {
		c.zone = c.hours.zone()
	}
	return c.setSessions(from.Symbol, from.Sessions)
}

func (c *Calendar) setSessions(symbol string, stated []string) (err error) {
	if len(stated) == 0 {
		hours := c.hours.sessions
		if c.market == "cn-future" {
			product, known := productHours(symbol)
			hours, c.guessed = cmp.Or(product, hours), !known
		}
		stated = strings.Fields(hours)
	}
	if c.sessions, err = parseSessions(stated); err != nil {
		return err
	}
	if c.scheduled = len(c.sessions) > 0; !c.scheduled {
		c.sessions = wholeDay
	}
	if c.market == "us-stock" && slices.Equal(stated, []string{usHours}) {
		c.halfDay = []session{{c.sessions[0].from, usHalfDayClose}}
	}
	if c.sessions[0].from < 0 || c.market == "cn-future" && c.lastClose() <= zone.Day+eveningStart {
		c.dayStart = eveningStart
		c.splitNight = !slices.ContainsFunc(c.sessions, func(s session) bool { return s.from < nightEnd && s.to >= nightEnd })
	}
	c.grain = zone.Day
	for _, s := range slices.Concat(c.sessions, c.halfDay) {
		c.grain = commonDivisor(commonDivisor(c.grain, s.from+zone.Day), s.to+zone.Day)
	}
	return nil
}

func (c *Calendar) lastClose() int64 { return c.sessions[len(c.sessions)-1].to }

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

// hasNights reports whether evening bars belong to the next trading day (夜盘).
func (c *Calendar) hasNights() bool { return c.orPlain().dayStart < 0 }

func (c *Calendar) trades(day int64) bool {
	if c.scheduled {
		if weekday := zone.Weekday(day); weekday == time.Saturday || weekday == time.Sunday {
			return false
		}
	}
	return !c.holidays.has(day)
}

// tradingDayFrom returns the first trading day from day on, walking by step, which is 1 or -1.
func (c *Calendar) tradingDayFrom(day, step int64) int64 {
	for !c.trades(day) {
		day += step
	}
	return day
}

func (c *Calendar) sessionsOn(day int64) []session {
	if c.halfDay != nil && isUSHalfDay(day) {
		return c.halfDay
	}
	return c.sessions
}

// fromTradingDates rewrites, in place, night stamps that carry the date of their trading day into
// true instants: Monday 21:05 becomes the Friday before. location is the zone they were read in.
func (c *Calendar) fromTradingDates(times []int64, location *time.Location) {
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
	day = c.tradingDayFrom(day-1, -1)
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
