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

// hugeHeap returns how much to mark. Marking touches nothing, but counts against any limit on memory.
func hugeHeap() uint64 {
	const ofScan, ofBacktest, unlimited = 96 << 20, 768 << 20, ^uint64(0)
	var machine syscall.Sysinfo_t
	var data, space syscall.Rlimit
	if syscall.Sysinfo(&machine) != nil || syscall.Getrlimit(syscall.RLIMIT_DATA, &data) != nil || syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil ||
		data.Cur != unlimited || space.Cur != unlimited || uint64(machine.Totalram)*uint64(machine.Unit) < 8*ofBacktest { //nolint:unconvert // 32 bits on some systems
		return ofScan
	}
	return ofBacktest
}
