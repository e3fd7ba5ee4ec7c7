package rules

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/chanlun-go/chanlun/pkg/backtest"
)

// Every comparison with a missing value is false, != included.
var comparisons = map[string]func(a, b float64) bool{
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
	"==": func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a < b || a > b },
}

var arithmetic = map[string]func(a, b float64) float64{
	"+":  func(a, b float64) float64 { return a + b },
	"-":  func(a, b float64) float64 { return a - b },
	"*":  func(a, b float64) float64 { return a * b },
	"/":  divide,
	"%":  math.Mod,
	"**": math.Pow,
	"^":  math.Pow,
	"??": func(a, b float64) float64 {
		if math.IsNaN(a) {
			return b
		}
		return a
	},
}

// divide gives a missing value, not an infinity that would pass every threshold.
func divide(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}

func (c *compiler) unary(n *ast.UnaryNode) (value, error) {
	switch n.Operator {
	case "not", "!":
		v, err := c.condition(n.Node)
		return not(v), err
	case "-":
		v, err := c.number(n.Node)
		return apply(v, func(x float64) float64 { return -x }), err
	}
	return c.number(n.Node)
}

func (c *compiler) binary(n *ast.BinaryNode) (value, error) {
	operand, join := c.number, (func(a, b value) value)(nil)
	switch op := n.Operator; {
	case op == "and" || op == "&&":
		operand, join = c.condition, and
	case op == "or" || op == "||":
		operand, join = c.condition, or
	case comparisons[op] != nil:
		if op == "==" || op == "!=" {
			operand = c.like(n.Left)
		}
		join = func(a, b value) value { return compare(a, b, comparisons[op]) }
	case arithmetic[op] != nil:
		join = func(a, b value) value { return calculate(a, op, b) }
	default:
		return value{}, unsupported(n)
	}
	left, err := operand(n.Left)
	if err != nil {
		return left, err
	}
	right, err := operand(n.Right)
	if err != nil {
		return right, err
	}
	return c.onArrow(n, join(left, right)), nil
}

// like returns a function that compiles first as a number or a condition, and
// then demands the same of the nodes that follow.
func (c *compiler) like(first ast.Node) func(ast.Node) (value, error) {
	rest := c.number
	return func(node ast.Node) (value, error) {
		if node != first {
			return rest(node)
		}
		v, err := c.scalar(node)
		if v.condition != nil {
			rest = c.condition
		}
		return v, err
	}
}

// choice compiles "test ? yes : no".
func (c *compiler) choice(n *ast.ConditionalNode) (value, error) {
	test, err := c.condition(n.Cond)
	if err != nil {
		return test, err
	}
	branches, err := each(c.like(n.Exp1), []ast.Node{n.Exp1, n.Exp2})
	if err != nil {
		return value{}, err
	}
	yes, no := branches[0], branches[1]
	if yes.condition != nil {
		return or(and(test, yes), and(not(test), no)), nil
	}
	either := alike(yes, no)
	all := test.with(either)
	all.power = either.power
	return value{facts: all, number: func(m *moment) float64 {
		if test.condition(m).Holds() {
			return yes.number(m)
		}
		return no.number(m)
	}}, nil
}

func each(compile func(ast.Node) (value, error), nodes []ast.Node) ([]value, error) {
	values := make([]value, len(nodes))
	for i, node := range nodes {
		var err error
		if values[i], err = compile(node); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func not(a value) value {
	inner := a.condition
	a.condition = func(m *moment) backtest.Cause { return backtest.When(!inner(m).Holds()) }
	a.quiet, a.cost, a.fired = -a.quiet, a.cost+1, nil
	return a
}

func and(a, b value) value {
	left, right := a.condition, b.condition
	v := value{facts: a.with(b.facts), condition: func(m *moment) backtest.Cause {
		first := left(m)
		if !first.Holds() {
			return first
		}
		return first.And(right(m))
	}}
	v.quiet = min(a.quiet, b.quiet)
	return v
}

func or(a, b value) value {
	left, right := a.condition, b.condition
	v := value{facts: a.with(b.facts), condition: func(m *moment) backtest.Cause { return left(m).Or(right(m)) }}
	if a.fired != nil && b.fired != nil && a.fired.level == b.fired.level {
		v.fired = &fired{a.fired.level, slices.Concat(a.fired.kinds, b.fired.kinds)}
		v.condition = v.fired.holds
	}
	v.quiet = max(a.quiet, b.quiet)
	return v
}

func compare(a, b value, test func(a, b float64) bool) value {
	left, right := a.asNumber(), b.asNumber()
	v := value{facts: alike(a, b), condition: func(m *moment) backtest.Cause {
		return backtest.When(test(left(m), right(m)))
	}}
	v.power, v.priced = 0, false
	return v
}

// calculate applies one of the operators of arithmetic.
func calculate(a value, operator string, b value) value {
	v := combine(a, b, arithmetic[operator])
	scaled := func(power float64) {
		v.facts = a.with(b.facts)
		v.power = power
	}
	switch {
	case v.constant:
	case operator == "*":
		scaled(a.power + b.power)
	case operator == "/":
		scaled(a.power - b.power)
	case (operator == "**" || operator == "^") && b.constant:
		scaled(a.power * b.number(nil))
	}
	return v
}

func combine(a, b value, op func(a, b float64) float64) value {
	left, right := a.number, b.number
	if a.constant && b.constant {
		return constant(op(left(nil), right(nil)))
	}
	v := value{facts: alike(a, b), number: func(m *moment) float64 { return op(left(m), right(m)) }}
	if first, second := a.gather, b.gather; first != nil && second != nil {
		v.gather = func(m *moment, level, n int) bool {
			start := len(m.stack)
			if !first(m, level, n) || !second(m, level, n) {
				return false
			}
			for i, x := range m.stack[start+n:] {
				m.stack[start+i] = op(m.stack[start+i], x)
			}
			m.stack = m.stack[:start+n]
			return true
		}
	}
	return v
}

func apply(a value, op func(float64) float64) value {
	inner := a.number
	a.cost++
	return value{facts: a.facts, constant: a.constant, number: func(m *moment) float64 { return op(inner(m)) }}
}
