package permute

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/chanlun-go/chanlun/pkg/data"
)

const hour, day = int64(data.Hour), int64(data.Day)

func series(t *testing.T, times []int64, bars ...[4]float64) *data.Series {
	t.Helper()
	c := data.Columns{Time: times}
	for _, b := range bars {
		c.Open, c.High, c.Low, c.Close = append(c.Open, b[0]), append(c.High, b[1]), append(c.Low, b[2]), append(c.Close, b[3])
	}
	s, err := data.New(data.Info{}, c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// walk is a synthetic series whose bar at each time rises by move(time), after opening gap(time) higher.
func walk(t *testing.T, times []int64, gap, move func(int64) float64) *data.Series {
	t.Helper()
	var bars [][4]float64
	price := 100.0
	for _, at := range times {
		open := price * gap(at)
		price = open * move(at)
		bars = append(bars, [4]float64{open, max(open, price), min(open, price), price})
	}
	return series(t, times, bars...)
}

func noise(at int64) float64 { return 1 + rand.New(rand.NewPCG(uint64(at), 1)).NormFloat64()/100 }
func flat(int64) float64     { return 1 }

func TestSwappingTwoShapes(t *testing.T) {
	s := series(t, []int64{0, day, 2 * day}, [4]float64{100, 101, 99, 100}, [4]float64{100, 112, 98, 110}, [4]float64{121, 121, 96.8, 108.9})
	d := NewPlan([]*data.Series{s}, false).NewDeck()
	d.gapFrom, d.shapeFrom = []int32{0, 1, 2}, []int32{0, 2, 1}
	d.rebuild()
	got := d.Series[0]
	want := [][]float64{{100, 100, 99}, {101, 100, 110.88}, {99, 80, 97.02}, {100, 90, 108.9}}
	if diff := cmp.Diff(want, [][]float64{got.Open, got.High, got.Low, got.Close}, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
}

func TestOvernightGapsStayOvernight(t *testing.T) {
	var times []int64
	for i := range int64(200) {
		times = append(times, i/4*day+(10+i%4)*hour)
	}
	s := walk(t, times, func(at int64) float64 {
		if at%day == 10*hour {
			return 1.05
		}
		return 1
	}, noise)
	d := NewPlan([]*data.Series{s}, false).NewDeck()
	d.Shuffle(1, 0)
	got := d.Series[0]
	if slices.Equal(got.Close, s.Close) || math.Abs(got.Close[199]/s.Close[199]-1) > 1e-12 {
		t.Errorf("want other bars with the same last close; got %v for %v", got.Close[199], s.Close[199])
	}
	for i := 1; i < 200; i++ {
		if gapped := got.Open[i]/got.Close[i-1] > 1.01; gapped != (i%4 == 0) {
			t.Fatalf("bar %d: gapped is %v", i, gapped)
		}
	}
}

func TestSymbolsThatMovedTogetherStillDo(t *testing.T) {
	var all, most []int64
	for i := range int64(2000) {
		if all = append(all, i*day); i > 500 && i%50 != 0 {
			most = append(most, i*day)
		}
	}
	late := walk(t, most, flat, noise)
	d := NewPlan([]*data.Series{walk(t, all, flat, noise), late}, true).NewDeck()
	d.Shuffle(7, 3)
	a, b, alike := d.Series[0], d.Series[1], 0
	for i, at := range most {
		if math.Abs(b.Close[i]/b.Open[i]-a.Close[at/day]/a.Open[at/day]) < 1e-12 {
			alike++
		}
	}
	if last := len(most) - 1; alike*10 < len(most)*9 || math.Abs(b.Close[last]/late.Close[last]-1) > 1e-9 {
		t.Errorf("%d of %d bars moved together, ending at %v for %v", alike, len(most), b.Close[last], late.Close[last])
	}
}

func TestRoundingRestoresTheTick(t *testing.T) {
	s := series(t, []int64{0, day, 2 * day}, [4]float64{4000, 4001, 3990, 3990.2}, [4]float64{3991, 4100, 3991, 4100}, [4]float64{4100, 4100, 3000, 3000.4})
	d := NewPlan([]*data.Series{s}, true).NewDeck()
	d.gapFrom[1], d.gapFrom[2] = 2, 1
	d.rebuild()
	d.RoundToTicks()
	if got := d.Series[0].Close[1]; got != 2920 { // 3990.2 × 3000.4 ÷ 4100 = 2920.048
		t.Errorf("got %v", got)
	}
}
