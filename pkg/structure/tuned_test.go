package structure

import (
	"math/rand/v2"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// untuned returns an engine that takes no fast path: it merges bar by bar, and refolds in full.
func untuned(t *testing.T, r Rules, o Options) *Engine {
	e := newEngine(t, r, o)
	e.plain, e.shortCuts = false, false
	for on := range e.state.Tiers {
		e.state.Tiers[on].lazy, e.state.Tiers[on].usual = false, false
	}
	return e
}

func TestTheFastPathsChangeNoEvent(t *testing.T) {
	forEachVariant(t, 5000, func(t *testing.T, r Rules, bars []Bar) {
		o := Options{Ends: int(bars[99].Close)%2 == 0}
		if int(bars[199].Close)%3 == 0 { // so that prices cross zero
			for i, b := range bars {
				bars[i].High, bars[i].Low, bars[i].Close = b.High-5000, b.Low-5000, b.Close-5000
			}
		}
		want := pushAll(untuned(t, r, o), bars)
		same(t, "Run", newEngine(t, r, o).Run(columns(bars), nil), want)
		same(t, "Push", pushAll(newEngine(t, r, o), bars), want)
		e, all, got := newEngine(t, r, o), columns(bars), []Event(nil)
		for from := 0; from < len(bars); from += 250 {
			got = e.Run(data.Columns{High: all.High[from : from+200], Low: all.Low[from : from+200], Close: all.Close[from : from+200],
				Volume: all.Volume[from : from+200], Amount: all.Amount[from : from+200]}, got)
			e = restored(t, e)
			got = append(got, pushAll(e, bars[from+200:from+250])...)
		}
		same(t, "Run and Push in turn", got, want)
	})
}

func TestRunFillsABufferOfAnySize(t *testing.T) {
	all := columns(walk(3, 3000, 9))
	want := newEngine(t, DefaultRules(), Options{}).Run(all, nil)
	for size := range 3 * reserved {
		e, got := newEngine(t, DefaultRules(), Options{}), []Event(nil)
		for from := 0; from < len(all.High); from += 20 {
			part := data.Columns{High: all.High[from : from+20], Low: all.Low[from : from+20], Close: all.Close[from : from+20]}
			got = append(got, e.Run(part, make([]Event, size/2, size))[size/2:]...)
		}
		same(t, "events", got, want)
	}
}

func TestMergeBatchEqualsItsDefinition(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 3))
		bars, offset, tick := walk(seed, 5000, 1+int(seed)), float64(seed%2*5000), []float64{1, 0.01, 1e-8}[seed%3]
		for i, b := range bars {
			bars[i] = Bar{High: (b.High - offset) * tick, Low: (b.Low - offset) * tick, Close: (b.Close - offset) * tick}
		}
		e := newEngine(t, DefaultRules(), Options{})
		pushAll(e, bars[:50])
		c, all := e.state.Candle, columns(bars)
		tuned, plain, open, s := e.state.Gauge, e.state.Gauge, run{edges: edgesOf(&c.Range, c.Side), floor: far, extreme: c.Extreme, number: c.Number}, c.Side
		for from, to := 50, 0; from < len(bars); from = to {
			to = min(from+random.IntN(batchSize+1), len(bars))
			got := batch{highs: all.High[from:to], lows: all.Low[from:to], closes: all.Close[from:to], first: int32(from)}
			got.runs[0] = open
			want := got
			count, wantCount := mergeBatch(&got, s, &tuned), mergeBatchPlainly(&want, s, &plain)
			same(t, "runs", got.runs[:count+1], want.runs[:wantCount+1])
			if got.after != want.after || tuned != plain {
				t.Fatalf("seed %d, bars %d to %d: got %+v\nwant %+v", seed, from, to, tuned, plain)
			}
			open, s = want.runs[wantCount], s^side(wantCount&1)
		}
	}
}

func TestEveryBarOfABatchMayCompleteAFractal(t *testing.T) {
	mids := make([]float64, 4*batchSize)
	for i := range mids {
		mids[i] = float64(100 + i%2)
	}
	bars := fromMids(mids...)
	same(t, "events", newEngine(t, DefaultRules(), Options{}).Run(columns(bars), nil), pushAll(untuned(t, DefaultRules(), Options{}), bars))
}
