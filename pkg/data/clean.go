package data

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// ErrNoBars is why a symbol that was suspended throughout fails. It need not cost a market its other symbols.
var ErrNoBars = msg.Errorf("no bar is left")

// cleaner turns the rows of one symbol into a Series, by the policies in the options.
type cleaner struct {
	options Options
	table   *decode.Table
	series  *Series
	faults  faultLog

	lastClose float64 // of the last row kept, or 0
	signed    bool    // prices of zero and less are real here
	rising    bool    // every row is known to have a time, and a later one than the row before
	dated     bool    // every time is known to be a midnight in the data's zone
}

func newCleaner(t *decode.Table, o Options) (*cleaner, error) {
	info, err := describe(t, o)
	c := &cleaner{options: o, table: t, series: &Series{Info: info, headings: t.Headings, allHeadings: t.AllHeadings}}
	c.faults = faultLog{table: t, lenient: o.Lenient}
	for _, note := range t.Notes {
		c.series.addFinding(KindLayout, Note, note)
	}
	if t.Unread != nil {
		c.series.addFinding(KindLayout, Warning, unreadColumns(t))
	}
	if err == nil {
		c.countInShares()
	}
	return c, err
}

func unreadColumns(t *decode.Table) msg.Text {
	return msg.New("these columns were not understood, and are not used: %v; if one holds the volume, a price limit, a suspension or an adjustment, "+
		"name it in data.columns, as in {volume: HEADING}", msg.Join(t.Unread))
}

// describe settles what the options, the file and the market say about the bars, in that order.
func describe(t *decode.Table, o Options) (info Info, err error) {
	info = Info{Symbol: cmp.Or(o.Symbol, t.Symbol), File: t.File, Period: o.Period, Synthetic: t.Synthetic}
	o.Symbol = info.Symbol
	if info.Calendar, err = o.calendar(); err != nil {
		return info, err
	}
	if t.Period != "" && info.Period == 0 {
		info.Period, _ = ParsePeriod(t.Period) // or else it is detected
	}
	if stated := Adjustment(t.Adjusted); stated == Unadjusted || stated.Applied() {
		info.Adjustment = stated
	}
	if homes := market.Presets(info.Symbol); !t.Wall && t.Zone == nil && homes != nil && strings.HasPrefix(homes[0], "cn-") {
		t.Zone, t.LabelHint = literal.LoadZone("Asia/Shanghai"), "" // epochs name no zone, but the symbol does
	}
	info.Location = cmp.Or(literal.LoadZone(o.Timezone), info.Calendar.Location(), t.Zone)
	info.ZoneAssumed, info.Location = info.Location == nil && t.Wall, cmp.Or(info.Location, time.UTC)
	if info.Label = cmp.Or(o.Label, Label(t.Label)); info.Label != LabelOpen && info.Label != LabelClose {
		info.Label, info.LabelAssumed = cmp.Or(info.Calendar.Label(), Label(t.LabelHint), LabelClose), true
	}
	return info, nil
}

func (c *cleaner) clean() error {
	c.reportProblems()
	if c.rising = c.table.Dates || isRising(c.table.Time); !c.rising {
		c.dropTimeless()
	}
	c.dropUnclosed()
	if err := c.orderTimes(); err != nil {
		return err
	}
	c.dropLater()
	c.fillVolume()
	c.mendRows()
	if !c.rising {
		c.dropDuplicates()
	}
	if err := c.faults.err(); err != nil {
		return err
	}
	if c.table.Len() == 0 {
		return c.noBars()
	}
	s := c.series
	s.Columns, s.loan = columnsOf(c.table), c.table.Loan
	s.Findings = append(s.Findings, c.faults.findings()...)
	if c.table.Pieces == nil {
		s.lines = c.table.Lines
	}
	return s.complete()
}

// noBars says why no row survived.
func (c *cleaner) noBars() error {
	found := c.faults.findings()
	if len(found) == 0 {
		return &decode.Error{File: c.table.File, Cause: ErrNoBars}
	}
	return &decode.Error{File: c.table.File, Line: found[0].Line, HasLines: c.table.HasLines, Cause: msg.Errorf("%w: %v", ErrNoBars, found[0].Detail)}
}

func (c *cleaner) reportProblems() {
	for _, p := range c.table.Problems {
		rule := skippedText
		if p.Malformed {
			rule = malformedRow
		}
		c.faults.add(rule, p.Line, 0, func() msg.Text { return p.Detail })
	}
}

// note records a fault in row i.
func (c *cleaner) note(rule faultRule, i int, detail func() msg.Text) {
	at := c.table.Time[i]
	if at == decode.NoTime {
		at = 0
	}
	c.faults.add(rule, c.table.Lines.Of(i), at, detail)
}

// keep drops the rows for which wanted is false. wanted sees the rows in order, where they were.
func (c *cleaner) keep(from int, wanted func(i int) bool) {
	var rows []int32
	for i := from; i < c.table.Len(); i++ {
		switch ok := wanted(i); {
		case !ok && rows == nil:
			rows = rowNumbers(c.table.Len())[:i]
		case ok && rows != nil:
			rows = append(rows, int32(i))
		}
	}
	if rows != nil {
		c.table.Select(rows)
	}
}

func rowNumbers(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func (c *cleaner) dropTimeless() {
	if first := slices.Index(c.table.Time, decode.NoTime); first >= 0 {
		c.keep(first, func(i int) bool {
			if c.table.Time[i] != decode.NoTime {
				return true
			}
			c.note(c.options.missingRule(), i, func() msg.Text { return msg.New("the row has no time") })
			return false
		})
	}
}

// dropUnclosed leaves out the revisions of an open bar that a recorded stream holds.
func (c *cleaner) dropUnclosed() {
	if closed := c.table.Values[decode.Closed]; closed != nil {
		before := c.table.Len()
		if c.keep(0, func(i int) bool { return closed[i] != 0 }); c.table.Len() < before {
			c.series.addFinding(KindLayout, Note, msg.New("rows left out because their bar had not closed: %d", before-c.table.Len()))
		}
	}
}

// fillVolume gives zeros to a table that has no volume at all.
func (c *cleaner) fillVolume() {
	volume := &c.table.Values[decode.Volume]
	if !slices.ContainsFunc(*volume, isFinite) {
		*volume = make([]float64, c.table.Len())
	}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// dropDuplicates keeps one row of each time. The rows are sorted; first and last go by their lines.
func (c *cleaner) dropDuplicates() {
	t := c.table
	first := 1
	for first < t.Len() && t.Time[first] != t.Time[first-1] {
		first++
	}
	if first >= t.Len() {
		return
	}
	kept := -1
	c.keep(first-1, func(i int) bool {
		if i == 0 || t.Time[i] != t.Time[i-1] {
			kept = c.chooseAmong(i)
		}
		return i == kept
	})
}

// chooseAmong returns which of the rows that share the time of row from to keep.
func (c *cleaner) chooseAmong(from int) (kept int) {
	t, end := c.table, from+1
	for kept = from; end < t.Len() && t.Time[end] == t.Time[from]; end++ {
		if later := t.Lines.Of(end) > t.Lines.Of(kept); later == (c.options.Duplicates == "last") {
			kept = end
		}
	}
	for i := from; i < end; i++ {
		if i == kept {
			continue
		}
		same := !slices.ContainsFunc(t.Values[:], func(column []float64) bool { return column != nil && cmp.Compare(column[i], column[kept]) != 0 }) &&
			!slices.ContainsFunc(t.Extra, func(extra Extra) bool { return cmp.Compare(extra.Values[i], extra.Values[kept]) != 0 })
		if same {
			c.note(repeatedRow, i, func() msg.Text {
				return msg.New("%s repeats %v", c.series.FormatTime(t.Time[i]), c.faults.place(t.Lines.Of(kept)))
			})
		} else {
			c.note(c.options.duplicateRule(), i, func() msg.Text {
				return msg.New("%s is also the time of %v, with other values", c.series.FormatTime(t.Time[i]), c.faults.place(t.Lines.Of(kept)))
			})
		}
	}
	return kept
}

func blankInfinities(column []float64) {
	if least, most := vector.Extremes(column, column, 0, 0); !math.Signbit(least) && most <= math.MaxFloat64 {
		return
	}
	for i, x := range column {
		if math.Abs(x) > math.MaxFloat64 {
			column[i] = math.NaN()
		}
	}
}

// columnsOf takes over a table's columns. One with no value at all counts as absent.
func columnsOf(t *decode.Table) Columns {
	c := Columns{Time: slices.Clip(t.Time), Extra: t.Extra}
	numbers := c.Numbers()
	for field := decode.Open; field <= decode.PreSettle; field++ {
		column := slices.Clip(t.Values[field])
		if field > decode.Volume && !t.Sound {
			blankInfinities(column)
		}
		if slices.ContainsFunc(column, isFinite) {
			*numbers[field] = column
		}
	}
	if settled := t.Values[decode.Settle]; c.PreSettle == nil && slices.ContainsFunc(settled, isPositive) {
		c.PreSettle = append([]float64{math.NaN()}, settled[:len(settled)-1]...)
	}
	for k, flags := range c.Flags() {
		if column := t.Values[decode.Suspended+decode.Field(k)]; column != nil {
			*flags = make([]bool, len(column))
			for i, x := range column {
				(*flags)[i] = x > 0
			}
		}
	}
	return c
}
