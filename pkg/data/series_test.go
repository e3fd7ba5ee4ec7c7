package data

import (
	"testing"
	"time"
)

func TestNewRefusesTimesInOtherUnits(t *testing.T) {
	for name, c := range map[string]struct {
		year   int
		unit   func(time.Time) int64
		usable bool
	}{
		"milliseconds":             {2024, time.Time.UnixMilli, true},
		"milliseconds of old days": {1971, time.Time.UnixMilli, true},
		"seconds":                  {2024, time.Time.Unix, false},
		"microseconds":             {2024, time.Time.UnixMicro, false},
		"nanoseconds":              {2024, time.Time.UnixNano, false},
	} {
		prices := []float64{1, 2, 3}
		bars := Columns{Open: prices, High: prices, Low: prices, Close: prices}
		for day := range prices {
			bars.Time = append(bars.Time, c.unit(time.Date(c.year, 3, 2+day, 0, 0, 0, 0, time.UTC)))
		}
		if _, err := New(Info{}, bars); (err == nil) != c.usable {
			t.Errorf("%s: %v", name, err)
		}
	}
}
