//go:build !amd64 || purego

package decode

func tdxQuickly(*tdxColumns, []byte, *tdxExtremes) bool { return false }
