package backtest

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// engine is the one account behind Run, Ladder, Account and Simulator. loop.go takes it through the bars.
type engine struct {
	engineState
	config   Config
	files    periodFiles
	level    realism
	controls []Control // those that the level obeys
	pauses   []Span    // their recoveries
	from     int64     // the earliest TradeFrom of the symbols
	delists  bool      // some symbol has a delisting day, and no broker to answer for it
	borrows  bool      // some position may be short or on margin

	brokered bool // fills come from outside, so a cancellation is only a request
	passive  bool // it is a Simulator's, and places no order of its own
	many     bool // it is a portfolio's, however few of the symbols it has met

	keeps   keeping
	log     Activity
	reports []Report // what a passive engine has to tell

	books   []*book // sorted by symbol
	active  []*book // those with a holding or an order
	current []*book // those of them that have a bar with the latest stamp
	advised []*book // those of them that the Manager was asked about
	asked   Holding // scratch
	entries []cue   // scratch
	waiting []*book // scratch
	// mark sets these: the holdings' signed and absolute value, and their maintenance margin.
	equity, value, gross, maintenance float64
}

type engineState struct {
	Balance                  exact.Decimal
	Realised, Fees, Slippage exact.Decimal // of closed trades
	Stamp                    int64         // of the latest bars
	Listed, Holdings         int           // the symbols that have had a bar, and those that are held
	Tally                    tally
	Guard                    guard
}

// keeping says what an engine writes to its log.
type keeping uint8

const (
	nothing    keeping = iota
	everything         // each order and firing once, as it last stood
	changes            // an order or firing again at each change
)

// roomy doubles a full log. Left to append, a long one is copied five times over as it grows.
func roomy[T any](log []T) []T {
	if len(log) < cap(log) {
		return log
	}
	return slices.Grow(log, len(log))
}

// tally counts what the funnel, the ladder and the notes report.
type tally struct {
	Signals, Orders, Filled, Fills, Trades, Wins, Firings int
	Skipped, Refused, Cut, Delayed                        byReason
	Returns                                               float64 // the sum over trades

	Ambiguous, Blocked, Unprotected, Liquidations, AssumedFunding, Ties int
	Capped                                                              bool
}

// byReason is a count for each Reason. It is stored by their names.
type byReason [reasonCount]int

func (c *byReason) MarshalJSON() ([]byte, error) {
	named := map[Reason]int{}
	for reason, n := range c {
		if n != 0 {
			named[Reason(reason)] = n
		}
	}
	return json.Marshal(named)
}

func (c *byReason) UnmarshalJSON(text []byte) error {
	var named map[Reason]int
	err := json.Unmarshal(text, &named)
	for reason, n := range named {
		c[reason] = n
	}
	return err
}

func newEngine(c Config) (*engine, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	files, err := readPeriodFiles(c.Market)
	e := &engine{config: c, files: files}
	for _, control := range c.Risk {
		e.pauses = append(e.pauses, control.pause())
	}
	return e, err
}

// reset empties the account, and gives it a book for each of so many symbols, which come sorted.
func (e *engine) reset(level realism, keeps keeping, count int, symbol func(i int) *data.Info) error {
	c, sameLevel := &e.config, e.level == level
	e.engineState = engineState{Balance: c.Sizing.Cash, Guard: newGuard(c, e.Guard.Watches)}
	e.level, e.keeps, e.log, e.active, e.borrows = level, keeps, Activity{}, e.active[:0], false
	if e.controls = c.Risk; level < withControls {
		e.controls = nil
	}
	e.mark()
	for len(e.books) < count {
		e.books = append(e.books, &book{})
	}
	e.books = e.books[:count]
	for i := 1; i < count; i++ {
		if err := c.checkPortfolio(symbol(i-1), symbol(i)); err != nil {
			return err
		}
	}
	e.from, e.delists = math.MaxInt64, false
	for i, b := range e.books {
		e.from, e.delists = min(e.from, tradeFrom(symbol(i))), e.delists || symbol(i).Delisted != 0
		name := symbol(i).Symbol
		if e.isSingle() && c.Market.TradeOn == "" { // or else market.symbol names the series that gave the signals
			name = cmp.Or(c.Market.Symbol, name)
		}
		if err := e.attach(b, i, name, *symbol(i), sameLevel && b.bundle <= 1); err != nil {
			return err
		}
	}
	if e.isSingle() {
		e.activate(e.books[0])
	}
	return nil
}

// tradeFrom returns the stamp before which a symbol's bars only draw the chart.
func tradeFrom(info *data.Info) int64 { return cmp.Or(info.TradeFrom, math.MinInt64) }

// checkPortfolio returns why two symbols that are next to each other by name cannot share an account.
func (c *Config) checkPortfolio(before, s *data.Info) error {
	switch {
	case c.Market.Listed != "":
		return setting.Invalid("market.listed", "this is for one symbol, and the data holds several; remove it")
	case !c.Sizing.Standing.IsZero():
		return setting.Invalid("account.standing", "this is for one symbol, and the data holds several; remove it")
	case s.Symbol == before.Symbol:
		return msg.Errorf("%s and %s both hold the symbol %q; keep one of them", before.File, s.File, s.Symbol)
	case s.Period != before.Period || s.Period.Intraday() && s.Label != before.Label:
		return msg.Errorf("%s has %s bars stamped at the %s, and %s has %s bars stamped at the %s; a portfolio needs one kind, so convert one of them",
			before.Symbol, before.Period, before.Label, s.Symbol, s.Period, s.Label)
	}
	return nil
}

// attach makes b an empty book of this account. Its terms are kept if they are for the same symbol.
func (e *engine) attach(b *book, feed int, name string, info data.Info, sameLevel bool) (err error) {
	if !sameLevel || b.name != name || b.info.File != info.File || b.info.HasVolume != info.HasVolume || b.info.HasST != info.HasST ||
		b.info.Quoting != info.Quoting || b.info.Period != info.Period || b.info.Listed != info.Listed || b.Commission == nil {
		if b.terms, err = newTerms(&e.config, e.files, name, info, e.level); err != nil {
			b.terms = terms{}
			return err
		}
	}
	b.feed, b.name, b.info = feed, name, info
	b.reset()
	e.borrows = e.borrows || b.Short || b.Margin != one
	return nil
}

// mark values the account at its books' marks.
func (e *engine) mark() {
	e.value, e.gross, e.maintenance = 0, 0, 0
	for _, b := range e.active {
		if b.Units != 0 {
			value := float64(b.Units * b.Mark)
			e.value, e.gross = e.value+value, e.gross+math.Abs(value)
			e.maintenance += float64(math.Abs(value) * b.maintenance)
		}
	}
	e.equity = e.Balance.Float64() + e.value
}

func exposure(value, equity float64) float64 {
	if equity > 0 {
		return value / equity
	}
	return 0
}

func (e *engine) funnel() Funnel {
	t := &e.Tally
	f := Funnel{Signals: t.Signals, Orders: t.Orders, Filled: t.Filled, Fills: t.Fills, Trades: t.Trades}
	f.Skipped, _ = counts(&t.Skipped)
	f.Refused, f.Unfilled = counts(&t.Refused)
	f.Cut, f.PartlyFilled = counts(&t.Cut)
	f.Delayed, _ = counts(&t.Delayed)
	f.Pending = f.Orders - f.Filled - f.PartlyFilled - f.Unfilled
	return f
}

func counts(c *byReason) (list []Count, total int) {
	for reason, n := range c {
		if n > 0 {
			list, total = append(list, Count{Reason(reason), n}), total+n
		}
	}
	return list, total
}

// total fills in a Result's sums from the account as it stands.
func (e *engine) total(r *Result) {
	r.InitialCash, r.Realised, r.Fees, r.Slippage = e.config.Sizing.Cash, e.Realised, e.Fees, e.Slippage
	r.FinalEquity, r.Cash = e.Balance, exact.Max(e.freeCash(), exact.Decimal{})
	for _, b := range e.active {
		if net := b.net(); !net.IsZero() {
			r.FinalEquity = r.FinalEquity.Add(b.markedValue())
		}
		r.Open = b.positions(r.Open)
	}
	slices.SortStableFunc(r.Open, func(a, b Position) int { return cmp.Compare(a.Feed, b.Feed) })
	for i := range r.Open {
		p := &r.Open[i]
		r.Unrealised, r.Fees, r.Slippage = r.Unrealised.Add(p.Net), r.Fees.Add(p.Fees), r.Slippage.Add(p.Slippage)
	}
	r.Funnel = e.funnel()
}

func (b *book) markedValue() exact.Decimal { return b.value(b.net(), exact.FromFloat(b.Now.Close)) }
