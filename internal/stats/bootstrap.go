package stats

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/chanlun-go/chanlun/internal/work"
)

// Bootstrap is Politis and Romano's stationary bootstrap. A resample joins runs of consecutive
// periods of random length, wrapping around, so that short-range dependence survives.
type Bootstrap struct {
	Draws int
	Block float64 // mean length of a run; below 1, [BlockLength] averaged over the columns
	Seed  uint64
}

// drawsPerJob resamples are applied to a column while it is in the cache.
const drawsPerJob = 16

// Means returns means[draw][column]. Every column is resampled with the same periods. It returns
// no draws for an empty or ragged matrix, and fails only when ctx ends.
func (b Bootstrap) Means(ctx context.Context, columns [][]float64) ([][]float64, error) {
	n := periods(columns)
	if n == 0 || b.Draws <= 0 {
		return nil, ctx.Err()
	}
	b = b.fitted(columns)
	means := make([][]float64, b.Draws)
	scratch := make([][]float64, work.Workers())
	err := work.Each(ctx, (b.Draws+drawsPerJob-1)/drawsPerJob, func(worker, job int) error {
		if scratch[worker] == nil {
			scratch[worker] = make([]float64, drawsPerJob*n)
		}
		first := job * drawsPerJob
		batch, counts := means[first:min(first+drawsPerJob, b.Draws)], scratch[worker]
		for i := range batch {
			batch[i] = make([]float64, len(columns))
			b.count(counts[i*n:(i+1)*n], first+i)
		}
		for k, column := range columns {
			for i := range batch {
				batch[i][k] = floats.Dot(counts[i*n:(i+1)*n], column) / float64(n)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return means, nil
}

// count sets counts to how often each period occurs in one resample.
func (b Bootstrap) count(counts []float64, draw int) {
	clear(counts)
	var source rand.PCG
	source.Seed(b.Seed, uint64(draw)*0x9e3779b97f4a7c15) // the multiplier sets neighbouring draws far apart
	n, jumpBelow := uint64(len(counts)), uint64(1<<32/b.Block)
	at, _ := bits.Mul64(source.Uint64(), n)
	for range n {
		counts[at]++
		// One number serves twice: its low half decides whether to jump, and its high half where to.
		random := source.Uint64()
		target, _ := bits.Mul64(random, n)
		if at++; at == n {
			at = 0
		}
		if random&math.MaxUint32 < jumpBelow {
			at = target
		}
	}
}

func (b Bootstrap) fitted(columns [][]float64) Bootstrap {
	if b.Block >= 1 {
		return b
	}
	b.Block = 0
	for _, column := range columns {
		b.Block += BlockLength(column)
	}
	b.Block /= float64(len(columns))
	return b
}

// periods is the length that all columns share, or 0.
func periods(columns [][]float64) int {
	if len(columns) == 0 || slices.ContainsFunc(columns, func(c []float64) bool { return len(c) != len(columns[0]) }) {
		return 0
	}
	return len(columns[0])
}

// Resampled holds one value for each draw. [Central] gives their intervals.
type Resampled struct {
	Total  []float64 // compounded return
	Sharpe []float64 // yearly; 0 for a resample that does not vary
}

// Returns resamples a track record. The result is empty when its Sharpe ratio is undefined.
func (b Bootstrap) Returns(ctx context.Context, returns []float64, perYear float64) (Resampled, error) {
	b = b.fitted([][]float64{returns})
	var result Resampled
	if !(StdDev(returns) > 0) {
		return result, ctx.Err()
	}
	n := float64(len(returns))
	squares, logs := make([]float64, len(returns)), make([]float64, len(returns))
	for i, r := range returns {
		squares[i] = r * r
		logs[i] = math.Log(max(1+r, math.SmallestNonzeroFloat64)) // ruin stays finite, as most draws skip it
	}
	means, err := b.Means(ctx, [][]float64{returns, squares, logs})
	for _, m := range means {
		sharpe := 0.0
		if variance := m[1] - m[0]*m[0]; variance > 1e-12*m[1] {
			sharpe = m[0] * math.Sqrt(perYear*(n-1)/(n*variance))
		}
		result.Total, result.Sharpe = append(result.Total, math.Expm1(n*m[2])), append(result.Sharpe, sharpe)
	}
	return result, err
}

// autocovariance returns the function of the lag, with divisor n.
func autocovariance(x []float64) func(lag int) float64 {
	centred := slices.Clone(x)
	floats.AddConst(-Mean(x), centred)
	return func(lag int) float64 {
		if lag >= len(x) {
			return 0
		}
		return floats.Dot(centred[lag:], centred[:len(x)-lag]) / float64(len(x))
	}
}

// BootstrapVariance is the exact variance of √n times the mean of a resample.
func BootstrapVariance(x []float64, block float64) float64 {
	if len(x) == 0 || !(block >= 1) {
		return math.NaN()
	}
	// The lags k and n−k share the factor stay^k, so the sum can stop once that has died away.
	c, n, stay := autocovariance(x), len(x), 1-1/block
	variance := c(0)
	for k, weight := 1, stay; k < n && weight > 1e-12; k, weight = k+1, weight*stay {
		variance += 2 * weight * (1 - float64(k)/float64(n)) * (c(k) + c(n-k))
	}
	return max(0, variance)
}

// BlockLength is Politis and White's choice of mean block length, with Patton's correction.
// It is 1 for values that do not vary.
func BlockLength(x []float64) float64 {
	if !(StdDev(x) > 0) {
		return 1
	}
	c, n := autocovariance(x), float64(len(x))
	window := lagWindow(c, n)
	slope, level := 0.0, c(0)
	for k := 1; k < window; k++ {
		term := 2 * min(1, 2*(1-float64(k)/float64(window))) * c(k)
		slope += float64(k) * term
		level += term
	}
	block := math.Cbrt(n * slope * slope / (level * level))
	if !(block > 1) {
		return 1
	}
	return min(block, math.Ceil(min(3*math.Sqrt(n), n/3)))
}

// lagWindow is twice the first lag from which the autocorrelation stays insignificant.
func lagWindow(c func(lag int) float64, n float64) int {
	run := max(5, int(math.Log10(n)))
	widest := int(math.Ceil(math.Sqrt(n))) + run
	significant := 2 * math.Sqrt(math.Log10(n)/n) * c(0)
	for first, lag := 1, 1; 2*first < widest; lag++ {
		if math.Abs(c(lag)) >= significant {
			first = lag + 1
		} else if lag-first+1 == run {
			return 2 * first
		}
	}
	return widest
}
