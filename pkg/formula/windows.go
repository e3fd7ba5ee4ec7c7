package formula

import (
	"math"
	"sort"
)

// This file has the functions that read a window of earlier rows. A window may be a series.

// fixed returns a window's length if it is a constant above zero.
func fixed(window *node) (int, bool) {
	n, ok := whole(window.number)
	return n, ok && window.isConstant && n > 0
}

// ref is x so many rows ago. Before the first row it is invalid, or if clamped the first row's.
func (g *graph) ref(x, ago *node, clamped bool) *node {
	o := op{name: "REF", local: true, back: anywhere, power: x.power, signal: x.signal}
	if clamped {
		o.name = "REFV"
	}
	o.run = func(c *cell, from, to int) {
		values, ago := c.in[0].out, c.in[1].out
		for i := from; i < to; i++ {
			if n, ok := whole(ago[i]); ok && n >= 0 && (n <= i || clamped) {
				c.out[i] = values[max(i-n, 0)]
			} else {
				c.out[i] = nan
			}
		}
	}
	n, ok := fixed(ago)
	if !ok || clamped {
		return g.add(o, x, g.quoted(ago))
	}
	o.name, o.back, o.run = "REF "+ago.name, n, func(c *cell, from, to int) {
		for ; from < min(n, to); from++ {
			c.out[from] = nan
		}
		if from < to {
			copy(c.out[from:to], c.in[0].out[from-n:])
		}
	}
	return g.add(o, x)
}

// sums adds the running total of x's valid values, what rounding has lost of it, and their count. With
// those, any window's total takes one subtraction and is as exact as adding it up.
func (g *graph) sums(x *node) *node {
	return g.add(op{name: "sums", extra: 2, power: x.power, run: func(c *cell, from, to int) {
		var total, lost, count float64
		values, totals, losses, counts := c.in[0].out, c.out, c.extra[0], c.extra[1]
		if from > 0 {
			total, lost, count = totals[from-1], losses[from-1], counts[from-1]
		}
		for i := from; i < to; i++ {
			if v := values[i]; valid(v) {
				sum := total + v
				part := sum - total
				total, lost, count = sum, lost+((total-(sum-part))+(v-part)), count+1
			}
			totals[i], losses[i], counts[i] = total, lost, count
		}
	}}, x)
}

// between returns, from a cell of sums, the total and count of the rows after after, up to and with last.
func (c *cell) between(after, last int) (total, count float64) {
	if after < 0 {
		return c.out[last] + c.extra[0][last], c.extra[1][last]
	}
	return (c.out[last] - c.out[after]) + (c.extra[0][last] - c.extra[0][after]), c.extra[1][last] - c.extra[1][after]
}

// total is the sum of the valid values in a window, which at zero or below runs from the first row.
func (g *graph) total(x, window *node) *node {
	return g.add(op{name: "SUM", local: true, back: anywhere, power: x.power, run: func(c *cell, from, to int) {
		sums := c.in[0]
		for i := from; i < to; i++ {
			n, ok := whole(c.in[1].out[i])
			if n <= 0 {
				n = i + 1
			}
			if c.out[i], _ = sums.between(i-n, i); !ok || sums.extra[1][i] == 0 {
				c.out[i] = nan
			}
		}
	}}, g.sums(x), g.quoted(window))
}

// count is the number of true rows in a window. A series that is zero counts none.
func (g *graph) count(x, window *node) *node {
	marks := g.mapped(op{name: "truth"}, func(v float64) float64 { return float64(bit(v != 0)) + 0*v }, x)
	if window.isConstant {
		return g.total(marks, window)
	}
	counted := g.choose(g.binary("=", window, g.constant(0)), g.constant(0), g.total(marks, window))
	return g.mapped(op{name: "COUNT"}, math.Abs, counted) // a number, though IF took it for a signal
}

// mean is invalid unless the whole window is valid.
func (g *graph) mean(x, window *node) *node {
	if n, ok := fixed(window); ok && x.live && n <= 64 { // running totals would keep x from being lazy
		return g.over("MA", x.power, func(values, _ []float64) float64 { return meanOf(values) }, x, x, window)
	}
	return g.add(op{name: "mean", local: true, back: anywhere, power: x.power, run: func(c *cell, from, to int) {
		sums, windows := c.in[0], c.in[1].out
		for i := from; i < to; i++ {
			c.out[i] = nan
			if n, ok := whole(windows[i]); ok && n > 0 {
				if total, count := sums.between(i-n, i); count == float64(n) {
					c.out[i] = total / count
				}
			}
		}
	}}, g.sums(x), g.quoted(window))
}

// over adds reduce of each whole window of x and y.
func (g *graph) over(name string, power float64, reduce func(x, y []float64) float64, x, y, window *node) *node {
	o := op{name: name, local: true, back: anywhere, power: power, run: func(c *cell, from, to int) {
		for i := from; i < to; i++ {
			if n, ok := whole(c.in[2].out[i]); ok && n > 0 && n <= i+1 {
				c.out[i] = finite(reduce(c.in[0].out[i+1-n:i+1], c.in[1].out[i+1-n:i+1]))
			} else {
				c.out[i] = nan
			}
		}
	}}
	if n, ok := fixed(window); ok {
		o.back = n - 1
	}
	return g.add(o, x, y, g.quoted(window))
}

// meanOf works from the first value, so that the mean of equal values is that value.
func meanOf(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v - values[0]
	}
	return values[0] + total/float64(len(values))
}

// products is the sum of the products of the deviations from the two means.
func products(x, y []float64) (total float64) {
	meanX, meanY := meanOf(x), meanOf(y)
	for i := range x {
		total += (x[i] - meanX) * (y[i] - meanY)
	}
	return total
}

func meanDeviation(x, _ []float64) (total float64) {
	mean := meanOf(x)
	for _, v := range x {
		total += math.Abs(v - mean)
	}
	return total / float64(len(x))
}

func slope(x, _ []float64) (total float64) {
	n := float64(len(x))
	for i, v := range x {
		total += (float64(i) - (n-1)/2) * (v - x[0])
	}
	return total * 12 / (n * (n*n - 1))
}

func weightedMean(x, _ []float64) (total float64) {
	for i, v := range x {
		total += float64(i+1) * v
	}
	return total * 2 / float64(len(x)*(len(x)+1))
}

// rank returns the place of the newest value among the highest, or with a sign of -1 the lowest.
func rank(sign float64) func(x, _ []float64) float64 {
	return func(x, _ []float64) float64 {
		place := 1.0
		for _, v := range x {
			place += compared(above(sign*v, sign*x[len(x)-1]), v, 0)
		}
		return place
	}
}

func (g *graph) product(x, window *node) *node {
	x = g.quoted(x)
	running := g.recur(op{name: "running product"}, func(c *cell, i int, before float64) float64 {
		switch v := c.in[0].out[i]; {
		case !valid(v):
			return before
		case !valid(before):
			return v
		default:
			return before * v
		}
	}, x)
	return g.choose(g.binary("=", window, g.constant(0)), running, g.over("MULAR", 0, func(x, _ []float64) float64 {
		product := 1.0
		for _, v := range x {
			product *= v
		}
		return product
	}, x, x, window))
}

// extremeBars is how many rows ago the highest valid value of a window was, or with a sign of -1 the
// lowest. Of equal values it takes the latest. A window of zero runs from the first row.
func (g *graph) extremeBars(x, window *node, sign float64) *node {
	o := op{name: map[float64]string{1: "HHVBARS", -1: "LLVBARS"}[sign]}
	in := []*node{x, g.quoted(window)}
	if !window.isConstant { // so that a window that is now and then zero does not search all the rows
		in = append(in, g.extremeBars(x, g.constant(0), sign))
	}
	o.run = func(c *cell, from, to int) {
		values, windows := c.in[0].out, c.in[1].out
		start, before := windowStart(windows, max(from-1, 0)), 0
		for i := from; i < to; i++ {
			before, start = start, windowStart(windows, i)
			first := start
			if math.IsNaN(windows[i]) {
				c.out[i] = nan
				continue
			} else if first == 0 && len(c.in) > 2 {
				c.out[i] = c.in[2].out[i]
				continue
			}
			at, best := -1, math.Inf(-1)
			if i > 0 && !math.IsNaN(windows[i-1]) && before <= first {
				if ago := c.out[i-1]; !valid(ago) {
					first = i
				} else if row := i - 1 - int(ago); row >= first {
					at, best, first = row, sign*values[row], i
				}
			}
			for j := first; j <= i; j++ {
				if v := sign * values[j]; v >= best {
					at, best = j, v
				}
			}
			if c.out[i] = float64(i - at); at < 0 {
				c.out[i] = nan
			}
		}
	}
	return g.add(o, in...)
}

// windowStart returns the first row of row i's window. One of zero or below runs from the first of all.
func windowStart(windows []float64, i int) int {
	if n := windows[i] * (1 + noise); n >= 1 && n <= float64(i) {
		return i + 1 - int(n)
	}
	return 0
}

// sumBars is how many rows back x must be added up to reach a target, or all the rows if it never does.
func (g *graph) sumBars(x, target *node) *node {
	x, target, _ = g.alike(x, target)
	return g.add(op{name: "SUMBARS", local: true, back: anywhere, run: func(c *cell, from, to int) {
		for i := from; i < to; i++ {
			target := c.in[1].out[i]
			reaches := func(ago int) bool {
				total, _ := c.in[0].between(i-ago-1, i)
				return !above(target, total)
			}
			ago := 0
			if negatives, _ := c.in[2].between(-1, i); negatives == 0 {
				ago = sort.Search(i, reaches)
			}
			for ago < i && !reaches(ago) {
				ago++
			}
			c.out[i] = float64(ago+1) + 0*target
		}
	}}, g.sums(x), target, g.sums(g.binary("<", x, g.constant(0))))
}

func (g *graph) cross(a, b *node) *node {
	a, b, _ = g.alike(a, b)
	return g.add(op{name: "CROSS", local: true, back: 1, signal: true, run: func(c *cell, from, to int) {
		a, b := c.in[0].out, c.in[1].out
		for i := from; i < to; i++ {
			c.out[i] = float64(bit(above(a[i], b[i])) & bit(difference(earlier(a, i), earlier(b, i)) <= 0))
		}
	}}, a, b)
}
