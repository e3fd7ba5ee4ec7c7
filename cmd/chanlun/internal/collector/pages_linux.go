package collector

import (
	"runtime"
	"syscall"
)

// askForHugePages marks the memory that the heap will grow into next. A pass over a market otherwise spends up
// to a tenth of its time on the first touch of small pages. The kernel is free to refuse.
func askForHugePages() {
	_ = syscall.Madvise(make([]byte, hugeHeap()), syscall.MADV_HUGEPAGE)
	runtime.GC()
}

// hugeHeap returns how much to mark. Marking touches nothing, but counts against any limit on memory, and the
// runtime would die of a refusal. So the kernel is first asked for twice as much.
func hugeHeap() int {
	const ofScan, ofBacktest = 96 << 20, 768 << 20
	room, err := syscall.Mmap(-1, 0, 2*ofBacktest, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil || syscall.Munmap(room) != nil {
		return ofScan
	}
	return ofBacktest
}
