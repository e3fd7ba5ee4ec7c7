// Package cli is the chanlun command line. Each command has a file that turns flags into a call to
// the library and prints the result; none computes anything itself.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // zones must work on hosts that have no zone database

	"github.com/spf13/cobra"

	_ "github.com/chanlun-go/chanlun/cmd/chanlun/internal/collector" // tunes it
	"github.com/chanlun-go/chanlun/internal/msg"
)

// app is one run of the program: its streams, its language and the flags that all commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	lang     msg.Lang
	langFlag string // set if --lang was given, which then beats the spec's lang

	specFile, dataPath, preset string
	sets                       []string
	out                        string // only on commands that call outFlag
	json                       bool
	handover                   handover

	typed []string // the command line
	named []string // by the command line and the spec, and so perhaps inputs

	announced bool // the run's last word has gone to --notify
	started   bool // the command line was understood, so an error is no longer one of usage
}

// Main runs the program on the process's arguments and streams, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills a command that is slow to stop

	cobra.EnableCommandSorting = false // help lists commands in the order of a day's work
	args := os.Args[1:]
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, lang: initialLang(args), typed: args}
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !a.started {
		a.json = hasFlag(args, "--json") // parsing may have stopped before it
		err = usageError{translateFlagError(cmd, err)}
	}
	if errors.Is(err, context.Canceled) {
		err = msg.Errorf("interrupted")
	}
	return a.fail(cmd, err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "chanlun",
		Short: a.tr("Verify Chanlun strategies on what could have been known at each bar"),
		Long: a.tr("Verify Chanlun (缠论) strategies on what could have been known at each bar.\n\n" +
			"To start, run \"chanlun init\" and then \"chanlun backtest\"."),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	flags := root.PersistentFlags()
	flags.StringVar(&a.specFile, "spec", "", a.tr("the spec `FILE` (default: found from the working folder)"))
	flags.StringVar(&a.dataPath, "data", "", a.tr("bars to use instead of the spec's: a `PATH` to a file or folder, or a glob"))
	flags.StringVar(&a.preset, "preset", "", a.tr("use the preset `NAME` and look for no spec: lessons, chanpy or czsc"))
	flags.StringArrayVar(&a.sets, "set", nil, a.tr("override one setting, as `KEY=VALUE`; may be repeated"))
	flags.StringVar(&a.langFlag, "lang", "", a.tr("the `LANGUAGE` of all text: en or zh"))
	flags.BoolVar(&a.json, "json", false, a.tr("print one JSON document"))
	a.handover.addFlags(flags)

	data := &cobra.Command{Use: "data", Short: a.tr("Check, convert, generate, store and download bars")}
	data.AddCommand(newCheckCommand(a), newConvertCommand(a), newSynthCommand(a), newListCommand(a), newImportCommand(a), newUpdateCommand(a))
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group(a.tr("Set up:"), newInitCommand(a), data, newSpecCommand(a))
	group(a.tr("Draw:"), newStructureCommand(a), newExplainCommand(a), newFormulaCommand(a), newViewCommand(a))
	group(a.tr("Verify:"), newBacktestCommand(a), newSweepCommand(a), newTrialsCommand(a), newAuditCommand(a), newClusterCommand(a))
	group(a.tr("Whole markets:"), newStudyCommand(a), newScanCommand(a), newFeaturesCommand(a))
	group(a.tr("Trade on paper:"), newPaperCommand(a), newReconcileCommand(a), newGatewayCommand(a), newDrillCommand(a))
	root.AddCommand(newVersionCommand(a))
	a.localizeHelp(root)
	a.guard(root)
	return root
}

// guard makes cmd and those under it mark the end of parsing, and makes groups refuse unknown words.
func (a *app) guard(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		a.guard(sub)
	}
	if !cmd.Runnable() {
		cmd.Args = knownSubcommand
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.Args = a.translateArgsError(cmd.Args)
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if a.langFlag != "" && a.langFlag != string(a.lang) {
				return msg.Errorf("--lang is %q; use en or zh", a.langFlag)
			}
			if err := refuseUnusedFlags(cmd); err != nil {
				return err
			}
			a.started = true
			a.noteArguments(cmd, args)
			return run(cmd, args)
		}
	}
}
