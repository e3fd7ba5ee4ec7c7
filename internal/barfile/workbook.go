package barfile

import (
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/chanlun-go/chanlun/internal/msg"
)

const maxSheetRows = 1 << 20 // Excel's own limit

// readWorkbook reads the stated sheet, or else the only one that holds bars.
func readWorkbook(s source, archive *zip.Reader, o Options) (_ *Table, err error) {
	defer guard("xlsx", &err)
	if err := verifyZip(archive); err != nil { // the library takes a damaged sheet for a short one
		return nil, errDamaged("xlsx", err)
	}
	book, err := excelize.OpenReader(s.stream(), excelize.Options{RawCellValue: true, UnzipSizeLimit: unpackLimit(s.size)})
	if err != nil {
		return nil, errDamaged("xlsx", err)
	}
	defer func() { _ = book.Close() }() // it only removes temporary files
	sheets := book.GetSheetList()
	if o.Sheet != "" {
		if !slices.Contains(sheets, o.Sheet) {
			return nil, msg.Errorf("data.sheet is %q, but the sheets are %s", o.Sheet, msg.Join(sheets))
		}
		sheets = []string{o.Sheet}
	}
	var (
		table    *Table
		withBars []string
		failure  error
	)
	for _, sheet := range sheets {
		t, isTable, err := readSheet(book, sheet, s, o)
		if isTable {
			table, failure, withBars = t, err, append(withBars, sheet)
		} else if len(withBars) == 0 {
			failure = cmp.Or(failure, err)
		}
	}
	if len(withBars) > 1 {
		return nil, msg.Errorf("more than one sheet holds bars: %s; choose one with data.sheet", msg.Join(withBars))
	}
	if table == nil {
		return nil, cmp.Or(failure, errNoRows())
	}
	return table, nil
}

func verifyZip(archive *zip.Reader) error {
	for _, member := range archive.File {
		r, err := member.Open()
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, r)
		if err = errors.Join(err, r.Close()); err != nil {
			return err
		}
	}
	return nil
}

// readSheet rewrites a sheet as text, one line to a row, and reads that. isTable is true if the
// sheet was meant to hold bars, even if it has a fault.
func readSheet(book *excelize.File, sheet string, s source, o Options) (table *Table, isTable bool, err error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, false, errDamaged("xlsx", err)
	}
	t := &text{head: head{options: o}, firstLine: 1, records: true}
	t.meta.from1904 = properties.Date1904 != nil && *properties.Date1904
	write := func(w *bufio.Writer) error { return writeSheet(w, book, sheet) }
	table, err = withCopy(s.name, unpackLimit(s.size), write, func(s source) (*Table, error) {
		t.source = s
		return t.read()
	})
	return table, err == nil || t.header != nil, err
}

func writeSheet(w *bufio.Writer, book *excelize.File, sheet string) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return errDamaged("xlsx", err)
	}
	defer func() { _ = rows.Close() }()
	width := 0
	for n := 0; rows.Next(); n++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil || n > maxSheetRows {
			return errDamaged("xlsx", cmp.Or(err, excelize.ErrMaxRows))
		}
		width = max(width, len(cells)) // a row stops at its last value
		if err := writeRecord(w, cells, width); err != nil {
			return err
		}
	}
	return rows.Error()
}

var cellBreaks = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ", `"`, " ")

// writeRecord writes one line of at least width cells, separated by tabs.
func writeRecord(w *bufio.Writer, cells []string, width int) error {
	for i := range max(len(cells), width) {
		if i > 0 {
			_ = w.WriteByte('\t') // a bufio.Writer keeps its first error
		}
		if i < len(cells) {
			_, _ = cellBreaks.WriteString(w, cells[i])
		}
	}
	return w.WriteByte('\n')
}
