package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/parallel"
	"github.com/chanlun-go/chanlun/internal/table"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// shownPerKind is how many findings of one kind are printed for a series without --all.
const shownPerKind = 10

func newCheckCommand(a *app) *cobra.Command {
	var strict, all bool
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: a.tr("List everything that is wrong with files of bars"),
		Long: a.tr("List everything that is wrong with files of bars, each with its line: faulty rows, missing bars, " +
			"suspensions, spikes, jumps, and times that do not fit the market's hours. A PATH is a file, a folder, a glob, " +
			"or - for standard input. Name the market to have its calendar checked."),
		Example: "  chanlun data check bars.csv --set market.preset=cn-stock\n  chanlun data check folder --strict --json",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			files, err := a.checkFiles(cmd, paths)
			if err != nil {
				return err
			}
			if a.json {
				err = a.emit(a.checkDocument(files))
			} else {
				a.printChecks(files, all)
			}
			return cmp.Or(err, a.judgeChecks(files, strict))
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, a.tr("exit with 3 if there is any fault or warning"))
	cmd.Flags().BoolVar(&all, "all", false, a.tr("print every finding, not the first %d of each kind", shownPerKind))
	return cmd
}

// checkedFile is what is kept of a file once its bars have been checked and dropped.
type checkedFile struct {
	path   string
	series []checkedSeries
	err    error
}

type checkedSeries struct {
	data.Info
	bars     int
	from, to int64
	findings []data.Finding
}

func (a *app) checkFiles(cmd *cobra.Command, paths []string) ([]checkedFile, error) {
	s, err := a.givenSpec()
	if err != nil {
		return nil, err
	}
	options := s.DataOptions()
	if len(paths) == 0 && options.Path == "" {
		return nil, usagef("name a file, a folder or a glob to check")
	} else if len(paths) == 0 {
		paths = []string{options.Path}
	}
	var files []checkedFile
	for _, path := range paths {
		names, err := data.Files(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			files = append(files, checkedFile{path: name})
		}
	}
	update, finish := a.progress(a.tr("Checking"))
	defer finish()
	if options.Lenient = true; len(files) == 1 {
		options.Progress = update
	}
	err = parallel.Each(cmd.Context(), len(files), func(_, i int) error {
		if files[i].check(options); len(files) > 1 {
			update(int64(i+1), int64(len(files)))
		}
		return nil
	})
	if len(files) == 1 {
		err = cmp.Or(err, files[0].err)
	}
	return files, err
}

func (f *checkedFile) check(options data.Options) {
	var all []*data.Series
	if all, f.err = data.LoadAll(f.path, options); f.err != nil && f.path != data.Stdin {
		options.Lenient = false // with no bar left there are no findings, and the first fault says more
		_, first := data.LoadAll(f.path, options)
		f.err = cmp.Or(first, f.err)
	}
	for _, s := range all {
		findings := slices.Concat(s.Findings, data.Inspect(s, options))
		slices.SortStableFunc(findings, func(a, b data.Finding) int { return cmp.Compare(a.Line, b.Line) })
		f.series = append(f.series, checkedSeries{s.Info, s.Len(), s.Time[0], s.Time[s.Len()-1], findings})
	}
}

func tallyFindings(files []checkedFile) (counts map[data.Severity]int, failed int) {
	counts = make(map[data.Severity]int)
	for _, f := range files {
		if f.err != nil {
			failed++
		}
		for _, s := range f.series {
			for _, finding := range s.findings {
				counts[finding.Severity]++
			}
		}
	}
	return counts, failed
}

func (a *app) judgeChecks(files []checkedFile, strict bool) error {
	counts, failed := tallyFindings(files)
	if failed > 0 {
		a.json = false // the document is out, with the failures in it
		return msg.Errorf("%d of %d files could not be read", failed, len(files))
	}
	if n := counts[data.Fault] + counts[data.Warning]; strict && n > 0 {
		return gatef("--strict allows no fault or warning, and found %d", n)
	}
	return nil
}

func (a *app) printChecks(files []checkedFile, all bool) {
	severities := map[data.Severity]string{data.Fault: a.tr("fault"), data.Warning: a.tr("warning"), data.Note: a.tr("note")}
	labels := map[data.Label]string{data.LabelOpen: a.tr("stamped at the open"), data.LabelClose: a.tr("stamped at the close")}
	for _, f := range files {
		if f.err != nil {
			a.printf("error: %v", f.err)
			fmt.Fprintln(a.stdout)
		}
		for _, s := range f.series {
			zone := s.Location.String()
			if s.Period.Intraday() {
				zone = a.lang.Of(msg.Join([]string{zone, labels[s.Label]}))
			}
			a.printf("%s: %s, %d bars of %s from %s to %s (%s), market %s",
				f.path, s.Symbol, s.bars, s.Period, s.FormatTime(s.from), s.FormatTime(s.to), zone, s.Calendar.Market())
			a.printFindings(s.findings, severities, all)
			fmt.Fprintln(a.stdout)
		}
	}
	counts, _ := tallyFindings(files)
	a.printf("Faults: %d. Warnings: %d. Notes: %d.", counts[data.Fault], counts[data.Warning], counts[data.Note])
}

func (a *app) printFindings(findings []data.Finding, severities map[data.Severity]string, all bool) {
	rows, seen, hidden := table.New(), make(map[string]int), 0
	for _, f := range findings {
		key := f.Kind + " " + string(f.Severity)
		if seen[key]++; !all && seen[key] > shownPerKind {
			hidden++
			continue
		}
		line := ""
		if f.Line > 0 {
			line = a.tr("line %d", f.Line)
		}
		rows.Add(line, severities[f.Severity], f.Kind, a.lang.Of(f.Detail))
	}
	fmt.Fprint(a.stdout, rows.Text("  "))
	if hidden > 0 {
		a.printf("  and %d more of these kinds, which --all prints", hidden)
	}
}

type checkDocument struct {
	Series   []checkedSeriesJSON `json:"series"`
	Findings []dataFindingJSON   `json:"findings"`
	Failed   []failedFileJSON    `json:"failed"`
}

type checkedSeriesJSON struct {
	File     string      `json:"file"`
	Symbol   string      `json:"symbol"`
	Bars     int         `json:"bars"`
	Period   data.Period `json:"period"`
	From     string      `json:"from"`
	To       string      `json:"to"`
	Timezone string      `json:"timezone"`
	Label    data.Label  `json:"label"`
	Market   string      `json:"market"`
}

type dataFindingJSON struct {
	File     string        `json:"file"`
	Symbol   string        `json:"symbol"`
	Kind     string        `json:"kind"`
	Severity data.Severity `json:"severity"`
	Line     *int          `json:"line"`
	Time     *string       `json:"time"`
	Count    int           `json:"count"`
	Text     string        `json:"text"`
}

type failedFileJSON struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

func (a *app) checkDocument(files []checkedFile) checkDocument {
	d := checkDocument{[]checkedSeriesJSON{}, []dataFindingJSON{}, []failedFileJSON{}}
	for _, f := range files {
		if f.err != nil {
			d.Failed = append(d.Failed, failedFileJSON{f.path, a.lang.Of(f.err)})
		}
		for _, s := range f.series {
			d.Series = append(d.Series, checkedSeriesJSON{
				f.path, s.Symbol, s.bars, s.Period, s.FormatTime(s.from), s.FormatTime(s.to), s.Location.String(), s.Label, s.Calendar.Market(),
			})
			for _, found := range s.findings {
				out := dataFindingJSON{File: f.path, Symbol: s.Symbol, Kind: found.Kind, Severity: found.Severity, Count: found.Count, Text: a.lang.Of(found.Detail)}
				if found.Line > 0 {
					out.Line = &found.Line
				}
				if found.Time != 0 {
					out.Time = new(s.FormatTime(found.Time))
				}
				d.Findings = append(d.Findings, out)
			}
		}
	}
	return d
}
