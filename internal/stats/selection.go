package stats

import (
	"context"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/chanlun-go/chanlun/internal/work"
)

// Superiority tests the hypothesis that none of several strategies beats a benchmark.
type Superiority struct {
	RealityCheck float64 // White's p-value
	SPA          float64 // Hansen's p-value, which hopeless strategies do not inflate
	Statistic    float64 // Hansen's statistic: the largest t-ratio, or 0
}

// Superiority tests columns of returns in excess of the benchmark's. A column that does not vary
// has no t-ratio, and takes no part in Hansen's test.
func (b Bootstrap) Superiority(ctx context.Context, excess [][]float64) (Superiority, error) {
	n := float64(periods(excess))
	if n < 3 {
		return Superiority{math.NaN(), math.NaN(), math.NaN()}, ctx.Err()
	}
	b = b.fitted(excess)
	draws, err := b.Means(ctx, excess)
	if err != nil {
		return Superiority{}, err
	}
	means, scales, centres := make([]float64, len(excess)), make([]float64, len(excess)), make([]float64, len(excess))
	statistic, hopeless := 0.0, -math.Sqrt(2*math.Log(math.Log(n)))
	for k, column := range excess {
		means[k] = Mean(column)
		if variance := BootstrapVariance(column, b.Block); StdDev(column) > 0 && variance > 0 {
			scales[k] = math.Sqrt(n / variance)
		}
		t := means[k] * scales[k]
		if t >= hopeless {
			centres[k] = means[k]
		}
		statistic = max(statistic, t)
	}
	white, hansen := make([]float64, len(draws)), make([]float64, len(draws))
	for i, draw := range draws {
		white[i] = math.Inf(-1)
		for k, mean := range draw {
			white[i] = max(white[i], mean-means[k])
			hansen[i] = max(hansen[i], (mean-centres[k])*scales[k])
		}
	}
	return Superiority{PValue(floats.Max(means), white), PValue(statistic, hansen), statistic}, nil
}

// Overfitting is the result of combinatorially symmetric cross-validation.
type Overfitting struct {
	// PBO is the probability of backtest overfitting: the share of splits in which the best strategy
	// of one half is no better than the median in the other. It judges selection, not profit.
	PBO    float64
	Splits []Split // in lexicographic order of their training blocks
}

// Split is one way of halving the blocks.
type Split struct {
	Winner int     // the column with the highest Sharpe ratio in training, the first on a tie
	Rank   float64 // its rank in the other half: 1 is the worst, and ties are averaged
}

// maxBlocks gives 184,756 splits.
const maxBlocks = 20

// CSCV cuts the columns into an even number of equal blocks, dropping the first rows if need be, and
// tries every half of them as the training set. A strategy that never trades has a Sharpe ratio of 0.
// PBO is NaN for fewer than two columns, or fewer than two periods in a half.
func CSCV(ctx context.Context, columns [][]float64, blocks int) (Overfitting, error) {
	n := periods(columns)
	if len(columns) < 2 || blocks < 2 || blocks > maxBlocks || blocks%2 != 0 || n < max(blocks, 4) {
		return Overfitting{PBO: math.NaN()}, ctx.Err()
	}
	sums, every := newBlockSums(columns, blocks), uint(1)<<blocks-1
	var trainings []uint // block 0 is the highest bit
	for set := every; set > 0; set-- {
		if bits.OnesCount(set) == blocks/2 {
			trainings = append(trainings, set)
		}
	}
	// The complement of the i-th set is the i-th from the end, so one job scores both.
	splits, scratch := make([]Split, len(trainings)), make([]float64, 2*len(columns)*work.Workers())
	err := work.Each(ctx, len(splits)/2, func(worker, i int) error {
		own := scratch[2*len(columns)*worker:]
		one, other := own[:len(columns)], own[len(columns):2*len(columns)]
		sums.score(one, trainings[i])
		sums.score(other, every&^trainings[i])
		splits[i], splits[len(splits)-1-i] = rankWinner(one, other), rankWinner(other, one)
		return nil
	})
	if err != nil {
		return Overfitting{}, err
	}
	overfit := 0
	for _, split := range splits {
		if 2*split.Rank <= float64(len(columns)+1) {
			overfit++
		}
	}
	return Overfitting{float64(overfit) / float64(len(splits)), splits}, nil
}

func rankWinner(training, test []float64) Split {
	split := Split{Winner: floats.MaxIdx(training), Rank: 0.5}
	for _, score := range test {
		if score < test[split.Winner] {
			split.Rank++
		} else if score == test[split.Winner] {
			split.Rank += 0.5
		}
	}
	return split
}

type powerSums struct{ sum, squares float64 }

// blockSums holds each column's sums over every subset of the early blocks and of the late ones, so
// that those of any set of blocks take one addition.
type blockSums struct {
	half        int
	early, late [][]powerSums // [subset][column]
}

func newBlockSums(columns [][]float64, blocks int) blockSums {
	size, half := len(columns[0])/blocks, blocks/2
	subsets := func(end int) [][]powerSums {
		table := make([][]powerSums, 1<<half)
		table[0] = make([]powerSums, len(columns))
		for set := 1; set < len(table); set++ {
			table[set] = make([]powerSums, len(columns))
			lowest := set & -set
			for k, column := range columns {
				if set == lowest {
					block := column[end-bits.Len(uint(set))*size:][:size]
					table[set][k] = powerSums{floats.Sum(block), floats.Dot(block, block)}
					continue
				}
				a, b := table[lowest][k], table[set-lowest][k]
				table[set][k] = powerSums{a.sum + b.sum, a.squares + b.squares}
			}
		}
		return table
	}
	return blockSums{half, subsets(len(columns[0]) - half*size), subsets(len(columns[0]))}
}

// score gives each column sum/√(sum of squares) over a set of blocks. That orders them as the Sharpe
// ratio does, and needs no subtraction.
func (s blockSums) score(dst []float64, set uint) {
	early, late := s.early[set>>s.half], s.late[set&(1<<s.half-1)]
	for k := range dst {
		dst[k] = 0
		if squares := early[k].squares + late[k].squares; squares > 0 {
			dst[k] = (early[k].sum + late[k].sum) / math.Sqrt(squares)
		}
	}
}

// Span is the periods from From up to, but not including, To.
type Span struct{ From, To int }

// Fold is one step of a walk-forward test.
type Fold struct{ Train, Test Span }

// WalkForward lays folds over n periods. Each trains on train periods, skips embargo and tests on
// test; the next starts test periods later. Only full folds are returned.
func WalkForward(n, train, embargo, test int) []Fold {
	if train < 1 || embargo < 0 || test < 1 {
		return nil
	}
	var folds []Fold
	for from := 0; from+train+embargo+test <= n; from += test {
		start := from + train + embargo
		folds = append(folds, Fold{Span{from, from + train}, Span{start, start + test}})
	}
	return folds
}
