package measure

import (
	"slices"
	"sync/atomic"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// reuse keeps the bars of lazy feeds once they have been loaded twice or, when many bars are kept already, three
// times. An account that trades a few symbols often would otherwise load each for every trade.
type reuse struct {
	feeds  []backtest.Feed
	loads  []atomic.Int64
	kept   []atomic.Pointer[data.Series]
	wanted atomic.Int64 // the bars of those that were loaded twice
}

func newReuse(feeds []backtest.Feed) *reuse {
	return &reuse{feeds: feeds, loads: make([]atomic.Int64, len(feeds)), kept: make([]atomic.Pointer[data.Series], len(feeds))}
}

func (r *reuse) load(k int) (*data.Series, error) {
	const manyBars, manyLoads = 1_000_000, 3
	if s := r.kept[k].Load(); s != nil {
		return s, nil
	}
	s, err := r.feeds[k].Bars()
	if loads := r.loads[k].Add(1); err == nil && (loads >= manyLoads || loads == 2 && r.wanted.Add(int64(s.Len())) <= manyBars) {
		r.kept[k].CompareAndSwap(nil, s)
	}
	return s, err
}

// through returns one feed for each of r's, which loads through r if it is lazy.
func (r *reuse) through(feeds []backtest.Feed) []backtest.Feed {
	feeds = slices.Clone(feeds)
	for k := range feeds {
		if feeds[k].Load != nil {
			feeds[k].Load = func() (*data.Series, error) { return r.load(k) }
		}
	}
	return feeds
}

// Reusing returns feeds that keep the bars that are loaded often. They are for one job, and dropped after it.
func Reusing(feeds []backtest.Feed) []backtest.Feed {
	return newReuse(slices.Clone(feeds)).through(feeds)
}

// Reusing is [Reusing] for a feed of each of b's symbols. What it keeps serves every job, for as long as b lives.
func (b *Basket) Reusing(feeds []backtest.Feed) []backtest.Feed { return b.reused().through(feeds) }

func (b *Basket) reused() *reuse {
	b.reusing.Do(func() { b.reuse = newReuse(b.Symbols) })
	return b.reuse
}

// traded returns the bars of the k-th symbol to an account.
func (b *Basket) traded(k int) (*data.Series, error) {
	if b.Symbols[k].Load == nil {
		return b.Symbols[k].Series, nil
	}
	return b.reused().load(k)
}

// Visit returns the bars of the k-th symbol to a pass over them all, which should then call [Basket.Done].
func (b *Basket) Visit(k int) (*data.Series, error) {
	if s := b.reused().kept[k].Load(); s != nil {
		return s, nil
	}
	return b.Symbols[k].Bars()
}

// Done ends the use of s, which the k-th symbol gave, so that the next may be read into its memory.
func (b *Basket) Done(k int, s *data.Series) {
	if b.rereads && b.Symbols[k].Load != nil && s != b.reused().kept[k].Load() {
		s.Release()
	}
}
