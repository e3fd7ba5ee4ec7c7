package backtest

import (
	"cmp"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// Account is the account of [Run], given the closed bars of one time after another, for any number of
// symbols. It keeps no history: each call returns what it did.
//
// One from [NewAccount] fills its own orders, and needs only Push. One from [NewBrokeredAccount] pauses
// wherever a broker has to answer:
//
//	done, err := a.Push(updates...)
//	for a.Stage() != BetweenBars {
//		// Send the orders that are Created, cancel those that are Cancelling, and Apply the answers.
//		done = a.Proceed()
//	}
type Account struct {
	engine *engine
	stage  Stage
	course *course // nil unless it follows whole feeds
	probe  book    // see [Account.RefusesOpen]

	leavesDelisted bool  // to its broker
	failure        error // of loading a lazy feed
}

// Update is one symbol's closed bar, in raw prices with its Factor, and the signals known at its close.
type Update struct {
	Symbol  string // as in its Info; it may be empty if the account has no other
	Bar     data.Bar
	Signals []Signal
	// Late says that the bar is too old to enter on, so the [Manager] is not heeded on an add.
	Late bool
}

// Stage is how far a brokered Account has got with its latest bars.
type Stage uint8

// The stages.
const (
	BetweenBars Stage = iota
	Opened            // the orders that are due are to be matched: show the bars to a [Simulator] now
	Protected         // the orders for the stops and targets that the bars reached are to be sent
)

// Activity is what one call of an Account did. An order, or a firing, appears once for each change,
// oldest first. The slices are valid until the next call.
type Activity struct {
	Orders    []Order
	Fills     []Fill
	Trades    []Trade
	Transfers []Transfer
	Firings   []Firing
}

// NewAccount returns an account that holds only cash. Every Feed field that it gives is an index into
// the symbols, sorted by name.
func NewAccount(c Config, symbols ...data.Info) (*Account, error) {
	e, err := newEngine(c)
	if err != nil {
		return nil, err
	}
	a := &Account{engine: e}
	if err := a.Reset(symbols...); err != nil {
		return nil, err
	}
	return a, nil
}

// Reset makes a what [NewAccount] would give for other symbols, at a small part of the cost.
func (a *Account) Reset(symbols ...data.Info) error {
	if len(symbols) == 0 {
		return msg.Errorf("there are no bars to trade")
	}
	if len(symbols) > 1 {
		symbols = slices.SortedFunc(slices.Values(symbols), func(a, b data.Info) int { return cmp.Compare(a.Symbol, b.Symbol) })
	}
	e := a.engine
	*a, e.brokered, e.many = Account{engine: e}, false, false
	return e.reset(withRules, changes, len(symbols), func(i int) *data.Info { return &symbols[i] })
}

// NewBrokeredAccount is [NewAccount] for an account whose fills come from a broker. With a [Simulator]
// as the broker, they are those of [Run], but a delisted holding is left to the broker.
func NewBrokeredAccount(c Config, symbols ...data.Info) (*Account, error) {
	a, err := NewAccount(c, symbols...)
	if err == nil {
		a.engine.brokered, a.engine.delists, a.leavesDelisted = true, false, true
	}
	return a, err
}

// CloseDelisted makes a brokered account that has not yet traded close a delisted holding itself, as [Run]
// does. The order is Filled as it is placed, and a [Simulator] must still be sent it.
func (a *Account) CloseDelisted() {
	a.leavesDelisted = false
	a.engine.delists = slices.ContainsFunc(a.engine.books, func(b *book) bool { return b.info.Delisted != 0 })
}

// Add gives the account a further symbol, which raises the Feed of those that sort after it.
func (a *Account) Add(symbol data.Info) error {
	e, b := a.engine, &book{}
	at, found := e.search(symbol.Symbol)
	if found || len(e.books) > 0 {
		if err := e.config.checkPortfolio(&e.books[min(at, len(e.books)-1)].info, &symbol); err != nil {
			return err
		}
	}
	if err := e.attach(b, at, symbol.Symbol, symbol, false); err != nil {
		return err
	}
	e.books, e.from = slices.Insert(e.books, at, b), min(e.from, tradeFrom(&symbol))
	e.delists = e.delists || symbol.Delisted != 0 && !a.leavesDelisted
	for i, later := range e.books[at:] {
		later.renumber(at + i)
	}
	return nil
}

func (b *book) renumber(feed int) {
	b.feed, b.Held.Feed, b.Standing.Feed = feed, feed, feed
	for i := range b.Tickets {
		b.Tickets[i].Feed = feed
	}
}

// Push takes the bars that share the next stamp. A symbol that is left out did not trade then. On an
// error nothing has changed.
func (a *Account) Push(updates ...Update) (Activity, error) {
	if err := a.advance(updates); err != nil {
		return Activity{}, err
	}
	return a.begin()
}

// begin takes the books, which have been moved to their bars, as far as needs no broker.
func (a *Account) begin() (Activity, error) {
	e := a.engine
	if e.brokered {
		e.open(e.Stamp)
		a.stage = Opened
	} else if err := e.step(e.Stamp, a.cues()); err != nil {
		return Activity{}, err
	}
	return e.log, nil
}

// Stage returns how far the account has got with its latest bars.
func (a *Account) Stage() Stage { return a.stage }

// Proceed takes a brokered account to its next stage, once the broker's answers have been applied.
func (a *Account) Proceed() Activity {
	e := a.engine
	switch e.log.clear(); a.stage {
	case Opened:
		e.protectAll()
		a.stage = Protected
	case Protected:
		a.failure, a.stage = e.finish(a.cues()), BetweenBars
	case BetweenBars:
	}
	return e.log
}

// Err returns why Proceed could not load a lazy feed that the account follows. It must then not be used.
func (a *Account) Err() error { return a.failure }

func (l *Activity) clear() {
	*l = Activity{l.Orders[:0], l.Fills[:0], l.Trades[:0], l.Transfers[:0], l.Firings[:0]}
}

// cues points to the signals of a portfolio's latest bars.
func (a *Account) cues() (cues []cue) {
	if a.course != nil {
		return a.course.due()
	}
	if e := a.engine; !e.isSingle() {
		for _, b := range e.books {
			for i := 0; b.Now.Time == e.Stamp && i < len(b.signals); i++ {
				cues = append(cues, cue{b.signals[i].Rank, int32(b.feed), int32(i), b.signals[i].Action})
			}
		}
	}
	return cues
}

// advance moves the books to their new bars.
func (a *Account) advance(updates []Update) error {
	e := a.engine
	if err := a.checkUpdates(updates); err != nil {
		return err
	}
	e.log.clear()
	before := e.Stamp
	e.Stamp = updates[0].Bar.Time
	for _, u := range updates {
		b := e.book(u.Symbol)
		u.Bar.Factor = cmp.Or(u.Bar.Factor, 1)
		b.signals, b.stale = b.signals[:0], u.Late
		if u.Bar.Time >= tradeFrom(&b.info) {
			if err := e.setAside(b, b.Bar+1, u.Bar.Open); err != nil { // which only an account of one symbol does
				e.Stamp = before
				return err
			}
			b.signals = append(b.signals, u.Signals...)
		}
		if b.push(u.Bar); b.Bar == 0 {
			e.Listed++
		}
	}
	return nil
}

func (a *Account) checkUpdates(updates []Update) error {
	e, seen := a.engine, map[*book]bool{}
	if a.stage != BetweenBars {
		return msg.Errorf("the last bar was begun and not ended")
	} else if len(updates) == 0 {
		return msg.Errorf("there are no bars to trade")
	}
	for i := range updates {
		b, bar := e.book(updates[i].Symbol), &updates[i].Bar
		switch {
		case b == nil:
			return msg.Errorf("the account does not trade %q", updates[i].Symbol)
		case bar.Time != updates[0].Bar.Time || seen[b]:
			return msg.Errorf("bars that are pushed together must share a stamp, with one for each symbol")
		case e.Listed > 0 && bar.Time <= e.Stamp:
			return msg.Errorf("the bar of %s does not come after that of %s", b.info.FormatTime(bar.Time), b.info.FormatTime(e.Stamp))
		}
		if err := e.checkManaged(updates[i].Signals); err != nil {
			return err
		}
		least := minPrice
		if b.Bar < 0 { // a stream's prices go to a broker, with eight decimals
			least = tinyPrice
		}
		if err := checkBar(min(bar.Low, bar.Open, bar.Close), max(bar.High, bar.Open, bar.Close), cmp.Or(bar.Factor, 1), bar.Funding, least); err != nil {
			return msg.Errorf("bar %d, of %s: %w", b.Bar+1, b.info.FormatTime(bar.Time), err)
		}
		if len(updates) > 1 {
			seen[b] = true
		}
	}
	return nil
}

// book returns the book of a symbol, or nil.
func (e *engine) book(symbol string) *book {
	if symbol == "" && e.isSingle() {
		return e.books[0]
	}
	if i, found := e.search(symbol); found {
		return e.books[i]
	}
	return nil
}

func (e *engine) search(symbol string) (at int, found bool) {
	return slices.BinarySearchFunc(e.books, symbol, func(b *book, symbol string) int { return cmp.Compare(b.info.Symbol, symbol) })
}

// Feed returns the index of a symbol, or −1.
func (a *Account) Feed(symbol string) int {
	if b := a.engine.book(symbol); b != nil {
		return b.feed
	}
	return -1
}

// Status is an Account as it stands.
type Status struct {
	Equity, Cash exact.Decimal
	Realised     exact.Decimal
	Symbols      []SymbolStatus // by Feed
	Positions    []Position     // the strategy's, and the standing holding
	Orders       []Order        // those that are not final; each symbol's in the order in which they execute
	InForce      []Firing
	Funnel       Funnel
}

// SymbolStatus is one symbol's part of a Status.
type SymbolStatus struct {
	Symbol       string
	Bars         int           // seen
	Holding      exact.Decimal // all that is held, negative when short: what a broker should agree with
	Stop, Target float64       // raw; 0 for none
}

// Status returns the account as it stands, marked to each symbol's latest close.
func (a *Account) Status() Status {
	e := a.engine
	var r Result
	e.total(&r)
	e.mark()
	s := Status{Equity: r.FinalEquity, Cash: r.Cash, Realised: r.Realised, Positions: r.Open, Funnel: r.Funnel}
	for _, b := range e.books {
		one := SymbolStatus{Symbol: b.info.Symbol, Bars: b.Bar + 1, Holding: b.net()}
		if b.Held.isOpen() {
			one.Stop, _ = e.nearestStop(b)
			one.Target = b.Held.Target
		}
		s.Symbols = append(s.Symbols, one)
		for i := range b.Tickets {
			s.Orders = append(s.Orders, b.Tickets[i].Order)
		}
	}
	for rule, w := range e.Guard.Watches {
		if w.InForce {
			s.InForce = append(s.InForce, e.firing(rule))
		}
	}
	return s
}
