package data

import (
	"fmt"
	"strings"
	"testing"
)

func TestTradesBecomeBars(t *testing.T) {
	info := marketInfo(t, "cn-stock", Minute, "", Options{})
	g, _ := newTickBars(info)
	for _, trade := range []struct {
		time  string
		price float64
	}{{"09:25:00", 10}, {"09:30:59", 11}, {"09:31:00", 12}, {"09:30:30", 9}, {"14:59:59", 13}, {"15:00:02", 14}} {
		g.trade(instantOf(t, info, "2024-03-04 "+trade.time), trade.price, 100)
	}
	s, err := g.series()
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for i := range s.Len() {
		got += fmt.Sprintln(s.FormatTime(s.Time[i])[11:], s.Open[i], s.High[i], s.Low[i], s.Close[i], s.Volume[i], s.Amount[i])
	}
	if want := "09:31:00 10 11 9 11 300 3000\n09:32:00 12 12 12 12 100 1200\n15:00:00 13 14 13 14 200 2700\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSnapshotsBecomeBarsByMidPrice(t *testing.T) {
	g, _ := newTickBars(marketInfo(t, "crypto-spot", Minute, "", Options{}))
	for i, quote := range [][2]float64{{99.99, 100.01}, {101, 100}, {99.97, 100.03}, {0, 100}, {199.98, 200.02}} {
		g.quote(int64(i)*1000, quote[0], quote[1], i+2)
	}
	s, err := g.series()
	if err != nil {
		t.Fatal(err)
	}
	if b := s.Bar(0); s.Len() != 1 || b.Time != 0 || b.Low != 100 || b.Close != 200 || s.HasVolume {
		t.Errorf("got %+v", b)
	}
	// The spreads are 2, 6 and 2 basis points.
	if text := fmt.Sprint(s.Findings); warningKinds(s.Findings) != "crossed-quote empty-quote" || s.Findings[2].Line != 3 ||
		!strings.Contains(text, "averages 3.33bp of the mid price (median 2.00bp)") || !strings.Contains(text, "at least 1.67bp") {
		t.Error(text)
	}
}
