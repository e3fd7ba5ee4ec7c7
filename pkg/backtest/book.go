package backtest

import (
	"math"
	"sort"

	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// newListingDays is the longest that any board treats a new listing specially.
const newListingDays = 5

// book is one symbol's part of an account: its terms, its latest bar, its holding and its orders.
type book struct {
	terms
	bookState
	feed    int
	name    string
	info    data.Info
	active  bool  // it is in engine.active
	source  *Feed // nil in a stream, as is series
	series  *data.Series
	signals []Signal // that the account is to hear; a portfolio's cues point into them
	draft   Draft    // that series is, or nil
	filled  int      // the bar up to which that has been filled
	passed  int      // the signals that a portfolio has left behind
	bundle  float64  // the number of units that series prices together; 0 until the prices are checked
	nextDay int      // caches tomorrow
	advice  Advice   // of the latest close
	stale   bool     // see Update.Late
	// unscanned is the first bar that seek has not yet put into Today.High and Low. Few days need them.
	unscanned int
}

type bookState struct {
	Bar      int // the number of Now; −1 before the first
	Now      data.Bar
	Previous lastBar
	Mark     float64 // the price at which the holding is valued

	// Start is the price from which the rest of this bar runs: its open, or an entry's price. Late says
	// that the entry came after the open, so the bar's extremes may have come before it.
	Start float64
	Late  bool
	Taken exact.Decimal // of this bar's volume

	LastFunding int64 // of a stream: the stamp of the latest earlier bar with a funding rate

	// Absent counts the trading days, up to AbsentOn, since a portfolio's symbol last traded.
	Absent   int
	AbsentOn int32

	Today    day
	Held     holding
	Noted    []Signal // the notes of the bar on which the latest position was ordered
	Standing standing
	Units    float64  // the change in equity for each unit of price
	Tickets  []ticket // the orders that are not final, in the order in which they execute
}

type lastBar struct {
	Time          int64
	Close, Factor float64
	Funding       float64
}

// day is what is known of a trading day so far.
type day struct {
	Number    int32
	Count     int     // days seen; only differences over bars that were all visited mean anything
	Age       int     // trading days since listing, from 1; 0 if unknown
	Reference float64 // the price that limits are set from; NaN if unknown
	High, Low float64
	Opened    exact.Decimal // bought, or for a short sold, today and still held
}

func (b *book) reset() {
	b.bookState = bookState{Bar: -1, Today: day{Number: market.Always}, Tickets: b.Tickets[:0]}
	b.Now.Close, b.Now.Factor = math.NaN(), 1
	b.active, b.nextDay, b.advice = false, 0, Advice{}
}

// push moves to the next bar of a stream.
func (b *book) push(bar data.Bar) {
	b.Previous = lastBar{b.Now.Time, b.Now.Close, b.Now.Factor, b.Now.Funding}
	if b.Bar >= 0 && !math.IsNaN(b.Now.Funding) {
		b.LastFunding = b.Now.Time
	}
	b.Now = bar
	b.arrive(b.Bar + 1)
	if !b.usesDays {
		return
	}
	if number := b.info.TradingDay(bar.Time); number != b.Today.Number {
		b.startDay(number, reference(bar.PreSettle, bar.PreClose, bar.Factor, b.Previous))
	}
	b.Today.High, b.Today.Low = max(b.Today.High, bar.High), min(b.Today.Low, bar.Low)
}

// seek moves to bar i of the series, and leaves what pushing every bar up to it would have.
func (b *book) seek(i int) {
	for b.isNewListing() && b.usesDays && b.Bar+1 < i { // its limits go by the count of its days
		next := 0
		if b.Bar >= 0 {
			next = b.tomorrow()
		}
		if next >= i {
			break
		}
		b.jump(next)
	}
	b.jump(i)
}

func (b *book) jump(i int) {
	if b.draft != nil && i >= b.filled {
		b.fill(i)
	}
	s, from := b.series, b.Bar+1
	b.Previous = barBefore(s, i)
	b.Now = s.Bar(i)
	b.arrive(i)
	if !b.usesDays {
		return
	}
	if i >= b.nextDay {
		if number := b.info.TradingDay(b.Now.Time); number != b.Today.Number {
			if from = max(from, b.nextDay); b.info.Period.Intraday() {
				from += sort.Search(i-from, func(k int) bool { return b.info.TradingDay(s.Time[from+k]) == number })
			} else {
				from = i
			}
			b.startDay(number, referenceAt(s, from))
			b.unscanned = from
		}
		b.nextDay = dayEnd(s, i)
	}
}

func (b *book) arrive(i int) {
	b.Bar, b.Start, b.Late, b.Taken = i, b.Now.Open, false, exact.Decimal{}
	b.Mark = b.Now.Open
}

func (b *book) startDay(number int32, reference float64) {
	age := 0
	switch {
	case b.Today.Age > 0:
		age = b.Today.Age + 1
	case number >= b.listed:
		age = b.daysListed(number)
	}
	b.Today = day{Number: number, Count: b.Today.Count + 1, Age: age, Reference: reference, Low: math.Inf(1)}
	b.moveTo(number)
}

// daysListed counts the trading days from the listing to a day, as far as matters to a new listing.
func (b *book) daysListed(last int32) (count int) {
	for d := b.listed; d <= last && count <= newListingDays; d++ {
		if zone.Weekday(int64(d))%6 != 0 && b.info.Calendar.Trades(int64(d)) {
			count++
		}
	}
	return count
}

func (b *book) isNewListing() bool { return b.listed != market.Never && b.Today.Age <= newListingDays }

// dayEnd returns the first bar after i that belongs to a later trading day, or the number of bars.
func dayEnd(s *data.Series, i int) int {
	if !s.Period.Intraday() {
		return i + 1
	}
	today := s.TradingDay(s.Time[i])
	isLater := func(ahead int) bool { return i+ahead >= len(s.Time) || s.TradingDay(s.Time[i+ahead]) > today }
	reach := 4
	for !isLater(reach) {
		reach *= 8
	}
	return i + sort.Search(reach, isLater)
}

func barBefore(s *data.Series, i int) lastBar {
	if i == 0 {
		return lastBar{Close: math.NaN(), Factor: 1}
	}
	before := lastBar{s.Time[i-1], s.Close[i-1], s.FactorAt(i - 1), math.NaN()}
	if s.Funding != nil {
		before.Funding = s.Funding[i-1]
	}
	return before
}

// reference returns the price from which a day's limits are set, given its first bar.
func reference(preSettle, preClose, factor float64, previous lastBar) float64 {
	if isPrice(preSettle) {
		return preSettle
	}
	// Some vendors' pre_close repeats the last close even on an ex-rights day.
	if isPrice(preClose) && (preClose != previous.Close || factor == previous.Factor) {
		return preClose
	}
	return previous.Close * previous.Factor / factor
}

func referenceAt(s *data.Series, first int) float64 {
	var preSettle, preClose float64
	if s.PreSettle != nil {
		preSettle = s.PreSettle[first]
	}
	if s.PreClose != nil {
		preClose = s.PreClose[first]
	}
	return reference(preSettle, preClose, s.FactorAt(first), barBefore(s, first))
}

func (b *book) onTick(price float64) exact.Decimal { return exact.FromFloat(price).Nearest(b.Tick) }

// fillTick returns the tick that a fill is rounded to. A bar that lies between the market's ticks has
// been adjusted, and rounding its fills against the trader would charge a cost that nobody paid.
func (b *book) fillTick() exact.Decimal {
	isOff := func(price float64) bool {
		ticks := price / b.tick
		return math.Abs(ticks-math.RoundToEven(ticks)) > tickNoise+ticks*1e-7
	}
	if b.tick > 0 && !b.statedTick && (isOff(b.Now.Open) || isOff(b.Now.Close)) {
		return exact.Decimal{}
	}
	return b.Tick
}

// closed returns why nothing can trade on this bar, if that is so.
func (b *book) closed() Reason {
	switch {
	case !b.needsVolume:
		return NoReason
	case b.Now.Suspended:
		return Suspended
	case b.info.HasVolume && !(b.Now.Volume > 0):
		return NoVolume
	}
	return NoReason
}

// The prices that a Decimal can trade at.
const (
	minPrice = 1e-8
	maxPrice = 4e10
)

func isPrice(p float64) bool { return p >= minPrice && p <= maxPrice }
