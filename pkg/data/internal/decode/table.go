// Package decode turns the files that vendors and people write into tables of numbers, and writes
// tables back out. It recognises formats by content, and leaves judging the numbers to package data.
//
//	file ─▶ unpack ─┬─ text, and workbooks and JSON rewritten as text ─▶ layout ─▶ rows ─┐
//	                ├─ Parquet, Arrow ─▶ vectors ─▶ layout ──────────────────────────────┼─▶ Table
//	                └─ TongDaXin records ────────────────────────────────────────────────┘
//
// Whatever has two readings, such as 01/02/2024 or 1,234, is settled once for the whole file from
// evidence in it. Without evidence the file is refused, with the name of the setting that decides.
package decode

import (
	"cmp"
	"encoding/csv"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/pkg/bar"
)

// Limits on input, far above real use. They keep damaged files from exhausting memory.
const (
	maxLine     = 1 << 20
	maxColumns  = tabular.MaxColumns
	maxRows     = 500_000_000
	maxUnpacked = tabular.MaxUnpacked
	maxNesting  = 3 // of archives
)

// Field is the meaning of a column.
type Field int8

// The fields. Those before Time are held as numbers; a flag is 0 or 1. Those from Open and from
// Suspended on are in the order of bar.NumberNames and bar.FlagNames.
const (
	Open Field = iota
	High
	Low
	Close
	Volume
	Amount
	PreClose
	AdjFactor
	LimitUp
	LimitDown
	Funding
	PreSettle

	Settle // the day's own settlement price, which is the next day's PreSettle
	Price  // of a trade
	Bid
	Ask
	tickVolume // MetaTrader's count of ticks, which stands in for a volume of zero
	adjClose   // Yahoo's close with dividends reinvested, which gives the AdjFactor
	adjustFlag // BaoStock's code for the adjustment
	millis     // of the second, in a column of its own

	Suspended
	ST
	Roll
	Closed
	Synthetic
	trading // the opposite of Suspended

	Symbol // an index into Table.Symbols
	Time
	clock // the time of day, in a column of its own
	numFields

	ignored Field = -1
)

func (f Field) isFlag() bool { return Suspended <= f && f <= trading }

// String returns the name that a spec and a written file use for f.
func (f Field) String() string { return headings[f][0] }

// Name returns what people call the field.
func (f Field) Name() msg.Text { return msg.Name(f.String()) }

// NoTime stands for a missing time.
const NoTime = math.MinInt64

// Options is what the user has stated about a file. The zero value detects everything.
type Options struct {
	Columns    map[string]string
	DateFormat string
	Decimal    string // point or comma
	Encoding   string
	Sheet      string
	Lenient    bool // record unreadable rows as problems instead of failing on the first
	Progress   func(done, total int64)
	Extra      []string // the further columns to read, where the file has them

	fileDay int64       // the date in the file's name, or 0
	rewrite *csv.Writer // if set, a typed file is written here instead of being read as bars
}

// Meta is what a file says about its bars. Every field may be empty.
type Meta struct {
	Symbol    string `json:"symbol,omitempty"`
	Period    string `json:"period,omitempty"`
	Label     string `json:"label,omitempty"`    // open or close
	Adjusted  string `json:"adjusted,omitempty"` // none, forward or backward
	Synthetic bool   `json:"synthetic,omitempty"`

	Zone      *time.Location `json:"-"`
	LabelHint string         `json:"label_hint,omitempty"` // the habit of such files, weaker than the market's
	Units     Units          `json:"-"`
	Totals    bool           `json:"-"` // the headings are those of ticks whose volume is the day's so far
	Unread    []string       `json:"-"` // headings that were not understood, and may name something that changes a trade
	Headings  Headings       `json:"-"`
	MaybeUTC  bool           `json:"-"` // the times are taken for wall times, though the file would look the same in UTC
	from1904  bool           // the workbook counts its dates from 1904
}

// Table is the rows of one file, in its order and with its faults.
type Table struct {
	Meta
	File string
	// Time is in milliseconds: on the local clock (that of Zone, if there is one) if Wall is set, otherwise Unix time.
	Time []int64
	Wall bool
	// Values holds the fields that the file has; the rest are nil. A missing value is NaN.
	Values [Time][]float64
	// Sound says that the format's reader has seen every number to be finite, the prices above zero and within
	// their bars, and the volumes not negative.
	Sound        bool
	Dates        bool // it has seen every time to be a midnight, and later than the one before
	Extra        []bar.Extra
	Loan         *Loan    // of the columns, or nil
	AllHeadings  []string // of the file, whether or not their columns were read
	Symbols      []string
	SymbolStated bool // Symbol is from the content, not from the name of the file

	Lines    Lines
	HasLines bool // Lines counts lines of text, not records
	Problems []Problem
	Notes    []msg.Text // what was inferred, and might be wrong
	Pieces   []Piece    // the files of a joined table, whose lines are numbered straight through
}

// Piece is one file of a joined table.
type Piece struct {
	File        string
	Row         int // its first
	linesBefore int
}

// Problem is a line that gave no row.
type Problem struct {
	Line        int
	Malformed   bool // it should have been a row; otherwise it is text among the rows
	Detail      msg.Text
	maybeFooter bool // not worth a mention if no row follows
}

// Lines gives each row's line in little memory, since rows mostly lie on consecutive lines.
type Lines []lineRun

type lineRun struct{ row, line, step int32 }

// Add records the line of the next row. Rows after the last one added continue its run.
func (l *Lines) Add(row, line int) {
	if n := len(*l); n > 0 {
		last := &(*l)[n-1]
		if int(last.row)+1 == row {
			last.step = int32(line) - last.line
		}
		if last.at(row) == line {
			return
		}
	}
	*l = append(*l, lineRun{int32(row), int32(line), 1})
}

func (r lineRun) at(row int) int { return int(r.line) + (row-int(r.row))*int(r.step) }

// Of returns the line of a row, or 0 if none was recorded.
func (l Lines) Of(row int) int {
	k := sort.Search(len(l), func(k int) bool { return int(l[k].row) > row })
	if k == 0 {
		return 0
	}
	return l[k-1].at(row)
}

// Error is a fault in a file, at a line if Line is not 0.
type Error struct {
	File     string
	Line     int
	HasLines bool
	Cause    error
}

func (e *Error) Error() string { return e.Localize("en") }
func (e *Error) Unwrap() error { return e.Cause }

// Localize implements [msg.Localizer].
func (e *Error) Localize(lang string) string {
	l := msg.Lang(lang)
	switch {
	case e.Line == 0:
		return e.File + ": " + l.Of(e.Cause)
	case e.HasLines:
		return l.Sprintf("%s, line %d: %v", e.File, e.Line, e.Cause)
	}
	return l.Sprintf("%s, row %d: %v", e.File, e.Line, e.Cause)
}

// ErrorAt returns an error about a line of the table's file.
func (t *Table) ErrorAt(line int, detail msg.Text) error {
	file, line := t.Locate(line)
	return &Error{file, line, t.HasLines, msg.Errorf("%v", detail)}
}

// finish folds the fields that only stand in for others into those.
func (t *Table) finish(l *layout) {
	v := &t.Values
	for field, i := range l.column[:Symbol] { // a column that serves several fields was read into the last
		for later := field + 1; later < int(Symbol) && i != absent; later++ {
			if l.column[later] == i {
				v[field] = slices.Clone(v[later])
			}
		}
	}
	t.takeHeadings(l)
	t.takeDescribed(l.described)
	positive := func(x float64) bool { return x > 0 }
	if v[tickVolume] != nil && !slices.ContainsFunc(v[Volume], positive) {
		v[Volume] = v[tickVolume]
	}
	// "turnover" is the amount to some vendors and a percentage to others.
	if l.heading(Amount) == "turnover" && !slices.ContainsFunc(v[Amount], func(x float64) bool { return x > 100 }) {
		v[Amount] = nil
	}
	if v[Suspended] == nil && v[trading] != nil {
		v[Suspended] = v[trading]
		for i, x := range v[trading] {
			v[Suspended][i] = 1 - x
		}
	}
	for i, x := range v[millis] {
		if t.Time[i] != NoTime && t.Time[i]%1000 == 0 && x > 0 && x < 1000 {
			t.Time[i] += int64(x)
		}
	}
	if l.hasHeading("flags") { // MetaTrader leaves out the side of a quote that has not changed
		fillForward(v[Bid])
		fillForward(v[Ask])
	}
	if v[adjClose] != nil && v[Close] != nil && v[AdjFactor] == nil {
		v[AdjFactor], t.Adjusted = v[adjClose], cmp.Or(t.Adjusted, "none")
		for i, price := range v[Close] {
			v[AdjFactor][i] /= price
		}
	}
	if v[adjClose] = nil; len(v[adjustFlag]) > 0 {
		t.Adjusted = map[float64]string{1: "backward", 2: "forward", 3: "none"}[v[adjustFlag][0]]
	}
	t.Synthetic = t.Synthetic || slices.ContainsFunc(v[Synthetic], positive)
	v[tickVolume], v[trading], v[millis], v[adjustFlag], v[Synthetic] = nil, nil, nil, nil, nil
	t.Notes = append(t.Notes, l.notes...)
}

func fillForward(column []float64) {
	for i := 1; i < len(column); i++ {
		if math.IsNaN(column[i]) {
			column[i] = column[i-1]
		}
	}
}

func errTooManyRows() error {
	return msg.Errorf("it has more than %d rows, which is the limit; split it", maxRows)
}

func errNoRows() error { return msg.Errorf("it holds no bars; export it again") }
