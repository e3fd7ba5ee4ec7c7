package data

import (
	"cmp"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// storeReader turns a store's series into the tables that files give, and so takes the same way from there.
type storeReader struct {
	*storeView
	options Options
	facts   *Facts
}

func openStore(dir string, o Options) (*Source, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	v, err := viewStore(dir)
	if err != nil {
		return nil, err
	}
	if o.Adjusted.Applied() { // it described the files that were imported
		o.Adjusted = UnknownAdjustment
	}
	o.NightDates = "calendar"
	r, periods := &storeReader{storeView: v, options: o}, slices.Sorted(maps.Keys(v.Columns))
	slices.Reverse(periods)
	chosen, err := v.choose(periods, o)
	if err == nil {
		r.facts, err = v.readFacts()
	}
	if err != nil {
		v.close()
		return nil, err
	}
	var parts []part
	for _, s := range chosen {
		parts = append(parts, part{cmp.Or(o.Symbol, s.Symbol), filepath.Join(dir, s.Symbol), func(progress) ([]*Series, error) { return r.read(s, o) }})
	}
	r.facts.holidays = r.facts.findHolidays()
	source := newSource(dir, r.facts, o, func(progress) []part { return parts })
	source.stored, source.findings = periods, r.lacks(chosen)
	for _, name := range append(slices.Sorted(maps.Keys(v.Files)), manifestName) {
		source.files = append(source.files, filepath.Join(dir, name))
	}
	return source.withDaily(o, r.daily)
}

// lacks says what the tables leave unknown of the stocks that came from a TongDaXin folder, as the folder does.
func (r *storeReader) lacks(chosen []*storedSeries) []Finding {
	if len(r.facts.Actions.BySymbol) == 0 {
		r.facts.Actions.BySymbol = nil
	}
	var stocks []tdxSecurity
	for _, s := range chosen {
		key := market.Key(s.Symbol)
		if daily := cmp.Or(r.series[seriesKey{Day, key}], s); r.facts.Securities[key].Kind == market.Stock && !daily.HasPreClose && !daily.HasFactor {
			stocks = append(stocks, tdxSecurity{key: key, kind: market.Stock, first: int32(s.First / zone.Day), last: int32(s.Last / zone.Day)})
		}
	}
	if r.facts.Actions.advice == nil || stocks == nil {
		return nil
	}
	return r.facts.lacks(stocks, r.options)
}

// choose returns the series of data.period, or else of the longest period that every level can be made from.
func (v *storeView) choose(periods []Period, o Options) ([]*storedSeries, error) {
	all := sortedSeries(v.series)
	symbolOf := func(s *storedSeries) string { return s.Symbol }
	if len(all) == 0 {
		return nil, msg.Errorf("there are no bars")
	}
	if o.Symbol != "" && slices.ContainsFunc(all, func(s *storedSeries) bool { return s.Symbol != all[0].Symbol }) {
		named := slices.DeleteFunc(slices.Clone(all), func(s *storedSeries) bool { return !market.SameSymbol(s.Symbol, o.Symbol) })
		if len(named) == 0 {
			return nil, msg.Errorf("market.symbol is %s, but %s holds %s; choose one of those, or remove the key", o.Symbol, v.dir, someSymbols(all, symbolOf))
		}
		if all = named; slices.ContainsFunc(all, func(s *storedSeries) bool { return s.Symbol != all[0].Symbol }) {
			return nil, msg.Errorf("market.symbol is %s, which in %s may be any of %s; write it in full", o.Symbol, v.dir, someSymbols(all, symbolOf))
		}
	}
	periods = slices.DeleteFunc(slices.Clone(periods), func(p Period) bool {
		return !slices.ContainsFunc(all, func(s *storedSeries) bool { return s.period == p })
	})
	i := slices.IndexFunc(periods, func(p Period) bool {
		return p == o.Period || o.Period == 0 && p <= Day && !slices.ContainsFunc(o.Levels, func(level Period) bool { return level.Intraday() && level%p != 0 })
	})
	if i < 0 && o.Period != 0 {
		return nil, msg.Errorf("data.period is %s, but %s holds bars of %s; choose one of those, or remove the key", o.Period, v.dir, msg.Join(periods))
	} else if i < 0 {
		i = len(periods) - 1
	}
	return slices.DeleteFunc(all, func(s *storedSeries) bool { return s.period != periods[i] }), nil
}

func (r *storeReader) read(s *storedSeries, o Options) ([]*Series, error) {
	rows, err := r.rowsOf(s)
	if err != nil {
		return nil, err
	}
	whole := map[decode.Field]bool{decode.PreClose: s.HasPreClose, decode.AdjFactor: s.HasFactor}
	for field := range decode.Roll + 1 {
		if usable, showsSteps := whole[field]; !rows.has(field) || showsSteps && !usable {
			rows.values[field] = nil
		}
	}
	t := &decode.Table{File: filepath.Join(r.dir, s.Symbol), Time: rows.time, Loan: rows.loan, Wall: true, SymbolStated: market.IsTicker(s.Symbol)}
	t.Dates = s.period == Day && isRising(rows.time) && areMidnights(rows.time)
	t.Meta = decode.Meta{Symbol: s.Symbol, Period: s.Period, Label: s.Label, Adjusted: s.Adjusted, Synthetic: s.Synthetic}
	if s.LabelAssumed {
		t.Label, t.LabelHint = "", s.Label
	}
	if s.Zone != "" && (s.period.Intraday() || o.Timezone == "") { // a date is a date in any zone
		t.Zone = literal.LoadZone(s.Zone)
	}
	if market.IsStockCode(s.Symbol) {
		t.Units = decode.Units{Shares: true, Money: true}
		if err := r.borrowDaily(s, &rows, t); err != nil {
			return nil, err
		}
	}
	r.fillST(s, &rows)
	copy(t.Values[:], rows.values[:])
	all, err := assemble(r.dir, []*decode.Table{t}, o)
	if err != nil {
		return nil, err
	}
	series := all[0]
	series.Quoting, series.exchangePreClose = Quoting{Rounding: s.Rounding, Level: s.Level}, s.Downloaded
	var found []Finding
	for _, f := range s.findings() {
		if f.Time != 0 {
			f.Time = zone.Of(series.Location).Instant(f.Time)
		}
		if (o.To == "" || f.Time <= series.Time[series.Len()-1]) && !slices.ContainsFunc(series.Findings, func(again Finding) bool { return again.Detail.String() == f.English }) {
			found = append(found, Finding{Kind: f.Kind, Severity: f.Severity, Count: f.Count, Time: f.Time, Detail: f})
		}
	}
	series.Findings = append(found, series.Findings...)
	facts := *r.facts
	facts.Actions.undated = s.Downloaded && facts.Actions.Through == 0
	all[0], err = facts.prepare(series, o)
	return all, err
}

// borrowDaily gives shorter bars, which seldom show ex-rights days or special treatment, those of their days.
func (r *storeReader) borrowDaily(s *storedSeries, rows *storedRows, t *decode.Table) error {
	entry := r.series[seriesKey{Day, market.Key(s.Symbol)}]
	if !s.period.Intraday() || s.HasPreClose || s.HasFactor || entry == nil || !entry.HasPreClose && !entry.HasFactor || r.options.AsWritten {
		return nil
	}
	read, err := r.read(entry, Options{Market: r.options.Market, Untraded: true})
	if err != nil {
		return err
	}
	daily := read[0]
	days, own := storedRowsOf(daily), make([]int, rows.len())
	for i, at := range rows.time {
		var found bool
		if own[i], found = slices.BinarySearch(days.time, zone.FloorDiv(at, zone.Day)*zone.Day); !found && (at < entry.First || at > entry.Last) {
			return nil // the daily bars would hide what happened outside them
		} else if !found { // a day of suspension, which some vendors fill in
			own[i]--
		}
	}
	days.values[decode.AdjFactor], t.Adjusted = daily.Factor, string(Unadjusted)
	for _, field := range [...]decode.Field{decode.PreClose, decode.AdjFactor, decode.ST} {
		if days.values[field] != nil && (rows.values[field] == nil || field != decode.ST) {
			rows.values[field] = make([]float64, rows.len())
			for i, day := range own {
				rows.values[field][i] = days.values[field][day]
			}
		}
	}
	return nil
}

// fillST settles the days that came from a source without the flag: by their name, or else as the day before.
func (r *storeReader) fillST(s *storedSeries, rows *storedRows) {
	flags := rows.values[decode.ST]
	if !slices.ContainsFunc(flags, math.IsNaN) {
		return
	}
	names, last := r.facts.Securities[market.Key(s.Symbol)].Names, 0.0
	for i, flag := range flags {
		if !math.IsNaN(flag) {
			last = flag
		} else if day := int32(rows.time[i] / zone.Day); *cmp.Or(names.On(day), new("")) != "" {
			last = decode.Flag(market.IsST(*names.On(day), day))
		}
		flags[i] = last
	}
}
