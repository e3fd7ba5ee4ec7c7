package sections

import "github.com/chanlun-go/chanlun/internal/msg"

// names holds the ids that people read as well as programs. In English each is its own name.
var names = map[string]msg.Text{}

func init() {
	for _, name := range []msg.Text{
		msg.New("invalid"), msg.New("insufficient"), msg.New("no-edge"), msg.New("supported"),
		msg.New("chart"), msg.New("confirmed"), msg.New("all-signals"), msg.New("next-open"),
		msg.New("slippage"), msg.New("fees"), msg.New("market-rules"),
		msg.New("buy1"), msg.New("buy1p"), msg.New("buy2"), msg.New("buy2s"), msg.New("buy3"),
		msg.New("sell1"), msg.New("sell1p"), msg.New("sell2"), msg.New("sell2s"), msg.New("sell3"),
		msg.New("buy_same"), msg.New("sell_same"), msg.New("bottom"), msg.New("top"), msg.New("none"), msg.New("long"), msg.New("short"),
		msg.New("drawdown"), msg.New("daily-loss"), msg.New("losing-streak"), msg.New("exposure"), msg.New("extreme-move"),
		msg.New("refusals"), msg.New("feed-gap"), msg.New("stop-entries"), msg.New("reduce"), msg.New("flatten"),
		msg.New("exceeded"), msg.New("end-moved"), msg.New("repaired"), msg.New("redrawn"), msg.New("bar-revised"),
		msg.New("passed"), msg.New("zone-reentered"), msg.New("pivot-expanded"),
		msg.New("buy"), msg.New("sell"), msg.New("cover"), msg.New("standing"), msg.New("ex-rights"), msg.New("roll"), msg.New("funding"),
		msg.New("flag"), msg.New("documented"), msg.New("inferred"), msg.New("inherited"), msg.New("default"),
	} {
		names[name.String()] = name
	}
}

// Name returns what people call a verdict, a ladder step, a kind of signal or of its failure, a
// side, an action, a transfer's cause, a risk control's trigger or action, or an origin.
func Name(id string) msg.Text {
	if name, ok := names[id]; ok {
		return name
	}
	return msg.New("%s", id)
}

// stepMeanings says what each step of the ladder adds to the one before.
var stepMeanings = map[string]msg.Text{
	"chart":        msg.New("survivors, at their extremes"),
	"confirmed":    msg.New("at the close when known"),
	"all-signals":  msg.New("+ those later withdrawn"),
	"next-open":    msg.New("+ next open, latency, stops"),
	"slippage":     msg.New("+ slippage"),
	"fees":         msg.New("+ fees"),
	"market-rules": msg.New("+ market rules, risk controls"),
}
