package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/paper"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

type paperFlags struct {
	config  paper.Input
	gateway gatewayFlags
	follow  string
	evening eveningFlags
}

func newPaperCommand(a *app) *cobra.Command {
	f := paperFlags{config: paper.Input{Retry: paper.DefaultRetry()}}
	cmd := &cobra.Command{
		Use:   "paper",
		Short: a.tr("Trade a spec on bars as they arrive, with a journal that survives a crash"),
		Long: a.tr("Trade a spec on bars as they arrive, with a journal that survives a crash. After any stop, the same command goes on.\n\n" +
			"It trades the bars that the market in --data, or else the spec's, has gained since the last run, as one portfolio, and ends with the orders for the next open. Bars may also be piped in or read with --follow, as CSV, oldest first. A terminal gets sentences, and a pipe or file JSON Lines."),
		Example: "  chanlun paper --data C:/new_tdx --from 2025-03-03\n" +
			"  my-feed | chanlun paper --journal run1\n" +
			"  chanlun paper --journal run1 --follow live.csv --from 2025-03-03\n" +
			"  chanlun paper status --journal run1",
		RunE: func(cmd *cobra.Command, _ []string) error { return a.paper(cmd.Context(), &f) },
	}
	c, flags := &f.config, cmd.Flags()
	cmd.PersistentFlags().StringVar(&c.Dir, "journal", "", a.tr("the journal's `DIR` (default: paper, in the state folder)"))
	flags.StringVar(&f.follow, "follow", "", a.tr("read this CSV `FILE` as it grows, instead of standard input"))
	timeFlag(cmd, &c.TradeFrom, "from", a.tr("let bars before this `TIME` only draw the chart"))
	timeFlag(cmd, &c.TradeFrom, "trade-from", a.tr("the same as --from `TIME`"))
	flags.BoolVar(&c.AsIs, "as-is", false, a.tr("trade a market's newest bars even if many symbols lack them"))
	flags.BoolVar(&c.SkipBad, "skip-bad", false, a.tr("leave out files that cannot be used, instead of failing"))
	flags.DurationVar(&c.QuietAfter, "quiet-after", 30*time.Second, a.tr("raise an alarm when a bar is overdue by this `DURATION`; 0 for never"))
	f.evening.add(a, cmd)
	a.announcingFailure(cmd, &f.evening.notify, func(s *spec.Spec) string { return cmp.Or(c.Dir, defaultJournal(s)) })
	f.gateway.add(a, cmd)
	flags.StringVar(&c.Session, "session", "", a.tr("the `NAME` that starts every order id (default: one of the journal's own)"))
	flags.IntVar(&c.Retry.Times, "retries", c.Retry.Times, a.tr("try a gateway `N` more times before stopping"))
	flags.DurationVar(&c.Retry.Timeout, "timeout", c.Retry.Timeout, a.tr("wait this `DURATION` for each answer of a gateway"))
	cmd.AddCommand(newPaperStatusCommand(a, &c.Dir), newPaperReportCommand(a, &c.Dir), newPaperLogCommand(a, &c.Dir), newPaperResumeCommand(a, &c.Dir))
	return cmd
}

func defaultJournal(s *spec.Spec) string { return filepath.Join(s.StateDir(), "paper") }

func (a *app) paper(ctx context.Context, f *paperFlags) (err error) {
	c := f.config
	switch {
	case f.follow != "" && a.dataPath != "":
		return usagef("--follow and --data both name the bars; give one")
	case c.Retry.Times < 0 || c.Retry.Timeout <= 0 || c.QuietAfter < 0:
		return usagef("--retries and --quiet-after cannot be negative, and --timeout must be above zero")
	}
	if err := a.checkCSV(f.evening.csv); err != nil {
		return err
	}
	if c.Spec, err = a.requireSpec(); err != nil {
		return err
	}
	c.Dir = cmp.Or(c.Dir, defaultJournal(c.Spec))
	own, err := a.tradesOwnBars(&c, f.follow)
	if err != nil {
		return err
	}
	if !own {
		closeFeed, err := a.openBars(ctx, &c, f.follow)
		if err != nil {
			return err
		}
		defer closeFeed()
	}
	if f.gateway.address != "" {
		if c.Broker, c.Identity, err = a.connect(ctx, f.gateway); err != nil {
			return err
		}
	}
	c.Lang, c.Warn = string(a.lang), func(text string) { a.warn("%s", text) }
	if !a.json && !f.evening.csv {
		c.Out = a.journalOut()
	}
	finish := func() {}
	if c.Feed.Reader == nil {
		c.Progress, finish = a.progress(a.tr("Reading"))
	} else if f.evening.notify != "" && (a.dataPath == "" || a.dataPath == data.Stdin) {
		finish = a.watch(ctx, c.Dir, f.evening.notify)
	}
	r, err := paper.Run(ctx, c)
	switch finish(); {
	case errors.Is(err, paper.ErrHalted):
		a.announceHalt(ctx, c.Dir, f.evening.notify)
		return msg.Errorf("%w; check the account at the broker, then run \"chanlun paper resume --journal %s\"", err, shellWord(c.Dir))
	case errors.Is(err, paper.ErrNoBars) && !own && f.follow == "" && a.dataPath == "":
		return msg.Errorf("%w; paper reads standard input when that is a pipe or a file, so name other bars with --data or --follow", err)
	case err != nil:
		return err
	case c.Source == nil && r.Record == nil && a.out != "": // it takes a backtest, which only the page is worth
		if r, err = a.readReport(context.WithoutCancel(ctx), c.Dir, true); err != nil {
			return err
		}
	}
	return a.deliver(ctx, r, c.Dir, f.evening, func() error { return a.printStop(r, c.Dir) })
}

// printStop ends a run's lines.
func (a *app) printStop(r *paper.Report, dir string) error {
	if err := a.printEvening(r); err != nil {
		return err
	}
	status := r.Status
	if status.Symbol == "" {
		a.note(msg.New("Stopped at %s, after %s {trade|trades}, with equity %s, %s {position|positions} and %s {order|orders} for the next open. The same command goes on from here; \"chanlun reconcile --journal %s\" compares it with the backtest.",
			status.LastTime, msg.Count(status.Trades), money(status.Equity), msg.Count(len(status.Positions)), msg.Count(len(status.Orders)), shellWord(dir)))
	} else {
		a.note(msg.New("Stopped at %s, after %s {bar|bars} and %s {trade|trades}, with equity %s and a position of %s. The same command goes on from here; \"chanlun reconcile --journal %s\" compares it with the backtest.",
			status.LastTime, msg.Count(status.Bars), msg.Count(status.Trades), money(status.Equity), msg.Group(status.Position.String()), shellWord(dir)))
	}
	if isTerminal(a.stdout) {
		return nil
	}
	return json.NewEncoder(a.stdout).Encode(struct {
		Event string `json:"event"`
		*paper.Status
	}{paper.EventStatus, status})
}

// journalOut returns where a journal's lines go: as they are to a program, and as sentences to a terminal.
func (a *app) journalOut() io.Writer {
	if isTerminal(a.stdout) {
		return &narrator{out: a.stdout, lang: a.lang}
	}
	return a.stdout
}

// tradesOwnBars reports whether the spec's data.path is the market to trade, as nothing else brings bars.
// An empty pipe does not count as nothing: it may be a feed that has failed.
func (a *app) tradesOwnBars(in *paper.Input, follow string) (bool, error) {
	path := in.Spec.Data.Path
	if a.dataPath != "" || follow != "" || path == "" || path == data.Stdin || !isDevice(a.stdin) {
		return false, nil
	}
	journal, err := paper.Read(in.Dir)
	if err != nil {
		return true, nil // it is new, or the run tells of its fault
	}
	defer func() { _ = journal.Close() }()
	if journal.HasFeed() {
		return false, nil
	}
	if first, err := journal.Spec(); err != nil || !isSamePath(first.Data.Path, path) {
		return false, usagef("the journal in %s was not started on the spec's data.path; name its bars with --data", in.Dir)
	}
	return true, nil
}

// isDevice reports whether input is a terminal or the null device.
func isDevice(input io.Reader) bool {
	file, ok := input.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func isSamePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// openBars gives in its Feed, unless --data is to be read whole, as the spec's market.
func (a *app) openBars(ctx context.Context, in *paper.Input, follow string) (done func(), err error) {
	if a.dataPath != "" && (!isLines(a.dataPath) || isMarket(in, a.dataPath)) {
		return func() {}, nil
	}
	if err = checkFeedFile(in.Spec, cmp.Or(follow, a.dataPath)); err == nil {
		in.Feed, done, err = a.openFeed(ctx, follow)
	}
	return done, err
}

// isMarket reports whether a file of text is to be read whole: as its journal always has, for its several
// symbols, or for rules that read more than its bars.
func isMarket(in *paper.Input, path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if r, err := paper.Read(in.Dir); err == nil {
		defer func() { _ = r.Close() }()
		return !r.HasFeed()
	}
	if setup, err := in.Spec.Setup(nil); err == nil && setup.Inputs.BeyondBars() != nil {
		return true
	}
	source, err := in.Spec.Open()
	return err == nil && len(source.Symbols()) > 1
}

// isLines reports whether a path is a pipe or one file of text.
func isLines(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return path == data.Stdin || err == nil && !info.IsDir()
	}
	file, err := os.Open(path)
	if err != nil {
		return true // opening the feed tells of that
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	return !bytes.Contains(head, []byte{0})
}

func (a *app) openFeed(ctx context.Context, follow string) (feed paper.Feed, done func(), err error) {
	switch {
	case follow != "":
		feed, err = paper.Follow(ctx, follow)
		return feed, func() {}, err
	case a.dataPath == "" || a.dataPath == data.Stdin:
		if file, ok := a.stdin.(*os.File); ok && isTerminal(file) {
			a.note(msg.New("Reading CSV bars from the terminal. To read a file instead, give --follow or --data."))
		}
		return paper.Feed{Reader: a.stdin}, func() {}, nil
	}
	file, err := os.Open(a.dataPath)
	return paper.Feed{Reader: file, File: a.dataPath}, func() { file.Close() }, err
}

// journalDir returns the folder that --journal names, or else the default one of the spec in force.
func (a *app) journalDir(flag string) (string, error) {
	if flag != "" {
		return flag, nil
	}
	s, err := a.adopt(a.findSpec())
	if errors.Is(err, spec.ErrNotFound) {
		return "", usagef("no spec was found; name the journal with --journal")
	} else if err != nil {
		return "", err
	}
	return defaultJournal(s), nil
}

func (a *app) readJournal(flag string) (r *paper.Reader, dir string, err error) {
	if dir, err = a.journalDir(flag); err == nil {
		r, err = paper.Read(dir)
	}
	return r, dir, err
}
