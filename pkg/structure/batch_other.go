//go:build !amd64 || purego

package structure

func mergeBatch(b *batch, c *candle, g *gauge) (fractals int) { return mergeBatchPlainly(b, c, g) }
