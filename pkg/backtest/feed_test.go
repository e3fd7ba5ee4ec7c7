package backtest

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/chanlun-go/chanlun/pkg/data"
)

func TestLazyFeedsChangeNothing(t *testing.T) {
	for _, symbols := range []int{1, 4} {
		t.Run(fmt.Sprint(symbols, " symbols"), func(t *testing.T) {
			forSeeds(t, symbols, func(t *testing.T, c Config, feeds []Feed, want *Result) {
				var lazy []Feed
				for _, f := range feeds {
					lazy = append(lazy, f.Lazy(f.Bars))
				}
				got := reconciled(t, c, lazy...)
				same(t, "fills", got.Fills, want.Fills)
				same(t, "equity", got.Equity, want.Equity)
				same(t, "funnel", got.Funnel, want.Funnel)
				same(t, "notes", fmt.Sprint(got.Findings), fmt.Sprint(want.Findings))
				same(t, "stress", noError(got.Stress())(t), noError(want.Stress())(t))
				same(t, "ladder", noError(Ladder(c, lazy...))(t), noError(Ladder(c, feeds...))(t))
			})
		})
	}
}

// blotted is a draft whose prices are NaN wherever they have not been filled.
type blotted struct {
	whole, shown *data.Series
	filled       *int
}

func (d blotted) Series() *data.Series { return d.shown }
func (d blotted) Close()               { d.shown.Columns = data.Columns{} }

func (d blotted) Fill(from, to int) {
	for k, column := range drafted(d.shown) {
		copy((*column)[from:to], (*drafted(d.whole)[k])[from:])
	}
	*d.filled += to - from
}

func drafted(s *data.Series) []*[]float64 {
	return []*[]float64{&s.Open, &s.High, &s.Low, &s.Close, &s.Volume}
}

func TestDraftsChangeNothing(t *testing.T) {
	filled := 0
	forSeeds(t, 4, func(t *testing.T, c Config, feeds []Feed, want *Result) {
		var lazy []Feed
		for _, f := range feeds {
			one := f.Lazy(f.Bars)
			one.Open = func() (Draft, error) {
				shown := *f.Series
				for _, column := range drafted(&shown) {
					*column = slices.Repeat([]float64{math.NaN()}, shown.Len())
				}
				return blotted{f.Series, &shown, &filled}, nil
			}
			lazy = append(lazy, one)
		}
		got := reconciled(t, c, lazy...)
		same(t, "fills", got.Fills, want.Fills)
		same(t, "equity", got.Equity, want.Equity)
		same(t, "funnel", got.Funnel, want.Funnel)
		same(t, "notes", fmt.Sprint(got.Findings), fmt.Sprint(want.Findings))
		same(t, "ladder", noError(Ladder(c, lazy...))(t), noError(Ladder(c, feeds...))(t))
	})
	if filled == 0 {
		t.Error("no draft was used")
	}
}

func TestLazyBarsAreHeldOnlyWhileTraded(t *testing.T) {
	var feeds []Feed
	var loaded []weak.Pointer[data.Series]
	most := 0
	for i := range 6 {
		s := scene{symbol: fmt.Sprint("s", i), bars: "10 10 10 10 10 10 10 10 10 10 10 10 10", signals: fmt.Sprintf("%d buy, %d sell", 2*i, 2*i+1)}
		feeds = append(feeds, s.feed(t).Lazy(func() (*data.Series, error) {
			runtime.GC()
			alive := 0
			for _, p := range loaded {
				if p.Value() != nil {
					alive++
				}
			}
			series := s.feed(t).Series
			loaded, most = append(loaded, weak.Make(series)), max(most, alive)
			return series, nil
		}))
	}
	if r := reconciled(t, configOf(t, ""), feeds...); len(r.Trades) != 6 || most > 1 {
		t.Errorf("%d trades, with up to %d other series in memory", len(r.Trades), most)
	}

	feeds[3].Load = func() (*data.Series, error) { return nil, errors.New("the disk is gone") }
	_, err := Ladder(configOf(t, ""), feeds...)
	failsWith(t, err, "the disk is gone")
	feeds[3].Load = scene{bars: "10 10"}.feed(t).Bars
	_, err = Run(configOf(t, ""), feeds...)
	failsWith(t, err, "s3 changed during the run")
}
