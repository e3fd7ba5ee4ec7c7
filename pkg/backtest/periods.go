package backtest

import (
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/filecache"
	"github.com/chanlun-go/chanlun/internal/market"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// period runs from one trading day to another, both included.
type period struct{ from, to int32 }

type periods []period

func (p periods) contain(day int32) bool {
	return slices.ContainsFunc(p, func(each period) bool { return each.from <= day && day <= each.to })
}

// periodFiles holds the tables that market.st and market.members name; nil where none is named.
type periodFiles struct{ st, members map[string]periods }

var stFiles, memberFiles filecache.Cache[map[string]periods]

func readPeriodFiles(m Market) (files periodFiles, err error) {
	if m.ST != "" {
		if files.st, err = stFiles.Load(m.ST, "", readPeriods); err != nil {
			return files, &setting.Error{Key: "market.st", Cause: err}
		}
	}
	if m.Members != "" {
		if files.members, err = memberFiles.Load(m.Members, "", readPeriods); err != nil {
			return files, &setting.Error{Key: "market.members", Cause: err}
		}
	}
	return files, nil
}

var periodColumns = []sheet.Column{
	{Name: "symbol", Also: []string{"code", "ts_code", "con_code", "代码", "证券代码", "股票代码"}, Required: true},
	{Name: "from", Also: []string{"start", "start_date", "in_date", "开始日期"}, Required: true},
	{Name: "to", Also: []string{"end", "end_date", "out_date", "结束日期"}, Required: true},
}

// readPeriods returns each symbol's periods by its market.Key. An empty date leaves that end open.
func readPeriods(file string) (map[string]periods, error) {
	bySymbol := map[string]periods{}
	err := sheet.Read(file, periodColumns, func(row sheet.Row) error {
		key := market.Key(row.Get("symbol"))
		found, err := parsePeriod(row.Get("symbol"), row.Get("from"), row.Get("to"))
		bySymbol[key] = append(bySymbol[key], found)
		return err
	})
	return bySymbol, err
}

func parsePeriod(symbol, from, to string) (period, error) {
	if len(symbol) < 6 && strings.Trim(symbol, "0123456789") == "" {
		return period{}, msg.Errorf("%q is not a symbol; if a spreadsheet dropped its leading zeros, write it like 000001.SZ", symbol)
	}
	ends := [2]int32{market.Always, market.Never}
	for i, text := range []string{from, to} {
		if text == "" {
			continue
		}
		day, ok := zone.ParseDay(text)
		if !ok {
			return period{}, msg.Errorf("%q is not a date such as 2020-08-24", text)
		}
		ends[i] = int32(day)
	}
	if ends[1] < ends[0] {
		return period{}, msg.Errorf("the period ends on %s, before it starts on %s; swap the dates", to, from)
	}
	return period{ends[0], ends[1]}, nil
}
