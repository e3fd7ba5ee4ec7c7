package cli

import (
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/sheet"
)

// This file has the flags that several commands share, so that each is named, read and refused alike.

// outFlag gives cmd the --out flag, whose meaning differs from one command to the next.
func (a *app) outFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&a.out, "out", "o", "", usage)
}

func (a *app) requireFlag(cmd *cobra.Command, least *requirement) {
	cmd.Flags().Var(least, "require", a.tr("exit 3 unless the `VERDICT` is this or better: no-edge, insufficient or supported"))
}

func (a *app) workersFlag(cmd *cobra.Command, workers *int) {
	cmd.Flags().IntVar(workers, "workers", 0, a.tr("do at most `N` things at once (default: one for each core)"))
}

// limitWorkers applies --workers to every pool in the process.
func limitWorkers(workers int) error {
	const most = 1024
	if workers < 0 || workers > most {
		return usagef("--workers is %d; give a number from 1 to %d", workers, most)
	}
	runtime.GOMAXPROCS(workers) // 0 changes nothing
	return nil
}

// timeFlag gives cmd a flag that takes a time. It stays text, since its zone is that of the bars.
func timeFlag(cmd *cobra.Command, text *string, name, usage string) {
	cmd.Flags().Var((*timeText)(text), name, usage)
}

type timeText string

func (t *timeText) String() string { return string(*t) }
func (t *timeText) Type() string   { return "TIME" }

func (t *timeText) Set(value string) error {
	if _, err := sheet.Time(value, time.UTC); err != nil {
		return msg.Errorf("write 2024-03-04 or 2024-03-04 09:35:00")
	}
	*t = timeText(value)
	return nil
}

// tableFormat is the value of --format.
type tableFormat sheet.Format

func (f *tableFormat) String() string { return string(*f) }
func (f *tableFormat) Type() string   { return "FORMAT" }

func (f *tableFormat) Set(value string) error {
	if *f = tableFormat(value); value != string(sheet.CSV) && value != string(sheet.Parquet) {
		return msg.Errorf("use csv or parquet")
	}
	return nil
}

// unusedFlags lists, by command, the shared flags that would change nothing there. They are left out of
// its help and refused, so that nobody believes they took effect.
var unusedFlags = map[string][]string{
	"chanlun version":       {"spec", "data", "preset", "set"},
	"chanlun cluster serve": {"spec", "data", "preset", "set"},
	"chanlun cluster work":  {"spec", "data", "preset", "set"},
	"chanlun init":          {"spec", "preset", "set"},
	"chanlun spec diff":     {"spec", "preset"},
	"chanlun data synth":    {"data"},
	"chanlun data update":   {"data", "set"},
	"chanlun trials":        {"data"},
}

func refuseUnusedFlags(cmd *cobra.Command) error {
	unused := unusedFlags[cmd.CommandPath()]
	if i := slices.IndexFunc(unused, cmd.Flags().Changed); i >= 0 {
		return msg.Errorf("%s takes no --%s; leave it out", cmd.CommandPath(), unused[i])
	}
	return nil
}
