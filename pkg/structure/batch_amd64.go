//go:build !purego

package structure

import "golang.org/x/sys/cpu"

func mergeBatch(b *batch, s side, total *gauge) (fractals int) {
	if !cpu.X86.HasAVX || !cpu.X86.HasFMA {
		return mergeBatchPlainly(b, s, total)
	}
	return mergeBatchInPairs(b, s, total)
}

// mergeBatchInPairs is [mergeBatchPlainly], to the last bit, with each pair of numbers in one register.
//
//go:noescape
func mergeBatchInPairs(b *batch, s side, total *gauge) (fractals int)
