package backtest

import (
	"math"

	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// This file holds the daily price limits (涨跌停).

// band is a day's price limits.
type band struct {
	down, up exact.Decimal
	slack    float64 // how far a price at a limit may lie from it, because it is not quite the quote
	applies  bool
	breached bool // the day has traded outside it: it has no limit, or the data or the rule is wrong
}

const (
	// lostRounding is half a tick as a share of a price that is not known. It covers those from 2 yuan.
	lostRounding = 0.0025
	// nearLimit is how near a limit, as a share of the price, a whole day at one price counts as at it.
	nearLimit = 0.005
	// leastFuturesLimit is the narrowest limit that an exchange sets.
	leastFuturesLimit = 0.03
)

// limitRefusal returns why the limits refuse an order at a price, if they do.
func (b *book) limitRefusal(price float64, buys bool) Reason {
	atLimit := b.usesLimits && b.Now.High == b.Now.Low && b.isLockedAgainst(buys)
	if !atLimit && !b.isCalm(price) {
		limits, near := b.band(), b.onTick(price).Float64()
		atLimit = limits.applies && (buys && near >= limits.up.Float64()-limits.slack || !buys && near <= limits.down.Float64()+limits.slack)
	}
	switch {
	case !atLimit:
		return NoReason
	case buys:
		return AtLimitUp
	}
	return AtLimitDown
}

// isLockedAgainst reports whether a bar of one price lies at a limit that the symbol could have had. The
// band alone misses it where the ST status, the board, the settlement price or the quotes are not known.
func (b *book) isLockedAgainst(buys bool) bool {
	price, reference := b.Now.Close, b.Today.Reference
	b.scanToday()
	move, extreme := price/reference-1, b.Today.High
	if !buys {
		move, extreme = -move, b.Today.Low
	}
	if !(move > 0) || price != extreme || isPrice(b.Now.LimitUp) && isPrice(b.Now.LimitDown) {
		return false
	}
	rule := b.Limits.On(b.Today.Number)
	if b.settlesDaily && (rule == nil || !rule.Normal.IsZero() && !isPrice(b.Now.PreSettle)) {
		return move >= leastFuturesLimit || rule != nil && move >= rule.Normal.Float64()/2
	}
	if rule == nil || !b.bandUnder(rule, false).applies {
		return false
	}
	// How far beyond a band's edge the price lies. Within the day a price often rests just short of it.
	beyond := func(limits band) (distance, slack float64) {
		if distance, slack = price-limits.up.Float64(), limits.slack+b.tick/2; !buys {
			distance = limits.down.Float64() - price
		}
		if !b.info.Period.Intraday() {
			slack = max(slack, reference*nearLimit)
		}
		return distance, slack
	}
	if distance, slack := beyond(b.bandUnder(rule, true)); b.mayBeST && math.Abs(distance) <= slack {
		return true
	}
	distance, slack := beyond(b.bandUnder(rule, b.isST()))
	return math.Abs(distance) <= slack || distance > 0 && !b.info.Period.Intraday()
}

// isCalm reports whether a price is so near the reference that no limit need be worked out.
func (b *book) isCalm(price float64) bool {
	return !b.usesLimits || !isPrice(b.Now.LimitUp) && b.isWellWithin(b.Today.Reference, price) && b.slack() == 0
}

func (t *terms) isWellWithin(reference, price float64) bool {
	return math.Abs(price-reference) < reference*t.narrowest-3*t.tick
}

// slack returns how far today's prices, and the reference, may together lie from their quotes.
func (b *book) slack() float64 {
	q := b.info.Quoting
	if q.Lost {
		return b.Today.Reference*lostRounding + q.Rounding
	}
	return 2 * q.Error(b.Now.Factor, b.tick)
}

// scanToday brings Today.High and Low up to the present bar.
func (b *book) scanToday() {
	if s, from := b.series, b.unscanned; s != nil {
		b.Today.Low, b.Today.High = vector.Extremes(s.Low[from:b.Bar+1], s.High[from:], b.Today.Low, b.Today.High)
		b.unscanned = b.Bar + 1
	}
}

// band returns today's limits: the data's own if it has them, and otherwise the table's.
func (b *book) band() (limits band) {
	b.scanToday()
	if isPrice(b.Now.LimitUp) && isPrice(b.Now.LimitDown) {
		limits = band{down: b.onTick(b.Now.LimitDown), up: b.onTick(b.Now.LimitUp), applies: true}
	} else if rule := b.Limits.On(b.Today.Number); rule != nil && isPrice(b.Today.Reference) {
		limits = b.bandUnder(rule, b.isST())
		if wide := rule.Widened(); wide != nil && b.tradedOutside(limits) {
			limits = b.bandUnder(wide, b.isST())
		}
	}
	if b.tradedOutside(limits) {
		return band{breached: true}
	}
	return limits
}

func (b *book) bandUnder(rule *market.Limit, st bool) band {
	limits := band{slack: b.slack()}
	limits.down, limits.up, limits.applies = rule.Band(exact.FromFloat(b.Today.Reference), b.Tick, st, b.Today.Age)
	return limits
}

func (b *book) tradedOutside(limits band) bool {
	noise := limits.slack + b.tick/2
	return limits.applies && (b.Today.High > limits.up.Float64()+noise || b.Today.Low < limits.down.Float64()-noise)
}

func (b *book) isST() bool { return b.Now.ST || b.st.contain(b.Today.Number) }

// probe makes b an empty book with the terms of another, to be moved over s and asked about it.
func (b *book) probe(of *book, s *data.Series) {
	*b = book{terms: of.terms, info: of.info, series: s}
	b.reset()
}

// breach is a day that traded outside its limits.
type breach struct {
	bar  int  // its first
	fell bool // it opened below them, as on an ex-rights day that nothing marks
}

// breaches returns the days on which the book's series traded beyond its limits.
func (b *book) breaches() (found []breach) {
	s := b.series
	if !b.usesLimits || b.Limits == nil && s.LimitUp == nil {
		return nil
	}
	probe := new(book)
	probe.probe(b, s)
	isPlain := !s.Period.Intraday() && s.LimitUp == nil && s.PreSettle == nil && s.PreClose == nil
	for from := 0; from < s.Len(); {
		if isPlain && from > 0 && !probe.isNewListing() {
			from = b.firstWide(s, from)
		}
		to, reference := dayEnd(s, from), referenceAt(s, from)
		low, high := vector.Extremes(s.Low[from:to], s.High[from:], maxPrice, 0)
		if s.LimitUp != nil || probe.isNewListing() || !b.isWellWithin(reference, low) || !b.isWellWithin(reference, high) {
			probe.Bar = from - 1
			probe.seek(from)
			probe.Today.Low, probe.Today.High = low, high
			if probe.band().breached {
				rule := b.Limits.On(probe.Today.Number)
				found = append(found, breach{from, rule != nil && s.Open[from] < reference*(1-max(rule.Normal.Float64(), rule.Wider.Float64())-nearLimit)-b.tick})
			}
		}
		from = to
	}
	return found
}

// firstWide returns the first daily bar, from one on, that may come near a limit set from the close before it.
// It stops at the last bar.
func (b *book) firstWide(s *data.Series, from int) int {
	usual, strict := b.leastLimit(false), b.narrowest
	for ; from < s.Len()-1 && s.FactorAt(from) == s.FactorAt(from-1); from++ {
		reference, limit := s.Close[from-1], usual
		if s.ST != nil && s.ST[from] {
			limit = strict
		}
		if room := reference*limit - 3*b.tick; !(s.High[from]-reference < room && reference-s.Low[from] < room) {
			break
		}
	}
	return from
}

// leastLimit returns the least daily limit of any date, or 1. st says whether the bars mark special treatment.
func (t *terms) leastLimit(st bool) float64 {
	if st || len(t.st) > 0 {
		return t.narrowest
	}
	return t.narrowestUsual
}
