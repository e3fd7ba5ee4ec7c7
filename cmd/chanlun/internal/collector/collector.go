// Package collector tunes the garbage collector for the program. It imports so little that it is initialised before
// the libraries are, whose tables would otherwise be collected over and over as they are built.
package collector

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no real memory. It keeps a small heap from being collected
// over and over at the rate that suits a large one.
var ballast [2][]byte

// A large run's peak memory stays near what it really holds, instead of at twice that.
// Bars contain no pointers, so the extra collections have little to scan.
func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1) // or each of the large blocks would start a collection
		// The runtime clears the whole of a block that starts in used memory, so a small one goes first.
		ballast[0] = make([]byte, 8<<20)
		ballast[1] = make([]byte, 248<<20)
		askForHugePages()
		debug.SetGCPercent(15)
	}
}
