package data

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/chanlun-go/chanlun/internal/document"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/market"
)

const (
	seriesTable   = "series.parquet"
	symbolsTable  = "symbols.parquet"
	namesTable    = "names.parquet"
	actionsTable  = "actions.parquet"
	membersTable  = "members.parquet"
	calendarTable = "calendar.parquet"
	membersFolder = "members/"
)

// The rows of the tables. A date that is not known, or is an open end, is 0 here and null in the file.
type (
	symbolRow struct {
		Symbol   string `parquet:"symbol"`
		Kind     string `parquet:"kind"`
		Name     string `parquet:"name"`
		Listed   int32  `parquet:"listed,date,optional"`
		Delisted int32  `parquet:"delisted,date,optional"`
	}
	nameRow struct {
		Symbol string `parquet:"symbol"`
		Since  int32  `parquet:"since,date,optional"`
		Name   string `parquet:"name"`
	}
	actionRow struct {
		Symbol      string  `parquet:"symbol"`
		Date        int32   `parquet:"date,date"`
		Dividend    float64 `parquet:"dividend"`
		Bonus       float64 `parquet:"bonus"`
		Rights      float64 `parquet:"rights"`
		RightsPrice float64 `parquet:"rights_price"`
	}
	memberRow struct {
		Index  string `parquet:"index_symbol"`
		Symbol string `parquet:"symbol"`
		First  int32  `parquet:"first,date,optional"`
		Last   int32  `parquet:"last,date,optional"`
	}
	dayRow struct {
		Date int32 `parquet:"date,date"`
	}
)

// storedSeries describes one symbol's bars in one period.
type storedSeries struct {
	Symbol string `parquet:"symbol"` // as it was first spelt
	Period string `parquet:"period"`
	First  int64  `parquet:"first,timestamp(millisecond:local)"`
	Last   int64  `parquet:"last,timestamp(millisecond:local)"`
	Bars   int64  `parquet:"bars"`

	Zone         string `parquet:"zone"` // of its clock, or "" if nothing has said
	Label        string `parquet:"label"`
	LabelAssumed bool   `parquet:"label_assumed"`
	Adjusted     string `parquet:"adjusted"` // none, or "" if nothing has said
	HasPreClose  bool   `parquet:"has_pre_close"`
	HasFactor    bool   `parquet:"has_adj_factor"`
	Synthetic    bool   `parquet:"synthetic"`
	Downloaded   bool   `parquet:"downloaded"`
	// Rounding and Level are the Quoting of prices that were recovered from adjusted ones.
	Rounding float64 `parquet:"rounding"`
	Level    float64 `parquet:"level"`
	Findings string  `parquet:"findings"` // what was repaired on the way in, as JSON

	period Period
}

type seriesKey struct {
	period Period
	key    string // of the symbol
}

// storedFinding is a [Finding] in both languages, since its values are not kept.
type storedFinding struct {
	Kind     string   `json:"kind"`
	Severity Severity `json:"severity"`
	Count    int      `json:"count,omitzero"`
	Time     int64    `json:"time,omitzero"` // on the data's clock
	English  string   `json:"en"`
	Chinese  string   `json:"zh"`
}

func (f storedFinding) String() string { return f.English }

// Localize implements [msg.Localizer].
func (f storedFinding) Localize(lang string) string {
	if msg.Lang(lang) == msg.Chinese {
		return f.Chinese
	}
	return f.English
}

func (s *storedSeries) findings() (all []storedFinding) {
	_ = json.Unmarshal([]byte(s.Findings), &all) // none is written as ""
	return all
}

func (s *storedSeries) addFindings(found []Finding, clock *zone.Table) {
	const most = 50
	all := s.findings()
	for _, f := range found {
		if f.Time != 0 {
			f.Time = clock.Wall(f.Time)
		}
		stored := storedFinding{f.Kind, f.Severity, f.Count, f.Time, msg.English.Of(f.Detail), msg.Chinese.Of(f.Detail)}
		if len(all) < most && !slices.Contains(all, stored) {
			all = append(all, stored)
		}
	}
	if all != nil {
		text, _ := json.Marshal(all) // strings and integers cannot fail
		s.Findings = string(text)
	}
}

func readTable[Row any](v *storeView, name string) (rows []Row, err error) {
	if v.files[name] == nil {
		return nil, nil
	}
	defer func() {
		if err != nil {
			err = errDamagedStore(v.dir, name, err)
		}
	}()
	return decodeTable[Row](v.files[name], v.Files[name])
}

func decodeTable[Row any](in io.ReaderAt, size int64) (rows []Row, err error) {
	defer catchDamage(&err)
	file, err := parquet.OpenFile(in, size)
	if err != nil {
		return nil, err
	}
	// No checksum covers the footer. The library would read a misnamed column as zeros, and try any codec.
	if !parquet.EqualNodes(file.Schema(), parquet.SchemaOf(new(Row))) || slices.ContainsFunc(file.Metadata().RowGroups, func(g format.RowGroup) bool {
		return slices.ContainsFunc(g.Columns, func(c format.ColumnChunk) bool { return c.MetaData.Codec != format.Zstd })
	}) {
		return nil, errChanged
	}
	reader := parquet.NewGenericReader[Row](file)
	const batch = 256 // parquet.Read takes all the rows as one, with a buffer for each
	rows = make([]Row, 0, min(reader.NumRows(), 1<<20)+batch)
	for err == nil {
		var n int
		rows = slices.Grow(rows, batch)
		n, err = reader.Read(rows[len(rows):][:batch])
		rows = rows[:len(rows)+n]
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	} else if int64(len(rows)) != file.Metadata().NumRows {
		return nil, errChanged
	}
	return rows, reader.Close()
}

func encodeTable[Row any](rows []Row) func(io.Writer) error {
	return func(w io.Writer) error {
		return parquet.Write(w, rows, parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1),
			parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain), parquet.CreatedBy("chanlun", "1", "0"))
	}
}

func (v *storeView) readSeries() error {
	rows, err := readTable[storedSeries](v, seriesTable)
	v.series = make(map[seriesKey]*storedSeries, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		rows[i].period, err = ParsePeriod(rows[i].Period)
		v.series[seriesKey{rows[i].period, market.Key(rows[i].Symbol)}] = &rows[i]
	}
	return err
}

// sortedSeries returns them by period, then symbol.
func sortedSeries(series map[seriesKey]*storedSeries) []*storedSeries {
	return slices.SortedFunc(maps.Values(series), func(a, b *storedSeries) int {
		return cmp.Or(cmp.Compare(a.period, b.period), cmp.Compare(a.Symbol, b.Symbol))
	})
}

func (v *storeView) readFacts() (*Facts, error) {
	f := &Facts{Securities: map[string]Security{}, Actions: v.Actions.table(), Members: map[string][]Member{}}
	keys := map[string]string{}
	key := func(symbol string) string { // is slow beside the rest
		if _, known := keys[symbol]; !known {
			keys[symbol] = market.Key(symbol)
		}
		return keys[symbol]
	}
	symbols, badSymbols := readTable[symbolRow](v, symbolsTable)
	for _, row := range symbols {
		f.Securities[key(row.Symbol)] = Security{Kind: market.Kind(row.Kind), Listed: row.Listed, Delisted: row.Delisted}
	}
	names, badNames := readTable[nameRow](v, namesTable)
	for _, row := range names {
		s := f.Securities[key(row.Symbol)]
		s.Names = append(s.Names, market.Since[string]{From: cmp.Or(row.Since, market.Always), Rule: row.Name})
		f.Securities[key(row.Symbol)] = s
	}
	actions, badActions := readTable[actionRow](v, actionsTable)
	for _, row := range actions {
		own := key(row.Symbol)
		f.Actions.BySymbol[own] = append(f.Actions.BySymbol[own], Action{row.Date, row.Dividend, row.Bonus, row.Rights, row.RightsPrice})
	}
	members, badMembers := readTable[memberRow](v, membersTable)
	for _, row := range members {
		f.Members[key(row.Index)] = append(f.Members[key(row.Index)], Member{key(row.Symbol), cmp.Or(row.First, market.Always), cmp.Or(row.Last, market.Never)})
	}
	days, badDays := readTable[dayRow](v, calendarTable)
	for _, row := range days {
		f.Days = append(f.Days, row.Date)
	}
	return f, cmp.Or(badSymbols, badNames, badActions, badMembers, badDays)
}

func claimOf(t Actions) actionsClaim {
	claim := actionsClaim{From: t.From, Through: t.Through, Lacking: append([]string(nil), t.lacking...)}
	for key, actions := range t.BySymbol {
		if len(actions) == 0 {
			claim.None = append(claim.None, key)
		}
	}
	if slices.Sort(claim.None); t.advice != nil {
		claim.Advice = &storedFinding{Kind: KindUnadjusted, Severity: Warning, English: msg.English.Of(*t.advice), Chinese: msg.Chinese.Of(*t.advice)}
	}
	return claim
}

func (claim actionsClaim) table() Actions {
	t := Actions{BySymbol: map[string][]Action{}, From: claim.From, Through: claim.Through, lacking: claim.Lacking}
	for _, key := range claim.None {
		t.BySymbol[key] = nil
	}
	if claim.Advice != nil {
		t.advice = new(msg.New("%v", *claim.Advice))
	}
	return t
}

// storeTables returns the writer of each table. They spell a symbol as its bars do, so that they can be joined.
func storeTables(series map[seriesKey]*storedSeries, f *Facts) map[string]func(io.Writer) error {
	var (
		described []storedSeries
		symbols   []symbolRow
		names     []nameRow
		actions   []actionRow
		members   []memberRow
		days      []dayRow
		spelling  = map[string]string{}
	)
	for key, s := range series {
		spelling[key.key] = s.Symbol
	}
	spell := func(key string) string { return cmp.Or(spelling[key], key) }
	closed := func(day int32) int32 {
		if day == market.Always || day == market.Never {
			return 0
		}
		return day
	}
	for _, s := range sortedSeries(series) {
		described = append(described, *s)
	}
	for _, key := range slices.Sorted(maps.Keys(f.Securities)) {
		s := f.Securities[key]
		symbols = append(symbols, symbolRow{spell(key), string(s.Kind), s.Name(), s.Listed, s.Delisted})
		for _, name := range s.Names {
			names = append(names, nameRow{spell(key), closed(name.From), name.Rule})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f.Actions.BySymbol)) {
		for _, a := range f.Actions.BySymbol[key] {
			actions = append(actions, actionRow{spell(key), a.Day, a.Dividend, a.Bonus, a.Rights, a.RightsPrice})
		}
	}
	for _, index := range slices.Sorted(maps.Keys(f.Members)) {
		for _, m := range f.Members[index] {
			members = append(members, memberRow{spell(index), spell(market.Key(m.Symbol)), closed(m.From), closed(m.To)})
		}
	}
	for _, day := range f.Days {
		days = append(days, dayRow{day})
	}
	tables := map[string]func(io.Writer) error{
		seriesTable: encodeTable(described), symbolsTable: encodeTable(symbols), namesTable: encodeTable(names),
		actionsTable: encodeTable(actions), membersTable: encodeTable(members), calendarTable: encodeTable(days),
	}
	for index, spells := range f.Members {
		tables[membersFile(index)] = membersCSV(spells)
	}
	return tables
}

var notInFileName = regexp.MustCompile(`[^\pL\pN-]`)

// membersFile returns the name, within a store, of an index's CSV.
func membersFile(index string) string {
	return membersFolder + notInFileName.ReplaceAllString(market.Key(index), "_") + ".csv"
}

// membersCSV writes an index's members in the form that market.members reads.
func membersCSV(spells []Member) func(io.Writer) error {
	date := func(day int32) string {
		if day == market.Always || day == market.Never {
			return ""
		}
		return formatDay(int64(day))
	}
	table := document.NewTable("symbol", "from", "to")
	for _, m := range spells {
		table.Add(m.Symbol, date(m.From), date(m.To))
	}
	return table.WriteCSV
}

// content returns a small file, or nil if the store has none of that name.
func (v *storeView) content(name string) ([]byte, error) {
	if v.files[name] == nil {
		return nil, nil
	}
	var text bytes.Buffer
	_, err := text.ReadFrom(io.NewSectionReader(v.files[name], 0, v.Files[name]))
	return text.Bytes(), err
}
