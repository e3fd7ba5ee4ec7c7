package structure

import (
	"math/rand/v2"
	"testing"
)

// untuned returns an engine that takes no fast path: it merges bar by bar, and refolds in full.
func untuned(t *testing.T, r Rules, o Options) *Engine {
	e := newEngine(t, r, o)
	e.plain, e.shortCuts = false, false
	for on := range e.state.Tiers {
		e.state.Tiers[on].lazy = false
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
	})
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
		tuned, plain, all := e.state, e.state, columns(bars)
		for from, to := 50, 0; from < len(bars); from = to {
			to = min(from+random.IntN(batchSize+1), len(bars))
			got := batch{highs: all.High[from:to], lows: all.Low[from:to], closes: all.Close[from:to], first: int32(from)}
			want := got
			count, wantCount := mergeBatch(&got, &tuned.Candle, &tuned.Gauge), mergeBatchPlainly(&want, &plain.Candle, &plain.Gauge)
			same(t, "runs", got.runs[:count+1], want.runs[:wantCount+1])
			if got.candles != want.candles || tuned.Candle != plain.Candle || tuned.Gauge != plain.Gauge {
				t.Fatalf("seed %d, bars %d to %d: got %+v, %+v\nwant %+v, %+v", seed, from, to, tuned.Candle, tuned.Gauge, plain.Candle, plain.Gauge)
			}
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
