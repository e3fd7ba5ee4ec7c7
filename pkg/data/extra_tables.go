package data

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// Tables holds columns of the dated tables in data.tables. A row is known from its time, or from the close
// of its date, until the next row of its symbol. A table with no symbol column speaks of every symbol.
type Tables struct{ columns []*tableColumn }

type tableColumn struct {
	name, file string
	rows       map[string][]tableRow // in order of time, by market.Key, or all under everySymbol
	dated      bool                  // no row has a time of day
}

type tableRow struct {
	ms    int64
	value float64
	line  int32
	wall  bool
}

// knownColumn prefers the day of publication. The end of the period that a figure covers is not among its headings.
var knownColumn = tabular.Column{
	Name: "date", Kind: tabular.Time, Required: true,
	Also: "f_ann_date known_date",
	Else: "ann_date pub_date publish_date announce_date notice_date 公告日期 公告日 披露日期 发布日期 " +
		"datetime timestamp date time trade_date trading_date trading_day trade_time day dt 日期 交易日期 交易日 时间",
}

// ReadTables reads the named columns from whichever of the files has each.
func ReadTables(files, names []string) (*Tables, error) {
	t := &Tables{}
	for _, file := range files {
		columns, err := readDated(file, names)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			if i := slices.IndexFunc(t.columns, func(other *tableColumn) bool { return other.name == c.name }); i >= 0 {
				return nil, msg.Errorf("%s and %s both have the column %q; rename one", t.columns[i].file, file, c.name)
			}
			t.columns = append(t.columns, c)
		}
	}
	return t, nil
}

func readDated(file string, names []string) (columns []*tableColumn, err error) {
	form := &tabular.Form{Columns: []tabular.Column{knownColumn, tabular.Symbol}}
	for _, name := range names {
		form.Columns = append(form.Columns, tabular.Column{Name: tableHeading(name), Kind: tabular.Number, Own: true})
	}
	content, err := decode.TableText(file)
	if err != nil {
		return nil, err
	}
	keys, begun := map[string]string{}, false
	err = tabular.ReadContent(file, content, func(row tabular.Row) error {
		for i := 0; i < len(names) && !begun; i++ {
			if row.Has(tableHeading(names[i])) {
				columns = append(columns, &tableColumn{name: names[i], file: file, rows: map[string][]tableRow{}, dated: true})
			}
		}
		begun = true
		return addTableRow(columns, row, keys)
	}, form)
	for i := 0; i < len(columns) && err == nil; i++ {
		err = columns[i].sort()
	}
	return columns, err
}

// tableHeading is a name as a form takes it: blanks would part it into several.
func tableHeading(name string) string { return strings.Join(strings.Fields(name), "_") }

// addTableRow adds a row to each column. keys remembers the market.Key of each symbol as it is written.
func addTableRow(columns []*tableColumn, row tabular.Row, keys map[string]string) error {
	known, ok := parseBound(row.Get(knownColumn.Name))
	symbol, key := row.Get(tabular.Symbol.Name), everySymbol
	switch {
	case len(columns) == 0:
		return nil
	case !ok:
		return msg.Errorf("the row has no date from which it was known; fill it in or remove the row")
	case row.Has(tabular.Symbol.Name) && symbol == "":
		return msg.Errorf("the row has no symbol, in a file of several; fill it in or remove the row")
	case symbol != "":
		if key = keys[symbol]; key == "" {
			key = market.Key(symbol)
			keys[symbol] = key
		}
	}
	for _, c := range columns {
		value, err := row.Number(tableHeading(c.name))
		if cell := row.Get(tableHeading(c.name)); err != nil {
			if value, ok = decode.ParseExtra([]byte(cell), false); !ok || strings.ContainsAny(cell, "0123456789") {
				return err
			}
		}
		c.rows[key] = append(c.rows[key], tableRow{known.ms, value, int32(row.Line), known.wall})
		c.dated = c.dated && known.wall && known.ms%zone.Day == 0
	}
	return nil
}

func (c *tableColumn) sort() error {
	var clash []tableRow // the earliest in the file
	for _, rows := range c.rows {
		slices.SortStableFunc(rows, func(a, b tableRow) int { return cmp.Compare(a.ms, b.ms) })
		for i := 1; i < len(rows); i++ {
			if rows[i].ms == rows[i-1].ms && cmp.Compare(rows[i].value, rows[i-1].value) != 0 && (clash == nil || rows[i].line < clash[1].line) {
				clash = rows[i-1 : i+1]
			}
		}
	}
	if clash != nil {
		return msg.Errorf("%s, lines %d and %d: %s is both %v and %v on one date; keep one of the rows", c.file, clash[0].line, clash[1].line, c.name, clash[0].value, clash[1].value)
	}
	return nil
}

// on returns the column's value at the close of each of some bars.
func (c *tableColumn) on(info *Info, times []int64) []float64 {
	rows, all := c.rows[everySymbol]
	if !all {
		rows, _ = market.Find(c.rows, info.Symbol)
	}
	daily := *info
	daily.Period = Day
	known := func(row tableRow) int64 {
		at := bound{ms: row.ms, wall: row.wall}.instant(info)
		if c.dated {
			return daily.Closes(at)
		}
		return at
	}
	values, value := make([]float64, len(times)), math.NaN()
	for i, t := range times {
		for closes := info.Closes(t); len(rows) > 0 && known(rows[0]) <= closes; rows = rows[1:] {
			value = rows[0].value
		}
		values[i] = value
	}
	return values
}

// Join returns s with the tables' columns. t may be nil.
func (t *Tables) Join(s *Series) (*Series, error) {
	if t == nil {
		return s, nil
	}
	out := *s
	out.Extra = slices.Clip(s.Extra)
	for _, c := range t.columns {
		switch i := slices.IndexFunc(s.Extra, func(extra bar.Extra) bool { return extra.Name == c.name }); {
		case i < 0:
			out.Extra = append(out.Extra, Extra{Name: c.name, Table: filepath.Base(c.file), Values: c.on(&s.Info, s.Time)})
		case s.Extra[i].Table == "":
			return nil, msg.Errorf("%s and %s both have the column %q; rename one", s.File, c.file, c.name)
		}
	}
	return &out, nil
}

// dress returns parts whose series have the tables' columns.
func (t *Tables) dress(parts []part) []part {
	parts = slices.Clone(parts)
	for i, p := range parts {
		parts[i].read = func(report progress) ([]*Series, error) {
			all, err := p.read(report)
			all = slices.Clone(all)
			for k := 0; k < len(all) && err == nil; k++ {
				if all[k], err = t.Join(all[k]); err != nil {
					return nil, err
				}
			}
			return all, err
		}
	}
	return parts
}
