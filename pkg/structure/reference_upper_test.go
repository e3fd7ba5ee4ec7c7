package structure

import (
	"fmt"
	"math"
	"slices"
)

// The plain implementation of segments, pivots, trends and points, under the lessons rules.

// plainSegments returns the start of the first segment and the end of each that is settled.
func plainSegments(turns []plainTurn) []plainTurn {
	var found []plainTurn
	for start, earliest := 0, 3; ; {
		end, third, escaped := segmentEnd(turns, start, earliest, len(found) == 0)
		if end < 0 {
			return found
		}
		if !escaped || len(found) > 0 {
			if len(found) == 0 {
				found = append(found, turns[start])
			}
			segment := turns[end]
			for _, leg := range turns[start+1 : end] {
				segment.high, segment.low = max(segment.high, leg.high), min(segment.low, leg.low)
			}
			found = append(found, segment)
		}
		start, earliest = end, max(end+3, third)
	}
}

// mergeFeatures returns features, as [high, low], merged by inclusion starting upward.
func mergeFeatures(prices []float64) (merged [][2]float64) {
	for i := 0; i+1 < len(prices); i += 2 {
		high, low, n := prices[i], prices[i+1], len(merged)-1
		switch {
		case n < 0 || (high-merged[n][0])*(low-merged[n][1]) > 0:
			merged = append(merged, [2]float64{high, low})
		case n > 0 && merged[n][0] < merged[n-1][0]:
			merged[n] = [2]float64{min(high, merged[n][0]), min(low, merged[n][1])}
		default:
			merged[n] = [2]float64{max(high, merged[n][0]), max(low, merged[n][1])}
		}
	}
	return merged
}

// segmentEnd returns the turn that ends the segment from start, or -1 if that is not settled.
func segmentEnd(turns []plainTurn, start, earliest int, first bool) (end, third int, escaped bool) {
	price, mirrored := make([]float64, len(turns)), make([]float64, len(turns))
	for i, turn := range turns {
		price[i], mirrored[i] = -turns[start].sign*turn.price, turns[start].sign*turn.price
	}
	highest := func(from, to int) int {
		for i := from; i <= to; i += 2 {
			if price[i] > price[from] {
				from = i
			}
		}
		return from
	}
	for p, blockedUntil := start+3, 0; p < len(turns)-1 && blockedUntil < len(turns); p += 2 {
		if p >= blockedUntil && price[p] < price[start] && price[p-2] < price[start] {
			if first {
				return highest(start+1, p), 0, true
			}
			return highest(start+3, p), 0, true
		}
		extreme := price[p] >= price[highest(start+1, p)]
		if p < earliest || extreme && p < blockedUntil || !extreme && (price[p] <= price[start] || price[p+1] >= price[p-1]) {
			continue
		}
		before := mergeFeatures(price[start+1 : p])
		third, cancelled := tryCandidate(price, mirrored, p, extreme && before[len(before)-1][0] < price[p+1])
		if third > 0 {
			return p, third, false
		}
		blockedUntil = max(blockedUntil, cancelled)
	}
	return -1, 0, false
}

// tryCandidate returns the end of E3 if top p is confirmed, and otherwise the top that cancels it or the end of the data.
func tryCandidate(price, mirrored []float64, p int, gap bool) (third, cancelled int) {
	low := price[p+1]
	for n := p + 2; n < len(price); n++ {
		if (n-p)%2 == 1 {
			if third == 0 && price[n] < low {
				third = n
			}
			if low = price[n]; third > 0 && !gap {
				return third, 0
			}
			continue
		}
		if s := mergeFeatures(mirrored[p+1 : n+1]); third > 0 && len(s) > 2 && s[len(s)-2][0] > max(s[len(s)-3][0], s[len(s)-1][0]) {
			return third, 0
		}
		if price[n] > price[p] {
			return 0, n
		}
	}
	return 0, len(price)
}

type plainPivot struct {
	first, last    int
	zd, zg, dd, gg float64
	closed         bool
}

// plainPivots groups the legs afresh. thirds are the turns of the pull-backs that end a pivot.
func plainPivots(turns []plainTurn) (pivots []plainPivot, thirds []int) {
	for first := 1; first+3 < len(turns); first++ {
		p := plainPivot{first: first, last: len(turns) - 1, dd: math.Inf(1), gg: math.Inf(-1)}
		p.zd, p.zg = max(turns[first+1].low, turns[first+3].low), min(turns[first+1].high, turns[first+3].high)
		if p.zd > p.zg {
			continue
		}
		for n := first + 4; n < len(turns) && !p.closed; n++ {
			above, below := turns[n].low > p.zg, turns[n].high < p.zd
			if p.closed = above || below; p.closed {
				p.last = max(first+3, n-2)
				if above == (turns[n].sign < 0) {
					thirds = append(thirds, n)
				}
			}
		}
		for n := first + 1; n <= p.last; n += 2 {
			p.dd, p.gg = min(p.dd, turns[n].low), max(p.gg, turns[n].high)
		}
		pivots, first = append(pivots, p), p.last
	}
	return pivots, thirds
}

type plainTrend struct {
	from, to, pivots int // bars, and a count
	up               bool
}

// plainTrends groups pivots that step one way. The last trend may be unfinished.
func plainTrends(turns []plainTurn, pivots []plainPivot) (trends []plainTrend) {
	step := func(i int) float64 {
		switch {
		case i < len(pivots) && pivots[i].dd > pivots[i-1].gg:
			return 1
		case i < len(pivots) && pivots[i].gg < pivots[i-1].dd:
			return -1
		}
		return 0
	}
	start := turns[0]
	for first, next := 0, 0; first < len(pivots); first = next {
		sign := step(first + 1)
		for next = first + 1; sign != 0 && step(next) == sign; {
			next++
		}
		if p := pivots[first]; sign == 0 { // a consolidation points toward the middle of its zone
			if sign = turns[p.first].sign; sign*(p.zd+p.zg-2*start.price) < 0 {
				sign = -sign
			}
		}
		reach := len(turns)
		if next < len(pivots) {
			reach = pivots[next].first + 1
		}
		end := plainTurn{price: -sign * math.Inf(1)}
		for _, turn := range turns[pivots[next-1].first+1 : reach] {
			if turn.sign == sign && turn.passes(end.price) {
				end = turn
			}
		}
		trends, start = append(trends, plainTrend{start.bar, end.bar, next - first, sign > 0}), end
	}
	return trends
}

// pivotsAndPoints returns the pivots, and the two numbers of each point by its bar and kind.
func (p *reference) pivotsAndPoints(turns []plainTurn) ([]plainPivot, map[string][2]float64) {
	points := map[string][2]float64{}
	key := func(n int, class string) string {
		return fmt.Sprint(turns[n].bar, " ", map[float64]string{-1: "buy", 1: "sell"}[turns[n].sign], class)
	}
	has := func(n int, classes ...string) bool {
		return slices.ContainsFunc(classes, func(class string) bool { _, found := points[key(n, class)]; return found })
	}
	diverges := func(n int, class string, laterFrom, earlierFrom, earlierTo int) bool {
		earlier := turns[earlierTo]
		earlier.sign = turns[n].sign
		strength, against := p.strength(turns[laterFrom], turns[n]), p.strength(turns[earlierFrom], earlier)
		weaker := p.Divergence.Measure == "none" || against > 0 && strength <= 0.9*against+1e-9
		if weaker {
			points[key(n, class)] = [2]float64{strength, against}
		}
		return weaker
	}
	var firstPoint [2]int
	for n := 3; n < len(turns); n++ {
		now, first := turns[n], &firstPoint[n%2]
		if now.passes(turns[n-2].price) {
			a, b, trend := lastTrend(turns[:n], now)
			if !trend || !diverges(n, "1", b.last, a.last, b.first) {
				diverges(n, "1p", n-1, n-3, n-2)
			}
		}
		rise, second := turns[*first+1].price, turns[min(*first+2, n)]
		numbers := [2]float64{now.sign * (now.price - rise), now.sign * (turns[*first].price - rise)}
		switch holds := turns[*first].passes(now.price); {
		case holds && has(n-2, "1", "1p"):
			points[key(n, "2")] = numbers
		case holds && has(n-2, "2", "2s") && now.low <= second.high && now.high >= second.low:
			points[key(n, "2s")] = numbers
		}
		if has(n, "1", "1p") {
			*first = n
		}
	}
	pivots, thirds := plainPivots(turns)
	for _, n := range thirds {
		points[key(n, "3")] = [2]float64{}
	}
	return pivots, points
}

// lastTrend reports whether the last two pivots step the way of next, and next passes every turn since the later began.
func lastTrend(turns []plainTurn, next plainTurn) (a, b plainPivot, ok bool) {
	pivots, _ := plainPivots(turns)
	if len(pivots) < 2 {
		return a, b, false
	}
	a, b = pivots[len(pivots)-2], pivots[len(pivots)-1]
	steps := next.sign > 0 && b.dd > a.gg || next.sign < 0 && b.gg < a.dd
	return a, b, steps && !slices.ContainsFunc(turns[b.first:], func(t plainTurn) bool { return !next.passes(t.price) })
}
