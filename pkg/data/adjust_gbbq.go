package data

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// gbbqForm is TongDaXin's table of capital events (股本变迁), as pytdx and its like write it once deciphered.
// What its four figures mean depends on the category.
var gbbqForm = &tabular.Form{Full: true, Columns: []tabular.Column{
	{Name: "market", Also: "市场"},
	tabular.Symbol.Needed(),
	{Name: "datetime", Kind: tabular.Time, Also: "date 权息日 日期", Required: true},
	{Name: "category", Also: "类别", Required: true},
	{Name: gbbqFigures[0], Kind: tabular.Amount, Also: "fh_qltp 分红-前流通盘", Required: true},
	{Name: gbbqFigures[1], Kind: tabular.Amount, Also: "pgj_qzgb 配股价-前总股本", Required: true},
	{Name: gbbqFigures[2], Kind: tabular.Amount, Also: "sg_hltp songgu_houliutong 送转股-后流通盘", Required: true},
	{Name: gbbqFigures[3], Kind: tabular.Amount, Also: "pg_hzgb 配股-后总股本", Required: true},
}}

var gbbqFigures = [...]string{"hongli_panqianliutong", "peigujia_qianzongguben", "songgu_qianzongguben", "peigu_houzongguben"}

// tdxExchanges gives the exchange of each of TongDaXin's market numbers.
var tdxExchanges = map[string]string{"0": "sz", "1": "sh", "2": "bj"}

// isEnciphered reports whether content is the gbbq as TongDaXin keeps it: a count, then records of 29 bytes.
func isEnciphered(content []byte) bool {
	return len(content) > 4 && int64(binary.LittleEndian.Uint32(content))*29+4 == int64(len(content))
}

func encipheredAdvice() msg.Text {
	return msg.New("TongDaXin's own gbbq is enciphered, and cannot be read; have pytdx write it as gbbq.csv in the TongDaXin folder, or download the bars with \"chanlun data update\"")
}

func (t *actionFile) addEvent(row tabular.Row) error {
	day, err := row.Day("datetime")
	if err != nil {
		return err
	}
	if written := [2]string{row.Get("market"), row.Get("symbol")}; written[1] == "" {
		return msg.Errorf("the symbol is empty")
	} else if written != t.written {
		t.turnTo(written)
	}
	symbol := t.symbol
	if len(t.days) == cap(t.days) { // left to append, a long list is copied five times over
		t.days = slices.Grow(t.days, len(t.days))
	}
	t.days = append(t.days, int32(day))
	switch row.Get("category") {
	case "1", "除权除息":
		x, err := gbbqAmounts(row)
		t.addOnce(Action{Day: int32(day), Dividend: x[0] / 10, RightsPrice: x[1], Bonus: x[2] / 10, Rights: x[3] / 10})
		return err
	case "11", "扩缩股":
		x, err := gbbqAmounts(row)
		if x[2] > 0 {
			t.addOnce(Action{Day: int32(day), Bonus: x[2] - 1})
		}
		return err
	case "5", "股本变化":
		if floatBefore, err := row.Number(gbbqFigures[0]); err == nil && floatBefore == 0 { // the shares begin to trade
			t.listings[symbol] = min(cmp.Or(t.listings[symbol], market.Never), int32(day))
		}
	}
	return nil
}

// turnTo starts a run of rows with this market and code.
func (t *actionFile) turnTo(written [2]string) {
	t.endRun()
	code := written[1]
	if len(code) < 6 { // a spreadsheet has dropped the zeros
		code = "000000"[len(code):] + code
	}
	if exchange := tdxExchanges[written[0]]; exchange != "" && len(code) == 6 {
		t.symbol = exchange + code
	} else {
		t.symbol = market.Key(code)
	}
	if t.written = written; t.listings == nil {
		t.listings = map[string]int32{}
	}
	if _, known := t.listings[t.symbol]; !known {
		t.listings[t.symbol], t.BySymbol[t.symbol] = 0, nil
	}
	t.run = append(t.run, t.BySymbol[t.symbol]...)
}

// addOnce passes over a repeated row, as two exports that were joined have.
func (t *actionFile) addOnce(act Action) {
	if !slices.Contains(t.run, act) {
		t.run = append(t.run, act)
	}
}

// endRun stores the actions of the symbol that the latest rows were about.
func (t *actionFile) endRun() {
	if len(t.run) > 0 {
		t.BySymbol[t.symbol], t.run = slices.Clone(t.run), t.run[:0]
	}
}

func gbbqAmounts(row tabular.Row) (x [4]float64, err error) {
	for i, column := range gbbqFigures {
		if x[i], err = actionAmount(row, column); err != nil {
			return x, err
		}
		x[i] = decode.FromFloat32(float32(x[i]))
	}
	return x, nil
}

// oneADay folds the actions that share a day into one, in place. Each applies to the shares that the one before leaves.
func oneADay(actions []Action) (folded []Action) {
	folded = actions[:0]
	for _, act := range actions {
		if len(folded) == 0 || folded[len(folded)-1].Day != act.Day {
			folded = append(folded, act)
			continue
		}
		sum := &folded[len(folded)-1]
		shares := 1 + sum.Bonus + sum.Rights
		paid := sum.Rights*sum.RightsPrice + shares*act.Rights*act.RightsPrice
		sum.Dividend += shares * act.Dividend
		sum.Bonus, sum.Rights = (1+sum.Bonus)*(1+act.Bonus)-1, sum.Rights*(1+act.Bonus)+shares*act.Rights
		if sum.Rights > 0 {
			sum.RightsPrice = paid / sum.Rights
		}
	}
	return folded
}
