package cluster

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/store"
	"github.com/chanlun-go/chanlun/internal/work"
)

var isHash = regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString

// inUse is how long after being asked for an input is safe from eviction.
const inUse = time.Minute

// Cache keeps the cluster's inputs in a folder, which several workers may share.
type Cache struct {
	Conn  *Conn
	Dir   string
	Limit int64 // bytes, beyond which the inputs unused for longest are deleted

	downloads singleflight.Group
}

// Fetch implements [work.Fetch]. A hash is the only thing in a task that becomes part of a path.
func (c *Cache) Fetch(ctx context.Context, hash string) (string, error) {
	if !isHash(hash) {
		return "", msg.Errorf("%q is not the hash of an input", hash)
	}
	path := filepath.Join(c.Dir, hash)
	_, err, _ := c.downloads.Do(hash, func() (any, error) {
		if cached, err := work.FileInput(path); err == nil && cached.Hash == hash {
			return nil, os.Chtimes(path, time.Time{}, time.Now())
		}
		defer c.evict()
		return nil, store.Overwrite(store.File{Path: path, Write: func(w io.Writer) error { return c.Conn.download(ctx, hash, w) }})
	})
	return path, err
}

func (c *Cache) evict() {
	entries, _ := os.ReadDir(c.Dir)
	var files []fs.FileInfo
	var total int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isHash(entry.Name()) {
			files, total = append(files, info), total+info.Size()
		} else if err == nil && strings.HasPrefix(entry.Name(), store.LoosePrefix) && time.Since(info.ModTime()) > time.Hour {
			os.Remove(filepath.Join(c.Dir, entry.Name())) // a killed worker's
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if total <= c.Limit || time.Since(file.ModTime()) < inUse {
			return
		}
		os.Remove(filepath.Join(c.Dir, file.Name()))
		total -= file.Size()
	}
}
