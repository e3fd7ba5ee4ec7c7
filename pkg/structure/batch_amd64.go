//go:build !purego

package structure

// mergeBatch is [mergeBatchPlainly], to the last bit, with both sides of each band in one SSE2 register.
//
//go:noescape
func mergeBatch(b *batch, c *candle, total *gauge) (fractals int)
