package journal

import (
	"context"
	"database/sql"
	"strconv"

	"github.com/chanlun-go/chanlun/internal/database"
)

// Format 1 had bars without a symbol, a checkpoint, and a table of the steps since. It can be read and
// amended as it is, and must be upgraded before it takes another bar.
var oldFormat = database.Format{ID: format.ID, Version: 1}

// Format 2 lacked a bar's Shares, which read as not known. Its next commit marks it as today's.
var secondFormat = database.Format{ID: format.ID, Version: 2}

var markFormat = "PRAGMA user_version = " + strconv.Itoa(format.Version)

const (
	oldBars = "SELECT time, number, fields FROM bars WHERE ? = '' AND time >= ? ORDER BY time LIMIT ?"
	fromOld = "ALTER TABLE bars RENAME TO old_bars;" + barsTable + `
INSERT INTO bars SELECT '', time, number, fields FROM old_bars;
DROP TABLE old_bars;
DROP TABLE steps;
DELETE FROM named WHERE name = 'checkpoint';`
)

// IsOld reports whether the journal has format 1.
func (j *Journal) IsOld() bool { return j.old }

// OldSteps returns what each commit since the last checkpoint recorded, oldest first.
func (j *Journal) OldSteps() (all [][]byte, err error) {
	var steps []byte
	err = j.each("SELECT steps FROM steps ORDER BY number", nil, []any{&steps}, func() error {
		all = append(all, steps)
		return nil
	})
	return all, err
}

// Upgrade gives an old journal today's format, with these named values: all of that, or none.
func (j *Journal) Upgrade(named map[string][]byte) error {
	err := j.transact(func(tx *sql.Tx) error {
		for name, value := range named {
			if _, err := tx.Exec(setNamed, name, value); err != nil {
				return err
			}
		}
		return database.Format{ID: format.ID, Version: format.Version, Schema: fromOld}.Create(context.Background(), tx)
	})
	j.old = err != nil
	return j.explain(err)
}
