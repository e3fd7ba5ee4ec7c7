package backtest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// Setup is everything between bars and money: how they are drawn, who decides, and the account that
// trades the decisions. A spec makes one, and every command goes from bars to signals through it. It
// is a plain value: copy it to change a part.
type Setup struct {
	Recording Recording
	// Strategy makes a strategy for one run over a series. It is called from several goroutines, for the
	// real bars, their prefixes and their shuffles. In a stream the series has its Info and no bars.
	Strategy func(*data.Series) Strategy
	// Config is the stage that sees the position.
	Config Config
	// References are the further series that a run reads, by role. Whatever cuts, shuffles, hashes or
	// ships the bars does the same to each of these, and need not know what it is for.
	References []Reference
	// Inputs are all that the run reads beyond each symbol's own prices.
	Inputs Inputs
}

// Reference is a series that is read beside the one being drawn.
type Reference struct {
	Role   Role
	Series *data.Series
	Apart  bool // it is from a file of the user's own choosing, and not from the market's data
}

// EndedBy returns a warning if r is a symbol that rules read, and a further bar of it should have closed by an instant.
func (r Reference) EndedBy(instant int64) (warning fmt.Stringer, ended bool) {
	s := r.Series
	last := s.Time[s.Len()-1]
	if r.Role.Name() == "" || s.Closes(s.Next(last)) > instant {
		return nil, false
	}
	return msg.New("The bars of %s end on %s, and the rules read those last values from then on. Bring it up to date, or set data.to.", r.Role.Name(), s.FormatTime(last)), true
}

// Role is what a Reference is for.
type Role string

// Traded is the role of the series on which orders fill, when it is not the one drawn (market.trade_on).
const Traded Role = "traded"

// TradeOn returns the series in the role of [Traded], or nil.
func (s Setup) TradeOn() *data.Series {
	if i := slices.IndexFunc(s.References, func(r Reference) bool { return r.Role == Traded }); i >= 0 {
		return s.References[i].Series
	}
	return nil
}

// ReadsOthers reports whether the series of a run must be given their [Surroundings].
func (s Setup) ReadsOthers() bool {
	return s.Inputs != nil || slices.ContainsFunc(s.References, func(r Reference) bool { return r.Role != Traded })
}

// WithReferences returns s with each reference replaced by what change makes of it.
func (s Setup) WithReferences(change func(i int, r Reference) *data.Series) Setup {
	s.References = slices.Clone(s.References)
	for i, r := range s.References {
		s.References[i].Series = change(i, r)
	}
	return s
}

// Within returns s without the traded bars from before or after all of drawn's. They would pass for
// years of waiting, or of holding with no exit. With no overlap they are left for [Setup.Feed] to refuse.
func (s Setup) Within(drawn *data.Series) Setup {
	return s.WithReferences(func(_ int, r Reference) *data.Series {
		from, to := r.Series.ClosedBy(drawn.Opens(drawn.Time[0])), r.Series.ClosedBy(drawn.Closes(drawn.Time[drawn.Len()-1]))
		if r.Role != Traded || from >= to || to-from == r.Series.Len() {
			return r.Series
		}
		return r.Series.Slice(from, to)
	})
}

// CheckSymbols returns an error unless s can serve so many symbols.
func (s Setup) CheckSymbols(count int) error {
	if count > 1 && s.TradeOn() != nil {
		return msg.Errorf("market.trade_on applies to one symbol, and the data has several; name one file, or set market.symbol")
	}
	return nil
}

// Record returns the strategy's signals on a series.
func (s Setup) Record(drawn *data.Series) ([]Signal, error) {
	return Record(drawn, s.Recording, s.Strategy(drawn))
}

// Feed pairs the signals of a series with the bars on which they fill.
func (s Setup) Feed(drawn *data.Series, signals []Signal) (Feed, error) {
	f := Feed{Series: drawn, Signals: signals}
	if onto := s.TradeOn(); onto != nil {
		return carry(f, onto)
	}
	return f, nil
}

// CheckPrices returns an error if trading s would give a wrong result: for the first bar that an account
// cannot trade, for quotes that rounding has ruined, or for times that lie in the wrong hours.
func CheckPrices(s *data.Series) error {
	_, err := checkPrices(s)
	return cmp.Or(err, data.CheckQuotes(s), data.CheckHours(s))
}
