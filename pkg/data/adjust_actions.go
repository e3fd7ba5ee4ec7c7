package data

import (
	"cmp"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// actionAmounts are the columns that may be per share, or per ten shares, with their Chinese names.
var actionAmounts = [...][2]string{{"dividend", "派息"}, {"bonus", "送股 送转"}, {"transfer", "转增"}, {"rights", "配股"}}

var actionForm = func() *tabular.Form {
	columns := []tabular.Column{
		{Name: "date", Kind: tabular.Time, Also: "ex_date 除权除息日 除权日 日期", Required: true},
		tabular.Symbol,
		{Name: "rights_price", Kind: tabular.Amount, Also: "配股价"},
	}
	for _, name := range actionAmounts {
		columns = append(columns,
			tabular.Column{Name: name[0], Kind: tabular.Amount, Also: "每股" + strings.ReplaceAll(name[1], " ", " 每股")},
			tabular.Column{Name: name[0] + "_per_10", Kind: tabular.Amount, Also: "每10股" + strings.ReplaceAll(name[1], " ", " 每10股")})
	}
	return &tabular.Form{
		Columns: columns, Full: true, Refused: regexp.MustCompile(`.`),
		Harmless: regexp.MustCompile(`^(name|(证券|股票)?(名称|简称)|序号|index|(ann|record|pay)date|公告日期?|股权登记日|派息日)$`),
	}
}()

// everySymbol is the key of a table that has no symbol column.
const everySymbol = "*"

// actionFile is a table of actions as it was read.
type actionFile struct {
	Actions
	days     []int32          // of all its rows, in order
	listings map[string]int32 // that a gbbq gives; 0 for a security that it knows with no such day

	written [2]string // the market and code of a gbbq's latest row
	symbol  string    // that they make
	run     []Action  // of that symbol, until the rows turn to another
}

var actionFiles tabular.FileCache[*actionFile]

func loadActions(path string) (*actionFile, error) {
	return actionFiles.Load(path, "", func(path string) (*actionFile, error) {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return readActions(path, content)
	})
}

func readActions(name string, content []byte) (*actionFile, error) {
	if isEnciphered(content) {
		return nil, msg.Errorf("%s: %v", name, encipheredAdvice())
	}
	t, plans := &actionFile{Actions: Actions{BySymbol: map[string][]Action{}}}, tusharePlans{}
	err := tabular.ReadContent(name, content, func(row tabular.Row) error {
		switch row.Form() {
		case tushareForm:
			return plans.add(t.BySymbol, row)
		case gbbqForm:
			return t.addEvent(row)
		}
		return t.add(row)
	}, actionForm, tushareForm, gbbqForm)
	if err != nil {
		return nil, err
	}
	t.endRun()
	for symbol, actions := range t.BySymbol {
		slices.SortStableFunc(actions, func(a, b Action) int { return cmp.Compare(a.Day, b.Day) })
		for i := 0; i < len(actions) && t.listings == nil; i++ {
			t.days = append(t.days, actions[i].Day)
		}
		t.BySymbol[symbol] = oneADay(actions)
	}
	if sortDays(t.days); len(t.BySymbol) >= wholeMarket {
		t.Actions = t.covering()
	}
	return t, nil
}

// sortDays sorts by counting where that is quicker, as it is for a market's table, which has each day many times.
func sortDays(days []int32) {
	if len(days) == 0 {
		return
	}
	first, last := slices.Min(days), slices.Max(days)
	if int(last-first) > len(days) {
		slices.Sort(days)
		return
	}
	counts := make([]int32, last-first+1)
	for _, day := range days {
		counts[day-first]++
	}
	days = days[:0]
	for offset, count := range counts {
		for range count {
			days = append(days, first+int32(offset))
		}
	}
}

func (t *actionFile) add(row tabular.Row) error {
	act, err := readAction(row)
	if err != nil {
		return err
	}
	code := everySymbol
	if row.Has("symbol") {
		if code = market.Key(row.Get("symbol")); row.Get("symbol") == "" {
			return msg.Errorf("the symbol is empty")
		}
	}
	if slices.ContainsFunc(t.BySymbol[code], func(other Action) bool { return other.Day == act.Day }) {
		return msg.Errorf("an earlier row has the same date; put all of a day's actions in one row")
	}
	t.BySymbol[code] = append(t.BySymbol[code], act)
	return nil
}

func readAction(row tabular.Row) (act Action, err error) {
	day, err := row.Day("date")
	act.Day = int32(day)
	amount := func(column string) float64 {
		x, fault := actionAmount(row, column)
		err = cmp.Or(err, fault)
		return x
	}
	perShare := func(column string) float64 {
		if row.Has(column) && row.Has(column+"_per_10") {
			err = cmp.Or(err, msg.Errorf("two columns give %s; keep one", column))
		}
		return amount(column) + amount(column+"_per_10")/10
	}
	act.Dividend, act.Bonus = perShare("dividend"), perShare("bonus")+perShare("transfer")
	act.Rights, act.RightsPrice = perShare("rights"), amount("rights_price")
	switch {
	case err != nil:
		return act, err
	case act.Bonus <= -1:
		return act, msg.Errorf("a bonus of %v leaves no shares; a reverse split of ten into one is -0.9", act.Bonus)
	case act.Rights > 0 && act.RightsPrice == 0:
		return act, msg.Errorf("a rights issue needs its rights_price")
	}
	return act, nil
}

// actionAmount returns a cell, or 0 if it is empty. Only a bonus may be negative.
func actionAmount(row tabular.Row, column string) (float64, error) {
	x, err := row.Number(column)
	if err != nil || math.Abs(x) >= 1e9 || x < 0 && !strings.HasPrefix(column, "bonus") {
		return 0, msg.Errorf("%.40q is not a possible %s; write a plain number", row.Get(column), column)
	}
	if math.IsNaN(x) {
		return 0, nil
	}
	return x, nil
}
