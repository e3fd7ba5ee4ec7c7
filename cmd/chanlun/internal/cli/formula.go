package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/document"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/internal/store"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/formula"
	"github.com/chanlun-go/chanlun/pkg/report"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
	"github.com/chanlun-go/chanlun/pkg/verify/audit"
	"github.com/chanlun-go/chanlun/pkg/verify/ledger"
)

type formulaFlags struct {
	hindsight bool
	last      uint
}

func newFormulaCommand(a *app) *cobra.Command {
	var f formulaFlags
	cmd := &cobra.Command{
		Use:   "formula FILE",
		Short: a.tr("Run a TongDaXin formula, and print what it showed on each bar"),
		Example: "  chanlun formula zigzag.txt --data 600000.csv --out drawn\n" +
			"  chanlun formula zigzag.txt --data new_tdx --set market.symbol=sh600000 --set params.N=8 --hindsight",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.formula(args[0], f) },
	}
	cmd.Flags().BoolVar(&f.hindsight, "hindsight", false, a.tr("give the values on the final chart, which could not all have been known"))
	cmd.Flags().UintVar(&f.last, "last", 10, a.tr("print the newest `N` bars; 0 for all"))
	a.outFlag(cmd, a.tr("write formula.csv and chart.html into `DIR`"))
	return cmd
}

// withFormula returns the spec with a formula in it, none of whose outputs is beyond running.
func (a *app) withFormula(file string) (*spec.Spec, *formula.Formula, error) {
	source, err := formula.Load(file) // first, so that its faults are not told as a setting's
	if err == nil {
		_, err = formula.Compile(source, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	a.sets = append(a.sets, "strategy.formula="+spec.Quote(file))
	s, isDocument, err := a.specWithBars()
	if err != nil {
		return nil, nil, err
	}
	if given := s; !isDocument {
		if s, err = given.WithLikelyMarket(); err != nil {
			return nil, nil, err
		} else if s != given {
			a.note(msg.New("No market was named, so these are taken for A-shares, without indices, funds and bonds; market.preset and data.kinds choose others."))
		}
	}
	f, err := s.Formula()
	if err != nil {
		return nil, nil, err
	}
	for name := range s.Params {
		if _, read := f.Params[strings.ToUpper(name)]; !read && !isDocument {
			return nil, nil, usagef("%s has no parameter %s; check its name", source.Name, name)
		}
	}
	return s, f, cmp.Or(s.CheckOverriddenParams(), formula.Check(f.Outputs...), f.CheckOutputs())
}

func (a *app) formula(file string, flags formulaFlags) error {
	s, f, err := a.withFormula(file)
	if err != nil {
		return err
	}
	series, err := a.loadOne(s)
	if err != nil {
		return err
	}
	t, run := formulaTable{outputs: f.Outputs, hindsight: flags.hindsight}, formula.Shown
	if t.bars, err = s.FormulaBars(series); err != nil {
		return s.Locate(err)
	}
	if flags.hindsight {
		run = formula.Final
	}
	if t.values, err = run(f.Outputs, t.bars, s.Indices()); err != nil {
		return err
	}
	if a.out != "" {
		chart := report.Chart(string(a.lang), s, series, series.Len()-1)
		if err := store.Replace(a.inputs(),
			store.File{Path: filepath.Join(a.out, "formula.csv"), Write: t.writeCSV},
			store.File{Path: filepath.Join(a.out, "chart.html"), Write: func(w io.Writer) error { return report.HTML(w, chart) }},
		); err != nil {
			return err
		}
		a.note(msg.New("Wrote %s in %s.", msg.Join([]string{"formula.csv", "chart.html"}), a.out))
	}
	if a.json {
		return a.emit(t.json(filepath.Base(file)))
	}
	return t.document(a.lang, file, int(flags.last)).WriteText(a.stdout, a.color())
}

// formulaTable is the values of a formula's outputs on one symbol.
type formulaTable struct {
	outputs   []*formula.Output
	bars      *data.Series
	values    [][]float64
	hindsight bool
}

func (t formulaTable) time(bar int) string { return t.bars.FormatTime(t.bars.Time[bar]) }

func (t formulaTable) json(name string) any {
	type line struct {
		Name      string        `json:"name"`
		Line      int           `json:"line"`
		Label     string        `json:"label,omitempty"`
		Signal    bool          `json:"signal"`
		LookAhead []formula.Use `json:"look_ahead"`
	}
	doc := struct {
		Formula   string                     `json:"formula"`
		Symbol    string                     `json:"symbol"`
		Hindsight bool                       `json:"hindsight"`
		Lines     []line                     `json:"lines"`
		Time      []string                   `json:"time"`
		Outputs   map[string]json.RawMessage `json:"outputs"`
	}{Formula: name, Symbol: t.bars.Symbol, Hindsight: t.hindsight, Outputs: map[string]json.RawMessage{}}
	for bar := range t.bars.Len() {
		doc.Time = append(doc.Time, t.time(bar))
	}
	for i, o := range t.outputs {
		doc.Lines = append(doc.Lines, line{o.Name, o.Line, o.Label, o.Signal, append([]formula.Use{}, o.Ahead...)})
		numbers := make([]verify.Number, len(t.values[i]))
		for bar, x := range t.values[i] {
			numbers[bar] = verify.Number(x)
		}
		doc.Outputs[o.Name], _ = json.Marshal(numbers) // a Number is null where it is not finite
	}
	return doc
}

func (t formulaTable) writeCSV(w io.Writer) error {
	fields := []sheet.Field{{Name: "time", Type: sheet.TextType}}
	for _, o := range t.outputs {
		fields = append(fields, sheet.Field{Name: o.Name, Type: sheet.NumberType})
	}
	out, err := sheet.NewWriter(w, sheet.CSV, fields)
	row := make([]sheet.Value, len(fields))
	for bar := 0; bar < t.bars.Len() && err == nil; bar++ {
		row[0] = sheet.Text(t.time(bar))
		for i := range t.outputs {
			row[1+i] = sheet.Number(t.values[i][bar])
		}
		err = out.Write(row)
	}
	if err != nil {
		return err
	}
	return out.Close()
}

func (t formulaTable) document(l msg.Lang, file string, last int) *document.Document {
	d := &document.Document{Title: l.Sprintf("%s on %s", filepath.Base(file), msg.Security(t.bars.Symbol, t.bars.Name))}
	title := msg.New("As shown at each bar's close")
	if t.hindsight {
		title = msg.New("On the final chart, with hindsight")
	}
	header, first := []string{l.Sprintf("Time")}, max(t.bars.Len()-cmp.Or(last, t.bars.Len()), 0)
	var ahead *formula.Use
	for _, o := range t.outputs {
		if header = append(header, o.Name); ahead == nil && len(o.Ahead) > 0 {
			ahead = &o.Ahead[0]
		}
	}
	s := d.Section("values", l.Of(title))
	table := s.Table(header...)
	for bar := first; bar < t.bars.Len(); bar++ {
		cells := []string{t.time(bar)}
		for i, o := range t.outputs {
			if x := t.values[i][bar]; o.Signal && msg.Finite(x) {
				cells = append(cells, strconv.FormatFloat(msg.Round(x, 7), 'f', -1, 64))
			} else {
				cells = append(cells, msg.Fixed(x, 3))
			}
		}
		table.Add(cells...)
	}
	if ahead != nil {
		s.Text(l.Sprintf("%s on line %d reads later bars. \"chanlun audit --formula %s\" counts what that changes.", ahead.Function, ahead.Line, shellWord(file)))
	}
	return d
}

func (a *app) auditFormula(ctx context.Context, cmd *cobra.Command, f auditFlags) error {
	for _, flag := range []string{"cmd", "runs", "timeout", "warm-up"} {
		if cmd.Flags().Changed(flag) {
			return usagef("%s takes no --%s; leave it out", "audit --formula", flag)
		}
	}
	s, _, err := a.withFormula(f.formula)
	if err != nil {
		return err
	}
	in := audit.FormulaInput{Spec: s, Lang: string(a.lang), Backtest: s.TradesFormula()}
	if in.Backtest {
		in.Ledger = ledger.Of(s)
	} else if f.require != "" {
		return usagef("--require needs a --spec whose rules read the formula, without which there is no verdict")
	}
	if err := cmp.Or(limitWorkers(f.workers), a.checkOut()); err != nil {
		return err
	}
	var finish func()
	in.Progress, finish = a.progress(a.tr("auditing"))
	r, err := audit.RunFormula(ctx, in)
	if finish(); err != nil {
		return err
	}
	if err := a.present(report.Of(r)); err != nil {
		return err
	}
	if r.Repaints {
		return gatef("the formula repaints")
	}
	return f.require.check(r.Verdict)
}
