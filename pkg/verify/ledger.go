package verify

import "context"

// Ledger remembers what has been tried in a project, so that the best of many attempts made by hand
// is judged like the best of a sweep.
type Ledger interface {
	// Record adds the trials that are new and returns the totals. An error does not stop a run: it
	// is reported as a risk, and the totals returned with it are used as far as they go.
	Record(ctx context.Context, trials ...Trial) (Tally, error)
}

// Trial is one attempt at finding an edge.
type Trial struct {
	// ID is the same for two runs that differ only in their costs or in bars appended to the data.
	// Another strategy, other symbols, another seed or another split make another trial.
	ID string
	// Settings are the values behind ID, by spec key, for people to compare.
	Settings map[string]string
	// Symbols is the symbol, or a short description of the portfolio.
	Symbols string
	// SawOutOfSample is false if the run was kept from the out-of-sample part.
	SawOutOfSample bool
	// The result, of which a ledger keeps the latest.
	Trades            int
	NetReturn, Sharpe Number
}

// Tally is what a ledger holds.
type Tally struct {
	Trials int // distinct trials
	Looks  int // those that have been run on their out-of-sample part
}
