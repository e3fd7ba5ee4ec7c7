package market

import (
	"bytes"
	"encoding/csv"
	"strings"
	"sync"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/specs"
)

// tableSet holds the embedded tables, by class.
type tableSet struct {
	codes             [10][]codeRange // by their first digit
	instruments       map[string]Rules
	contracts         map[string]Dated[Contract]
	commissions       map[string]Dated[Commission]
	duties, transfers map[string]Dated[Tax]
	limits            map[string]Dated[Limit]
	dividendTaxes     map[string]Dated[[3]float64]
}

// tables panics on a fault, because the files are part of the program.
var tables = sync.OnceValue(func() *tableSet {
	t := &tableSet{
		instruments:   map[string]Rules{},
		contracts:     history("contracts.csv", row.contract),
		commissions:   history("commissions.csv", row.commission),
		duties:        history("stamp_duty.csv", row.tax),
		transfers:     history("transfer_fee.csv", row.tax),
		limits:        history("limits.csv", row.limit),
		dividendTaxes: history("dividend_tax.csv", row.dividendTax),
	}
	for _, r := range readTable("instruments.csv") {
		t.instruments[r["class"]] = r.instrument()
	}
	for _, r := range readTable("codes.csv") {
		for prefix := range strings.FieldsSeq(r["prefixes"]) {
			codes := &t.codes[prefix[0]-'0']
			*codes = append(*codes, codeRange{r["exchange"], r["class"], prefix, r["bare"] == "yes"})
		}
	}
	return t
})

// row is one line of a table, by heading.
type row map[string]string

func readTable(name string) []row {
	reader := csv.NewReader(bytes.NewReader(must(specs.Markets.ReadFile("markets/" + name))))
	reader.Comment = '#'
	lines := must(reader.ReadAll())
	rows := make([]row, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = row{}
		for column, heading := range lines[0] {
			rows[i][heading] = line[column]
		}
	}
	return rows
}

func history[T any](name string, parse func(row) T) map[string]Dated[T] {
	byClass := map[string]Dated[T]{}
	for _, r := range readTable(name) {
		for class := range strings.FieldsSeq(r["classes"]) {
			byClass[class] = append(byClass[class], Since[T]{r.day("from", Always), parse(r)})
		}
	}
	return byClass
}

func (r row) instrument() Rules {
	maintenance, ofMargin := strings.CutSuffix(r["maintenance"], " of margin")
	return Rules{
		Tick: number(r["tick"]), Lot: number(r["lot"]), Step: number(r["step"]),
		MinNotional: number(r["min_notional"]), Multiplier: number(r["multiplier"]),
		Margin: number(r["margin"]), Maintenance: number(maintenance), OfMargin: ofMargin,
		SameDayFrom: r.day("same_day", Never), Short: r["short"] == "yes",
		FeePlaces: int(number(r["fee_places"]).Float64()), Confirmed: r["confirmed"] == "yes",
	}
}

func (r row) contract() Contract { return Contract{number(r["tick"]), number(r["margin"])} }

func (r row) commission() Commission {
	return Commission{
		Fee: *r.fee("fee"), Maker: r.fee("maker"), CloseToday: r.fee("close_today"),
		Minimum: number(r["minimum"]), Confirmed: r["confirmed"] == "yes",
	}
}

func (r row) tax() Tax {
	perShare := number(r["per_share"])
	return Tax{Fee{number(r["buy"]), perShare}, Fee{number(r["sell"]), perShare}, r["confirmed"] == "yes"}
}

func (r row) dividendTax() [3]float64 {
	return [3]float64{number(r["month"]).Float64(), number(r["year"]).Float64(), number(r["longer"]).Float64()}
}

func (r row) limit() Limit {
	return Limit{
		Normal: number(r["normal"]), ST: number(r["st"]), Wider: number(r["wider"]),
		FreeDays: int(number(r["free_days"]).Float64()),
		FirstUp:  number(r["first_up"]), FirstDown: number(r["first_down"]),
		Inward: r["rounding"] == "inward", Unconfirmed: strings.Fields(r["unconfirmed"]),
	}
}

func (r row) fee(column string) *Fee {
	switch text := r[column]; {
	case text == "":
		return nil
	case strings.HasSuffix(text, "%"):
		return &Fee{Rate: number(text)}
	default:
		return &Fee{PerUnit: number(text)}
	}
}

func (r row) day(column string, empty int32) int32 {
	switch r[column] {
	case "":
		return empty
	case "always":
		return Always
	}
	day, ok := literal.ParseDay(r[column])
	if !ok {
		panic("market: a built-in table has the date " + r[column])
	}
	return int32(day)
}

func number(text string) exact.Decimal {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		return exact.MustParse(percent + "e-2")
	}
	return exact.MustParse(text)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
