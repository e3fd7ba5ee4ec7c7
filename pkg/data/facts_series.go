package data

import (
	"bytes"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// prepare makes clean bars ready for use: it gives them what the market's tables say of their symbol,
// adjusts them, and cuts them to the span. Every Source's series pass through it. s may be changed.
func (f *Facts) prepare(s *Series, o Options) (_ *Series, err error) {
	security, known := market.Find(f.Securities, s.Symbol)
	if s.Name, s.Listed, s.Delisted = security.Name(), security.Listed, security.Delisted; security.Names != nil {
		s.Names = &security.Names
	}
	if o.AsWritten {
		return o.bounded(s)
	}
	if len(f.Days) > 0 && s.Calendar.IsAShare() && o.Holidays == "" && o.Reference == "" {
		if s.Calendar, err = bar.NewCalendar(o.schedule(s.Symbol, f.holidaysOf(s))); err != nil {
			return nil, err
		}
	}
	if s.AdjFactor == nil && !o.AdjustmentOf(s.Info).Applied() { // see dropLater
		if s, err = o.bounded(s); err != nil {
			return nil, err
		}
	}
	if s, err = adjust(s, o, &f.Actions); err != nil {
		return nil, err
	}
	if s, err = o.bounded(s); err == nil && known && s.ST == nil && security.Names != nil && security.Kind == market.Stock {
		s.markST(security.Names)
	}
	return s, err
}

// SelfContained returns bars that were read AsWritten with what the tables say of them in columns, for a
// file that will lie apart from those: the ex-rights days as AdjFactor, and ST. A column cannot say that
// it does not know, so what is known only in part is left out.
func (f *Facts) SelfContained(all []*Series, o Options) (out []*Series, err error) {
	o.AsWritten = false
	knowsST := true
	for _, s := range all {
		byActions := s.PreClose == nil && s.AdjFactor == nil && !o.AdjustmentOf(s.Info).Applied() && (o.Actions != "" || f.Actions.serves(s, o))
		own, whole := *s, s
		if byActions || s.Names != nil {
			if whole, err = f.prepare(new(*s), o); err != nil {
				return nil, err
			}
		}
		own.ST, knowsST = whole.ST, knowsST && (whole.HasST || market.KindOf(s.Symbol) != market.Stock)
		if byActions && whole.Factor != nil {
			unknown := slices.DeleteFunc(slices.Clone(whole.Findings), func(f Finding) bool { return f.Kind != KindUncovered && f.Kind != KindUnadjusted })
			if own.Findings = slices.Concat(s.Findings, unknown); len(unknown) == 0 {
				own.AdjFactor, own.Adjustment = whole.Factor, Unadjusted
			}
		}
		out = append(out, &own)
	}
	for i := 0; i < len(out) && !knowsST; i++ {
		out[i].ST = all[i].ST
	}
	return out, nil
}

// findHolidays returns the days that Days passes over.
func (f *Facts) findHolidays() bar.Holidays {
	if len(f.Days) == 0 {
		return bar.Holidays{}
	}
	h := bar.Holidays{First: int64(f.Days[0]), Shut: bytes.Repeat([]byte{1}, int(f.Days[len(f.Days)-1]-f.Days[0]+1))}
	for _, day := range f.Days {
		h.Shut[day-f.Days[0]] = 0
	}
	return h
}

// holidaysOf returns the market's holidays, less any day on which s has a bar, since Days may have holes.
func (f *Facts) holidaysOf(s *Series) bar.Holidays {
	if f.holidays.Shut != nil && (s.Period > Day || !s.TradesOn(&f.holidays, s.Time)) {
		return f.holidays
	}
	h, starts := f.findHolidays(), s.splitDays()
	for _, start := range starts[:len(starts)-1] {
		if k := start.Day - h.First; s.Period <= Day && k >= 0 && k < int64(len(h.Shut)) {
			h.Shut[k] = 0
		}
	}
	return h
}

// markST fills the ST column from a stock's names. HasST is false if the status of some day is not known.
func (s *Series) markST(names market.Dated[string]) {
	s.ST, s.HasST = s.loan.Flags(s.Len()), true
	clear(s.ST)
	for from, to := 0, 0; from < s.Len(); from = to {
		day := s.TradingDay(s.Time[from])
		next := names.Next(day)
		to = s.firstOn(int64(next), from)
		name := names.On(day)
		known := name != nil && *name != ""
		if known && market.IsST(*name, day) || !known && s.tradesAsST(from, to) {
			for i := from; i < to; i++ {
				s.ST[i] = true
			}
		} else if !known {
			s.HasST = false
		}
	}
}

// tradesAsST reports whether daily bars show the narrower limit of special treatment: they never pass it,
// and close exactly on it several times.
func (s *Series) tradesAsST(from, to int) bool {
	rules, atLimit := s.QuoteRules(), 0
	for i := max(from, 1); i < to && s.Period == Day; i++ {
		if within, on := s.meetsSTLimit(i, &rules); !within {
			return false
		} else if on {
			atLimit++
		}
	}
	return atLimit >= 3
}

// SeenAsST returns, for each bar, whether the bars up to it show the narrower limit of special treatment: two
// closes exactly on it, and no trade beyond it since the first. It is nil unless the bars are daily.
func (s *Series) SeenAsST() []bool {
	if s.Period != Day {
		return nil
	}
	seen, rules, atLimit := make([]bool, s.Len()), s.QuoteRules(), 0
	for i := 1; i < s.Len(); i++ {
		if within, on := s.meetsSTLimit(i, &rules); !within {
			atLimit = 0
		} else if on {
			atLimit++
		}
		seen[i] = atLimit >= 2
	}
	return seen
}

// meetsSTLimit reports whether a daily bar keeps within a narrower limit for special treatment, and closes on it.
func (s *Series) meetsSTLimit(i int, rules *market.Rules) (within, on bool) {
	rule, tick := rules.Limits.On(s.TradingDay(s.Time[i])), rules.Tick.Float64()
	if rule == nil || rule.ST == rule.Normal {
		return false, false
	}
	reference, limit := s.Close[i-1]*s.FactorAt(i-1)/s.FactorAt(i), rule.ST.Float64()
	down, up := nearestTick(reference*(1-limit)+1e-9, tick), nearestTick(reference*(1+limit)+1e-9, tick)
	return s.High[i] <= up+tick*1.5 && s.Low[i] >= down-tick*1.5, s.Close[i] == up && s.High[i] == up || s.Close[i] == down && s.Low[i] == down
}
