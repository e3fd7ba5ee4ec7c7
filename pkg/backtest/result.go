package backtest

import (
	"fmt"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// Result is what happened to one account.
type Result struct {
	// Symbols is sorted by name. Every Feed field in a Result is an index into it.
	Symbols []Symbol

	Orders    []Order    // by ID
	Fills     []Fill     // in the order made
	Trades    []Trade    // closed, in the order closed
	Open      []Position // held when the data ended, by symbol
	Transfers []Transfer
	Firings   []Firing
	Funnel    Funnel
	Findings  finding.Findings // the assumptions that the run relied on, and the risks that it met

	// Time holds every stamp on which a feed has a bar, from the earliest TradeFrom on.
	// Equity is the account's value at each close. Exposure is the positions' value, negative when
	// short, over Equity.
	Time             []int64
	Equity, Exposure []float64

	// FinalEquity = InitialCash + Realised + Unrealised, exactly. Realised is the sum of the trades'
	// Net, and Unrealised that of the open positions'.
	InitialCash, FinalEquity exact.Decimal
	Realised, Unrealised     exact.Decimal
	// Cash is what was free at the end. Fees and Slippage cover closed and open positions, so
	// equity before costs is FinalEquity + Fees + Slippage.
	Cash, Fees, Slippage exact.Decimal

	Stranded Stranded

	// OnIndex is true if something traded is an index. ExRightsUnknown is true if the result may rest
	// on ex-rights days that nothing tells from losses.
	OnIndex, ExRightsUnknown bool
}

// NetReturn returns the change in equity as a fraction of the initial cash.
func (r *Result) NetReturn() float64 {
	return r.FinalEquity.Sub(r.InitialCash).Float64() / r.InitialCash.Float64()
}

// GrossReturn returns NetReturn with the fees and slippage that were paid added back.
func (r *Result) GrossReturn() float64 {
	return r.NetReturn() + r.Fees.Add(r.Slippage).Float64()/r.InitialCash.Float64()
}

// Symbol is one thing traded.
type Symbol struct {
	Name       string
	Series     *data.Series // the feed's, so a lazy one has no prices: see Bars
	Board      string       // of an A-share; the product of a future; otherwise empty
	Multiplier exact.Decimal

	derivative bool
	limits     market.Dated[market.Limit]
	load       func() (*data.Series, error)
}

// Bars returns the whole series, which it loads if the feed was lazy.
func (s Symbol) Bars() (*data.Series, error) { return Feed{Series: s.Series, Load: s.load}.Bars() }

// Fill is one execution of an order.
type Fill struct {
	Order                  int // its ID
	Feed                   int
	Bar                    int
	Time                   int64 // the bar's stamp; for a delisting after the last bar, that of the day
	Quantity               exact.Decimal
	Price                  exact.Decimal // raw, slippage included
	Remainder              float64       // what Price, with its eight decimals, leaves out of a price below 0.0001
	Fees                   exact.Decimal // the commission, with StampDuty and TransferFee
	StampDuty, TransferFee exact.Decimal
	Slippage               exact.Decimal // money lost against the price before slippage
	Action                 Action
	Purpose                Purpose
}

// Commission returns the broker's part of the fees, its minimum included.
func (f Fill) Commission() exact.Decimal { return f.Fees.Sub(f.StampDuty).Sub(f.TransferFee) }

// Position is a holding from its first fill on. Gross − Slippage − Fees = Net, exactly.
type Position struct {
	Feed   int
	Signal Signal // the entry: its Action is Buy or Short
	// Withdrawn and Broken say whether the entry's signal failed. In a Result that covers the whole
	// run, so it may have happened after the exit.
	Withdrawn, Broken bool
	// Standing marks the standing holding, which has no signal.
	Standing bool
	// Dormant marks an open position whose symbol has not traded for 60 trading days. It takes no slot.
	Dormant bool

	EntryBar   int
	EntryTime  int64
	EntryPrice float64       // the mean over the entry fills, raw
	Quantity   exact.Decimal // held now; of a Trade, all that was entered
	Value      exact.Decimal // of the entry fills: price × quantity × multiplier
	// ExitBar, ExitTime and ExitPrice of an open position are those of the close it is marked to.
	ExitBar   int
	ExitTime  int64
	ExitPrice float64

	Gross    exact.Decimal // before costs, and with the cash of ex-rights days
	Slippage exact.Decimal
	Fees     exact.Decimal // with funding, dividend tax and the cost of rolls
	Net      exact.Decimal
}

// Return returns Net as a fraction of Value.
func (p *Position) Return() float64 { return p.Net.Float64() / p.Value.Float64() }

// Trade is a Position that was closed. Partial exits belong to one Trade.
type Trade struct {
	Position
	Exit Purpose // of the order that closed the last of it
}

// Transfer is a change to the account that no order made.
type Transfer struct {
	Kind     TransferKind
	Feed     int
	Bar      int // it takes effect before this bar's fills
	Time     int64
	Quantity exact.Decimal // the change in the holding, signed
	Cash     exact.Decimal // the change in cash, before Fees and Slippage
	Fees     exact.Decimal
	Slippage exact.Decimal
}

// TransferKind names the cause of a Transfer.
type TransferKind string

// The kinds of Transfer.
const (
	StandingHolding TransferKind = "standing"  // set aside at the first bar's open
	ExRights        TransferKind = "ex-rights" // 除权除息: free shares, and in cash the dividend, rights and any fraction of a share
	Roll            TransferKind = "roll"      // 换月: the gap between two contracts is neither gain nor loss
	Funding         TransferKind = "funding"
	DividendTax     TransferKind = "dividend-tax" // 红利税: taken at the sale, by how long the shares were held
)

// Firing is one time that a risk control came into force.
type Firing struct {
	Control Control
	Time    int64   // the stamp of the bar at whose close it fired
	Value   float64 // what the trigger measured: a fraction, or a count
	// Recovered says whether it has ended, at the close of the bar stamped Until.
	Recovered bool
	Until     int64
}

// Funnel counts how signals became orders and fills.
type Funnel struct {
	Signals int     // entries and exits; not notices
	Skipped []Count // signals that gave no order

	Orders int // Signals less Skipped, and those from stops, notices and risk controls
	// Every order is one of these.
	Filled, PartlyFilled, Unfilled, Pending int

	Refused []Count // the Unfilled orders
	Cut     []Count // the PartlyFilled orders
	Delayed []Count // orders that the market turned away and that were tried again, by first reason
	Fills   int
	Trades  int
}

// Count is how often one Reason applied.
type Count struct {
	Reason Reason
	N      int
}

// Step is one step of the hindsight ladder.
type Step struct {
	Name string // chart, confirmed, all-signals, next-open, slippage, fees, risk-controls or market-rules
	// Defined is false where the step has no meaning, as chart has none for a signals file. Its
	// figures are then NaN.
	Defined   bool
	NetReturn float64
	Trades    int
	// MeanReturn is the mean of the trades' Return. It and WinRate are NaN without trades.
	MeanReturn, WinRate float64
	// Capped says that equity compounded so far that positions stopped growing with it, so
	// NetReturn is a lower bound. MeanReturn is unaffected.
	Capped bool
}

// Describe describes the purpose to a person.
func (p Purpose) Describe() fmt.Stringer { return purposeTexts[p] }

// Describe describes the reason to a person.
func (r Reason) Describe() fmt.Stringer { return reasonTexts[r] }
