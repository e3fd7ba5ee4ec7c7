package stats

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var record = []float64{0.01, 0.10, -0.04, 0.02, 0.03, 0.02, 0.01, -0.10}

// noise returns the Lehmer generator "minstd", centred on zero.
func noise() func() float64 {
	state := int64(1)
	return func() float64 {
		state = 48271 * state % 2147483647
		return float64(state)/2147483647 - 0.5
	}
}

func noiseColumns(columns, n int) [][]float64 {
	next, matrix := noise(), make([][]float64, columns)
	for k := range matrix {
		for range n {
			matrix[k] = append(matrix[k], next())
		}
	}
	return matrix
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.9f, want %.9f", what, got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKnownValues(t *testing.T) {
	cagr, drawdown, moments := CAGR(Compound(record), 8.0/252), MaxDrawdown(1, Curve(record)), MomentsOf(record)
	year, month := math.Sqrt(250), math.Sqrt(12)
	paper := Moments{1250, 2.5 / year, -3, 10}
	for name, c := range map[string][2]float64{
		"volatility":         {Volatility(record, 252), 0.913647},
		"Sharpe":             {Sharpe(record, 252), 1.723861},
		"Sortino":            {Sortino(record, 252), 2.605531},
		"drawdown":           {drawdown, 0.1},
		"drawdown at once":   {MaxDrawdown(100, []float64{80, 90, 120, 110}), 0.2},
		"CAGR":               {cagr, 2.330293},
		"CAGR of two years":  {CAGR(0.21, 2), 0.1},
		"CAGR of 9 periods":  {CAGR(Compound(record), 9.0/252), 1.913593},
		"Calmar":             {Calmar(cagr, drawdown), 23.302928},
		"period Sharpe":      {moments.Sharpe, 0.108593},
		"skew":               {moments.Skew, -0.365057},
		"kurtosis":           {moments.Kurtosis, 3.119535},
		"PSR":                {moments.PSR(0), 0.610620},
		"PSR, skewed":        {Moments{24, 1.585 / month, -2.448, 10.164}.PSR(0), 0.913234},
		"MinTRL, daily":      {Moments{0, 2 / year, 0, 3}.MinTRL(1/year, 0.95) / 250, 2.731188},
		"MinTRL, monthly":    {Moments{0, 3 / month, -0.72, 5.78}.MinTRL(2.5/month, 0.95) / 12, 27.352920},
		"expected maximum":   {ExpectedMax(100), 2.530603},
		"hurdle":             {math.Sqrt(0.5/250) * ExpectedMax(100), 0.113172},
		"DSR of 100":         {paper.DSR(100, 0.5/250), 0.900397},
		"DSR of 46":          {paper.DSR(46, 0.5/250), 0.950502},
		"DSR of 88, normal":  {Moments{1250, 2.5 / year, 0, 3}.DSR(88, 0.5/250), 0.950491},
		"DSR of one":         {moments.DSR(1, 1), 0.610620},
		"Wilson 60/100 low":  {Wilson(60, 100, 0.95).Low, 0.502003},
		"Wilson 60/100 high": {Wilson(60, 100, 0.95).High, 0.690599},
		"Wilson 0/10 low":    {Wilson(0, 10, 0.95).Low, 0},
		"Wilson 0/10 high":   {Wilson(0, 10, 0.95).High, 0.277533},
		"p of 9 in 999":      {PValue(991, floats.Span(make([]float64, 999), 1, 999)), 0.01},
		"p with a NaN":       {PValue(1, []float64{0, 0, math.NaN()}), 0.5},
		"median":             {Quantile([]float64{4, 1, math.NaN(), 3, 2}, 0.5), 2.5},
		"central, high":      {Central([]float64{0, 100}, 0.9).High, 95},
	} {
		near(t, name, c[0], c[1], 1e-6)
	}
	if got := moments.MinTRL(0.2, 0.95); !math.IsInf(got, 1) {
		t.Errorf("MinTRL below the hurdle = %v", got)
	}
}

func TestUndefinedIsNaN(t *testing.T) {
	ctx, b := t.Context(), Bootstrap{Draws: 10}
	for _, x := range [][]float64{nil, {0.1}, {0, 0, 0}, {0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}} {
		m := MomentsOf(x)
		for i, v := range []float64{
			Sharpe(x, 252), Sortino(x, 252), Calmar(1, MaxDrawdown(1, Curve(x))), m.Skew, m.PSR(0), m.DSR(5, 1),
			m.MinTRL(0, 0.95), Central(must(b.Returns(ctx, x, 252)).Sharpe, 0.9).Low,
			must(CSCV(ctx, [][]float64{x, x}, 16)).PBO, must(b.Superiority(ctx, [][]float64{x, record})).SPA,
		} {
			if !math.IsNaN(v) {
				t.Errorf("figure %d of %v = %v", i, x, v)
			}
		}
		near(t, "block length", BlockLength(x), 1, 0)
	}
	for i, v := range []float64{
		CAGR(0.1, 0), CAGR(-2, 1), Wilson(0, 0, 0.95).Low, Wilson(1, 2, 7).Low, PValue(1, nil),
		Quantile(record, 2), MaxDrawdown(0, record), BootstrapVariance(nil, 2),
	} {
		if !math.IsNaN(v) {
			t.Errorf("figure %d = %v", i, v)
		}
	}
}

func TestCSCV(t *testing.T) {
	columns := [][]float64{{3, 1, 2, 4, -2, -1, 0, -3}, {-1, 0, 1, -2, 2, 3, 1, 4}, {1, 2, -1, 2, 1, 3, 2, 1}, {0, -2, 1, 0, -1, 2, -3, 1}}
	want := Overfitting{1.0 / 3, []Split{{0, 1}, {2, 4}, {2, 4}, {2, 4}, {2, 4}, {1, 1}}}
	for range 2 { // the second time with a spare first row, which is dropped
		if got := must(CSCV(t.Context(), columns, 4)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		for k := range columns {
			columns[k] = append([]float64{float64(100 * k)}, columns[k]...)
		}
	}
	tied := must(CSCV(t.Context(), noiseColumns(1, 64)[:1:1], 16))
	if !math.IsNaN(tied.PBO) {
		t.Errorf("PBO of one strategy = %v", tied.PBO)
	}
	same := noiseColumns(1, 64)[0]
	tied = must(CSCV(t.Context(), [][]float64{same, same, same}, 16))
	if len(tied.Splits) != 12870 || tied.Splits[0] != (Split{0, 2}) {
		t.Errorf("%d splits, the first %v", len(tied.Splits), tied.Splits[0])
	}
}

func TestBootstrapVariance(t *testing.T) {
	const exact = 0.001466065
	near(t, "exact variance", BootstrapVariance(record, 3), exact, 1e-9)
	var means []float64
	for _, draw := range must(Bootstrap{Draws: 200_000, Block: 3, Seed: 1}.Means(t.Context(), [][]float64{record})) {
		means = append(means, draw[0])
	}
	near(t, "simulated variance", 8*math.Pow(StdDev(means), 2), exact, 0.02*exact)
}

func TestBlockLength(t *testing.T) {
	x := noiseColumns(1, 500)[0]
	near(t, "first draw", x[0], -0.499978, 1e-6)
	for i := 1; i < len(x); i++ {
		x[i] += 0.5 * x[i-1]
	}
	near(t, "last value", x[499], 0.603812, 1e-6)
	near(t, "block length", BlockLength(x), 8.686910, 1e-6)
}

func TestSuperiority(t *testing.T) {
	columns := noiseColumns(3, 500)
	for k, column := range columns {
		floats.AddConst(-Mean(column), column)
		floats.Scale([]float64{1, 1, 4}[k], column)
		floats.AddConst([]float64{0.025, 0, -0.3}[k], column)
	}
	got := must(Bootstrap{Draws: 200_000, Block: 5, Seed: 1}.Superiority(t.Context(), columns))
	near(t, "Hansen's statistic", got.Statistic, 1.882904, 1e-6)
	near(t, "White's p", got.RealityCheck, 0.35, 0.005)
	near(t, "Hansen's p", got.SPA, 0.06, 0.005)
}

func TestResampledSharpeHasItsTextbookSpread(t *testing.T) {
	returns := noiseColumns(1, 2520)[0]
	floats.Scale(0.03, returns)
	got := must(Bootstrap{Draws: 2000, Seed: 1}.Returns(t.Context(), returns, 252))
	near(t, "centre", Mean(got.Sharpe), Sharpe(returns, 252), 0.03)
	near(t, "standard error over ten years", StdDev(got.Sharpe), 1/math.Sqrt(10), 0.02)
	near(t, "median growth", math.Log1p(Quantile(got.Total, 0.5)), math.Log1p(Compound(returns)), 0.04)
}

func TestRuinIsALossOfEverything(t *testing.T) {
	got := must(Bootstrap{Draws: 200, Block: 1}.Returns(t.Context(), []float64{0.1, 0.1, -1.5, 0.1}, 252))
	near(t, "worst", floats.Min(got.Total), -1, 0)
	near(t, "best", floats.Max(got.Total), 0.4641, 1e-9)
}

func TestDrawsDependOnTheSeedAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	run := func(cores int, seed uint64) [][]float64 {
		runtime.GOMAXPROCS(cores)
		return must(Bootstrap{Draws: 100, Seed: seed}.Means(t.Context(), noiseColumns(3, 101)))
	}
	if one := run(1, 7); !reflect.DeepEqual(one, run(5, 7)) || reflect.DeepEqual(one, run(1, 8)) {
		t.Error("the cores changed the draws, or the seed did not")
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Bootstrap{Draws: 100}).Superiority(ctx, noiseColumns(2, 50)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWalkForward(t *testing.T) {
	want := []Fold{{Span{0, 8}, Span{10, 14}}, {Span{4, 12}, Span{14, 18}}}
	if got := WalkForward(20, 8, 2, 4); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := WalkForward(20, 8, 2, 0); got != nil {
		t.Errorf("an empty test period gave %v", got)
	}
}

func BenchmarkResample5000Days(b *testing.B) {
	returns := noiseColumns(1, 5000)[0]
	for b.Loop() {
		must(Bootstrap{Draws: 1000}.Returns(b.Context(), returns, 252))
	}
}
