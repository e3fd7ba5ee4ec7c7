package data

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// This file finds the daily bars that go with intraday ones, and reads a series that has them.

// Earlier is the daily bars from before a series of intraday bars: see [Series.WithDaily].
type Earlier = bar.Earlier

// TimeOf returns the stamp of a bar, which may be an [Earlier] one.
func (s *Series) TimeOf(bar int) int64 {
	if bar < 0 {
		return s.Earlier.Time[s.Earlier.Row(bar)]
	}
	return s.Time[bar]
}

// FactorOf returns the Factor of a bar, which may be an [Earlier] one.
func (s *Series) FactorOf(bar int) float64 {
	if bar < 0 {
		return s.Earlier.Factor[s.Earlier.Row(bar)]
	}
	return s.FactorAt(bar)
}

// hashEarlier returns the hash of some bars, changed to cover the days before them if there are any.
func (s *Series) hashEarlier(hash string) string {
	if s.Earlier == nil {
		return hash
	}
	sum := sha256.Sum256([]byte(hash + s.Earlier.Hash()))
	return hex.EncodeToString(sum[:])
}

// Hash is [Columns.Hash], and covers the [Earlier] bars too.
func (s *Series) Hash() string { return s.hashEarlier(s.Columns.Hash()) }

// Since returns the bars from one on. Unlike [Series.Slice] it keeps the [Earlier] days, and adds to them
// those that it leaves out whole.
func (s *Series) Since(from int) *Series {
	out := s.Slice(from, s.Len())
	if s.Earlier == nil || from == 0 {
		return out
	}
	e, day := *s.Earlier, s.TradingDay(s.Time[from])
	e.Columns = e.Slice(0, e.Len()) // with no room, so that appending copies
	days := s.wholeDays()
	for i := 0; i < days.Len() && s.TradingDay(s.Time[days.Last[i]]) < day; i++ {
		b := days.Bar(i)
		b.Time, b.Factor = s.Time[days.Last[i]], s.FactorAt(int(days.Last[i]))
		appendDay(&e, b)
	}
	out.Earlier = &e
	return out
}

func appendDay(e *Earlier, b Bar) {
	e.Time, e.Open, e.High, e.Low, e.Close = append(e.Time, b.Time), append(e.Open, b.Open), append(e.High, b.High), append(e.Low, b.Low), append(e.Close, b.Close)
	e.Volume, e.Amount, e.Factor = append(e.Volume, b.Volume), append(e.Amount, b.Amount), append(e.Factor, b.Factor)
}

// wholeDays returns the daily bars that intraday ones have closed, in their own prices.
func (s *Series) wholeDays() (days Resampled) {
	if r, err := bar.NewResampler(s.Info, Day); err == nil {
		r.Run(s.Columns, &days)
	}
	return days
}

// JoinsDaily reports whether intraday bars that are read under o are given their daily ones.
func (o Options) JoinsDaily() bool {
	return !o.AsWritten && filepath.Base(o.Daily) != "none" && slices.ContainsFunc(o.Levels, func(p Period) bool { return p >= Day })
}

// forDaily returns o without what is true only of the intraday bars.
func (o Options) forDaily() Options {
	o.Daily, o.Levels, o.Period, o.Label, o.Columns, o.Sheet, o.NightDates = "", nil, 0, "", nil, "", ""
	o.Adjusted, o.Kinds, o.From, o.Progress, o.Extra = UnknownAdjustment, nil, "", nil, nil
	if strings.Contains(o.DateFormat, "%") {
		o.DateFormat = ""
	}
	return o
}

// dailyFinder returns the daily bars of the symbol of s, or nil if it has none.
type dailyFinder func(s *Series) (*Series, error)

// withDaily makes each of the intraday series of s come with its daily bars: those of data.daily, or else
// those that own finds, which may be nil.
func (s *Source) withDaily(o Options, own dailyFinder) (_ *Source, err error) {
	if !o.JoinsDaily() || o.Daily == "" && own == nil {
		return s, nil
	}
	list := s.contents.find
	if o.Daily != "" {
		if own, err = statedDaily(o); err != nil {
			return nil, err
		}
	}
	s.contents.find = func(report progress) []part {
		parts := slices.Clone(list(report))
		for i, p := range parts {
			parts[i].read = func(report progress) ([]*Series, error) {
				all, err := p.read(report)
				all = slices.Clone(all)
				for k := 0; k < len(all) && err == nil; k++ {
					all[k], err = own.join(all[k])
				}
				return all, err
			}
		}
		return parts
	}
	return s, nil
}

func (find dailyFinder) join(s *Series) (*Series, error) {
	if !s.Period.Intraday() {
		return s, nil
	}
	switch daily, err := find(s); {
	case errors.Is(err, ErrOutsideSpan), errors.Is(err, ErrNoBars), err == nil && daily == nil:
		out := *s
		out.Findings = slices.Clip(s.Findings)
		out.addFinding(KindDaily, Note, msg.New("no daily bars of %s were found, so its daily chart starts with the %s bars", s.Symbol, s.Period))
		return &out, nil
	case err != nil:
		return nil, err
	default:
		return s.WithDaily(daily)
	}
}

// statedDaily opens data.daily.
func statedDaily(o Options) (dailyFinder, error) {
	path, o := o.Daily, o.forDaily()
	find, err := dailyAt(path, o)
	if err != nil || o.Actions == "" {
		return find, err
	}
	// The table of actions is for the intraday bars. The daily ones may be adjusted already.
	o.Actions = ""
	asTheyAre, err := dailyAt(path, o)
	return func(s *Series) (*Series, error) {
		daily, err := find(s)
		if err != nil || daily != nil && !s.overlap(daily).quotedAlike() {
			return asTheyAre(s)
		}
		return daily, nil
	}, err
}

func dailyAt(path string, o Options) (dailyFinder, error) {
	source, err := Open(path, o)
	if err != nil {
		return nil, &setting.Error{Key: "data.daily", Cause: err}
	}
	return func(s *Series) (*Series, error) {
		source.list(nil)
		all := source.contents.all
		if len(all) == 1 && (!market.IsStockCode(all[0].symbol) || !market.IsStockCode(s.Symbol)) { // its name may be only its file's
			return source.Only(nil)
		}
		if slices.ContainsFunc(source.contents.byCode[market.SymbolCode(s.Symbol)], func(p part) bool { return market.SameSymbol(p.symbol, s.Symbol) }) {
			return source.Series(s.Symbol)
		}
		if o.Untraded {
			return nil, nil
		}
		return nil, setting.Invalid("data.daily", "%s has no bars of %s; add them, or remove this key", path, s.Symbol)
	}, nil
}

// daily finds the file in lday beside that of some intraday bars.
func (f *tdxFolder) daily(facts *Facts, o Options) dailyFinder {
	r := &reader{options: o.forDaily(), open: f.read, facts: facts}
	return func(s *Series) (*Series, error) {
		name := filepath.Join(s.File, "..", "..", "lday", strings.TrimSuffix(filepath.Base(s.File), filepath.Ext(s.File))+".day")
		if first, _, _ := f.span(name); first == 0 {
			if info, err := os.Stat(name); err != nil || info.Size() == 0 {
				return nil, nil //nolint:nilerr // there are none
			}
		}
		tables, err := r.tables([]string{name}, nil)
		if err != nil {
			return nil, err
		}
		return firstOf(r.series(name, tables))
	}
}

// daily finds the store's own daily series.
func (r *storeReader) daily(s *Series) (*Series, error) {
	entry := r.series[seriesKey{Day, market.Key(s.Symbol)}]
	if entry == nil {
		return nil, nil
	}
	return firstOf(r.read(entry, r.options.forDaily()))
}

func firstOf(all []*Series, err error) (*Series, error) {
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// EarlierDays finds the days before the first bars of a feed: in data.daily, or else in the TongDaXin folder or
// store that data.path names. It opens those once, and reads each symbol once. Its zero value is ready.
type EarlierDays struct {
	finders map[dailyUse]dailyFinder
	found   map[string]*Earlier // by symbol
}

// dailyUse is what may differ between the options of one feed's symbols.
type dailyUse struct {
	market   string
	untraded bool
}

// Before returns the days before some bars, or nil if there are none.
func (e *EarlierDays) Before(sample *Series, o Options) (_ *Earlier, err error) {
	if found, met := e.found[sample.Symbol]; met || !o.JoinsDaily() || !sample.Period.Intraday() {
		return found, nil
	}
	if o.Daily == "" {
		if !IsStore(o.Path) && vipdocOf(o.Path) == o.Path && filepath.Base(o.Path) != "vipdoc" {
			return nil, nil
		}
		o.Daily, o.Untraded = o.Path, true
	}
	if o.Symbol = ""; e.found == nil {
		e.finders, e.found = map[dailyUse]dailyFinder{}, map[string]*Earlier{}
	}
	use := dailyUse{o.Market, o.Untraded}
	if e.finders[use] == nil {
		if e.finders[use], err = statedDaily(o); err != nil {
			delete(e.finders, use)
			return nil, err
		}
	}
	// Only the first bar is sure to have a Factor of 1, and a stream cannot leave bars out.
	j := junction{Series: sample.Slice(0, 1)}
	j.Findings = nil
	if j.daily, err = e.finders[use](sample); err == nil && j.daily != nil && (j.daily.Period == Day || o.Daily != o.Path) {
		err = j.addEarlier()
	}
	if err == nil {
		e.found[sample.Symbol] = j.Earlier
	}
	return j.Earlier, err
}

// unitOf returns the power of ten that turns the daily file's volume or amount into the intraday file's.
func unitOf(ratios []float64) float64 {
	if ratios = slices.DeleteFunc(ratios, func(x float64) bool { return !(x > 0) || math.IsInf(x, 0) }); len(ratios) == 0 {
		return 1
	}
	return math.Pow10(int(math.Round(math.Log10(median(ratios)))))
}
