package backtest

// Action is what a Signal asks for, or tells.
type Action uint8

// The four orders, and the two notices about an earlier signal.
const (
	Buy       Action = iota + 1 // open a long position
	Sell                        // close a long position
	Short                       // open a short position
	Cover                       // close a short position
	Withdrawn                   // the chart no longer shows the object behind Ref
	Broken                      // the object behind Ref stays on the chart, but its premise failed
)

var actionNames = [...]string{"none", "buy", "sell", "short", "cover", "withdrawn", "broken"}

func (a Action) String() string { return actionNames[a] }

// IsEntry reports whether the action opens a position.
func (a Action) IsEntry() bool { return a == Buy || a == Short }

// IsNotice reports whether the action only tells of an earlier signal's failure.
func (a Action) IsNotice() bool { return a == Withdrawn || a == Broken }

// Kind is the sort of chart object that fired a signal: a buy or sell point
// (买卖点) or the end of a stroke.
type Kind uint8

// The kinds, in the order in which they are preferred as a signal's cause
// when several fire on one bar.
const (
	NoKind Kind = iota // a rule on prices or indicators alone, or a signals file
	Buy1               // 一买: the end of a trend's divergence
	Buy1p              // 盘背买: the end of a consolidation divergence
	Buy2               // 二买
	Buy2s              // 类二买
	Buy3               // 三买
	Sell1
	Sell1p
	Sell2
	Sell2s
	Sell3
	Bottom // the end of the newest stroke, when it falls
	Top    // the end of the newest stroke, when it rises
)

var kindNames = [...]string{
	"none", "buy1", "buy1p", "buy2", "buy2s", "buy3",
	"sell1", "sell1p", "sell2", "sell2s", "sell3", "bottom", "top",
}

// String returns the kind's name in rules, such as "buy3".
func (k Kind) String() string { return kindNames[k] }

// IsLow reports whether the kind marks a low: a buy point or a bottom.
func (k Kind) IsLow() bool { return k >= Buy1 && k <= Buy3 || k == Bottom }

// Signal is one decision of a strategy, or a notice about an earlier one.
//
// A list of signals is ordered by Bar. Within a bar come the notices, then
// Sell and Cover, then Buy and Short. A strategy knows nothing of the account,
// so it signals exits while flat and entries while holding. Prices are
// adjusted, like those the structure is drawn on, and NaN stands for none.
type Signal struct {
	Bar    int32 // known at this input bar's close
	Action Action
	Kind   Kind
	Level  uint8 // index of the level on which Kind fired

	// Ref identifies the chart object behind the signal; 0 means there is none.
	// A later notice carries the same Ref. An object gets at most one notice of
	// each sort, and none on the bar of its first signal.
	Ref uint64
	// Setup is shared by retries on one leg, such as bottoms that keep moving.
	Setup int32

	// ChartBar and ChartPrice are where the chart draws the object. They are
	// hindsight, never tradable. With no object they are Bar and its close.
	ChartBar   int32
	ChartPrice float64

	VoidPrice    float64 // passing it withdraws or breaks the object
	Stop, Target float64 // the signal's own, from a signals file or a Go strategy
	ATR          float64 // average true range at Bar, on the trigger level
	Rank         float64 // when entries compete, the highest goes first
}
