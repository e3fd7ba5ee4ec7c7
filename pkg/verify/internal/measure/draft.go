package measure

import (
	"slices"
	"sync"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// draft deals a few of a symbol's shuffled bars again, for the account that orders it. So an order costs the
// same however long the series is, and a shuffle keeps a byte a bar.
type draft struct {
	recipe
	source, out *data.Series
}

// recipe is what is kept of one symbol's shuffle.
type recipe struct {
	axis  []int64
	order order
	chain []float64 // as in dealt
	ticks grid
}

var spareDrafts = sync.Pool{New: func() any { return new(draft) }}

func (r recipe) open(source *data.Series) *draft {
	d := spareDrafts.Get().(*draft)
	d.recipe, d.source, d.out = r, source, blank(source, d.out)
	d.ticks.round(d.out.Open[:1], d.out.High[:1], d.out.Low[:1], d.out.Close[:1])
	return d
}

func (d *draft) Series() *data.Series { return d.out }

func (d *draft) Close() {
	d.recipe, d.source = recipe{}, nil
	spareDrafts.Put(d)
}

// Fill works out each figure as [cards.dealTo] does, so that not a bit differs.
func (d *draft) Fill(from, to int) {
	in, out, from := d.source, d.out, max(from, 1)
	start := (from - 1) / chainStep * chainStep
	last := d.chain[start/chainStep]
	place, _ := slices.BinarySearch(d.axis, in.Time[start])
	offset, together := place-start, &d.order.gapFrom[0] == &d.order.shapeFrom[0]
	for i := start + 1; i < to; i++ {
		for d.axis[place] != in.Time[i] {
			place++
		}
		j := d.follow(d.order.shapeFrom, place, offset)
		gap := j
		if !together {
			gap = d.follow(d.order.gapFrom, place, offset)
		}
		open, closing := last*gapOf(in, gap), in.Close[j]/in.Open[j]
		if last = open * closing; i < from {
			continue
		}
		open /= in.FactorAt(i)
		out.Open[i], out.High[i], out.Low[i], out.Close[i] = open, open*(in.High[j]/in.Open[j]), open*(in.Low[j]/in.Open[j]), open*closing
		if out.Volume[i] = in.Volume[j]; in.Suspended != nil {
			out.Suspended[i] = in.Suspended[j]
		}
	}
	if from < to {
		d.ticks.round(out.Open[from:to], out.High[from:to], out.Low[from:to], out.Close[from:to])
	}
}

// follow is [cards.follow] for the bar at one place. Nearby bars mostly lie offset places on.
func (d *draft) follow(from []int32, place, offset int) int {
	times := d.source.Time
	for {
		place = int(from[place])
		bar, found := place-offset, true
		if t := d.axis[place]; bar < 0 || bar >= len(times) || times[bar] != t {
			bar, found = slices.BinarySearch(times, t)
		}
		if found && bar > 0 {
			return bar
		}
	}
}
