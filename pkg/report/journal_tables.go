package report

import (
	"cmp"
	"io"
	"math"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/pkg/paper"
)

// Orders writes a journal's orders for the next open as CSV, in the order in which to place them.
func Orders(w io.Writer, r *paper.Report) error {
	type order = paper.NextOrder
	return writeCSV(r.Orders,
		textColumn("symbol", func(o *order) string { return cmp.Or(o.Symbol, r.Symbol) }),
		textColumn("name", func(o *order) string { return o.Name }),
		textColumn("side", func(o *order) string { return o.Side }),
		textColumn("effect", func(o *order) string { return o.Effect }),
		numberColumn("quantity", func(o *order) float64 { return unfilled(*o).Float64() }),
		textColumn("type", func(o *order) string { return string(o.Type) }),
		priceColumn("price", func(o *order) float64 { return o.Price.Float64() }),
		priceColumn("close", func(o *order) float64 { return o.Close }),
		priceColumn("limit_down", func(o *order) float64 { return o.LimitDown }),
		priceColumn("limit_up", func(o *order) float64 { return o.LimitUp }),
		priceColumn("stop", func(o *order) float64 { return o.Stop }),
		textColumn("reason", func(o *order) string { return o.Why }),
		textColumn("purpose", func(o *order) string { return o.Purpose.String() }),
		numberColumn("rank", func(o *order) float64 { return msg.Round(*cmp.Or(o.Rank, new(math.NaN())), 10) }),
		numberColumn("withdrawn", func(o *order) float64 { return msg.Round(*cmp.Or(o.Withdrawn, new(math.NaN())), 4) }),
		sheet.NewCol("ex_rights", sheet.BoolType, func(o *order) sheet.Value { return sheet.Bool(o.ExRights) }),
		numberColumn("wait", func(o *order) float64 { return float64(o.Wait) }),
		textColumn("as_of", func(*order) string { return r.LastTime }),
		textColumn("id", func(o *order) string { return o.ID }),
	)(w)
}

func journalTables(r *paper.Report) tables {
	type position = paper.Position
	t := tables{
		"orders.csv": func(w io.Writer) error { return Orders(w, r) },
		"positions.csv": writeCSV(r.Positions,
			textColumn("symbol", func(p *position) string { return p.Symbol }),
			textColumn("name", func(p *position) string { return p.Name }),
			textColumn("side", func(p *position) string { return p.Side }),
			numberColumn("quantity", func(p *position) float64 { return p.Quantity.Float64() }),
			textColumn("entry_time", func(p *position) string { return p.EntryTime }),
			priceColumn("entry_price", func(p *position) float64 { return p.EntryPrice }),
			textColumn("last_time", func(p *position) string { return p.LastTime }),
			priceColumn("close", func(p *position) float64 { return p.Close }),
			numberColumn("unrealised", func(p *position) float64 { return p.Unrealised.Float64() }),
			numberColumn("return", func(p *position) float64 { return msg.Round(p.Return, 6) }),
			priceColumn("stop", func(p *position) float64 { return p.Stop }),
			priceColumn("target", func(p *position) float64 { return p.Target })),
		"fills.csv": writeCSV(r.Fills,
			textColumn("time", func(f *paper.Fill) string { return f.Time }),
			textColumn("symbol", func(f *paper.Fill) string { return f.Symbol }),
			textColumn("side", func(f *paper.Fill) string { return f.Side }),
			numberColumn("quantity", func(f *paper.Fill) float64 { return f.Quantity.Float64() }),
			numberColumn("price", func(f *paper.Fill) float64 { return f.Price.Float64() }),
			numberColumn("fees", func(f *paper.Fill) float64 { return f.Fees.Float64() }),
			textColumn("purpose", func(f *paper.Fill) string { return f.Purpose.String() })),
	}
	if r.Record != nil {
		t["record.csv"] = writeCSV(r.Record.Days,
			textColumn("time", func(d *paper.Day) string { return d.Time }),
			numberColumn("equity", func(d *paper.Day) float64 { return d.Equity }),
			numberColumn("return", func(d *paper.Day) float64 { return msg.Round(d.Return, 6) }),
			priceColumn("low", func(d *paper.Day) float64 { return msg.Round(d.Low, 6) }),
			priceColumn("expected", func(d *paper.Day) float64 { return msg.Round(d.Expected, 6) }),
			priceColumn("high", func(d *paper.Day) float64 { return msg.Round(d.High, 6) }),
			textColumn("place", func(d *paper.Day) string { return string(d.Place) }))
	}
	return t
}

func writeCSV[T any](rows []T, columns ...sheet.Col[T]) func(io.Writer) error {
	return func(w io.Writer) error { return sheet.Tabulate(columns, rows).Write(w, sheet.CSV) }
}

func textColumn[T any](name string, of func(*T) string) sheet.Col[T] {
	return sheet.NewCol(name, sheet.TextType, func(row *T) sheet.Value { return sheet.Text(of(row)) })
}

func numberColumn[T any](name string, of func(*T) float64) sheet.Col[T] {
	return sheet.NewCol(name, sheet.NumberType, func(row *T) sheet.Value { return sheet.Number(of(row)) })
}

// priceColumn is empty for 0, which stands for none.
func priceColumn[T any](name string, of func(*T) float64) sheet.Col[T] {
	return numberColumn(name, func(row *T) float64 { return cmp.Or(of(row), math.NaN()) })
}
