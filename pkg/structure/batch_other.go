//go:build !amd64 || purego

package structure

func mergeBatch(b *batch, s side, total *gauge) (fractals int) {
	return mergeBatchPlainly(b, s, total)
}
