package data

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

const tdxTables = "T0002/hq_cache/"

// tdxSecurity is what the folder shows of one file's symbol.
type tdxSecurity struct {
	file, key   string
	empty       bool
	kind        market.Kind
	first, last int32 // days of its bars
}

// facts returns the tables of some symbols, and what the folder lacks.
func (f *tdxFolder) facts(all []tdxSecurity, o Options) (facts *Facts, lacks []Finding, err error) {
	facts = &Facts{Securities: make(map[string]Security, len(all)), Days: f.tradingDays()}
	stocks := slices.DeleteFunc(slices.Clone(all), func(s tdxSecurity) bool { return s.kind != market.Stock || s.first == 0 })
	events, err := f.events(facts, stocks, o)
	if err != nil {
		return nil, nil, err
	}
	names, start, end := f.names(), startOf(stocks), int32(0)
	for _, s := range stocks {
		end = max(end, s.last)
	}
	if len(facts.Days) > 0 {
		end = max(end, facts.Days[len(facts.Days)-1])
	}
	for _, s := range all {
		security := Security{Kind: s.kind, Names: names.of(s.key, end)}
		if s.kind == market.Stock {
			security.Listed = s.listing(events, security.Names, start)
		}
		// The list of the dead has no dates, and may be newer than the bars, so a short absence is a suspension.
		if _, dead := names.dead[s.key]; dead && s.last < end-30 {
			security.Delisted = s.last
		}
		facts.Securities[s.key] = security
	}
	facts.holidays = facts.findHolidays()
	return facts, facts.lacks(stocks, o), nil
}

var tdxEvents tabular.FileCache[*actionFile]

// events puts the folder's gbbq.csv in facts, and returns the table that gives listing days, which may be empty.
func (f *tdxFolder) events(facts *Facts, stocks []tdxSecurity, o Options) (*actionFile, error) {
	name := f.find("gbbq.csv", tdxTables+"gbbq.csv")
	advice := msg.New("the TongDaXin folder has no gbbq.csv, so its ex-rights days are not known; have pytdx write one from T0002/hq_cache/gbbq, set data.actions, or download the bars with \"chanlun data update\"")
	switch {
	case o.Actions != "":
		if stated, err := loadActions(o.Actions); err == nil && (stated.listings != nil || name == "") { // a fault is told where it is used
			return stated, nil
		} else if name == "" {
			return &actionFile{}, nil
		}
	case name == "":
		if f.find(tdxTables+"gbbq") != "" {
			advice = encipheredAdvice()
		}
		facts.Actions.advice = &advice
		return &actionFile{}, nil
	}
	table, err := loadTable(f, &tdxEvents, name, readActions)
	if err != nil {
		return nil, err
	}
	listed := 0
	for _, s := range stocks {
		if _, found := table.BySymbol[s.key]; found {
			listed++
		}
	}
	if facts.Actions = table.Actions; table.Through == 0 && listed*2 >= len(stocks) {
		facts.Actions = table.covering()
	}
	facts.Actions.advice = new(msg.New("gbbq.csv has no row for this symbol, and does not cover its market, so its ex-rights days are not known; export the whole table again"))
	return table, nil
}

// startOf returns the day on which a market's history starts: the one on which most of its stocks begin,
// because that is as far back as was downloaded, or else the earliest.
func startOf(stocks []tdxSecurity) int32 {
	start, counts := market.Never, map[int32]int{}
	for _, s := range stocks {
		start = min(start, s.first)
		counts[s.first]++
	}
	for _, day := range slices.Sorted(maps.Keys(counts)) {
		if counts[day] > counts[start] && counts[day]*5 >= len(stocks) {
			start = day
		}
	}
	return start
}

// listing returns a stock's first day, or 0. A late first bar may instead end a suspension, as an earlier
// event or change of name shows.
func (s tdxSecurity) listing(events *actionFile, names market.Dated[string], start int32) int32 {
	actions := events.BySymbol[s.key]
	switch day := events.listings[s.key]; {
	case day != 0 && day <= s.first:
		return day
	case s.first <= start, len(actions) > 0 && actions[0].Day < s.first, len(names) > 1 && names[0].Rule != "" && names[1].From <= s.first:
		return 0
	}
	return s.first
}

var (
	calendarIndices = [...]string{"sh000001", "sh999999", "sz399001", "sh000300"}
	indexDays       [len(calendarIndices)]tabular.FileCache[[]int32]
)

// tradingDays returns the days on which any of the main indices has a bar.
func (f *tdxFolder) tradingDays() (days []int32) {
	for i, index := range calendarIndices {
		name := filepath.Join(f.vipdoc, index[:2], "lday", index+".day")
		own, _ := loadTable(f, &indexDays[i], name, func(_ string, content []byte) (days []int32, _ error) { // the calendar can do without any
			for record := range slices.Chunk(content, 32) {
				if day, _ := decode.TDXDays(record, record); day != 0 {
					days = append(days, day)
				}
			}
			return days, nil
		})
		days = append(days, own...)
	}
	slices.Sort(days)
	return slices.Compact(days)
}

// lacks says what the tables leave unknown of some stocks.
func (f *Facts) lacks(stocks []tdxSecurity, o Options) (found []Finding) {
	add := func(severity Severity, detail msg.Text) {
		found = append(found, Finding{Kind: KindMarket, Severity: severity, Detail: detail})
	}
	nameless, uncovered, last := 0, 0, int32(0)
	for _, s := range stocks {
		if name := f.Securities[s.key].Names.On(s.last); name == nil || *name == "" {
			nameless++
		}
		if _, known := f.Actions.of(s.key); !known {
			uncovered++
		}
		last = max(last, s.last)
	}
	if to, ok := literal.ParseDay(o.To); ok {
		last = min(last, int32(to))
	}
	switch through := f.Actions.Through; {
	case o.Actions != "" || len(stocks) == 0:
	case f.Actions.BySymbol == nil:
		add(Warning, *f.Actions.advice)
	case through != 0 && through < last:
		add(Warning, staleActions(through, last))
	case uncovered > 0:
		add(Warning, msg.New("stocks that gbbq.csv does not cover: %d; export the whole table again", uncovered))
	}
	if nameless > 0 {
		add(Note, msg.New("stocks whose latest name, and so ST status, is not known: %d; T0002/hq_cache needs a current profile.dat, shm.tnf and szm.tnf", nameless))
	}
	if len(f.Days) == 0 {
		add(Note, msg.New("no index gives the trading days, so a holiday cannot be told from a suspension; download the daily bars of sh000001"))
	}
	return found
}
