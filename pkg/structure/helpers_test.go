package structure

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

func fromRanges(ranges ...[2]float64) []Bar {
	bars := make([]Bar, len(ranges))
	for i, r := range ranges {
		bars[i] = Bar{High: r[0], Low: r[1], Close: r[0]}
	}
	return bars
}

func fromMids(mids ...float64) []Bar {
	bars := make([]Bar, len(mids))
	for i, mid := range mids {
		bars[i] = Bar{High: mid + 0.5, Low: mid - 0.5, Close: mid}
	}
	return bars
}

// fromTurns returns bars whose strokes end at these prices, turn i on bar 4i+1.
func fromTurns(turns ...float64) []Bar {
	const step = 1.0 / 64
	var bars []Bar
	for i, price := range turns {
		s := sideOf(turns[0] > turns[1] == (i%2 == 0))
		add := func(tip float64) {
			base := tip - s.facing(step)
			bars = append(bars, Bar{High: max(tip, base), Low: min(tip, base), Close: tip, Volume: 1, Amount: 2})
		}
		if i > 0 {
			add((price + turns[i-1]) / 2)
		}
		add(price - s.facing(4*step))
		add(price)
		add(price - s.facing(4*step))
	}
	return bars
}

// walk returns a synthetic random walk in whole ticks. A small stride gives many ties and one-price bars.
func walk(seed uint64, count, stride int) []Bar {
	random := rand.New(rand.NewPCG(seed, 1))
	bars, price := make([]Bar, count), 5000.0
	for i := range bars {
		if random.IntN(40) == 0 {
			price += float64(random.IntN(6*stride+1) - 3*stride) // a gap
		}
		open := price
		price += float64(random.IntN(2*stride+1) - stride)
		size := float64(1 + random.IntN(100))
		bars[i] = Bar{
			High: max(open, price) + float64(random.IntN(stride)), Low: min(open, price) - float64(random.IntN(stride)),
			Close: price, Volume: size, Amount: size + float64(random.IntN(50)),
		}
	}
	return bars
}

func columns(bars []Bar) data.Columns {
	var c data.Columns
	for _, b := range bars {
		c.High, c.Low, c.Close = append(c.High, b.High), append(c.Low, b.Low), append(c.Close, b.Close)
		c.Volume, c.Amount = append(c.Volume, b.Volume), append(c.Amount, b.Amount)
	}
	return c
}

func newEngine(t testing.TB, r Rules, o Options) *Engine {
	t.Helper()
	e, err := New(r, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func pushAll(e *Engine, bars []Bar) []Event {
	var events []Event
	for _, b := range bars {
		events = append(events, e.Push(b)...)
	}
	return events
}

func draw(t testing.TB, r Rules, bars []Bar) *Chart {
	t.Helper()
	var chart Chart
	chart.Apply(pushAll(newEngine(t, r, Options{Candles: true, Ends: true}), bars)...)
	return &chart
}

func (c *Chart) on(layer Layer, tier Tier) []Object {
	var objects []Object
	for _, o := range c.Standing(layer) {
		if o.On == tier {
			objects = append(objects, o)
		}
	}
	return objects
}

func ends(legs []Object) []int32 {
	var bars []int32
	for i, leg := range legs {
		if i == 0 {
			bars = append(bars, leg.From)
		}
		bars = append(bars, leg.To)
	}
	return bars
}

// plainRules suit bars made from turns: nothing waits for repair, and strength is price distance.
func plainRules() Rules {
	r := DefaultRules()
	r.Stroke.Repair, r.Divergence.Measure = false, "amplitude"
	return r
}

func same[T any](t testing.TB, what string, got, want []T) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("%s: %d items, want %d; from item %d:\ngot  %+v\nwant %+v",
				what, len(got), len(want), i, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}
