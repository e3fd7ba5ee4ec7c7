//go:build !amd64 || purego

package structure

func mergeBatch(b *batch, c *candle, total *gauge) (fractals int) {
	return mergeBatchPlainly(b, c, total)
}
