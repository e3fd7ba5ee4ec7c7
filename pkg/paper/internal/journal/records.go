package journal

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/database"
	"github.com/chanlun-go/chanlun/internal/msg"
)

// Event is one line of output.
type Event struct {
	Seq  int64
	Kind string
	Line []byte
}

// Retracted is the kind of an event that no longer counts.
const Retracted = "retracted"

// Batch is what one commit adds. All of it is recorded, or none.
type Batch struct {
	Bars   []Bar
	Events []Event
	Named  map[string][]byte // each replaces the value of that name
	// Events that the journal has, numbered above this, become [Retracted]. It is nil for none.
	RetractAfter *int64
}

const (
	addBar   = "INSERT INTO bars VALUES (?, ?, ?, ?)"
	addEvent = "INSERT INTO events VALUES (?, ?, ?)"
	setNamed = "REPLACE INTO named VALUES (?, ?)"
	retract  = "UPDATE events SET kind = '" + Retracted + "' WHERE seq > ?"
	begin    = "BEGIN IMMEDIATE"
	commit   = "COMMIT"
)

// A statement costs more than a row, so history goes in many bars at once.
const barsAtOnce = 16

var addBars = addBar + strings.Repeat(", (?, ?, ?, ?)", barsAtOnce-1)

// Commit records a batch.
func (j *Journal) Commit(b *Batch) (err error) {
	// There is one connection, so a transaction can be made of statements that are prepared only once.
	run := func(query string, args ...any) {
		var statement *sql.Stmt
		if err == nil {
			statement, err = j.statement(query)
		}
		if err == nil {
			_, err = statement.Exec(args...)
		}
	}
	if run(begin); j.unmarked {
		run(markFormat)
	}
	if b.RetractAfter != nil {
		run(retract, *b.RetractAfter)
	}
	var args []any
	for bars := b.Bars; len(bars) > 0; {
		query, n := addBar, 1
		if len(bars) >= barsAtOnce {
			query, n = addBars, barsAtOnce
		}
		args = args[:0]
		for i := range bars[:n] {
			args = append(args, bars[i].Symbol, bars[i].Time, bars[i].Number, appendFields(make([]byte, 0, 128), &bars[i].Bar))
		}
		run(query, args...)
		bars = bars[n:]
	}
	for _, e := range b.Events {
		run(addEvent, e.Seq, e.Kind, string(e.Line))
	}
	for name, value := range b.Named {
		run(setNamed, name, value)
	}
	if run(commit); err != nil {
		_, _ = j.db.Exec("ROLLBACK") // SQLite may have done so already
	}
	j.unmarked = j.unmarked && err != nil
	return j.explain(err)
}

func (j *Journal) statement(query string) (_ *sql.Stmt, err error) {
	if j.statements[query] == nil {
		j.statements[query], err = j.db.Prepare(query)
	}
	return j.statements[query], err
}

// each calls use for every row of a query, once the row is in fields. use's error comes back as it is.
func (j *Journal) each(query string, args, fields []any, use func() error) error {
	statement, err := j.statement(query)
	if err != nil {
		return j.explain(err)
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return j.explain(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return j.explain(err)
		}
		if err := use(); err != nil {
			return err
		}
	}
	return j.explain(rows.Err())
}

func nothing() error { return nil }

// Named returns the value of that name, or nil.
func (j *Journal) Named(name string) (value []byte, err error) {
	err = j.each("SELECT value FROM named WHERE name = ?", []any{name}, []any{&value}, nothing)
	return value, err
}

// LastSeq returns the number of the newest event, or 0.
func (j *Journal) LastSeq() (int64, error) {
	var seq sql.NullInt64
	err := j.each("SELECT max(seq) FROM events", nil, []any{&seq}, nothing)
	return seq.Int64, err
}

// Events calls use for each event numbered above after, in order. An empty kind stands for all.
func (j *Journal) Events(after int64, kind string, use func(Event) error) error {
	var e Event
	return j.each("SELECT seq, kind, line FROM events WHERE seq > ?1 AND ?2 IN ('', kind) ORDER BY seq",
		[]any{after, kind}, []any{&e.Seq, &e.Kind, &e.Line}, func() error { return use(e) })
}

// EachBar calls use for each bar of a symbol that is stamped from or later, oldest first. use must not
// read the journal.
func (j *Journal) EachBar(symbol string, from int64, use func(Bar) error) error {
	return j.eachBar(symbol, from, -1, use)
}

// Symbols returns the names under which there are bars.
func (j *Journal) Symbols() (all []string, err error) {
	if j.old {
		return []string{""}, nil
	}
	var symbol string
	err = j.each("SELECT DISTINCT symbol FROM bars", nil, []any{&symbol}, func() error {
		all = append(all, symbol)
		return nil
	})
	return all, err
}

func (j *Journal) eachBar(symbol string, from int64, limit int, use func(Bar) error) error {
	var fields sql.RawBytes
	bar, query := Bar{Symbol: symbol}, "SELECT time, number, fields FROM bars WHERE symbol = ? AND time >= ? ORDER BY time LIMIT ?"
	if j.old {
		query = oldBars
	}
	return j.each(query, []any{symbol, from, limit}, []any{&bar.Time, &bar.Number, &fields}, func() error {
		if !readFields(fields, &bar.Bar) {
			return j.explain(database.Damage(msg.Errorf("bar %d cannot be read", bar.Number)))
		}
		return use(bar)
	})
}

// Find returns a symbol's bar stamped t. It is fast when the times asked for ascend.
func (j *Journal) Find(symbol string, t int64) (_ Bar, found bool, err error) {
	const pageSize = 512
	if len(j.page) == 0 || j.page[0].Symbol != symbol || t < j.page[0].Time || t > j.page[len(j.page)-1].Time {
		j.page = j.page[:0]
		err := j.eachBar(symbol, t, pageSize, func(b Bar) error {
			j.page = append(j.page, b)
			return nil
		})
		if err != nil {
			return Bar{}, false, err
		}
	}
	i, found := slices.BinarySearchFunc(j.page, t, func(b Bar, t int64) int { return cmp.Compare(b.Time, t) })
	if !found {
		return Bar{}, false, nil
	}
	return j.page[i], true, nil
}
