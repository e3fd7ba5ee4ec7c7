package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/chanlun-go/chanlun/internal/msg"
)

const (
	applicationID = 0x434c544c // "CLTL", which tells a ledger from any other database
	version       = 1
	busyMillis    = 10_000 // how long to wait for another run's transaction
)

var schema = fmt.Sprintf(`
CREATE TABLE trials (
	number     INTEGER PRIMARY KEY,
	id         TEXT    NOT NULL UNIQUE,
	symbols    TEXT    NOT NULL,
	settings   TEXT    NOT NULL, -- a JSON object, by spec key
	first_run  INTEGER NOT NULL, -- Unix seconds
	last_run   INTEGER NOT NULL,
	runs       INTEGER NOT NULL,
	looks      INTEGER NOT NULL, -- runs that included the out-of-sample part
	in_sample  INTEGER NOT NULL, -- this column and those below describe the latest run
	trades     INTEGER NOT NULL,
	net_return REAL,
	sharpe     REAL
) STRICT;
PRAGMA application_id = %d;
PRAGMA user_version = %d;`, applicationID, version)

// damage is a file whose content is not that of a sound ledger.
type damage struct{ error }

func (d damage) Localize(lang msg.Lang) string { return lang.Of(d.error) }

// write runs change in a transaction, on a ledger that it creates if there is none.
func (l *Ledger) write(ctx context.Context, change func(*sql.Tx) error) error {
	// The mode is checked here because an administrator's process would be allowed to ignore it.
	if info, err := os.Stat(l.Path); err == nil && info.Mode().Perm()&0o222 == 0 {
		return msg.Errorf("the trial ledger %s is read-only; make it writable, or set CHANLUN_STATE to another folder", l.Path)
	}
	if err := os.MkdirAll(filepath.Dir(l.Path), 0o777); err != nil {
		return l.explain(err)
	}
	return l.transact(ctx, "mode=rwc&_txlock=immediate", func(tx *sql.Tx, blank bool) error {
		if blank {
			if _, err := tx.ExecContext(ctx, schema); err != nil {
				return err
			}
		}
		return change(tx)
	})
}

// read runs query in a transaction, unless the ledger has never been written to.
func (l *Ledger) read(ctx context.Context, query func(*sql.Tx) error) error {
	// Not mode=ro, which could not roll back what a killed run left half done.
	return l.transact(ctx, "mode=rw", func(tx *sql.Tx, blank bool) error {
		if blank {
			return nil
		}
		return query(tx)
	})
}

func (l *Ledger) transact(ctx context.Context, options string, body func(tx *sql.Tx, blank bool) error) (err error) {
	defer func() { err = l.explain(err) }()
	path, err := filepath.Abs(l.Path)
	if err != nil {
		return err
	}
	name := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: fmt.Sprintf("%s&_pragma=busy_timeout(%d)", options, busyMillis),
	}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	blank, err := inspect(ctx, tx)
	if err != nil {
		return err
	}
	if err := body(tx, blank); err != nil {
		return err
	}
	return tx.Commit()
}

// inspect checks that the database is a sound ledger of this version, or has nothing in it yet.
func inspect(ctx context.Context, tx *sql.Tx) (blank bool, err error) {
	var (
		id, stated, tables int
		health             string
	)
	err = tx.QueryRowContext(ctx, `SELECT
		(SELECT * FROM pragma_application_id), (SELECT * FROM pragma_user_version),
		(SELECT count(*) FROM sqlite_schema), (SELECT * FROM pragma_quick_check LIMIT 1)`).Scan(&id, &stated, &tables, &health)
	switch {
	case err != nil:
		return false, err
	case id == 0 && stated == 0 && tables == 0:
		return true, nil
	case health != "ok":
		return false, damage{errors.New(strings.Join(strings.Fields(health), " "))}
	case id != applicationID:
		return false, damage{msg.Errorf("it is a database of another kind")}
	case stated != version:
		return false, msg.Errorf("it has format %d and this program knows format %d; upgrade chanlun", stated, version)
	}
	return false, nil
}

func (l *Ledger) explain(err error) error {
	if err == nil {
		return nil
	}
	_, damaged := errors.AsType[damage](err)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code() & 0xff // without the extended part
		damaged = code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB
	}
	if damaged {
		return msg.Errorf("the trial ledger %s is damaged (%w); restore it, or move it aside and put the number of earlier trials in validation.trials", l.Path, err)
	}
	return msg.Errorf("cannot use the trial ledger %s: %w", l.Path, err)
}
