package structure

// batchSize is the number of bars that Run takes in at a time: enough to hide the cost of starting
// a batch, and few enough for the scratch to stay in the processor's cache.
const batchSize = 1024

// batch is the scratch of Run's fast path. That merges a batch of bars and computes their MACD in
// one loop with no branch to mispredict, and only then visits the fractals.
type batch struct {
	highs, lows, closes []float64
	first               int32 // the number of the first bar

	after [batchSize]afterBar
	// runs has one entry for each fractal, and one for the bars after the last.
	runs  [batchSize + 1]run
	rival uint // the run of the latest rival, or 0 if judgeInPairs has found none
}

// edges are the two prices of a bar or candle, both facing the way that the candles are going.
type edges struct{ base, tip float64 }

func edgesOf(b *band, s side) edges { return edges{-b[s&1^1], b[s&1]} }

func (e edges) band(s side) (b band) {
	b[s&1], b[s&1^1] = e.tip, -e.base
	return b
}

// afterBar is the open candle and MACD's areas, once a bar has been taken in.
type afterBar struct {
	edges
	force [2]float64
}

// run is the bars over which candles keep one direction, with the candle that it ends in.
type run struct {
	edges
	floor   float64 // the least base of the run's bars in this batch, unmerged
	extreme int32
	number  int32
	end     int32 // the bar that turns away from it
}

// at returns the state after a bar of the batch. The remainder spares a bounds check.
func (b *batch) at(bar int32) *afterBar { return &b.after[uint32(bar-b.first)%batchSize] }

// mergeBatchPlainly takes the batch's bars into its first run, which goes toward s, and into the gauge.
// It fills in the rest of the batch, and returns the number of fractals. It defines what mergeBatch does.
func mergeBatchPlainly(b *batch, s side, total *gauge) (fractals int) {
	r, areas := b.runs[0], &total.Total.Force
	for i := 0; ; i++ {
		r.end = b.first + int32(i)
		b.runs[fractals] = r
		if i == len(b.closes) {
			return fractals
		}
		total.MACD.push(b.closes[i])
		areas[down], areas[up] = addArea(areas[down], areas[up], total.MACD.dif()-total.MACD.DEA)

		both := bandOf(b.lows[i], b.highs[i])
		if bar := edgesOf(&both, s); bar.tip < r.tip && bar.base < r.base {
			s, fractals = s.other(), fractals+1
			r = run{edges: edgesOf(&both, s), floor: -bar.tip, extreme: r.end, number: r.number + 1}
		} else {
			if bar.tip > r.tip {
				if r.extreme = r.end; bar.base > r.base {
					r.number++
				}
			}
			// This is right for a new candle and a merged one alike.
			r.tip, r.base, r.floor = max(r.tip, bar.tip), max(r.base, bar.base), min(r.floor, bar.base)
		}
		b.after[i] = afterBar{r.edges, *areas}
	}
}
