package scan

import (
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// This file asks the account what it would do with one signal, taken alone, so that scans and labels
// follow the same market rules as a backtest.

// alone returns c without what depends on the rest of an account.
func alone(c backtest.Config) backtest.Config {
	allowed := true
	c.Market.Short, c.Market.Members, c.Risk = &allowed, "", nil
	c.Sizing = backtest.Sizing{Cash: exact.FromFloat(1e9), Size: backtest.MustParse[backtest.Size]("1%")}
	return c
}

// entryFill is how a market order on a signal would have gone.
type entryFill struct {
	Bar     int     // on which it filled or was refused; -1 if the data ends first
	Price   float64 // adjusted, before slippage
	Refused backtest.Reason
}

// entryRunner returns a runner of plain market orders, after c's latency.
func entryRunner(c backtest.Config) (*backtest.Runner, error) {
	latency, defaults := c.Execution.Latency, backtest.DefaultConfig()
	c = alone(c)
	c.Execution, c.Exits = defaults.Execution, defaults.Exits
	c.Execution.Latency = latency
	return backtest.NewRunner(c)
}

// tryEntry returns the fill of a market order that is decided at a bar's close.
func tryEntry(runner *backtest.Runner, s *data.Series, signal backtest.Signal) (entryFill, error) {
	decided := int(signal.Bar)
	from := dayBefore(s, decided) // whose close sets the limits
	signal.Bar, signal.ChartBar = int32(decided-from), int32(decided-from)
	for span := 2; ; span *= 4 {
		to := min(decided+span, s.Len())
		near := s.Slice(from, to)
		near.TradeFrom = 0 // a study also asks about the bars before data.from, to know whether the shares could be had
		orders, fills, err := runner.Orders(backtest.Feed{Series: near, Signals: []backtest.Signal{signal}})
		switch {
		case err != nil:
			return entryFill{}, err
		case len(fills) > 0:
			bar := from + fills[0].Bar
			return entryFill{Bar: bar, Price: fills[0].FloatPrice() * s.FactorAt(bar)}, nil
		case len(orders) > 0 && orders[0].State.IsFinal() && orders[0].Due < to-from:
			return entryFill{Bar: from + orders[0].Due, Refused: orders[0].Reason}, nil
		case to == s.Len() || len(orders) == 0:
			return entryFill{Bar: -1}, nil
		}
	}
}

// dayBefore returns the last bar of the trading day before that of a bar, or 0 if there is none.
func dayBefore(s *data.Series, bar int) int {
	for today := s.TradingDay(s.Time[bar]); bar > 0 && s.TradingDay(s.Time[bar]) == today; {
		bar--
	}
	return bar
}

// clerk is what is asked about one symbol after another: an account that only tells its terms, and a runner of
// plain market orders.
type clerk struct {
	terms   *backtest.Account
	entries *backtest.Runner // nil until it is needed
}

// clerkFor returns a clerk with the terms of s. It may be put in j.clerks afterwards.
func (j job) clerkFor(s *data.Series) (*clerk, error) {
	if spare, ok := j.clerks.Get().(*clerk); ok {
		return spare, spare.terms.Reset(s.Info)
	}
	terms, err := termsOf(j.setup.Config, s)
	return &clerk{terms: terms}, err
}

// termsOf returns an account that is only to be asked about the symbol of s.
func termsOf(c backtest.Config, s *data.Series) (*backtest.Account, error) {
	asked := backtest.DefaultConfig()
	asked.Market, asked.Sizing.Standing, asked.Exits.OnBreak = c.Market, c.Sizing.Standing, c.Exits.OnBreak
	one := exact.FromInt(1)
	asked.Market.Multiplier = &one // no answer depends on it, and the tables may not know the contract
	return backtest.NewAccount(asked, s.Info)
}
