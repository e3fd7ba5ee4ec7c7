package backtest

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/indicator"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// Run trades the feeds on one account. Their order changes nothing.
func Run(c Config, feeds ...Feed) (*Result, error) {
	r, err := newRunner(c)
	if err != nil {
		return nil, err
	}
	if err := r.run(withRules, everything, feeds); err != nil {
		return nil, err
	}
	result := r.result
	result.Orders, result.Fills, result.Trades = r.log.Orders, r.log.Fills, r.log.Trades
	result.Transfers, result.Firings = r.log.Transfers, r.log.Firings
	surveys, err := r.survey()
	if err != nil {
		return nil, err
	}
	for i, b := range r.books {
		result.Symbols = append(result.Symbols, b.symbol(r.feeds[i]))
		result.OnIndex = result.OnIndex || b.Index
		for i := range b.Tickets {
			result.Orders[b.Tickets[i].ID-1] = b.Tickets[i].Order
		}
	}
	tagFailures(&result, r.feeds)
	result.Stranded = result.stranded()
	result.Findings = r.notes(&result, surveys)
	for i, b := range r.books {
		if b.bundle != 1 {
			result.unbundle(i, b.bundle)
		}
	}
	return &result, nil
}

// Runner trades many sets of feeds under one Config without allocating for each. It is not safe for
// concurrent use.
type Runner struct{ runner *runner }

// NewRunner checks the settings and reads the files that they name.
func NewRunner(c Config) (*Runner, error) {
	r, err := newRunner(c)
	if err != nil {
		return nil, err
	}
	return &Runner{r}, nil
}

// KeepStamps promises that the memory of a feed's Time is never changed or used for other bars while r lives.
// Then the same lists, as every shuffle has, are merged only once.
func (r *Runner) KeepStamps() { r.runner.keepsStamps = true }

// Rerun is [Run] without the records: its Result has only the curves, the totals, Open and Funnel, and is
// valid until the next call.
func (r *Runner) Rerun(feeds ...Feed) (*Result, error) {
	if err := r.runner.run(withRules, nothing, feeds); err != nil {
		return nil, err
	}
	return &r.runner.result, nil
}

// Trade is [Run] without the notes, which read every bar again. Its Result has the curves, the totals,
// Symbols, Orders and Fills, and is valid until the next call.
func (r *Runner) Trade(feeds ...Feed) (*Result, error) {
	if err := r.runner.run(withRules, everything, feeds); err != nil {
		return nil, err
	}
	result := r.runner.result
	result.Orders, result.Fills = r.runner.log.Orders, r.runner.log.Fills
	for i, b := range r.runner.books {
		result.Symbols = append(result.Symbols, b.symbol(r.runner.feeds[i]))
		for k := range b.Tickets {
			result.Orders[b.Tickets[k].ID-1] = b.Tickets[k].Order
		}
	}
	for i, b := range r.runner.books {
		if b.bundle > 1 {
			result.unbundle(i, b.bundle)
		}
	}
	return &result, nil
}

// Orders returns only the orders and fills of [Run] on one feed. They are valid until the next call.
func (r *Runner) Orders(feed Feed) ([]Order, []Fill, error) {
	result, err := r.Trade(feed)
	if err != nil {
		return nil, nil, err
	}
	return result.Orders, result.Fills, nil
}

// runner drives an engine over whole feeds.
type runner struct {
	*engine
	feeds   []Feed // sorted by name
	first   int    // the bar with which a run of one symbol begins
	noCurve bool
	coasts  bool // the fast path obeys every setting
	result  Result
	schedule
}

func newRunner(c Config) (*runner, error) {
	e, err := newEngine(c)
	if err != nil {
		return nil, err
	}
	return &runner{engine: e, coasts: reflect.DeepEqual(c, coastsOver(&c))}, nil
}

func (r *runner) run(level realism, keeps keeping, feeds []Feed) error {
	if err := r.take(feeds); err != nil {
		return err
	}
	return r.trade(level, keeps)
}

// trade runs an empty account over the feeds that were last taken.
func (r *runner) trade(level realism, keeps keeping) error {
	if err := r.openBooks(level, keeps); err != nil {
		return err
	}
	result := &r.result
	*result = Result{Time: r.feeds[0].Series.Time, Equity: result.Equity[:0], Exposure: result.Exposure[:0], Open: result.Open[:0]}
	if len(r.feeds) > 1 {
		result.Time = r.timeline
	}
	early, _ := slices.BinarySearch(result.Time, r.from)
	if result.Time = result.Time[early:]; len(result.Time) == 0 {
		return msg.Errorf("there are no bars to trade")
	}
	if n := len(result.Time); !r.noCurve {
		result.Equity, result.Exposure = resize(result.Equity, n), resize(result.Exposure, n)
	}
	var err error
	if len(r.feeds) > 1 {
		err = r.tradeMany(early)
	} else {
		err = r.tradeOne(r.books[0])
	}
	r.total(result)
	return err
}

func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// take checks the feeds' signals, and puts a portfolio's in the order of time.
func (r *runner) take(feeds []Feed) error {
	if len(feeds) == 0 || slices.ContainsFunc(feeds, func(f Feed) bool { return f.Series == nil || f.Series.Len() == 0 }) {
		return msg.Errorf("there are no bars to trade")
	}
	r.feeds = append(r.feeds[:0], feeds...)
	slices.SortFunc(r.feeds, func(a, b Feed) int { return cmp.Compare(a.Series.Symbol, b.Series.Symbol) })
	scheduled := len(feeds) > 1 || r.cuesAll
	if scheduled {
		r.schedule.begin(r.feeds)
	}
	for i := range r.feeds {
		f := &r.feeds[i]
		if err := cmp.Or(checkSignals(*f), r.checkManaged(f.Signals)); err != nil {
			return err
		}
		if f.Signals = f.tradable(); scheduled {
			r.note(i, f)
		}
	}
	if scheduled {
		r.arrange()
	}
	return nil
}

// openBooks gives each feed an empty book. A portfolio's rerun looks at the prices of only what it orders.
func (r *runner) openBooks(level realism, keeps keeping) error {
	if err := r.reset(level, keeps, len(r.feeds), func(i int) *data.Info { return &r.feeds[i].Series.Info }); err != nil {
		return err
	}
	for i, b := range r.books {
		f := &r.feeds[i]
		b.release()
		b.passed = 0
		if b.source, b.series, b.signals, b.bundle = f, f.Series, f.Signals, 0; f.Load == nil && keeps != nothing || r.isSingle() {
			if err := r.fetch(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// withATR returns the signals of s. If they carry no ATR, as a file's do not, it is worked out.
func withATR(s *data.Series, signals []Signal, period int) []Signal {
	if !lacksATR(signals, period) {
		return signals
	}
	bars, line := s.Adjusted(), indicator.State{Name: indicator.ATR, Periods: [3]int{period}}
	ranges, signals := line.Step(nil, bars.High, bars.Low, bars.Close), slices.Clone(signals)
	for i := range signals {
		signals[i].ATR = ranges[signals[i].Bar]
	}
	return signals
}

func lacksATR(signals []Signal, period int) bool {
	return period != 0 && !slices.ContainsFunc(signals, func(s Signal) bool { return s.ATR > 0 || s.Review != 0 })
}

// The adjustment factors and funding rates that could be real.
const (
	maxFactor  = 1e9
	maxFunding = 0.1
)

// checkPrices returns the number of units to price together, or an error for the first bar that cannot be traded.
func checkPrices(s *data.Series) (bundle float64, err error) {
	low, high := vector.Extremes(s.Low, s.High, maxPrice, 0)
	if bundle = bundleFor(low, high); isPrice(low*bundle) && isPrice(high) && s.Funding == nil {
		if least, most := vector.Extremes(s.Factor, s.Factor, 1, 1); least >= 1/maxFactor && most <= maxFactor {
			return bundle, nil
		}
	}
	for i := range s.Time {
		funding := 0.0
		if s.Funding != nil {
			funding = s.Funding[i]
		}
		if err := checkBar(s.Low[i], s.High[i], s.FactorAt(i), funding, minPrice/bundle); err != nil {
			if line := s.Line(i); line > 0 {
				return 0, msg.Errorf("%s, line %d: the bar of %s: %w", s.File, line, s.FormatTime(s.Time[i]), err)
			}
			return 0, msg.Errorf("bar %d, of %s: %w", i, s.FormatTime(s.Time[i]), err)
		}
	}
	return bundle, nil
}

func checkBar(low, high, factor, funding, least float64) error {
	switch {
	case low <= 0:
		return msg.Errorf("a price of %v cannot be traded; forward adjustment by subtraction does this, so export unadjusted or backward-adjusted prices", low)
	case !(low >= least && high <= maxPrice):
		return msg.Errorf("prices from %v to %v are outside the range that an account can hold, %v to 4e+10; quote them in another unit", low, high, least)
	case !(factor >= 1/maxFactor && factor <= maxFactor):
		return msg.Errorf("an adjustment factor of %v cannot be right; check the adj_factor and pre_close columns", factor)
	case math.Abs(funding) > maxFunding:
		return msg.Errorf("a funding rate of %v cannot be right; give it as a fraction, such as 0.0001", funding)
	}
	return nil
}

func checkSignals(f Feed) error {
	var last int32
	for i := range f.Signals {
		s := &f.Signals[i]
		if s.Bar < last || int(s.Bar) >= f.Series.Len() || s.Action < Buy || s.Action > Noted {
			return msg.Errorf("signal %d of %s, on bar %d, has no action, is out of order, or lies outside the %d bars", i, f.Series.Symbol, s.Bar, f.Series.Len())
		}
		last = s.Bar
	}
	return nil
}

// tagFailures marks the positions whose signal failed at any time, even after their exit.
func tagFailures(r *Result, feeds []Feed) {
	entered := make([]*Position, 0, len(r.Trades)+len(r.Open))
	for i := range r.Trades {
		entered = append(entered, &r.Trades[i].Position)
	}
	for i := range r.Open {
		entered = append(entered, &r.Open[i])
	}
	slices.SortFunc(entered, func(a, b *Position) int {
		return cmp.Or(cmp.Compare(a.Feed, b.Feed), cmp.Compare(a.Signal.Ref, b.Signal.Ref))
	})
	for len(entered) > 0 {
		feed := entered[0].Feed
		count := sort.Search(len(entered), func(i int) bool { return entered[i].Feed > feed })
		tagFeed(entered[:count], feeds[feed].Signals)
		entered = entered[count:]
	}
}

func tagFeed(byRef []*Position, signals []Signal) {
	for i := range signals {
		s := &signals[i]
		if !s.Action.IsNotice() || s.Ref == 0 {
			continue
		}
		k := sort.Search(len(byRef), func(k int) bool { return byRef[k].Signal.Ref >= s.Ref })
		for ; k < len(byRef) && byRef[k].Signal.Ref == s.Ref; k++ {
			p := byRef[k]
			p.Withdrawn, p.Broken = p.Withdrawn || s.Action == Withdrawn, p.Broken || s.Action == Broken
		}
	}
}

// reserve makes room for the records of a very long run at once, because the copies that growth leaves
// behind would double its memory. Room that is never used is never touched.
func (r *runner) reserve(signals []Signal) {
	const veryMany = 500_000
	if r.keeps == everything && len(signals) > veryMany {
		entries := 0
		for i := range signals {
			if signals[i].Action.IsEntry() {
				entries++
			}
		}
		r.log = Activity{Orders: make([]Order, 0, 2*entries), Fills: make([]Fill, 0, 2*entries), Trades: make([]Trade, 0, entries)}
	}
}

func (b *book) symbol(f Feed) Symbol {
	s := Symbol{Name: b.name, Series: f.Series, Multiplier: b.Multiplier, derivative: b.Derivative, limits: b.Limits, load: f.Load}
	if b.Exchange != "" || b.Derivative && b.Class != "crypto-perp" && !b.Guessed {
		s.Board = b.Class
	}
	return s
}
