package data

import (
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// tushareDividends reads the table of Tushare's dividend call. It has a row for each stage of each plan, often
// more than once, and only a plan that was carried out (实施) moves a price. It has no rights issues.
type tushareDividends struct {
	header []string
	plans  map[[3]string]action // by code, ex-rights day and accounting period
}

// isTushare reports whether a header is that of Tushare's table.
func isTushare(header []string) bool {
	return slices.Contains(header, "div_proc") || slices.Contains(header, "cash_div_tax") || slices.Contains(header, "stk_div")
}

func newTushareDividends(header []string) (*tushareDividends, error) {
	for _, name := range []string{"ts_code", "end_date", "div_proc", "stk_div", "cash_div_tax", "ex_date"} {
		if !slices.Contains(header, name) {
			return nil, msg.Errorf("this is Tushare's table of dividends without its %s column; export it with all its fields", name)
		}
	}
	return &tushareDividends{slices.Clone(header), map[[3]string]action{}}, nil
}

// add enters a row's plan in table. Plans of several periods that share a day are summed.
func (d *tushareDividends) add(table actionTable, row []string) error {
	cell := func(name string) string { return strings.TrimSpace(row[slices.Index(d.header, name)]) }
	day := strings.TrimSuffix(cell("ex_date"), ".0") // pandas makes a column with gaps a float
	if cell("div_proc") != "实施" || day == "" {
		return nil
	}
	own := actionTable{}
	// Exchanges take the dividend before tax, which is cash_div_tax, off the price.
	if err := own.add([]actionColumn{{"date", 1}, {"dividend", 1}, {"bonus", 1}}, []string{day, cell("cash_div_tax"), cell("stk_div")}); err != nil {
		return err
	}
	act, code := own[everySymbol][0], securityCode(cell("ts_code"))
	plan := [3]string{code, day, cell("end_date")}
	if earlier, repeated := d.plans[plan]; repeated && earlier != act {
		return msg.Errorf("an earlier row gives other amounts for the same plan, of %s; remove the wrong one", day)
	} else if repeated {
		return nil
	}
	d.plans[plan] = act
	if i := slices.IndexFunc(table[code], func(other action) bool { return other.day == act.day }); i >= 0 {
		table[code][i].dividend += act.dividend
		table[code][i].bonus += act.bonus
	} else {
		table[code] = append(table[code], act)
	}
	return nil
}
