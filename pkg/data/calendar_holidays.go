package data

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chanlun-go/chanlun/internal/filecache"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// holidays marks the days on which a market is shut, over the stretch for which that is known.
type holidays struct {
	First int64
	Shut  []byte // 1 for each day from First that is shut, else 0
}

func (h *holidays) covers(day int64) bool { return uint64(day-h.First) < uint64(len(h.Shut)) }
func (h *holidays) has(day int64) bool    { return h.covers(day) && h.Shut[day-h.First] != 0 }

var holidayFiles filecache.Cache[holidays]

func loadHolidays(market string, o Options) (h holidays, err error) {
	key := "data.holidays"
	if o.Holidays != "" {
		h, err = holidayFiles.Load(o.Holidays, key, readHolidays)
	} else if key = "data.reference"; o.Reference != "" {
		h, err = holidayFiles.Load(o.Reference, market, func(path string) (holidays, error) { return referenceHolidays(path, market) })
	}
	if err != nil {
		return h, &setting.Error{Key: key, Cause: err}
	}
	return h, nil
}

// referenceHolidays returns the days between a series' first and last bars on which it has none.
func referenceHolidays(path, market string) (holidays, error) {
	s, err := Read(path, Options{Market: market})
	if err != nil {
		return holidays{}, err
	}
	if s.Period > Day {
		return holidays{}, msg.Errorf("%s holds %s bars, which cannot show single days; use daily or shorter bars", path, s.Period)
	}
	starts := s.splitDays()
	var days []int64
	for _, start := range starts[:len(starts)-1] {
		days = append(days, start.day)
	}
	return shutExcept(slices.Min(days), slices.Max(days), days), nil
}

// readHolidays reads a date at the start of each line. The file is taken to be complete for every
// year from its first to its last.
func readHolidays(path string) (holidays, error) {
	text, err := readText(path)
	if err != nil {
		return holidays{}, err
	}
	lines := strings.Split(strings.TrimRight(string(text), " \r\n"), "\n")
	if date, open := columnHeaded(lines[0], calendarDates), columnHeaded(lines[0], calendarFlags); date >= 0 && open >= 0 {
		return readTradingCalendar(path, lines, date, open)
	}
	var days []int64
	for i, line := range lines {
		fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\t \r\"", r) })
		if len(fields) == 0 || fields[0][0] == '#' {
			continue
		}
		if day, ok := zone.ParseDay(fields[0]); ok {
			days = append(days, day)
		} else if i > 0 || strings.ContainsAny(fields[0], "0123456789") {
			return holidays{}, msg.Errorf("%s, line %d: %.40q is not a date; write it as 2024-10-01", path, i+1, fields[0])
		}
	}
	if len(days) == 0 {
		return holidays{}, msg.Errorf("%s holds no dates; write one holiday a line, as 2024-10-01", path)
	}
	h := holidays{First: zone.DayOf(zone.Date(slices.Min(days)).Year(), time.January, 1)}
	h.Shut = make([]byte, zone.DayOf(zone.Date(slices.Max(days)).Year()+1, time.January, 1)-h.First)
	weekdays := 0
	for _, day := range days {
		if h.Shut[day-h.First] == 0 && zone.Weekday(day)%time.Saturday != 0 {
			weekdays++
		}
		h.Shut[day-h.First] = 1
	}
	// No market is shut on half of the weekdays of a season.
	if span := slices.Max(days) - slices.Min(days); weekdays > 30 && int64(weekdays)*14 > span*5 {
		return holidays{}, msg.Errorf("%s lists most weekdays, so it seems to hold trading days; list the holidays, or add a column is_open of ones", path)
	}
	return h, nil
}

// The headings of a trading calendar, as Tushare and BaoStock give it.
var (
	calendarDates = strings.Fields("date cal_date calendar_date trade_date 日期 交易日期")
	calendarFlags = strings.Fields("is_open is_trading_day 是否交易 是否交易日")
)

func calendarCells(line string) []string {
	return strings.Split(strings.NewReplacer("\t", ",", ";", ",", `"`, "", "\r", "", " ", "").Replace(strings.ToLower(line)), ",")
}

func columnHeaded(header string, names []string) int {
	return slices.IndexFunc(calendarCells(header), func(cell string) bool { return slices.Contains(names, cell) })
}

// readTradingCalendar reads dates that are each marked open or shut. A date left out is shut.
func readTradingCalendar(path string, lines []string, date, open int) (holidays, error) {
	var all, trading []int64
	for i, line := range lines[1:] {
		cells := append(calendarCells(line), make([]string, max(date, open))...)
		day, isDate := zone.ParseDay(cells[date])
		isOpen, err := strconv.ParseBool(strings.NewReplacer("是", "1", "否", "0").Replace(cells[open]))
		if !isDate || err != nil {
			return holidays{}, msg.Errorf("%s, line %d: %.60q is not a date with 1 for open or 0 for shut; correct or remove it", path, i+2, strings.TrimSpace(line))
		}
		if all = append(all, day); isOpen {
			trading = append(trading, day)
		}
	}
	if len(all) == 0 {
		return holidays{}, msg.Errorf("%s holds no dates; write one holiday a line, as 2024-10-01", path)
	}
	return shutExcept(slices.Min(all), slices.Max(all), trading), nil
}

// shutExcept returns a stretch in which only the given days are traded.
func shutExcept(first, last int64, trading []int64) holidays {
	h := holidays{First: first, Shut: bytes.Repeat([]byte{1}, int(last-first+1))}
	for _, day := range trading {
		h.Shut[day-first] = 0
	}
	return h
}
