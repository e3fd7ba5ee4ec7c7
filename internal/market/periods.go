package market

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// Periods are ranges of days, such as those on which a share was under special treatment.
type Periods []Period

// Period runs from one day to another, both included.
type Period struct{ From, To int32 }

// Contain reports whether a day lies in one of the periods.
func (p Periods) Contain(day int32) bool {
	return slices.ContainsFunc(p, func(period Period) bool { return period.From <= day && day <= period.To })
}

// ReadPeriods reads a CSV file of symbol,from,to and returns each symbol's periods by its Key. An
// empty date leaves that end open.
func ReadPeriods(file string) (map[string]Periods, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, msg.Errorf("cannot read the table of periods: %w", err)
	}
	reader := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	heading, _ := reader.Read()
	var columns [3]int
	for i, name := range []string{"symbol", "from", "to"} {
		columns[i] = slices.IndexFunc(heading, func(h string) bool { return strings.EqualFold(strings.TrimSpace(h), name) })
		if columns[i] < 0 {
			return nil, msg.Errorf("%s:1: there is no column %q; the first line must be symbol,from,to", file, name)
		}
	}
	bySymbol := map[string]Periods{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return bySymbol, nil
		} else if err != nil {
			return nil, msg.Errorf("%s: %w", file, err)
		}
		symbol := strings.TrimSpace(cells[columns[0]])
		period, err := parsePeriod(symbol, cells[columns[1]], cells[columns[2]])
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, msg.Errorf("%s:%d: %w", file, line, err)
		}
		bySymbol[Key(symbol)] = append(bySymbol[Key(symbol)], period)
	}
}

func parsePeriod(symbol, from, to string) (Period, error) {
	if len(symbol) < 6 && strings.Trim(symbol, "0123456789") == "" {
		return Period{}, msg.Errorf("%q is not a symbol; if a spreadsheet dropped its leading zeros, write it like 000001.SZ", symbol)
	}
	ends := [2]int32{Always, Never}
	for i, text := range []string{strings.TrimSpace(from), strings.TrimSpace(to)} {
		if text == "" {
			continue
		}
		var err error
		if ends[i], err = ParseDay(text); err != nil {
			return Period{}, msg.Errorf("%q is not a date such as 2020-08-24", text)
		}
	}
	if ends[1] < ends[0] {
		return Period{}, msg.Errorf("the period ends on %s, before it starts on %s; swap the dates", to, from)
	}
	return Period{ends[0], ends[1]}, nil
}
