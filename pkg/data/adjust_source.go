package data

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// chooseSource returns where the ex-rights steps of s come from, or "" if nothing sound gives them.
// It adds a finding to s for each column that it passes over.
func (a *Adjuster) chooseSource(s *Series) string {
	switch {
	case a.actions != nil:
		return fromActions
	case slices.ContainsFunc(s.AdjFactor, isPositive) && a.acceptsFactor(s):
		return fromFactor
	case slices.ContainsFunc(s.PreClose, isPositive) && a.trustsPreClose() && acceptsPreClose(s):
		return fromPreClose
	}
	return ""
}

func (s *Series) addFinding(kind string, severity Severity, detail msg.Text) {
	s.Findings = append(s.Findings, Finding{Kind: kind, Severity: severity, Detail: detail})
}

// acceptsFactor checks data.adjusted against the prices, or settles it from them if it is unknown.
func (a *Adjuster) acceptsFactor(s *Series) bool {
	evidence, steps := rawEvidence(s)
	switch {
	case steps == 0:
	case a.adjusted == Unadjusted && evidence < -3:
		s.addFinding(KindAdjustment, Warning, msg.New("data.adjusted is none, but prices do not gap where adj_factor changes, so they seem to include it and it was not applied again; set data.adjusted to forward or backward"))
		return false
	case a.adjusted.applied() && evidence > 3:
		s.addFinding(KindUnadjusted, Warning, msg.New("data.adjusted is %s, but prices gap where adj_factor changes, so they seem unadjusted and it was not used; set data.adjusted to none", a.adjusted))
		return false
	case a.adjusted != UnknownAdjustment:
	case evidence > 2:
		a.adjusted = Unadjusted
		s.addFinding(KindAdjustment, Note, msg.New("prices gap where adj_factor changes, so they were taken as unadjusted; data.adjusted states it outright"))
	case evidence < -2:
		// A backward factor starts at 1 or more and grows; a forward one grows towards 1.
		if a.adjusted = BackwardAdjusted; s.AdjFactor[slices.IndexFunc(s.AdjFactor, isPositive)] < 1 {
			a.adjusted = ForwardAdjusted
		}
		s.addFinding(KindAdjustment, Note, msg.New("prices do not gap where adj_factor changes, so they were taken as already adjusted (%s); data.adjusted states it outright", a.adjusted))
	default:
		s.addFinding(KindAdjustment, Warning, msg.New("adj_factor was not used, because the prices do not show whether they already include it; set data.adjusted to none, forward or backward"))
		return false
	}
	return true
}

// rawEvidence regresses the opening gaps of s on the steps of its AdjFactor. Raw prices give a slope
// of 1 and adjusted ones 0; the result is how many standard errors the slope lies above one half.
func rawEvidence(s *Series) (evidence float64, steps int) {
	var stepSquares, products, gapSquares, gaps, vendor float64
	for i, factor := range s.AdjFactor {
		step := 0.0
		if factor > 0 && (vendor == 0 || math.Abs(factor/vendor-1) > stepTolerance) {
			if vendor > 0 {
				step = math.Log(factor / vendor)
				steps++
			}
			vendor = factor
		}
		if i == 0 || step == 0 && s.Time[i]-s.Time[i-1] < int64(6*Hour) || s.Open[i] <= 0 || s.Close[i-1] <= 0 {
			continue
		}
		if gap := math.Log(s.Close[i-1] / s.Open[i]); step == 0 {
			gapSquares, gaps = gapSquares+gap*gap, gaps+1
		} else {
			stepSquares, products = stepSquares+step*step, products+step*gap
		}
	}
	if stepSquares == 0 {
		return 0, steps
	}
	const usualGap = 0.01 // counted as one more gap, so that a few quiet days prove little
	noise := math.Sqrt((gapSquares + usualGap*usualGap) / (gaps + 1))
	return (products/stepSquares - 0.5) * math.Sqrt(stepSquares) / noise, steps
}

// acceptsPreClose refuses a column that differs from the previous close on most days, as a
// settlement price does, or a raw pre_close beside adjusted prices.
func acceptsPreClose(s *Series) bool {
	days, differing := 0, 0
	for _, d := range s.splitDays() {
		if i := d.bar; i > 0 && i < s.Len() && s.PreClose[i] > 0 {
			if days++; math.Abs(s.Close[i-1]/s.PreClose[i]-1) > stepTolerance {
				differing++
			}
		}
	}
	if days >= 20 && differing*3 > days {
		s.addFinding(KindAdjustment, Warning, msg.New("pre_close differs from the previous close on %d of %d days, too many to be ex-rights days, so it was not used", differing, days))
		return false
	}
	return true
}

// describe adds the findings that say what adjustment did, and what it leaves at risk.
func (a *Adjuster) describe(s *Series, source string) {
	switch {
	case source == fromFactor && a.adjusted.applied():
		s.addFinding(KindAdjustment, Note, msg.New("raw prices were recovered by dividing by adj_factor, and carry the rounding of the adjusted ones; ex-rights steps: %d", a.state.Steps))
	case source == fromActions && len(a.actions) == 0:
		s.addFinding(KindUnadjusted, Warning, msg.New("data.actions has no row for %s, so no ex-rights day was applied; check how the file writes the symbol", s.Symbol))
	case source != "":
		s.addFinding(KindAdjustment, Note, msg.New("ex-rights steps taken from %s: %d", source, a.state.Steps))
	case a.adjusted == ForwardAdjusted:
		s.addFinding(KindForwardAdjusted, Warning, msg.New("forward-adjusted prices depend on dividends that came later, so levels, lots and limits look ahead, and returns do too if dividends were subtracted; use unadjusted prices with pre_close, adj_factor or data.actions"))
	case a.adjusted != BackwardAdjusted && s.Calendar.orPlain().listsShares():
		s.addFinding(KindUnadjusted, Note, msg.New("nothing shows the ex-rights days, and most are too small to see as jumps; unless this is an index, add a pre_close or adj_factor column, or set data.actions"))
	}
}
