//go:build !purego

package structure

import "golang.org/x/sys/cpu"

func mergeBatch(b *batch, c *candle, total *gauge) (fractals int) {
	if !cpu.X86.HasAVX {
		return mergeBatchPlainly(b, c, total)
	}
	return mergeBatchInPairs(b, c, total)
}

// mergeBatchInPairs is [mergeBatchPlainly], to the last bit, with both sides of each band in one register.
//
//go:noescape
func mergeBatchInPairs(b *batch, c *candle, total *gauge) (fractals int)
