package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/document"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/internal/store"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/report"
	"github.com/chanlun-go/chanlun/pkg/scan"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

type scanFlags struct {
	from, asOf, holdings string
	csv, full            bool
	notify               service
}

func newScanCommand(a *app) *cobra.Command {
	var f scanFlags
	cmd := &cobra.Command{
		Use:   "scan",
		Short: a.tr("List the signals that the spec's rules fired on the latest bar of every symbol"),
		Example: "  chanlun scan --data daily/\n" +
			"  chanlun scan --data C:/new_tdx --from 2024-03-01 --holdings held.csv",
		RunE: func(cmd *cobra.Command, _ []string) error { return a.scan(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	timeFlag(cmd, &f.from, "from", a.tr("list everything from the bar at this `TIME` on"))
	timeFlag(cmd, &f.asOf, "as-of", a.tr("use only the bars up to `TIME`"))
	flags.StringVar(&f.holdings, "holdings", "", a.tr("list the exits that are due on the positions in this CSV `FILE`"))
	flags.BoolVar(&f.full, "full", false, a.tr("also print the long lists and the appendix of tables"))
	flags.BoolVar(&f.csv, "csv", false, a.tr("print one CSV table"))
	a.notifyFlag(cmd, &f.notify)
	a.announcingFailure(cmd, &f.notify, (*spec.Spec).StateDir)
	a.outFlag(cmd, a.tr("also write scan.csv and scan.json into `DIR`"))
	return cmd
}

func (a *app) scan(ctx context.Context, f scanFlags) error {
	if err := a.checkCSV(f.csv); err != nil {
		return err
	}
	if f.asOf != "" {
		from, _ := sheet.Time(f.from, time.UTC) // the flags have checked them
		if until, _ := sheet.Time(f.asOf, time.UTC); f.from != "" && from >= until+int64(data.Day) {
			return usagef("--from is after --as-of; swap the two")
		}
		a.sets = append(a.sets, "data.to="+spec.Quote(f.asOf))
	}
	s, err := a.requireSpec()
	if err != nil {
		return err
	}
	options := scan.Input{Spec: s, Since: f.from, Lang: string(a.lang)}
	if f.holdings != "" {
		if options.Holdings, err = scan.ReadHoldings(f.holdings); err != nil {
			return err
		}
	}
	update, finish := a.progress(a.tr("Scanning"))
	options.Progress = update
	r, err := scan.Run(ctx, options)
	finish()
	if err != nil {
		return err
	}
	a.tellCoverage(r.Coverage)
	if f.csv {
		a.tellBesideCSV(r)
	}
	if err := a.printScan(r, f); err != nil {
		return err
	}
	if r.Interrupted || f.notify == "" { // half a market's signals would pass for all
		return a.stoppedEarly(r.Outcome)
	}
	a.json, a.announced = false, true // standard output has its one document, and takes no error's
	return a.notify(ctx, f.notify, s.StateDir(), report.ScanMessage(r))
}

func (a *app) printScan(r *scan.Result, f scanFlags) error {
	writeJSON := func(w io.Writer) error { return document.WriteJSON(w, r) }
	if a.out != "" {
		err := store.Replace(a.inputs(),
			store.File{Path: filepath.Join(a.out, "scan.csv"), Write: r.WriteCSV},
			store.File{Path: filepath.Join(a.out, "scan.json"), Write: a.withoutFolders(writeJSON)})
		if err != nil {
			return err
		}
	}
	switch {
	case f.csv:
		return r.WriteCSV(a.stdout)
	case a.handover.wanted():
		return cmp.Or(a.handOver(report.Of(r)), writeJSON(a.stdout))
	case a.json:
		return writeJSON(a.stdout)
	}
	page := report.Of(r)
	if f.full {
		page.Unfold()
	}
	return a.print(page)
}

// mostTold is how many warnings of a kind are given one by one.
const mostTold = 3

// tellSome gives the first warnings about a list, and counts the rest.
func tellSome[T any](a *app, list []T, jsonField string, tell func(T)) {
	for _, item := range list[:min(len(list), mostTold)] {
		tell(item)
	}
	if len(list) > mostTold {
		a.warn("and %s more like that; --json lists them under %s", msg.Count(len(list)-mostTold), jsonField)
	}
}

// tellBesideCSV gives what a reader of the CSV table could miss.
func (a *app) tellBesideCSV(r *scan.Result) {
	listed := slices.DeleteFunc(slices.Clone(r.Stale), func(s scan.Stale) bool { return s.Delisted })
	tellSome(a, listed, "stale", func(s scan.Stale) {
		a.warn("%s is stale or suspended: its last bar is %v", msg.Security(s.File, s.Name), s.Last)
	})
	tellSome(a, r.Unchecked, "unchecked", func(p scan.Problem) { a.warn("%s was not checked: %v", p.Label(), p.Err) })
}

// tellCoverage tells of the files that could not be used, and gives one line for each kind of warning.
func (a *app) tellCoverage(c scan.Coverage) {
	tellSome(a, c.Failed, "failed", func(failure data.Failure) {
		if strings.Contains(failure.Err.Error(), failure.File) {
			a.warn("%v", failure.Err)
		} else {
			a.warn("%v: %v", failure.File, failure.Err)
		}
	})
	untold := map[string]int{}
	for _, w := range c.Warnings {
		untold[w.Kind]++
	}
	for _, w := range c.Warnings {
		if untold[w.Kind] > 1 {
			w.Detail = msg.New("%v (and %d more like it in other files)", w.Detail, untold[w.Kind]-1)
		}
		if untold[w.Kind] > 0 {
			a.tellFindings(&data.Series{Info: data.Info{File: w.File}}, []data.Finding{w.Finding}, false)
		}
		untold[w.Kind] = 0
	}
}

// stoppedEarly makes an interrupted run fail after its finished work has been given out.
func (a *app) stoppedEarly(o data.Outcome) error {
	if !o.Interrupted {
		return nil
	}
	a.json = false // standard output already has its one document
	return msg.Errorf("interrupted: the output covers only the first %d {symbol|symbols}", o.Symbols)
}
