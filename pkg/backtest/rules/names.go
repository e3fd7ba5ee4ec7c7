package rules

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// triggers maps each name that fires to its kinds. "buy" and "sell" leave out
// the points of same-level decomposition, which are a method of their own.
var triggers = func() map[string][]structure.Kind {
	names := map[string][]structure.Kind{}
	for _, kind := range backtest.FullPlan().Kinds {
		names[kind.String()] = []structure.Kind{kind}
		if kind >= structure.Buy1 && kind <= structure.Sell3 {
			side := map[bool]string{true: "buy", false: "sell"}[kind.IsBuy()]
			names[side] = append(names[side], kind)
		}
	}
	return names
}()

var columns = map[string]column{
	"open": (*backtest.View).Opens, "high": (*backtest.View).Highs, "low": (*backtest.View).Lows,
	"close": (*backtest.View).Closes, "volume": (*backtest.View).Volumes,
}

type members = map[string]func() value

// level returns the names of one level. Bare names are those of the first.
func (c *compiler) level(level int) *object {
	names := members{
		"since": func() value { return c.since(level) },
		"macd": func() value {
			p := c.recording.Structure.Divergence.MACD
			return c.macd(source{level: level}, [3]int{p.Fast, p.Slow, p.Signal})
		},
		"kdj":  func() value { return c.kdj(source{level: level}, [3]int{9, 3, 3}) },
		"boll": func() value { return boll(quoted(series(level, (*backtest.View).Closes)), 20, constant(2)) },
		"bar":  func() value { return chartNumber(func(m *moment) float64 { return float64(m.Bar()) }) },
		"clock": func() value {
			return chartNumber(func(m *moment) float64 {
				hour, minute, _ := m.Time().Clock()
				return float64(100*hour + minute)
			})
		},
		"weekday": func() value {
			return chartNumber(func(m *moment) float64 { return float64((m.Time().Weekday()+6)%7 + 1) })
		},
	}
	for name, kinds := range triggers {
		names[name] = func() value { return c.trigger(level, kinds) }
	}
	for name, column := range columns {
		names[name] = func() value {
			if name == "volume" {
				c.plan.Volume = true
				return series(level, column)
			}
			return quoted(series(level, column))
		}
	}
	c.addInputs(names, level)
	c.addChart(names, level, backtest.TierOf(c.recording.PointsOn))
	for tier := structure.OnStroke; tier <= structure.OnSegment4; tier++ {
		names[tier.String()] = func() value { return c.drawn(level, legs(tier), 0) }
		names["on_"+tier.String()] = func() value {
			return value{object: &object{name: "on_" + tier.String(), members: c.addChart(members{}, level, tier)}}
		}
	}
	return &object{name: "level", members: names, level: &level}
}

// watch asks the recorder to follow these kinds.
func (c *compiler) watch(kinds []structure.Kind) {
	for _, kind := range kinds {
		if !slices.Contains(c.plan.Kinds, kind) {
			c.plan.Kinds = append(c.plan.Kinds, kind)
		}
		if kind >= structure.BuySame && c.recording.Structure.Trend.Decomposition != "same-level" {
			c.refuse(msg.Errorf("%s never fires unless structure.trend.decomposition is same-level", kind))
		}
	}
}

func (c *compiler) trigger(level int, kinds []structure.Kind) value {
	c.watch(kinds)
	f := &fired{level, kinds}
	v := value{facts: chartFacts, condition: f.holds, fired: f}
	v.quiet = never
	return v.on(level)
}

func (c *compiler) since(level int) value {
	o := &object{name: "since", members: members{}}
	for name, kinds := range triggers {
		o.members[name] = func() value {
			c.watch(kinds)
			return chartNumber(func(m *moment) float64 {
				if bars, ok := m.Level(level).Since(kinds...); ok {
					return float64(bars)
				}
				return math.NaN()
			}).on(level)
		}
	}
	return value{object: o}
}

// nested builds interval nesting (区间套): a divergence that fires on this level,
// at the extreme of a divergent stroke on each of the longer levels named.
func nested(kinds ...structure.Kind) builder {
	return func(c *compiler, args []ast.Node) (value, error) {
		inner, outer := c.scope, make([]int, len(args))
		for i, arg := range args {
			level, err := c.levelIndex(arg)
			if err != nil {
				return value{}, err
			}
			if periods := c.recording.Levels; periods[level] <= periods[inner] {
				return value{}, msg.Errorf("a %s divergence cannot be nested in the %s level; name a longer one", periods[inner], periods[level])
			}
			if outer[i] = level; !slices.Contains(c.plan.Outer, level) {
				c.plan.Outer = append(c.plan.Outer, level)
			}
		}
		v := c.trigger(inner, kinds)
		v.fired, v.condition = nil, func(m *moment) backtest.Cause {
			cause := m.Level(inner).Fired(kinds...)
			for _, level := range outer {
				cause = m.Nested(cause, level)
			}
			return cause
		}
		return v, nil
	}
}

func (c *compiler) levelCall(args []ast.Node) (value, error) {
	level, err := c.levelIndex(args[0])
	return value{object: c.level(level)}, err
}

// levelIndex finds a period, such as "1d", among the levels.
func (c *compiler) levelIndex(node ast.Node) (int, error) {
	text, ok := node.(*ast.StringNode)
	if !ok {
		return 0, msg.Errorf("%s is not a period in quotes, such as \"30m\" or \"1d\"", node)
	}
	period, err := data.ParsePeriod(text.Value)
	if err != nil {
		return 0, err
	}
	levels := c.recording.Levels
	if i := slices.Index(levels, period); i >= 0 {
		return i, nil
	}
	if c.abroad != "" && len(levels) < structure.MaxLevels { // another symbol is drawn on any level
		c.recording.Levels = append(c.recording.Levels, period)
		return len(levels), nil
	}
	if len(levels) == 0 {
		return 0, msg.Errorf("the spec lists no levels, so there is no %s level; list them, the trigger level first, as in levels: [30m, 1d]", period)
	}
	return 0, msg.Errorf("%s is not among the levels, which are %s; add it to levels", period, msg.Join(levels))
}
