package measure

import (
	"context"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// rankedInPass bounds the bars whose cross-sections one pass of shuffles holds.
const rankedInPass = 32_000_000

// Surroundings returns what a strategy on one of b's symbols may read of the rest.
func (b *Basket) Surroundings(ctx context.Context) *backtest.Surroundings {
	return backtest.Surround(ctx, b.References, backtest.Members{Count: len(b.Symbols), Part: func(i int) ([]*data.Series, error) {
		s, err := b.Symbols[i].Bars()
		return []*data.Series{s}, err
	}})
}

// surroundings is [Basket.Surroundings] in one shuffle, whose references have been dealt.
func (p *Plan) surroundings(ctx context.Context, o order, references []backtest.Reference) *backtest.Surroundings {
	return backtest.Surround(ctx, references, backtest.Members{Count: len(p.basket.Symbols), Part: func(i int) ([]*data.Series, error) {
		c, err := p.cardsOf(i)
		if err != nil {
			return nil, err
		}
		defer p.discard(c)
		return []*data.Series{c.deal(o)}, nil
	}})
}

// Map returns b with each series, references included, replaced by what change makes of it. Times must stay as they are.
func (b *Basket) Map(change func(*data.Series) *data.Series) *Basket {
	out := &Basket{Symbols: slices.Clone(b.Symbols), References: slices.Clone(b.References), Skipped: b.Skipped}
	for i, f := range b.Symbols {
		if out.Symbols[i].Series = change(f.Series); f.Load != nil {
			out.Symbols[i].Load = func() (*data.Series, error) {
				s, err := f.Load()
				if err != nil {
					return nil, err
				}
				return change(s), nil
			}
		}
	}
	for i, r := range b.References {
		out.References[i].Series = change(r.Series)
	}
	return out
}

// turned returns a column of the user's moved round by a share of its length. That parts it from the returns
// that followed it, and unlike a shuffle keeps it as steady as it was, and so the strategy's costs.
func turned(values []float64, share float64) []float64 {
	by := int(share * float64(len(values)))
	return slices.Concat(values[by:], values[:by])
}
