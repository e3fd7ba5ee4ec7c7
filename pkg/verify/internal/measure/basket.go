// Package measure holds the work that a backtest and a sweep share: the bars that an account trades, the
// daily series made from its record, and the two tests against chance.
//
// It goes through a market one symbol at a time. Beyond a fixed number of bars, only times and signals
// stay in memory, and prices are read, or shuffled, again when an account asks for them.
package measure

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/finding"
)

// Resident is how many bars of a basket keep their prices in memory. Tests lower it.
var Resident = 2_000_000

// ResidentAlone is Resident for a basket that is the only one in memory, as a backtest's is. It has room
// for six years of daily bars of all A-shares, in under 500 MB.
func ResidentAlone() int { return 3 * Resident }

// Basket is the bars that one account trades.
type Basket struct {
	Symbols    []backtest.Feed // sorted, with no signals; any may be lazy
	References []backtest.Reference
	Skipped    []error // the fault of each file that was left out

	rereads bool // a lazy symbol's bars are read anew each time, and nobody else has them

	reusing sync.Once
	reuse   *reuse
}

func (b *Basket) isResident() bool {
	return !slices.ContainsFunc(b.Symbols, func(f backtest.Feed) bool { return f.Load != nil })
}

// Loading adjusts [Load].
type Loading struct {
	SkipBad  bool // leave out files that cannot be read or traded
	Resident int  // bars to keep whole. Those that cannot be read alone are always kept
	Progress func(done, total int64)
}

// ErrBadFiles ends the error of a load that met files that it may not leave out.
var ErrBadFiles = msg.Errorf("mend them, or leave them out")

// Load reads and checks every symbol of source. One whose bars end before data.from is left out.
func Load(ctx context.Context, source *data.Source, o Loading) (*Basket, error) {
	parts, ofBytes := source.Parts(), o.Progress
	if len(parts) > 1 {
		ofBytes = nil
	}
	symbols, outcomes := make([][]backtest.Feed, len(parts)), make([]data.Outcome, len(parts))
	var bars, done atomic.Int64
	var times SharedTimes
	err := work.Each(ctx, len(parts), func(_, i int) (err error) {
		outcomes[i], err = data.Map(ctx, parts[i], ofBytes,
			func(s *data.Series) (*data.Series, error) { return s, backtest.CheckPrices(s) },
			func(s *data.Series) error {
				symbols[i] = append(symbols[i], backtest.Feed{Series: s})
				return nil
			})
		if own := symbols[i]; len(parts) > 1 && len(own) == 1 && outcomes[i].Failed == nil && bars.Add(int64(own[0].Series.Len())) > int64(o.Resident) {
			s := own[0].Series
			own[0] = rereading(s, parts[i])
			own[0].Series.Time = times.Keep(s.Time)
			s.Release()
		}
		if len(parts) > 1 && o.Progress != nil {
			o.Progress(done.Add(1), int64(len(parts)))
		}
		return err
	})
	b := &Basket{Symbols: slices.Concat(symbols...), rereads: true}
	for _, outcome := range outcomes {
		for _, failure := range outcome.Failed {
			b.Skipped = append(b.Skipped, failure.Err)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(b.Symbols) == 0 && b.Skipped != nil:
		return nil, b.Skipped[0]
	case b.Skipped != nil && !o.SkipBad:
		return nil, msg.Errorf("%w\nfiles that cannot be used: %d; %w", b.Skipped[0], len(b.Skipped), ErrBadFiles)
	}
	b.Symbols = slices.DeleteFunc(b.Symbols, func(f backtest.Feed) bool { return FirstTraded(f.Series) == f.Series.Len() })
	if len(b.Symbols) == 0 {
		return nil, msg.Errorf("there are no bars to trade")
	}
	slices.SortStableFunc(b.Symbols, func(a, b backtest.Feed) int { return strings.Compare(a.Series.Symbol, b.Series.Symbol) })
	return b, nil
}

// DescribeSkipped adds the risk of having left files out.
func DescribeSkipped(f *finding.Findings, faults []error) {
	if len(faults) == 1 {
		f.Risk("file-skipped", msg.New("A file was left out, which can bias a portfolio; mend it and rerun: %v", faults[0]))
	} else if len(faults) > 1 {
		f.Risk("file-skipped", msg.New("%s files were left out, which can bias a portfolio; \"chanlun data check\" lists their faults. The first: %v", finding.Count(len(faults)), faults[0]))
	}
}

// rereading returns a lazy feed of s, the one series of part. It refuses bars that have changed since.
func rereading(s *data.Series, part *data.Source) backtest.Feed {
	file, sum := s.File, checksum(s)
	return backtest.Feed{Series: s}.Lazy(func() (*data.Series, error) {
		again, err := part.Only(nil)
		if err == nil && checksum(again) != sum {
			return nil, msg.Errorf("%s changed during the run; run it again", file)
		}
		return again, err
	})
}

// SharedTimes lets the symbols that missed no bar share one list of times.
type SharedTimes struct {
	mu      sync.Mutex
	longest []int64
}

// Keep returns times in other memory, since theirs may be one block with the prices.
func (s *SharedTimes) Keep(times []int64) []int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	from, _ := slices.BinarySearch(s.longest, times[0])
	if to := from + len(times); to <= len(s.longest) && slices.Equal(s.longest[from:to], times) {
		return s.longest[from:to:to]
	}
	if times = slices.Clone(times); len(times) > len(s.longest) {
		s.longest = times
	}
	return times
}

func checksum(s *data.Series) (sum uint64) {
	columns := [][]float64{s.Open, s.High, s.Low, s.Close, s.Volume, s.Factor}
	for _, extra := range s.Extra {
		columns = append(columns, extra.Values)
	}
	for _, column := range columns {
		for _, x := range column {
			sum = bits.RotateLeft64(sum, 7) + math.Float64bits(x)
		}
	}
	return sum
}

// Refer gives b the references of setup, as far as they lie within its bars.
func (b *Basket) Refer(setup backtest.Setup) error {
	if len(b.Symbols) > 1 && setup.TradeOn() != nil {
		return msg.Errorf("market.trade_on applies to one symbol, and the data has %d; name one file, or set market.symbol", len(b.Symbols))
	}
	b.References = setup.Within(b.Symbols[0].Series).References
	return nil
}

// Drawn returns the series that give the signals. They may have no prices.
func (b *Basket) Drawn() []*data.Series {
	series := make([]*data.Series, len(b.Symbols))
	for i, f := range b.Symbols {
		series[i] = f.Series
	}
	return series
}

// Traded returns the series on which orders fill. They may have no prices.
func (b *Basket) Traded() []*data.Series {
	if onto := (backtest.Setup{References: b.References}).TradeOn(); onto != nil {
		return []*data.Series{onto}
	}
	return b.Drawn()
}

// Names returns the latest name of each series that has one, by symbol.
func (b *Basket) Names() map[string]string {
	names := map[string]string{}
	for _, s := range slices.Concat(b.Drawn(), b.Traded()) {
		if s.Name != "" {
			names[s.Symbol] = s.Name
		}
	}
	return names
}

// Bars returns the number of bars that are drawn.
func (b *Basket) Bars() (n int) {
	for _, f := range b.Symbols {
		n += f.Series.Len()
	}
	return n
}

// Before returns b without what was not known when the traded bar stamped t opened. It is nil if that
// leaves nothing to trade.
func (b *Basket) Before(t int64) *Basket {
	traded := b.Traded()
	opens := traded[0].Opens(t)
	known := func(s *data.Series) int {
		if len(traded) == 1 && s != traded[0] {
			return s.ClosedBy(opens)
		}
		n, _ := s.Search(t)
		return n
	}
	cut := &Basket{References: slices.Clone(b.References), Skipped: b.Skipped, rereads: b.rereads}
	for i, r := range b.References {
		cut.References[i].Series = r.Series.Slice(0, known(r.Series))
	}
	cut.References = slices.DeleteFunc(cut.References, func(r backtest.Reference) bool { return r.Role != backtest.Traded && r.Series.Len() == 0 })
	for _, f := range b.Symbols {
		if n := known(f.Series); n > FirstTraded(f.Series) {
			cut.Symbols = append(cut.Symbols, Slice(f, 0, n))
		}
	}
	if len(cut.Symbols) == 0 || FirstTraded(cut.Traded()[0]) == cut.Traded()[0].Len() {
		return nil
	}
	return cut
}

// Slice returns some of a feed's bars, without its signals.
func Slice(f backtest.Feed, from, to int) backtest.Feed {
	part := backtest.Feed{Series: f.Series.Slice(0, to).Since(from)}
	if f.Load != nil {
		part.Load = func() (*data.Series, error) {
			s, err := f.Bars()
			if err != nil {
				return nil, err
			}
			return s.Slice(0, to).Since(from), nil
		}
	}
	return part
}

// Feed pairs the signals of a symbol, whose bars are s, with the bars on which they fill. It is lazy if
// the symbol is.
func Feed(setup backtest.Setup, symbol backtest.Feed, s *data.Series, signals []backtest.Signal) (backtest.Feed, error) {
	f, err := setup.Feed(s, signals)
	if f.Series == s {
		f.Series, f.Load, f.Open = symbol.Series, symbol.Load, symbol.Open
	}
	return f, err
}

// FirstTraded returns the number of bars before data.from, which only draw the chart.
func FirstTraded(s *data.Series) int {
	n, _ := s.Search(cmp.Or(s.TradeFrom, math.MinInt64))
	return n
}
