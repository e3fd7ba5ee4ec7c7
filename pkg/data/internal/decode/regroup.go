package decode

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.Time) }

// Select rearranges the table so that its rows are the given ones, in that order. It works a column
// at a time through one spare, so a large table is never held twice.
func (t *Table) Select(rows []int32) {
	t.Lines, t.Extra, t.Dates = t.Lines.of(rows), t.pickExtra(rows), false
	t.Time = t.Time[:copy(t.Time, gather(nil, t.Time, rows))]
	var spare []float64
	for field, column := range t.Values {
		if column != nil {
			spare = gather(spare[:0], column, rows)
			t.Values[field] = column[:copy(column, spare)]
		}
	}
}

func gather[T any](dst, column []T, rows []int32) []T {
	dst = slices.Grow(dst, len(rows))
	for _, i := range rows {
		dst = append(dst, column[i])
	}
	return dst
}

func (l Lines) of(rows []int32) (picked Lines) {
	for k, i := range rows {
		picked.Add(k, l.Of(int(i)))
	}
	return picked
}

// BySymbol returns one table for each symbol, with Symbol set. Where no column or title gives it, it
// comes from the file's name.
func (t *Table) BySymbol() ([]*Table, error) {
	numbers := t.Values[Symbol]
	t.Values[Symbol] = nil
	rows := make([][]int32, len(t.Symbols))
	if len(t.Symbols) > 1 {
		for i, number := range numbers {
			rows[int(number)] = append(rows[int(number)], int32(i))
		}
	}
	var named []int
	for k, name := range t.Symbols {
		if name != "" && (len(rows[k]) > 0 || len(t.Symbols) == 1) {
			named = append(named, k)
		}
	}
	if len(named) <= 1 || t.markRolls(numbers, named) {
		if len(named) == 1 {
			t.Symbol = t.Symbols[named[0]]
		}
		t.SymbolStated = t.Symbol != ""
		if literal.LeadingDigits([]byte(t.Symbol)) < len(t.Symbol) {
			return []*Table{t}, nil
		}
		if fromName := market.SymbolOfBars(t.File, t.Time); t.Symbol == "" || len(fromName) > len(t.Symbol) && market.SameSymbol(t.Symbol, fromName) {
			t.Symbol = fromName // which may add the exchange to a bare code
		}
		return []*Table{t}, nil
	}
	if k := slices.Index(t.Symbols, ""); k >= 0 {
		if i := slices.IndexFunc(rows[k], func(i int32) bool { return t.Time[i] != NoTime }); i >= 0 {
			return nil, t.ErrorAt(t.Lines.Of(int(rows[k][i])), msg.New("the row has no symbol, in a file of several; fill it in or remove the row"))
		}
	}
	slices.SortFunc(named, func(a, b int) int { return strings.Compare(t.Symbols[a], t.Symbols[b]) })
	return t.divide(named, rows), nil
}

func (t *Table) divide(named []int, rows [][]int32) []*Table {
	parts := make([]*Table, len(named))
	for n, k := range named {
		part := &Table{Meta: t.Meta, File: t.File, Wall: t.Wall, HasLines: t.HasLines, Notes: t.Notes, SymbolStated: true}
		part.Symbol, part.Lines, part.Time = t.Symbols[k], t.Lines.of(rows[k]), gather(nil, t.Time, rows[k])
		part.Extra, part.AllHeadings, parts[n] = t.pickExtra(rows[k]), t.AllHeadings, part
	}
	for field, column := range t.Values {
		for n := 0; n < len(named) && column != nil; n++ {
			parts[n].Values[field] = gather(nil, column, rows[named[n]])
		}
		t.Values[field] = nil
	}
	parts[0].Problems = t.Problems
	return parts
}

var futuresContract = regexp.MustCompile(`^([A-Za-z]{1,2})\d{3,4}(\.[A-Za-z]+)?$`)

// markRolls reports whether the symbols are contracts of one future that follow each other in time,
// and if so makes them one series with its rolls marked.
func (t *Table) markRolls(numbers []float64, named []int) bool {
	product := func(k int) string { return futuresContract.ReplaceAllString(t.Symbols[k], "$1") }
	if len(named) != len(t.Symbols) || slices.ContainsFunc(named, func(k int) bool { return product(k) != product(0) || product(k) == t.Symbols[k] }) {
		return false
	}
	rolls := make([]float64, t.Len())
	for i := 1; i < t.Len(); i++ {
		if rolls[i] = Flag(numbers[i] != numbers[i-1]); t.Time[i] <= t.Time[i-1] {
			return false
		}
	}
	t.Symbol, t.Values[Roll] = product(0), rolls
	t.Notes = append(t.Notes, msg.New("%d contracts that follow each other were read as one continuous series, %s", len(named), t.Symbol))
	return true
}

// Join returns the rows of several files as one table, earliest file first.
func Join(name string, pieces []*Table) (*Table, error) {
	pieces = slices.DeleteFunc(slices.Clone(pieces), func(t *Table) bool { return t.Len() == 0 })
	if len(pieces) == 0 {
		return nil, named(name, errNoRows())
	}
	slices.SortStableFunc(pieces, func(a, b *Table) int { return cmp.Compare(slices.Max(a.Time), slices.Max(b.Time)) })
	first := pieces[0]
	t := &Table{Meta: first.Meta, File: name, Wall: first.Wall, HasLines: first.HasLines, Notes: first.Notes, AllHeadings: first.AllHeadings, SymbolStated: first.SymbolStated}
	lastLine := 0
	for _, piece := range pieces {
		if piece.Wall != first.Wall || piece.Wall && piece.Zone != nil && first.Zone != nil && piece.Zone != first.Zone || piece.Adjusted != first.Adjusted || piece.Label != first.Label || piece.kind() != first.kind() {
			return nil, errUnlike(first, piece)
		}
		t.Pieces = append(t.Pieces, Piece{piece.File, t.Len(), lastLine})
		for _, run := range piece.Lines {
			t.Lines = append(t.Lines, lineRun{run.row + int32(t.Len()), run.line + int32(lastLine), run.step})
		}
		end := piece.Lines.Of(piece.Len() - 1)
		for _, p := range piece.Problems {
			end = max(end, p.Line)
			p.Line += lastLine
			t.Problems = append(t.Problems, p)
		}
		t.Time, t.Synthetic, lastLine = append(t.Time, piece.Time...), t.Synthetic || piece.Synthetic, lastLine+end
	}
	t.joinExtra(pieces)
	for field := range t.Values {
		if !slices.ContainsFunc(pieces, func(piece *Table) bool { return piece.Values[field] != nil }) {
			continue
		}
		t.Values[field] = slices.Repeat([]float64{math.NaN()}, t.Len())
		for k, piece := range pieces {
			copy(t.Values[field][t.Pieces[k].Row:], piece.Values[field])
			piece.Values[field] = nil
		}
	}
	return t, nil
}

// kind returns the field that shows whether the rows are bars, trades or quotes.
func (t *Table) kind() int {
	return slices.IndexFunc([]Field{Close, Bid, Price}, func(f Field) bool { return t.Values[f] != nil })
}

func errUnlike(a, b *Table) error {
	return msg.Errorf("%s and %s both hold %s, but not the same kind of rows; name one of them, or keep them in separate folders", a.File, b.File, a.Symbol)
}

// CheckPieces returns an error if the files of a joined table differ in what measure gives for
// their times. Files for which it gives 0 are not compared.
func (t *Table) CheckPieces(measure func(times []int64) int64) error {
	var first Piece
	var want int64
	for k, piece := range t.Pieces {
		end := t.Len()
		if k+1 < len(t.Pieces) {
			end = t.Pieces[k+1].Row
		}
		if got := measure(t.Time[piece.Row:end]); want == 0 {
			first, want = piece, got
		} else if got != 0 && got != want {
			return errUnlike(&Table{File: first.File, Meta: t.Meta}, &Table{File: piece.File})
		}
	}
	return nil
}

// Locate returns the file that a line of the table lies in, and its line there.
func (t *Table) Locate(line int) (file string, lineInFile int) {
	for _, piece := range slices.Backward(t.Pieces) {
		if line > piece.linesBefore {
			return piece.File, line - piece.linesBefore
		}
	}
	return t.File, line
}
