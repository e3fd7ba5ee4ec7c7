package verify

import "cmp"

// The reruns have a budget. It is counted in work, never in time, so that the same input gives the
// same report on any machine.

// A fill costs about as much as this many bars.
const workPerFill = 10

// work is the cost of running the strategy once.
func (r *run) work() int { return r.report.Data.Bars + workPerFill*len(r.result.Fills) }

// heavy is the work beyond which nothing is rerun but the self-checks.
const heavy = 4_000_000

// shuffles returns how many reruns on shuffled bars may be made.
func (r *run) shuffles() int { return cmp.Or(r.Spec.Validation.Permutations, r.budgetedShuffles()) }

// budgetedShuffles is one less than a multiple of 20, so that a p-value can be exactly 0.05.
func (r *run) budgetedShuffles() int {
	switch work := r.work(); {
	case work <= 60_000:
		return 499
	case work <= 2_000_000:
		return 199
	case work <= heavy:
		return 99
	}
	return 0
}

// resamples returns how many times to repeat a draw that takes size steps.
func resamples(size int) int {
	if size > 100_000 {
		return 199
	}
	return 999
}
