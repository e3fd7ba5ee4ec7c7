package data

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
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

var holidayFiles fileCache[holidays]

func loadHolidays(market string, o CalendarOptions) (h holidays, err error) {
	key := "data.holidays"
	if o.Holidays != "" {
		h, err = holidayFiles.load(o.Holidays, key, readHolidays)
	} else if key = "data.reference"; o.Reference != "" {
		h, err = holidayFiles.load(o.Reference, market, func(path string) (holidays, error) { return referenceHolidays(path, market) })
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
	days := s.splitDays()
	days = days[:len(days)-1]
	byDay := func(a, b dayStart) int { return cmp.Compare(a.day, b.day) }
	h := holidays{First: slices.MinFunc(days, byDay).day}
	h.Shut = bytes.Repeat([]byte{1}, int(slices.MaxFunc(days, byDay).day-h.First+1))
	for _, d := range days {
		h.Shut[d.day-h.First] = 0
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

// fileCache remembers what was read from one file, which every symbol of a portfolio asks for.
type fileCache[T any] struct {
	mu            sync.Mutex
	file          os.FileInfo
	path, variant string
	value         T
}

// load returns read(path), unless that file was the last one read as this variant and is unchanged.
func (c *fileCache[T]) load(path, variant string, read func(string) (T, error)) (value T, err error) {
	file, err := os.Stat(path)
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file != nil && path == c.path && file.Size() == c.file.Size() && file.ModTime().Equal(c.file.ModTime()) && variant == c.variant {
		return c.value, nil
	}
	if value, err = read(path); err == nil {
		c.file, c.path, c.variant, c.value = file, path, variant, value
	}
	return value, err
}
