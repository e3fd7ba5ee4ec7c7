package bar

import "slices"

// UnionOf merges two ascending lists of times. It returns a itself if that already holds all of b.
func UnionOf(a, b []int64) []int64 {
	i, _ := slices.BinarySearch(a, b[0])
	if i+len(b) <= len(a) && &a[i] == &b[0] {
		return a
	}
	// A market's symbols share most of their times, and whole blocks are compared faster than single ones.
	const size = 32
	j := 0
	for i < len(a) && j < len(b) && a[i] <= b[j] {
		if i+size <= len(a) && j+size <= len(b) && a[i+size-1] == b[j+size-1] && *(*[size]int64)(a[i:]) == *(*[size]int64)(b[j:]) {
			i, j = i+size, j+size
			continue
		}
		if a[i] == b[j] {
			j++
		}
		i++
	}
	if j == len(b) {
		return a
	}
	merged := append(make([]int64, 0, len(a)+len(b)-j), a[:i]...)
	for i < len(a) && j < len(b) {
		next := min(a[i], b[j])
		merged = append(merged, next)
		if a[i] == next {
			i++
		}
		if b[j] == next {
			j++
		}
	}
	return append(append(merged, a[i:]...), b[j:]...)
}
