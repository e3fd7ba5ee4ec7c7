//go:build !purego

package decode

import "golang.org/x/sys/cpu"

// tdxQuickly is [tdxDecoder.addNumbers] for records whose integer prices all make bars above zero. For any others it
// reports false, and leaves anything in the columns.
func tdxQuickly(columns *tdxColumns, records []byte, found *tdxExtremes) bool {
	return cpu.X86.HasAVX2 && len(records) >= 4*tdxRecordSize && tdxByFours(columns, records, found)
}

//go:noescape
func tdxByFours(columns *tdxColumns, records []byte, found *tdxExtremes) (sound bool)
