package verify

import (
	"maps"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/stats"
)

// This file sums up millions of figures in a few bytes.

// histogram counts whole numbers, of which there may be millions but few distinct, and most are small.
type histogram struct {
	small  [smallValues]int32
	others map[int32]int
}

const smallValues = 32

func (h *histogram) add(value int32, count int) {
	switch {
	case uint32(value) < smallValues && int(h.small[value])+count <= math.MaxInt32:
		h.small[value] += int32(count)
	case h.others == nil:
		h.others = map[int32]int{value: count}
	default:
		h.others[value] += count
	}
}

func (h *histogram) merge(other *histogram) {
	for value, count := range other.small {
		h.add(int32(value), int(count))
	}
	for value, count := range other.others {
		h.add(value, count)
	}
}

// counts returns how often each value was added, if it was.
func (h *histogram) counts() map[int32]int {
	all := map[int32]int{}
	maps.Copy(all, h.others)
	for value, count := range h.small {
		if count > 0 {
			all[int32(value)] += int(count)
		}
	}
	return all
}

// median returns the lower median.
func (h *histogram) median() Number {
	counts, total := h.counts(), 0
	for _, n := range counts {
		total += n
	}
	below := 0
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		if below += counts[value]; 2*below >= total {
			return Number(value)
		}
	}
	return undefined
}

type moments struct{ n, sum, squares float64 }

func (m *moments) add(x float64)   { m.n, m.sum, m.squares = m.n+1, m.sum+x, m.squares+x*x }
func (m *moments) merge(o moments) { m.n, m.sum, m.squares = m.n+o.n, m.sum+o.sum, m.squares+o.squares }
func (m *moments) mean() Number    { return Number(stats.Ratio(m.sum, m.n)) }

func (m *moments) standardError() Number {
	return Number(math.Sqrt(stats.Ratio(max(m.squares-m.sum*m.sum/m.n, 0), m.n*(m.n-1))))
}
