package data

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/snapshot"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// The kinds of [Finding] about adjustment.
const (
	KindAdjustment      = "adjustment"        // what was applied, or why a column was not
	KindSuspectPreClose = "suspect-pre-close" // a pre_close that the bar does not trade around
	KindUnadjusted      = "unadjusted"        // a stock with nothing to show its ex-rights days
	KindUncovered       = "uncovered"         // Count bars from Time on lie outside the days that the table of actions covers
	KindForwardAdjusted = "forward-adjusted"  // price levels that depend on later events
)

// stepTolerance is the least relative change that is a step, and not a vendor's rounding.
const stepTolerance = 2e-5

const adjusterFormat = 1

// Adjuster is [Adjust] for bars that arrive one at a time. It uses the first of these that it has:
// data.actions, the bars' AdjFactor, their PreClose.
type Adjuster struct {
	info     Info
	adjusted Adjustment
	actions  []Action // nil without a table
	listed   []Action // by the market's table, where that is not complete enough to give the steps
	table    *Actions
	ownTable bool    // it is the market's, and not data.actions
	refuted  []int64 // days whose actions were passed over
	stepped  []int   // the bars of a whole file on which the factor changed
	state    adjusterState

	tick      float64 // of a share or a fund; otherwise 0
	limits    market.Dated[market.Limit]
	wholeFile bool // Adjust has looked at every bar
	rawVolume bool // the vendor is known to have left it alone
}

type adjusterState struct {
	Started         bool
	Day             int64
	Close           float64 // raw
	Factor          float64
	Vendor          float64 // the AdjFactor in force; 0 before the first
	Steps, Suspects int
	ScalesVolume    bool // as the last bar that could tell showed
}

// NewAdjuster returns an Adjuster for the bars that info describes.
func NewAdjuster(info Info, o Options) (*Adjuster, error) {
	if err := o.validateCalendar(); err != nil {
		return nil, err
	}
	return newAdjuster(info, o)
}

func newAdjuster(info Info, o Options) (*Adjuster, error) {
	a := &Adjuster{info: info, adjusted: o.AdjustmentOf(info), state: adjusterState{Factor: 1}}
	rules := info.QuoteRules()
	a.tick, a.limits = rules.Tick.Float64(), rules.Limits
	if o.Actions == "" {
		return a, nil
	}
	if a.adjusted.Applied() {
		return nil, setting.Invalid("data.actions", "the prices are already adjusted (data.adjusted: %s), so the actions would count twice; use unadjusted prices, or remove this key", a.adjusted)
	}
	file, err := loadActions(o.Actions)
	if err != nil {
		return nil, &setting.Error{Key: "data.actions", Cause: err}
	}
	a.use(&file.Actions)
	return a, nil
}

func (a *Adjuster) use(table *Actions) {
	a.table = table
	a.actions, _ = table.of(a.info.Symbol)
}

// Push takes the next bar as its file holds it, and returns it in raw prices with its Factor,
// Dividend and Shares. After an error the Adjuster is unchanged.
func (a *Adjuster) Push(b Bar) (Bar, error) {
	s, day := a.state, int64(a.info.TradingDay(b.Time))
	step, err := 1.0, error(nil)
	b.Dividend, b.Shares = 0, 0
	switch {
	case a.actions != nil:
		if s.Started && day > s.Day {
			step, b.Dividend, b.Shares, err = a.actionStep(day, b.Open)
		}
	case b.AdjFactor > 0 || s.Vendor > 0:
		step, err = a.vendorStep(&s, &b)
	case s.Started && day != s.Day && a.trustsPreClose() && b.PreClose > 0 && s.Close > 0:
		step = a.preCloseStep(&s, &b, day)
	}
	if err != nil {
		return b, err
	}
	if step != 1 {
		if s.Factor, s.Steps = s.Factor*step, s.Steps+1; a.actions == nil {
			b.Shares, b.Dividend = a.partsOf(step, day)
		}
	}
	if !s.isSound() {
		return b, msg.Errorf("the adjustment factor at %s is beyond any that could be real; check the close, pre_close and adj_factor up to that bar", a.info.FormatTime(b.Time))
	}
	s.Started, s.Day, s.Close, b.Factor = true, day, b.Close, s.Factor
	a.state = s
	return b, nil
}

// preCloseStep returns the step to a PreClose that the bar trades around, and counts one that it does not.
func (a *Adjuster) preCloseStep(s *adjusterState, b *Bar, day int64) float64 {
	step := s.Close / b.PreClose
	if math.Abs(step-1) <= stepTolerance {
		return 1
	}
	const usualLimit, widestLimit = 0.105, 0.31
	fromStated, fromClose := math.Abs(b.Open/b.PreClose-1), math.Abs(b.Open/s.Close-1)
	// A dividend can be smaller than a night's move. A small rise is more often a row that the file lacks.
	lacksRow := step > 1/(1+usualLimit) && hasWeekday(s.Day+1, day)
	if fromStated > fromClose && (step < 1 || fromStated > widestLimit) || step < 1 && lacksRow {
		s.Suspects++
		return 1
	}
	return step
}

// hasWeekday reports whether there is a weekday from one day up to another.
func hasWeekday(from, to int64) bool {
	return to-from > 2 || from < to && (zone.Weekday(from)%6 != 0 || zone.Weekday(to-1)%6 != 0)
}

// trustsPreClose reports whether a PreClose below the last close means an ex-rights day. In futures
// files it is often the settlement price.
func (a *Adjuster) trustsPreClose() bool {
	c := a.info.Calendar
	return !a.adjusted.Applied() && (c.Market() == "plain" || c.ListsShares())
}

// vendorStep returns the change in AdjFactor, and takes the factor out of prices that hold it.
func (a *Adjuster) vendorStep(s *adjusterState, b *Bar) (float64, error) {
	step := 1.0
	if s.Vendor == 0 {
		s.Vendor = b.AdjFactor
	} else if b.AdjFactor > 0 && math.Abs(b.AdjFactor/s.Vendor-1) > stepTolerance {
		if a.adjusted == UnknownAdjustment {
			return 0, setting.Invalid("data.adjusted", "adj_factor changes at %s, and nothing says whether the prices already include it; set none, forward or backward", a.info.FormatTime(b.Time))
		}
		step, s.Vendor = b.AdjFactor/s.Vendor, b.AdjFactor
	}
	if a.adjusted == ForwardAdjusted && s.Vendor > 1.001 && !a.wholeFile {
		return 0, setting.Invalid("data.adjusted", "the prices are forward-adjusted and adj_factor is the backward one, so only the whole file gives the quoted prices; feed unadjusted ones")
	}
	if a.adjusted.Applied() {
		a.undo(s, b)
	}
	// The exchange's reference price lies on a tick, which takes the vendor's rounding out of the step.
	if step != 1 && s.Started && a.info.Calendar.IsAShare() && s.Close == nearestTick(s.Close, a.tick) && a.info.Quoting.Error(s.Factor, a.tick) == 0 {
		step = s.Close / nearestTick(s.Close/step, a.tick)
	}
	return step, nil
}

// undo gives a bar the prices and the volume that were quoted, from those at the vendor's level.
func (a *Adjuster) undo(s *adjusterState, b *Bar) {
	// Some vendors scale the volume against the prices, so that amount ÷ volume is the adjusted price.
	scaled, level := !a.rawVolume, s.Vendor
	if mean := b.Amount / b.Volume; mean > 0 && b.Volume > 0 {
		// Near a level of 1 both readings lie within the bar, and earlier bars know better than its close.
		within := func(price float64) bool { return b.Low <= price && price <= b.High }
		if within(mean) != within(mean*level) {
			s.ScalesVolume = within(mean)
		} else if !within(mean) {
			s.ScalesVolume = math.Abs(math.Log(mean/b.Close)) < math.Abs(math.Log(mean*level/b.Close))
		}
		scaled = scaled && s.ScalesVolume
	}
	if scaled && a.tick > 0 {
		b.Volume = math.Round(b.Volume * level)
	} else if scaled {
		b.Volume *= level
	}
	b.MapPrices(func(p float64) float64 { return nearestTick(p/level, a.tick) })
}

// MarshalBinary saves a's state.
func (a *Adjuster) MarshalBinary() ([]byte, error) {
	return snapshot.Seal("adjuster", adjusterFormat, a.rules(), a.state)
}

// UnmarshalBinary restores a saved state. The file of actions may have gained later ones since.
func (a *Adjuster) UnmarshalBinary(saved []byte) error {
	var state adjusterState
	if err := snapshot.Open(saved, "adjuster", adjusterFormat, a.rules(), &state); err != nil {
		return err
	}
	if !state.isSound() {
		return snapshot.Unsound("adjuster")
	}
	a.state = state
	return nil
}

func (s *adjusterState) isSound() bool {
	return isFactor(s.Factor) && (s.Vendor == 0 || isFactor(s.Vendor)) && s.Steps >= 0 && s.Suspects >= 0
}

// isFactor is true of far more than could be real, and false of what would overflow a price.
func isFactor(x float64) bool { return x >= 1e-100 && x <= 1e100 }

func (a *Adjuster) rules() string {
	if a.actions != nil {
		return "actions"
	}
	return string(a.adjusted)
}

// Adjust returns s in raw prices, with the Factor that makes them backward ratio-adjusted, and with
// findings that say what was done. Factor stays nil if nothing relates the two. It never changes s,
// and returns a series that already has a Factor as it is.
func Adjust(s *Series, o Options) (*Series, error) {
	if err := o.validateCalendar(); err != nil {
		return nil, err
	}
	return adjust(s, o, &Actions{})
}

// adjust is [Adjust] in a market that has its own table, which data.actions overrules.
func adjust(s *Series, o Options, own *Actions) (*Series, error) {
	if s.Factor != nil {
		return s, nil
	}
	a, err := newAdjuster(s.Info, o)
	if err != nil {
		return nil, err
	}
	if a.table == nil && own.serves(s, o) {
		a.use(own)
		a.ownTable = true
	} else if a.table == nil {
		a.listed, _ = own.of(s.Symbol)
	}
	out := *s
	out.Findings = slices.Clone(s.Findings)
	if s.Adjustment != "" && s.Adjustment != a.adjusted {
		out.addFinding(KindLayout, Warning, msg.New("data.adjusted is %s, and was followed, but the file says that it is %s", a.adjusted, s.Adjustment))
	}
	source, err := a.chooseSource(&out)
	if err == nil && source != "" {
		err = a.run(new(out), &out, source)
	}
	if err != nil {
		return nil, err
	}
	if source == fromActions {
		out.checkActions(a.stepped)
		a.describeRefuted(&out)
	}
	a.describe(&out, source, own.advice)
	return &out, nil
}

// ForStream returns the first bars of a stream with the Info that its [Adjuster] and its account need.
// It refuses prices whose quotes only the whole file would give back.
func ForStream(sample *Series, o Options) (*Series, error) {
	a, err := NewAdjuster(sample.Info, o)
	if err != nil {
		return nil, err
	}
	stated, out, tried := a.adjusted, *sample, *sample
	tried.Findings, out.TradeFrom = nil, o.tradeFrom(&sample.Info)
	source, err := a.chooseSource(&tried)
	if err == nil && (a.rawVolume || source == fromAmount || tried.Quoting.Distorted) {
		err = msg.Errorf("the prices of %s are adjusted, and only a whole file gives the quoted ones back; feed unadjusted prices", sample.Symbol)
	}
	if out.Quoting = tried.Quoting; source == fromFactor && a.adjusted.Applied() {
		out.Quoting = Quoting{Rounding: a.fit(sample).rounding, Level: sample.AdjFactor[slices.IndexFunc(sample.AdjFactor, isPositive)]}
	}
	if stated == UnknownAdjustment && a.adjusted != stated {
		out.Adjustment = a.adjusted
	}
	if err == nil && out.Earlier == nil {
		out.Earlier, err = new(EarlierDays).Before(&out, o)
	}
	return &out, err
}

// Where the steps of a series come from.
const (
	fromActions  = "data.actions"
	fromFactor   = "adj_factor"
	fromPreClose = "pre_close"
	fromAmount   = "amount ÷ volume"
)

// run pushes the bars of in through a, and writes what comes back to out.
func (a *Adjuster) run(in, out *Series, source string) error {
	out.Factor = in.loan.Numbers(in.Len())
	a.wholeFile, a.rawVolume = true, a.rawVolume || source == fromAmount
	byFactor := source == fromFactor || source == fromAmount
	undo := byFactor && a.adjusted.Applied()
	if undo {
		for _, column := range out.Prices() {
			*column = slices.Clone(*column)
		}
		out.Volume = slices.Clone(in.Volume)
		a.state.Vendor = in.AdjFactor[slices.IndexFunc(in.AdjFactor, isPositive)] // covers leading gaps
		out.Quoting = Quoting{Rounding: a.fit(in).rounding, Level: a.state.Vendor}
		a.info.Quoting = out.Quoting
	}
	var days []bar.DayStart
	if source != fromActions {
		var done func()
		days, done = in.borrowDays()
		defer done()
	}
	suspect := -1
	for i := 0; i < len(out.Factor); i++ {
		if source == fromActions {
			if i = a.coast(in, out.Factor, i); i == len(out.Factor) {
				break
			}
		} else if start := days[0]; i == start.Bar {
			if days = days[1:]; i > 0 && source == fromPreClose && in.PreClose[i] == in.Close[i-1] {
				a.state.Day, a.state.Close, out.Factor[i] = start.Day, in.Close[i], a.state.Factor // and on an ordinary day
				continue
			}
		} else if !undo && (source != fromFactor || in.AdjFactor[i] == in.AdjFactor[i-1]) {
			a.state.Close, out.Factor[i] = in.Close[i], a.state.Factor // all that Push would do within a day
			continue
		}
		b := in.Bar(i)
		if !byFactor {
			b.AdjFactor = math.NaN()
		}
		b, err := a.Push(b)
		if err != nil {
			return err
		}
		if i > 0 && b.Factor != out.Factor[i-1] {
			a.stepped = append(a.stepped, i)
		}
		if out.Factor[i] = b.Factor; suspect < 0 && a.state.Suspects > 0 {
			suspect = i
		}
		in.setSparse(&out.Dividend, i, b.Dividend)
		in.setSparse(&out.Shares, i, b.Shares)
		if undo {
			out.SetPrices(i, &b)
		}
	}
	if suspect >= 0 {
		out.Findings = append(out.Findings, in.findingAt(suspect, KindSuspectPreClose, Warning, a.state.Suspects, msg.New(
			"days whose pre_close is not the previous close, and marks no ex-rights day: %d, first %s (%v after %v); it is wrong, or a row is missing before it",
			a.state.Suspects, in.FormatTime(in.Time[suspect]), in.PreClose[suspect], in.Close[suspect-1])))
	}
	return nil
}

// setSparse puts a positive value in a column for the bars of s, which stays nil until it has one.
func (s *Series) setSparse(column *[]float64, bar int, value float64) {
	if !isPositive(value) {
		return
	}
	if *column == nil {
		*column = s.loan.Numbers(s.Len())
		clear(*column)
	}
	(*column)[bar] = value
}

func isPositive(v float64) bool { return v > 0 }

func (s *Series) findingAt(i int, kind string, severity Severity, count int, detail msg.Text) Finding {
	return Finding{Kind: kind, Severity: severity, Line: s.Line(i), Count: count, Time: s.Time[i], Detail: detail}
}
