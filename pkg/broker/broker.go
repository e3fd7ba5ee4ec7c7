package broker

import (
	"context"
	"math"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// ErrUnknownOrder says that the broker has never had an order with that ID. It allows the order to be
// sent again, so return it only when that is certain.
var ErrUnknownOrder = msg.Errorf("the broker has no such order")

// Broker takes orders. It must be safe for concurrent use.
type Broker interface {
	// Identify says what the broker is.
	Identify(ctx context.Context) (Identity, error)
	// Open starts a session, or does nothing if it exists. It is called on every reconnection.
	Open(ctx context.Context, s Session) error
	// Submit places an order. If its ID was seen before, it only returns that order's status.
	Submit(ctx context.Context, session string, o Order) (Status, error)
	// Cancel asks for the rest of an order to be cancelled. It does nothing to one that has ended.
	Cancel(ctx context.Context, session, id string) (Status, error)
	// Query returns an order's status, however long ago it ended, or [ErrUnknownOrder].
	Query(ctx context.Context, session, id string) (Status, error)
	// Holdings returns the session's positions and working orders.
	Holdings(ctx context.Context, session string) (Holdings, error)
}

// Simulation is a Broker that trades nothing real. Each session is a new account, whose orders are
// matched against the bars that the caller shows it.
type Simulation interface {
	Broker
	// Advance matches the working orders against a closed bar. It ignores a number that it has seen.
	Advance(ctx context.Context, session string, b Bar) error
	// Discard forgets a session.
	Discard(ctx context.Context, session string) error
}

// Identity says what a broker is.
type Identity struct {
	Name      string `json:"name"`
	Simulated bool   `json:"simulated"` // it is a Simulation, and no money is at stake
}

// Session is one journal's trading of one symbol, or of a portfolio.
type Session struct {
	Name   string `json:"name"`   // at most 64 letters, digits, hyphens and underscores
	Symbol string `json:"symbol"` // empty for a portfolio, whose orders each name theirs

	// The rest describes the bars that a Simulation will be shown.
	Period    data.Period  `json:"period"`
	Timezone  string       `json:"timezone"`
	Label     data.Label   `json:"label"`
	HasVolume bool         `json:"has_volume"`
	HasST     bool         `json:"has_st,omitzero"`
	Quoting   data.Quoting `json:"quoting,omitzero"`
	Listed    int32        `json:"listed,omitzero"`     // the listing day, counted from 1970
	TradeFrom int64        `json:"trade_from,omitzero"` // earlier bars only draw the chart
	NextBar   int          `json:"next_bar"`            // the number of the first
}

// Order is an instruction to a broker.
type Order struct {
	ID       string             `json:"id"`
	Symbol   string             `json:"symbol,omitzero"` // empty for the session's
	Side     string             `json:"side"`            // buy or sell
	Effect   string             `json:"effect"`          // open or close
	Type     backtest.OrderType `json:"type"`
	Quantity exact.Decimal      `json:"quantity"`
	Price    exact.Decimal      `json:"price,omitzero"` // of a limit or stop
	Purpose  backtest.Purpose   `json:"purpose"`

	// These carry the spec's latency to a Simulation: the first bar on which the order may fill, and
	// the instant before which it may not, or 0. A real market has its own latency, and ignores them.
	DueBar    int   `json:"due_bar"`
	NotBefore int64 `json:"not_before,omitzero"`

	// Latest comes with a portfolio's entry, since a Simulation is shown only the symbols that it has had orders for.
	Latest *Latest `json:"latest,omitzero"`
}

// Latest describes a symbol of a portfolio as of its latest bar.
type Latest struct {
	HasVolume bool         `json:"has_volume"`
	HasST     bool         `json:"has_st,omitzero"`
	Quoting   data.Quoting `json:"quoting,omitzero"`
	Listed    int32        `json:"listed,omitzero"`
	Bar       Bar          `json:"bar"`
	Day       backtest.Day `json:"day,omitzero"`
}

// Status is all that has happened to an order. The reports may come in any order, and more than once.
type Status struct {
	ID      string   `json:"id"`
	Reports []Report `json:"reports"`
}

// Report is one thing that happened to an order: a change of state, a fill, or both.
type Report struct {
	Seq int `json:"seq"` // from 1 for each order, without gaps
	// State is the order's afterwards: Working, PartlyFilled, Filled, Cancelled or Refused.
	State backtest.OrderState `json:"state"`
	// Reason is why it was refused, cut or delayed: the name of a backtest.Reason, or any text.
	Reason string `json:"reason,omitzero"`

	Quantity  exact.Decimal  `json:"quantity,omitzero"` // filled by this report alone
	Price     exact.Decimal  `json:"price,omitzero"`
	Fees      *exact.Decimal `json:"fees,omitzero"`      // nil: as the spec says
	Reference exact.Decimal  `json:"reference,omitzero"` // the price before slippage, if it is known
	Maker     bool           `json:"maker,omitzero"`     // a limit order that had rested
	Time      int64          `json:"time,omitzero"`      // of the fill, if it is known
}

// Holdings is the broker's side of an account.
type Holdings struct {
	Position exact.Decimal `json:"position"` // negative when short
	Working  []string      `json:"working"`  // the IDs of the orders that have not ended
	// Positions takes the place of Position in a portfolio's session. It is by symbol, and empty, not nil, when flat.
	Positions map[string]exact.Decimal `json:"positions,omitzero"`
}

// BySymbol returns the positions of either sort of session. That of a session's own symbol goes by "".
func (h Holdings) BySymbol() map[string]exact.Decimal {
	if h.Positions != nil {
		return h.Positions
	}
	return map[string]exact.Decimal{"": h.Position}
}

// Bar is a closed bar in raw prices. An optional price is 0 where it is absent.
//
// In a portfolio's session it has only Number, Time and Bars: those of the symbols that are held or ordered.
type Bar struct {
	Symbol string `json:"symbol,omitzero"`
	Bars   []Bar  `json:"bars,omitzero"`

	Number int     `json:"number"`
	Time   int64   `json:"time"`
	Open   float64 `json:"open"`
	High   float64 `json:"high"`
	Low    float64 `json:"low"`
	Close  float64 `json:"close"`
	Volume float64 `json:"volume"`
	// Factor changes on an ex-rights day, by the last close over the reference price.
	Factor float64 `json:"factor"`

	// On such a day, each share that was held gets Dividend in cash, and becomes so many Shares.
	Dividend float64 `json:"dividend,omitzero"`
	Shares   float64 `json:"shares,omitzero"`

	PreClose  float64  `json:"pre_close,omitzero"`
	PreSettle float64  `json:"pre_settle,omitzero"`
	LimitUp   float64  `json:"limit_up,omitzero"`
	LimitDown float64  `json:"limit_down,omitzero"`
	Funding   *float64 `json:"funding,omitzero"`
	Suspended bool     `json:"suspended,omitzero"`
	ST        bool     `json:"st,omitzero"`
	Roll      bool     `json:"roll,omitzero"`
}

// NewBar returns the bar with this number as a Simulation is shown it.
func NewBar(number int, b data.Bar) Bar {
	optional := func(price float64) float64 {
		if math.IsNaN(price) {
			return 0
		}
		return price
	}
	shown := Bar{
		Number: number, Time: b.Time, Open: b.Open, High: b.High, Low: b.Low, Close: b.Close, Volume: b.Volume, Factor: b.Factor,
		PreClose: optional(b.PreClose), LimitUp: optional(b.LimitUp), LimitDown: optional(b.LimitDown),
		PreSettle: optional(b.PreSettle), Dividend: b.Dividend, Shares: b.Shares, Suspended: b.Suspended, ST: b.ST, Roll: b.Roll,
	}
	if !math.IsNaN(b.Funding) {
		shown.Funding = &b.Funding
	}
	return shown
}

func (b Bar) forAccount() data.Bar {
	bar := data.Bar{
		Time: b.Time, Open: b.Open, High: b.High, Low: b.Low, Close: b.Close, Volume: b.Volume, Factor: b.Factor,
		PreClose: b.PreClose, LimitUp: b.LimitUp, LimitDown: b.LimitDown, Funding: math.NaN(),
		PreSettle: b.PreSettle, Dividend: b.Dividend, Shares: b.Shares, Suspended: b.Suspended, ST: b.ST, Roll: b.Roll,
	}
	if b.Funding != nil {
		bar.Funding = *b.Funding
	}
	return bar
}
