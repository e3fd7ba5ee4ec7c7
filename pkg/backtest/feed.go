package backtest

import (
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// Feed is one symbol's bars, with raw prices, and the signals to trade on them.
type Feed struct {
	// Series needs only its Info, Time and Findings if there is a Load.
	Series  *data.Series
	Signals []Signal
	// Load makes the feed lazy: a portfolio calls it for the whole series each time that the symbol is
	// ordered, and lets go of the bars once it is neither ordered nor held. [Run] calls it once more for
	// its notes. It must give the same bars each time, and leave those that it gave earlier as they are.
	Load func() (*data.Series, error)
	// Open, if set, spares a portfolio the Load for an order, where making all the bars would cost far more than
	// the few that it is held for.
	Open func() (Draft, error)
}

// Draft is a lazy feed's series whose prices are filled in as an account comes to them. They must all lie
// between [PlainLow] and [PlainHigh].
type Draft interface {
	// Series has every column at its whole length. Prices, volumes and suspensions mean nothing until they are filled.
	Series() *data.Series
	// Fill makes the bars from from up to to those that Load would give.
	Fill(from, to int)
	// Close ends the use of the series.
	Close()
}

// The prices that need no check, and no bundle.
const (
	PlainLow  = tinyPrice
	PlainHigh = maxPrice
)

// Lazy returns f without its prices, which load will give again. It shares f's times and signals.
func (f Feed) Lazy(load func() (*data.Series, error)) Feed {
	s, info := f.Series, f.Series.Info
	info.Earlier = nil
	return Feed{Series: &data.Series{Info: info, Columns: data.Columns{Time: s.Time}, Findings: s.Findings}, Signals: f.Signals, Load: load}
}

// Bars returns the whole series, which it loads if the feed is lazy.
func (f Feed) Bars() (*data.Series, error) {
	if f.Load == nil {
		return f.Series, nil
	}
	s, err := f.Load()
	if err == nil && (s == nil || !slices.Equal(s.Time, f.Series.Time)) {
		return nil, msg.Errorf("the bars of %s changed during the run; run it again once nothing is writing to them", f.Series.Symbol)
	}
	return s, err
}

// firstTraded returns the number of bars that only draw the chart.
func firstTraded(s *data.Series) int {
	if s == nil || s.TradeFrom == 0 {
		return 0
	}
	n, _ := s.Search(s.TradeFrom)
	return n
}

// tradable returns the signals from the first traded bar on.
func (f Feed) tradable() []Signal {
	first := int32(firstTraded(f.Series))
	return f.Signals[sort.Search(len(f.Signals), func(i int) bool { return f.Signals[i].Bar >= first }):]
}

// fetch gives a book its feed's bars. The first time, it checks them.
func (e *engine) fetch(b *book) error {
	s, err := b.source.Bars()
	if err != nil {
		return err
	}
	if b.bundle == 0 {
		if b.bundle, err = checkPrices(s); err != nil {
			return err
		}
		if b.signals = withATR(s, b.source.Signals, e.config.ATRPeriod()); b.bundle != 1 {
			b.priceByBundle(b.bundle)
		}
	}
	if b.series = s; b.bundle != 1 {
		b.series = bundled(s, b.bundle)
	}
	return nil
}

func (b *book) isLazy() bool { return b.source != nil && b.source.Load != nil }

// wake makes sure that a book has its bars.
func (e *engine) wake(b *book) error {
	if b.draft != nil {
		b.release()
	}
	if b.source != nil && b.bundle == 0 || b.isLazy() && b.series == b.source.Series {
		return e.fetch(b)
	}
	return nil
}

// wakeToTrade is wake for a portfolio's order, which needs only the bars that the book is moved to.
func (e *engine) wakeToTrade(b *book) (err error) {
	if b.source == nil || b.source.Open == nil || b.series != b.source.Series || b.bundle == 0 && lacksATR(b.signals, e.config.ATRPeriod()) {
		return e.wake(b)
	}
	if b.draft, err = b.source.Open(); err != nil {
		return err
	}
	b.series, b.bundle, b.filled = b.draft.Series(), 1, 0
	return nil
}

// fill has the draft make what a book at bar i may read: its trading day so far, and the bar before that.
func (b *book) fill(i int) {
	const ahead = 8
	s, first := b.series, i
	if b.usesDays && s.Period.Intraday() && i > b.filled {
		today := s.TradingDay(s.Time[i])
		first = sort.Search(i, func(k int) bool { return s.TradingDay(s.Time[k]) >= today })
	}
	from := max(first-1, b.filled)
	b.filled = min(i+ahead, s.Len())
	b.draft.Fill(from, b.filled)
}

// release lets go of a lazy feed's bars.
func (b *book) release() {
	if b.draft != nil {
		b.draft.Close()
		b.draft = nil
	}
	if b.isLazy() {
		b.series = b.source.Series
	}
}
