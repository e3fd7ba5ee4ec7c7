package cli

import (
	"fmt"
	"slices"

	"github.com/chanlun-go/chanlun/internal/document"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// printChecks lists up to limit findings of each kind, and what to do next. Without notes, it leaves out
// those and the files that have nothing else, and only sums up the suspensions, of which a market has thousands.
func (a *app) printChecks(files []checkedFile, limit int, notes bool) {
	var next []string
	for _, f := range files {
		if f.err != nil {
			a.printf("error: %v", f.err)
			fmt.Fprintln(a.stdout)
		}
		for _, s := range f.series {
			next = append(next, a.nextSteps(s)...)
			shown := slices.DeleteFunc(slices.Clone(s.findings), func(f data.Finding) bool {
				return !notes && (f.Severity == data.Note || isGap(f))
			})
			if notes || len(shown) > 0 {
				a.printSeries(f.path, s)
				a.printFindings(shown, limit)
				fmt.Fprintln(a.stdout)
			}
		}
	}
	counts, _ := tallyFindings(files)
	if !notes {
		a.printf("Checked %s files. Their notes are left out here; --limit 10 lists them.", msg.Count(len(files)))
		a.printGaps(files)
	}
	a.printf("Faults: %d. Warnings: %d. Notes: %d.", counts[data.Fault], counts[data.Warning], counts[data.Note])
	slices.Sort(next)
	for _, step := range slices.Compact(next) {
		a.printf("%s", step)
	}
}

// isGap reports whether a finding is of trading days without bars.
func isGap(f data.Finding) bool { return f.Kind == data.KindSuspension && f.Severity == data.Warning }

// printGaps counts the gaps, and names the day on which most end: data that was lost is missing from many files at once.
func (a *app) printGaps(files []checkedFile) {
	endings, total, commonest := map[string]int{}, 0, ""
	for _, f := range files {
		for _, s := range f.series {
			for _, found := range s.findings {
				if !isGap(found) {
					continue
				}
				end := s.FormatTime(found.Time)
				total++
				if endings[end]++; endings[end] > endings[commonest] {
					commonest = end
				}
			}
		}
	}
	if total > 0 {
		a.printf("It also lists the warnings of suspensions or lost days: %s. The most that end together, on %s: %s.", msg.Count(total), commonest, msg.Count(endings[commonest]))
	}
}

func (a *app) nextSteps(s checkedSeries) (steps []string) {
	if s.Calendar.Market() == "plain" {
		steps = append(steps, a.tr("No market was named, so its hours and price limits were not checked. Add --set market.preset=cn-stock, or another market."))
	}
	if slices.ContainsFunc(s.findings, func(f data.Finding) bool { return f.Kind == data.KindJump && f.Severity == data.Warning }) {
		steps = append(steps, a.tr("A backtest takes an unadjusted jump for a real move. Export the bars with a pre_close or adj_factor column, or name a table of dividends in data.actions."))
	}
	return steps
}

func (a *app) printSeries(path string, s checkedSeries) {
	about := a.tr("%s: %s, %d {bar|bars} of %s from %s to %s", path, s.Symbol, s.bars, s.Period, s.FormatTime(s.from), s.FormatTime(s.to))
	if !s.Period.Intraday() { // a date has no zone to get wrong
		a.printf("%s", about)
		return
	}
	label := msg.New("stamped at the close")
	if s.Label == data.LabelOpen {
		label = msg.New("stamped at the open")
	}
	a.printf("%s, read as %s time and %v", about, s.Location, label)
}

func (a *app) printFindings(findings []data.Finding, limit int) {
	severities := map[data.Severity]string{data.Fault: a.tr("fault"), data.Warning: a.tr("warning"), data.Note: a.tr("note")}
	rows, seen, hidden := document.NewTable(), make(map[string]int), 0
	for _, f := range findings {
		key := f.Kind + " " + string(f.Severity)
		if seen[key]++; limit > 0 && seen[key] > limit {
			hidden++
			continue
		}
		line := ""
		if f.Line > 0 {
			line = a.tr("line %d", f.Line)
		}
		if a.lang == msg.Chinese { // the kind is an English id, and the detail says as much
			rows.Add(line, severities[f.Severity], a.lang.Of(f.Detail))
		} else {
			rows.Add(line, severities[f.Severity], f.Kind, a.lang.Of(f.Detail))
		}
	}
	fmt.Fprint(a.stdout, rows.Text("  "))
	if hidden > 0 {
		a.printf("  and %d more of these kinds, which --limit 0 prints", hidden)
	}
}
