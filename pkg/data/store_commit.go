package data

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/work"
)

// storeWriter is the one process that may change a store.
type storeWriter struct {
	root *os.Root
	lock *flock.Flock
}

// atStep is replaced by tests, which kill the process between two steps of a change.
var atStep = func() {}

// lockStore makes the folder if need be, waits for its turn, and clears up after a writer that was killed.
func lockStore(ctx context.Context, dir string, waiting func()) (_ *storeWriter, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	w := &storeWriter{lock: flock.New(path.Join(dir, lockName), flock.SetPermissions(0o666))}
	if w.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			w.unlock()
		}
	}()
	if err := w.check(); err != nil { // before the lock's file is made
		return nil, err
	}
	locked, err := w.lock.TryLock()
	if err == nil && !locked {
		if waiting != nil {
			waiting()
		}
		_, err = w.lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err = cmp.Or(err, w.check()); err != nil {
		return nil, err
	}
	if err := w.settle(); err != nil {
		return nil, err
	}
	return w, w.root.RemoveAll(draftFolder)
}

// check refuses a folder of the user's, and a store of a later format.
func (w *storeWriter) check() error {
	entries, err := fs.ReadDir(w.root.FS(), ".")
	if err != nil || IsStore(w.root.Name()) {
		_, unknown := readManifest(w.root)
		return cmp.Or(err, unknown)
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, storePrefix) && !slices.Contains([]string{".DS_Store", "desktop.ini", "lost+found"}, name) {
			return msg.Errorf("%s is not a store, and it holds %s; name a new or empty folder", w.root.Name(), name)
		}
	}
	return nil
}

func (w *storeWriter) unlock() {
	_ = w.lock.Close()
	_ = w.root.Close()
}

// settle moves the files of a committed change into place.
func (w *storeWriter) settle() error {
	var names []string
	err := fs.WalkDir(w.root.FS(), commitFolder, func(name string, entry fs.DirEntry, err error) error {
		if name = strings.TrimPrefix(name, commitFolder+"/"); err == nil && !entry.IsDir() && name != manifestName {
			names = append(names, name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := w.root.Stat(path.Join(commitFolder, manifestName)); err == nil {
		names = append(names, manifestName)
	}
	for _, name := range names {
		atStep()
		if err := cmp.Or(w.root.MkdirAll(path.Dir(name), 0o777), w.root.Rename(path.Join(commitFolder, name), name)); err != nil {
			return msg.Errorf("the change is stored, but %s cannot be put in its place (%w); close any program that has it open, and run this again", path.Join(w.root.Name(), name), err)
		}
		w.syncFolders(name)
	}
	atStep()
	return w.root.RemoveAll(commitFolder)
}

// syncFolders makes the way to a file last, on the systems that can sync a folder.
func (w *storeWriter) syncFolders(name string) {
	for name != "." {
		name = path.Dir(name)
		if folder, err := w.root.Open(name); err == nil {
			_ = folder.Sync()
			folder.Close()
		}
	}
}

// draft writes and syncs a file of the coming change, and returns its size.
func (w *storeWriter) draft(name string, write func(io.Writer) error) (size int64, err error) {
	name = path.Join(draftFolder, name)
	if err := w.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return 0, err
	}
	file, err := w.root.Create(name)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(file, 1<<16)
	err = cmp.Or(write(out), out.Flush())
	size, unknown := file.Seek(0, io.SeekCurrent)
	atStep()
	defer w.syncFolders(name)
	return size, cmp.Or(err, unknown, file.Sync(), file.Close())
}

// commit writes the files that the change alters, and then makes it take effect.
func (c *storeChange) commit(ctx context.Context, report progress) error {
	next := c.old.manifest
	next.Generation, next.Files, next.Columns, next.Actions = next.Generation+1, maps.Clone(next.Files), c.columns, claimOf(c.facts.Actions)
	drafted, err := c.draftBars(ctx, report)
	if err != nil {
		return err
	}
	small := storeTables(c.series, c.facts)
	maps.Copy(small, c.extra)
	for _, name := range slices.Sorted(maps.Keys(small)) {
		var text bytes.Buffer
		old, err := c.old.content(name)
		if err = cmp.Or(err, small[name](&text)); err == nil && !bytes.Equal(old, text.Bytes()) {
			drafted[name], err = c.draft(name, func(w io.Writer) error { _, err := text.WriteTo(w); return err })
		}
		if err != nil {
			return err
		}
	}
	if len(drafted) == 0 && reflect.DeepEqual(next.Actions, c.old.Actions) {
		return nil
	}
	for name := range drafted {
		if _, err := c.root.Lstat(name); err == nil && c.old.files[name] == nil {
			return msg.Errorf("%s is not the store's, and is in the way; move it elsewhere", path.Join(c.root.Name(), name))
		}
	}
	maps.Copy(next.Files, drafted)
	_, err = c.draft(manifestName, encodeJSON(next))
	c.old.close()
	if err = cmp.Or(err, c.spool.Close(), c.root.Remove(spoolName), ctx.Err()); err != nil {
		return err
	}
	c.syncFolders(spoolName)
	if err := c.root.Rename(draftFolder, commitFolder); err != nil {
		return err
	}
	c.syncFolders(commitFolder)
	return c.settle()
}

func encodeJSON[T any](value T) func(io.Writer) error {
	return func(w io.Writer) error {
		out := json.NewEncoder(w)
		out.SetIndent("", " ")
		return out.Encode(value)
	}
}

// draftBars writes each file that has new rows or lacks a new column, and returns their sizes.
func (c *storeChange) draftBars(ctx context.Context, report progress) (map[string]int64, error) {
	type job struct {
		name   string
		series []*storedSeries
	}
	var jobs []job
	all := sortedSeries(c.series)
	for period, columns := range c.columns {
		names := slices.Collect(maps.Keys(c.pieces))
		if !slices.Equal(columns, c.old.Columns[period]) {
			names = slices.AppendSeq(names, maps.Keys(c.old.bars))
		}
		own := slices.DeleteFunc(slices.Clone(all), func(s *storedSeries) bool { return s.period != period })
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if strings.HasPrefix(name, barsFolderOf(period)) {
				jobs = append(jobs, job{name, own})
			}
		}
	}
	var mu sync.Mutex
	sizes := map[string]int64{}
	err := work.Each(ctx, len(jobs), func(_, i int) error {
		name, series := jobs[i].name, jobs[i].series
		size, err := c.draft(name, func(w io.Writer) error {
			out := newBarWriter(w, series[0].period, c.columns[series[0].period])
			for _, s := range series {
				old, rows, err := c.rowsIn(name, s.Symbol)
				if err = cmp.Or(err, ctx.Err(), out.write(s.Symbol, rows)); err != nil {
					return err
				}
				if c.pieces[name][s.Symbol] != nil {
					found := corrections(s, &old, &rows)
					mu.Lock()
					c.count(s, rows.len()-old.len(), found)
					mu.Unlock()
				}
			}
			return out.close()
		})
		mu.Lock()
		defer mu.Unlock()
		if sizes[name] = size; report != nil {
			report(int64(len(sizes)), int64(len(jobs)))
		}
		return err
	})
	return sizes, err
}
