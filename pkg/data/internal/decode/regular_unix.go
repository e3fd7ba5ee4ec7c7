//go:build unix

package decode

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// descriptor is a file without what package os adds for pipes and for the collector, which costs
// a pass over TongDaXin's thousands of small files a twentieth of its time.
type descriptor int

// OpenRegular opens a regular file, and returns its size.
func OpenRegular(name string) (Regular, int64, error) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.EINTR) { // as on a network drive
		return OpenRegular(name)
	} else if err != nil {
		return nil, 0, err
	}
	var stat syscall.Stat_t
	if err := syscall.Fstat(fd, &stat); err != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return nil, 0, cmp.Or(err, syscall.Close(fd), fs.ErrInvalid)
	}
	return descriptor(fd), stat.Size, nil
}

func (d descriptor) Close() error { return syscall.Close(int(d)) }

func (d descriptor) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		switch more, err := syscall.Pread(int(d), p[n:], offset+int64(n)); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return n, err
		case more == 0:
			return n, io.EOF
		default:
			n += more
		}
	}
	return n, nil
}
