package data

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/chanlun-go/chanlun/internal/filecache"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// action is what one share receives on an ex-rights day (除权除息日).
type action struct {
	day         int64
	dividend    float64 // cash
	bonus       float64 // free shares, 送股 and 转增 together; negative for a reverse split
	rights      float64 // shares offered
	rightsPrice float64
}

// actionStep returns the growth in Factor from the actions after the last bar, up to day.
func (a *Adjuster) actionStep(day int64) (float64, error) {
	last := a.state.Close
	reference := last
	for _, act := range a.actions {
		if act.day <= a.state.Day || act.day > day {
			continue
		}
		reference = (reference - act.dividend + float64(act.rightsPrice*act.rights)) / (1 + act.bonus + act.rights)
		if a.info.Calendar.Market() == "cn-stock" { // the exchange rounds half up to the fen
			reference = math.Floor(float64(reference*100)+0.5+1e-7) / 100
		}
		if reference <= 0 {
			return 0, setting.Invalid("data.actions", "the dividend of %v on %s is not less than the price of %v; give amounts per share, and unadjusted prices",
				act.dividend, formatDay(act.day), last)
		}
	}
	if reference == last {
		return 1, nil
	}
	return last / reference, nil
}

// actionColumn is what a heading in a file of actions means.
type actionColumn struct {
	field  string
	shares float64 // how many shares the value is for
}

var actionColumns = func() map[string]actionColumn {
	columns := make(map[string]actionColumn)
	for field, headings := range map[string]string{
		"date": "date ex_date 除权除息日 除权日 日期", "symbol": "symbol code ts_code 代码 股票代码", "note": "note name 备注 名称",
		"dividend": "dividend 每股派息", "bonus": "bonus 每股送股", "transfer": "transfer 每股转增",
		"rights": "rights 每股配股", "rights_price": "rights_price 配股价",
	} {
		for heading := range strings.FieldsSeq(headings) {
			columns[heading] = actionColumn{field, 1}
			if name, perShare := strings.CutPrefix(heading, "每股"); perShare {
				columns["每10股"+name], columns[field+"_per_10"] = actionColumn{field, 10}, actionColumn{field, 10}
			}
		}
	}
	return columns
}()

// readText returns a small file as UTF-8, from that or GB18030.
func readText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil && !utf8.Valid(text) {
		text, err = simplifiedchinese.GB18030.NewDecoder().Bytes(text)
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

// actionTable holds actions in date order by security code, or under everySymbol.
type actionTable map[string][]action

const everySymbol = "*"

var actionFiles filecache.Cache[actionTable]

// loadActions returns the actions of a symbol in date order. The result is never nil.
func loadActions(path, symbol string) ([]action, error) {
	table, err := actionFiles.Load(path, "", readActions)
	actions, ok := table[everySymbol]
	if !ok {
		actions = table[securityCode(symbol)]
	}
	return append([]action{}, actions...), err
}

func readActions(path string) (actionTable, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comment = '#'
	var add func(row []string) error // once the header has been read
	table := make(actionTable)
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, msg.Errorf("%s: %w", path, err)
		}
		if add == nil {
			add, err = table.rowReader(row)
		} else {
			err = add(row)
		}
		if line, _ := rows.FieldPos(0); err != nil {
			return nil, msg.Errorf("%s, line %d: %w", path, line, err)
		}
	}
	if add == nil {
		return nil, msg.Errorf("%s is empty; its first line should be date,dividend,bonus,rights,rights_price", path)
	}
	for _, actions := range table {
		slices.SortFunc(actions, func(a, b action) int { return cmp.Compare(a.day, b.day) })
	}
	return table, nil
}

// rowReader returns what enters the rows under a header in t.
func (t actionTable) rowReader(header []string) (func(row []string) error, error) {
	if isTushare(header) {
		dividends, err := newTushareDividends(header)
		return func(row []string) error { return dividends.add(t, row) }, err
	}
	columns, err := parseActionHeader(header)
	return func(row []string) error { return t.add(columns, row) }, err
}

func parseActionHeader(row []string) ([]actionColumn, error) {
	var columns []actionColumn
	seen := make(map[string]bool)
	for _, heading := range row {
		column, ok := actionColumns[strings.ToLower(strings.TrimSpace(heading))]
		if !ok {
			if near := setting.Nearest(heading, slices.Sorted(maps.Keys(actionColumns))); near != "" {
				return nil, msg.Errorf("%.40q is not a column of actions; did you mean %s?", heading, near)
			}
			return nil, msg.Errorf("%.40q is not a column of actions; use date, symbol, dividend, bonus, transfer, rights, rights_price and note", heading)
		}
		if seen[column.field] && column.field != "note" {
			return nil, msg.Errorf("two columns give %s; keep one", column.field)
		}
		columns, seen[column.field] = append(columns, column), true
	}
	if !seen["date"] {
		return nil, msg.Errorf("no column gives the ex-rights day; name it date")
	}
	return columns, nil
}

func (t actionTable) add(columns []actionColumn, row []string) error {
	var act action
	numbers := map[string]*float64{
		"dividend": &act.dividend, "bonus": &act.bonus, "transfer": &act.bonus, "rights": &act.rights, "rights_price": &act.rightsPrice,
	}
	code := everySymbol
	if k := slices.Index(columns, actionColumn{"symbol", 1}); k >= 0 {
		code = securityCode(row[k])
	}
	for k, column := range columns {
		cell := strings.TrimSpace(row[k])
		if column.field == "date" {
			var ok bool
			if act.day, ok = zone.ParseDay(cell); !ok {
				return msg.Errorf("%.40q is not a date; write it as 2024-10-01", cell)
			}
		} else if sum := numbers[column.field]; sum != nil && strings.Trim(cell, "-—") != "" {
			value, err := strconv.ParseFloat(cell, 64)
			if err != nil || !(math.Abs(value) < 1e9) || value < 0 && column.field != "bonus" {
				return msg.Errorf("%.40q is not a possible %s; write a plain number", cell, column.field)
			}
			*sum += value / column.shares
		}
	}
	switch {
	case act.bonus <= -1:
		return msg.Errorf("a bonus of %v leaves no shares; a reverse split of ten into one is -0.9", act.bonus)
	case act.rights > 0 && act.rightsPrice == 0:
		return msg.Errorf("a rights issue needs its rights_price")
	case slices.ContainsFunc(t[code], func(other action) bool { return other.day == act.day }):
		return msg.Errorf("an earlier row has the same date; put all of a day's actions in one row")
	}
	t[code] = append(t[code], act)
	return nil
}

// securityCode sets exchange marks aside, so that 600000.SH, sh600000 and 600000 agree. A spreadsheet
// may have dropped the leading zeros.
func securityCode(symbol string) string {
	symbol = strings.TrimSpace(symbol)
	for digits := range strings.FieldsFuncSeq(symbol, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(digits) >= 5 || digits == symbol {
			return strings.TrimLeft(digits, "0")
		}
	}
	return strings.ToUpper(symbol)
}

// checkActions warns of ex-rights days on which the price fell far less than the actions say, since
// adjusting them makes a rally that never happened.
func (s *Series) checkActions() {
	const falseGain = 1.2 // of the adjusted open over the last close
	first, count := 0, 0
	for i := s.Len() - 1; i > 0; i-- {
		if step := s.Factor[i] / s.Factor[i-1]; step > falseGain && s.Open[i]*step > s.Close[i-1]*falseGain {
			first, count = i, count+1
		}
	}
	if count > 0 {
		s.Findings = append(s.Findings, s.findingAt(first, KindAdjustment, Warning, count, msg.New(
			"ex-rights days that open far above the price that data.actions implies: %d, first %s (%v against %.2f); check the dates, that amounts are per share, and that the prices are unadjusted",
			count, s.FormatTime(s.Time[first]), s.Open[first], s.Close[first-1]*s.Factor[first-1]/s.Factor[first])))
	}
}
