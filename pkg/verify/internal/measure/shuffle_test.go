package measure

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

const hour, day = int64(data.Hour), int64(data.Day)

func ofBars(t *testing.T, times []int64, bars ...[4]float64) *data.Series {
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
	return ofBars(t, times, bars...)
}

// shuffled returns the n-th shuffle of some series.
func shuffled(t *testing.T, limits bool, seed uint64, n int, series ...*data.Series) (dealt []*data.Series) {
	t.Helper()
	b, o := &Basket{}, order{}
	for _, s := range series {
		b.Symbols = append(b.Symbols, backtest.Feed{Series: s})
	}
	p, err := NewPlan(b, nil, limits)
	if err != nil {
		t.Fatal(err)
	}
	p.draw(&o, seed, n)
	for _, c := range p.cards {
		dealt = append(dealt, c.deal(o))
	}
	return dealt
}

func noise(at int64) float64 { return 1 + rand.New(rand.NewPCG(uint64(at), 1)).NormFloat64()/100 }
func flat(int64) float64     { return 1 }

func TestSwappingTwoShapes(t *testing.T) {
	s := ofBars(t, []int64{0, day, 2 * day}, [4]float64{100, 101, 99, 100}, [4]float64{100, 112, 98, 110}, [4]float64{121, 121, 96.8, 108.9})
	got := split(s, s.Time).deal(order{gapFrom: []int32{0, 1, 2}, shapeFrom: []int32{0, 2, 1}})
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
	got := shuffled(t, false, 1, 0, s)[0]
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
	both := shuffled(t, true, 7, 3, walk(t, all, flat, noise), late)
	a, b, alike := both[0], both[1], 0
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
	s := ofBars(t, []int64{0, day, 2 * day}, [4]float64{4000, 4001, 3990, 3990.2}, [4]float64{3991, 4100, 3991, 4100}, [4]float64{4100, 4100, 3000, 3000.4})
	c, swap := split(s, s.Time), []int32{0, 2, 1}
	dealt := c.deal(order{gapFrom: swap, shapeFrom: swap})
	c.roundToTicks(dealt)
	if got := dealt.Close[1]; got != 2920 { // 3990.2 × 3000.4 ÷ 4100 = 2920.048
		t.Errorf("got %v", got)
	}
}
