//go:build !unix

package decode

import (
	"cmp"
	"io/fs"
	"os"
)

// OpenRegular opens a regular file, and returns its size.
func OpenRegular(name string) (Regular, int64, error) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, cmp.Or(err, fs.ErrInvalid)
	}
	file, err := os.Open(name)
	return file, info.Size(), err
}
