package collector

import (
	"runtime"
	"syscall"
)

// askForHugePages marks the memory that the heap will grow into next. A pass over a market otherwise spends up
// to a twentieth of its time on the first touch of small pages. The kernel is free to refuse.
func askForHugePages() {
	const size = 96 << 20 // about the heap of a scan
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE)
	runtime.GC()
}
