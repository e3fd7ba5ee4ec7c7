package rules

import (
	"math"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// moment is what a compiled expression is evaluated on: the past, with the
// price series of one level shifted back while ref, ma and the like read them.
type moment struct {
	*backtest.Past
	shifted, ago int
	stack        []float64         // the windows being gathered
	held         *backtest.Holding // in place of the Past, in the account
	object       seen              // the one being read
}

// upToShift returns a level's column, ending at the bar being read.
func (m *moment) upToShift(level int, column column) []float64 {
	values := column(m.Level(level))
	if m.shifted == level {
		return values[:max(0, len(values)-m.ago)]
	}
	return values
}

type (
	condition func(*moment) backtest.Cause
	number    func(*moment) float64 // NaN where the chart does not have it yet
	column    func(*backtest.View) []float64
	// gather appends to m.stack what a number was on each of a level's latest n bars, the oldest first. It
	// reports false, and may leave anything there, if it is of another level or has fewer bars.
	gather func(m *moment, level, n int) bool
)

// value is a compiled expression. Exactly one of its first three fields is set.
type value struct {
	condition condition
	number    number
	object    *object

	constant bool   // a number that needs no moment
	column   column // set if the number is a bare column, whose windows need no gathering
	gather   gather // set if the number is arithmetic on columns, whose windows can be gathered at once
	fired    *fired // set if the condition is only that one of some kinds fires
	facts
}

// fired is some kinds of point on one level.
type fired struct {
	level int
	kinds []structure.Kind
}

func (f *fired) holds(m *moment) backtest.Cause { return m.Level(f.level).Fired(f.kinds...) }

// facts are what is known of an expression before it runs.
type facts struct {
	quiet    truth   // a condition's result on a bar where nothing fires
	series   uint64  // the levels whose bars or indicators it reads, as bits
	charts   uint64  // likewise, those whose charts it reads
	borrowed uint64  // the inputs that are other symbols' prices, as bits
	timeless bool    // it reads something that has no value as of earlier bars, unless it is kept
	lookback int     // how many bars before the current one it reads
	cost     int     // how many steps one evaluation takes
	power    float64 // a number grows with this power of the prices' scale: 1 for a price, 0 for a ratio
	quotes   bool    // its meaning changes with that scale, as that of close > 50 does
	held     bool    // it reads the position or a note, and so runs in the account
	priced   bool    // it reads a price, and not only distances such as atr(14)
}

// with returns the facts of an expression made of two others.
func (f facts) with(g facts) facts {
	return facts{
		series:   f.series | g.series,
		charts:   f.charts | g.charts,
		borrowed: f.borrowed | g.borrowed,
		priced:   f.priced || g.priced,
		held:     f.held || g.held,
		timeless: f.timeless || g.timeless,
		lookback: max(f.lookback, g.lookback),
		cost:     f.cost + g.cost,
		quotes:   f.quotes || g.quotes,
	}
}

// alike returns the facts of an expression that adds, compares or chooses between two numbers.
func alike(a, b value) facts {
	f := a.with(b.facts)
	switch {
	case a.isZero():
		f.power = b.power
	case b.isZero() || a.power == b.power:
		f.power = a.power
	default:
		f.quotes = true
	}
	return f
}

func (v value) isZero() bool { return v.constant && v.number(nil) == 0 }

// truth is three-valued logic, ordered so that "and" is min, "or" is max and
// "not" is negation.
type truth int8

const (
	never truth = iota - 1
	unknown
	always
)

// object is something with named parts, such as a level or a stroke.
type object struct {
	name    string
	members map[string]func() value
	// earlier, if set, gives the same sort of object further back: stroke[1].
	earlier func(ago int) (value, error)
	// level is set on a level, on which functions can be called too.
	level *int
}

func constant(x float64) value {
	return value{number: func(*moment) float64 { return x }, constant: true}
}

func literal(b bool) value {
	v := value{condition: func(*moment) backtest.Cause { return backtest.When(b) }}
	if v.quiet = never; b {
		v.quiet = always
	}
	return v
}

// chartFacts describe anything read from the chart, which is kept only as it stands now.
var chartFacts = facts{timeless: true, cost: 1}

// on says whose chart v reads, and so whose bars its history counts.
func (v value) on(level int) value {
	v.charts |= 1 << level
	return v
}

func chartNumber(read number) value { return value{number: read, facts: chartFacts} }

func chartCondition(read func(*moment) bool) value {
	return value{condition: func(m *moment) backtest.Cause { return backtest.When(read(m)) }, facts: chartFacts}
}

// series returns the value of one of a level's columns.
func series(level int, column column) value {
	read := func(m *moment) float64 {
		if values := m.upToShift(level, column); len(values) > 0 {
			return values[len(values)-1]
		}
		return math.NaN()
	}
	latest := func(m *moment, of, n int) bool {
		values := m.upToShift(level, column)
		if of != level || len(values) < n {
			return false
		}
		m.stack = append(m.stack, values[len(values)-n:]...)
		return true
	}
	return value{number: read, column: column, gather: latest, facts: facts{series: 1 << level, cost: 1}}
}

// quoted returns an adjusted price, or a difference of two, in the quotes of the present bar.
func quoted(v value) value {
	adjusted := v.number
	v.number, v.power, v.priced = func(m *moment) float64 { return m.Quoted(adjusted(m)) }, 1, true
	if latest := v.gather; latest != nil {
		v.gather = func(m *moment, level, n int) bool {
			start := len(m.stack)
			ok := latest(m, level, n)
			m.QuoteAll(m.stack[start:])
			return ok
		}
	}
	return v
}

// asNumber reads a condition as 1 or 0, so that it can be counted or looked back on.
func (v value) asNumber() number {
	if v.condition == nil {
		return v.number
	}
	return func(m *moment) float64 {
		if v.condition(m).Holds() {
			return 1
		}
		return 0
	}
}
