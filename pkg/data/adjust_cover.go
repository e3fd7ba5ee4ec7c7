package data

import (
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// This file settles what a table of actions can be trusted to cover.

// wholeMarket is how many securities make a table one of the whole market, and not of an index's members.
const wholeMarket = 1000

// covering returns the table with the claim that it is complete over the days that its rows span.
func (t *actionFile) covering() Actions {
	claim, days := t.Actions, t.days
	if len(days) == 0 {
		return claim
	}
	// The last rows were announced ahead, when others of their days had not been. Half a usual day's are set aside.
	since := func(day int32) []int32 { i, _ := slices.BinarySearch(days, day); return days[i:] }
	days = days[:len(days)-len(since(days[len(days)*99/100]-365))/500]
	claim.From, claim.Through = days[0], days[len(days)-1]
	// A gbbq of the market has rows on nearly every day. Any other table may be silent for as long as it has been before.
	if len(t.listings) < wholeMarket {
		silence := int32(0)
		for i := max(1, len(days)-len(since(claim.Through-5*365))); i < len(days); i++ {
			silence = max(silence, days[i]-days[i-1])
		}
		if silence = min(silence, 365); len(days) < 20 { // too few to tell
			silence = 365
		}
		claim.From, claim.Through = claim.From-silence, claim.Through+silence
	}
	claim.lacking = []string{"sh", "sz", "bj"}
	for symbol := range t.BySymbol {
		claim.lacking = slices.DeleteFunc(claim.lacking, func(exchange string) bool { return strings.HasPrefix(symbol, exchange) })
		claim.funds = claim.funds || t.listings != nil && market.KindOf(symbol) == market.Fund
	}
	return claim
}

// of returns a symbol's actions, which are never nil and must not be changed, and whether the table speaks for the symbol.
func (t *Actions) of(symbol string) (actions []Action, known bool) {
	if actions, known = t.BySymbol[everySymbol]; !known {
		actions, known = market.Find(t.BySymbol, symbol)
	}
	if !known && t.Through != 0 {
		exchange, _ := market.Split(market.Key(symbol))
		kind := market.KindOf(symbol)
		known = exchange != "" && (kind == market.Stock || kind == market.Fund && t.funds) && !slices.Contains(t.lacking, exchange)
	}
	if actions == nil {
		actions = []Action{}
	}
	return slices.Clip(actions), known
}

// gapsIn returns a finding for each end of s that lies outside the days that the table covers.
func (t *Actions) gapsIn(s *Series) (gaps []Finding) {
	upTo := func(day int32) int { return s.firstOn(int64(day)+1, 0) }
	if n := upTo(t.Through); t.Through != 0 && n < s.Len() {
		gaps = append(gaps, Finding{Kind: KindUncovered, Severity: Warning, Time: s.Time[n], Count: s.Len() - n, Detail: staleActions(t.Through, s.TradingDay(s.Time[s.Len()-1]))})
	}
	if n := upTo(t.From - 1); t.Through != 0 && t.From != 0 && n > 0 {
		gaps = append(gaps, Finding{Kind: KindUncovered, Severity: Warning, Time: s.Time[0], Count: n,
			Detail: msg.New("the table of actions starts on %s, and the bars on %s, so earlier ex-rights days are not known; use a table that goes back as far",
				formatDay(int64(t.From)), formatDay(int64(s.TradingDay(s.Time[0]))))})
	}
	return gaps
}

func staleActions(through, last int32) msg.Text {
	return msg.New("the table of actions is complete only to %s, and the bars run to %s, so later ex-rights days are not known; bring it up to date, or set data.to to %[1]s",
		formatDay(int64(through)), formatDay(int64(last)))
}

// serves reports whether a market's own table is the best source of the ex-rights days of s.
func (t *Actions) serves(s *Series, o Options) bool {
	_, known := t.of(s.Symbol)
	partial := t.undated || t.gapsIn(s) != nil
	return known && !o.AdjustmentOf(s.Info).Applied() && market.KindOf(s.Symbol) != market.Index && (!partial || s.PreClose == nil && s.AdjFactor == nil)
}

// ActionsCover reports whether a file of actions says whose they are, and can be meant for the
// symbol: it lists that one, or several. One that cannot be read is left to fail where it is used.
func ActionsCover(path, symbol string) bool {
	table, err := loadActions(path)
	if err != nil {
		return true
	}
	_, listed := market.Find(table.BySymbol, symbol)
	return listed || len(table.BySymbol) > 1
}
