package structure

// This file tells a tier where its segments end, for pivots that are built within one segment.

// markSplits flags the turns at which segments end, taking the unsettled segment to end at its
// extreme so far, and likewise the one after it. It returns the first turn whose reading is out of
// date, and the first whose reading is not final.
func (t *tier) markSplits(changed, settled int32) (resume, final int32) {
	var buffer [8]int32
	splits := buffer[:0]
	for n := t.Found.Base; n < t.Found.end(); n++ {
		if below := t.Found.at(n).Below; below >= t.Read && below > 0 {
			splits = append(splits, below)
		}
	}
	if t.Turns.end() > 0 {
		splits = t.Finders.at(t.Turns.end() - 1).guesses(splits)
	}
	resume = changed
	for i := range max(len(splits), len(t.Splits)) {
		if i < len(splits) && (i >= len(t.Splits) || splits[i] != t.Splits[i]) {
			resume = min(resume, splits[i])
		}
		if i < len(t.Splits) && (i >= len(splits) || splits[i] != t.Splits[i]) {
			resume = min(resume, t.Splits[i])
		}
	}
	for _, n := range t.Splits {
		if n < changed {
			t.Turns.at(n).Splits = false
		}
	}
	if settled > 0 {
		final = t.Found.at(settled-1).Below + 1
	}
	t.Splits = t.Splits[:0]
	for _, n := range splits {
		t.Turns.at(n).Splits = true
		if n >= final {
			t.Splits = append(t.Splits, n)
		}
	}
	return resume, final
}

// guesses appends the turns at which the unsettled segments are taken to start and end.
func (f *finder) guesses(turns []int32) []int32 {
	if f.Settled == 0 && f.Start > 0 {
		turns = append(turns, f.Start)
	}
	switch {
	case f.Stage != searching && f.Candidate.Number != f.Best.Number:
		return append(turns, f.Candidate.Number)
	case f.Trough > 0:
		return append(turns, f.Best.Number, f.Trough)
	case f.Best.Number > 0:
		return append(turns, f.Best.Number)
	}
	return turns
}
