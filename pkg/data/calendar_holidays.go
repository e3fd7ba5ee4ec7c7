package data

import (
	"slices"
	"strings"
	"time"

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

func loadHolidays(o CalendarOptions) (holidays, error) {
	if o.Holidays == "" {
		return holidays{}, nil
	}
	h, err := readHolidays(o.Holidays)
	if err != nil {
		return h, &setting.Error{Key: "data.holidays", Cause: err}
	}
	return h, nil
}

// readHolidays reads a date at the start of each line. The file is taken to be complete for every
// year from its first to its last.
func readHolidays(path string) (holidays, error) {
	text, err := readText(path)
	if err != nil {
		return holidays{}, err
	}
	var days []int64
	for i, line := range strings.Split(string(text), "\n") {
		fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\t \r\"", r) })
		if len(fields) == 0 || fields[0][0] == '#' {
			continue
		}
		if day, ok := parseDay(fields[0]); ok {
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
	for _, day := range days {
		h.Shut[day-h.First] = 1
	}
	return h, nil
}

// parseDay reads a date that has its year first, and returns it in days from 1970-01-01.
func parseDay(text string) (day int64, ok bool) {
	text, _, _ = strings.Cut(strings.TrimSpace(text), " ")
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UnixMilli() / zone.Day, true
		}
	}
	return 0, false
}
