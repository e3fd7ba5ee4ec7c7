// Package journal is the durable record of paper trading: a folder with one SQLite file and a lock.
//
// It holds every bar and every event, and a few named values. It gives no meaning to any of them but the
// bars. One process writes, and any number may read meanwhile.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/chanlun-go/chanlun/internal/database"
	"github.com/chanlun-go/chanlun/internal/msg"
)

// FileName is the database's name in a journal's folder.
const FileName = "journal.sqlite"

const (
	lockName = "lock"
	// lockWait covers a reader's glance at the lock, and a system that frees a dead process's late.
	lockWait = 300 * time.Millisecond
)

const barsTable = `
CREATE TABLE bars   (symbol TEXT, time INTEGER, number INTEGER NOT NULL, fields BLOB NOT NULL, PRIMARY KEY (symbol, time)) STRICT, WITHOUT ROWID;`

var format = database.Format{ID: 0x434c504a /* "CLPJ" */, Version: 3, Schema: barsTable + `
CREATE TABLE named  (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;
CREATE TABLE events (seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, line TEXT NOT NULL) STRICT;`}

// Access is how a journal is opened.
type Access int

// The ways to open a journal.
const (
	Read    Access = iota // beside any writer
	Amend                 // as the writer of one that exists
	Write                 // as the writer, creating it if need be; each commit waits for the disk
	Scratch               // as Write, but a commit survives only the process's death, not the machine's
)

var options = [...]string{
	Read:    "mode=rw&_pragma=query_only(1)", // not mode=ro, which cannot recover what a killed writer left
	Amend:   "mode=rw&_pragma=synchronous(FULL)",
	Write:   "mode=rwc&_pragma=synchronous(FULL)&_pragma=fullfsync(1)",
	Scratch: "mode=rwc&_pragma=synchronous(OFF)",
}

// Journal is an open journal. It is not safe for concurrent use.
type Journal struct {
	dir      string
	lock     *flock.Flock // nil for a reader
	db       *sql.DB
	old      bool // it has format 1
	unmarked bool // it has format 2

	statements map[string]*sql.Stmt
	page       []Bar // the stretch that Find last read
}

// Open opens the journal in dir. A second writer is refused.
func Open(dir string, access Access) (_ *Journal, err error) {
	path := filepath.Join(dir, FileName)
	if _, err := os.Stat(path); access < Write && errors.Is(err, fs.ErrNotExist) {
		return nil, errAbsent(dir)
	}
	j := &Journal{dir: dir, statements: map[string]*sql.Stmt{}}
	defer func() {
		if err != nil {
			_ = j.Close()
		}
	}()
	if access != Read {
		if err := j.takeLock(); err != nil {
			return nil, err
		}
	}
	if j.db, err = database.Open(path, options[access]); err != nil {
		return nil, j.explain(err)
	}
	j.db.SetMaxOpenConns(1)
	return j, j.prepare(access)
}

func errAbsent(dir string) error {
	return msg.Errorf("there is no journal in %s; \"chanlun paper\" starts one", dir)
}

func (j *Journal) takeLock() error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return j.explain(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	j.lock = flock.New(filepath.Join(j.dir, lockName))
	_, err := j.lock.TryLockContext(ctx, lockWait/10)
	if errors.Is(err, context.DeadlineExceeded) {
		return msg.Errorf("another process is using the journal in %s; stop it, or choose another folder", j.dir)
	}
	return j.explain(err)
}

// prepare checks the format, and sets up a blank file.
func (j *Journal) prepare(access Access) error {
	ctx, blank := context.Background(), false
	err := j.transact(func(tx *sql.Tx) (err error) {
		if blank, err = format.Check(ctx, tx); err != nil {
			if _, asOld := oldFormat.Check(ctx, tx); asOld == nil {
				j.old, err = true, nil
			} else if _, asSecond := secondFormat.Check(ctx, tx); asSecond == nil {
				j.unmarked, err = true, nil
			}
		}
		return err
	})
	switch {
	case err != nil || !blank:
		return j.explain(err)
	case access < Write:
		return errAbsent(j.dir)
	}
	if _, err := j.db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return j.explain(err)
	}
	return j.explain(j.transact(func(tx *sql.Tx) error { return format.Create(ctx, tx) }))
}

func (j *Journal) transact(body func(*sql.Tx) error) error {
	tx, err := j.db.Begin()
	if err != nil {
		return err
	}
	if err := body(tx); err != nil {
		_ = tx.Rollback() // SQLite may have done so already
		return err
	}
	return tx.Commit()
}

// Close releases the journal.
func (j *Journal) Close() (err error) {
	if j.db != nil {
		err = j.db.Close()
	}
	if j.lock != nil {
		err = errors.Join(err, j.lock.Close())
	}
	return j.explain(err)
}

// InUse reports whether some process has the journal in dir open for writing.
func InUse(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return err == nil && !free
}

func (j *Journal) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case database.IsDamage(err):
		return msg.Errorf("the journal in %s is damaged (%w); restore it from a copy, or start another", j.dir, err)
	}
	return msg.Errorf("cannot use the journal in %s: %w", j.dir, err)
}
