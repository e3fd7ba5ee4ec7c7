package bar

import (
	"testing"
	"time"
)

func TestTradesOn(t *testing.T) {
	// Of the days from 8 March 2024, the first, the fourth and the last are shut. New York's clocks change on the 10th.
	holidays := Holidays{First: 19790, Shut: []byte{1, 0, 0, 1, 0, 0, 1}}
	for _, name := range []string{"Asia/Shanghai", "America/New_York", "UTC"} {
		location, _ := time.LoadLocation(name)
		for period, hour := range map[Period]int{Day: 0, Hour: 23} {
			info := Info{Period: period, Location: location, Label: LabelClose}
			on := func(day int) int64 { return time.Date(2024, 3, day, hour, 0, 0, 0, location).UnixMilli() }
			for day := 5; day <= 18; day++ {
				if got, want := info.TradesOn(&holidays, []int64{on(1), on(day), on(20)}), day == 8 || day == 11 || day == 14; got != want {
					t.Errorf("%v bars in %s, on %d March: got %v", period, name, day, got)
				}
			}
		}
	}
}
