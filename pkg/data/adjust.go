package data

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/snapshot"
)

// The kinds of [Finding] about adjustment.
const (
	KindAdjustment      = "adjustment"        // what was applied, or why a column was not
	KindSuspectPreClose = "suspect-pre-close" // a pre_close above the previous close
	KindUnadjusted      = "unadjusted"        // a stock with nothing to show its ex-rights days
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
	actions  []action // nil without data.actions
	state    adjusterState
}

type adjusterState struct {
	Started         bool
	Day             int64
	Close           float64 // raw
	Factor          float64
	Vendor          float64 // the AdjFactor in force; 0 before the first
	Steps, Suspects int
}

// NewAdjuster returns an Adjuster for the bars that info describes.
func NewAdjuster(info Info, o Options) (*Adjuster, error) {
	a := &Adjuster{info: info, adjusted: o.AdjustmentOf(info), state: adjusterState{Factor: 1}}
	if err := o.validateCalendar(); err != nil {
		return nil, err
	}
	if o.Actions == "" {
		return a, nil
	}
	if a.adjusted.applied() {
		return nil, setting.Invalid("data.actions", "the prices are already adjusted (data.adjusted: %s), so the actions would count twice; use unadjusted prices, or remove this key", a.adjusted)
	}
	var err error
	if a.actions, err = loadActions(o.Actions, info.Symbol); err != nil {
		return nil, &setting.Error{Key: "data.actions", Cause: err}
	}
	return a, nil
}

// applied reports whether the prices in the file have been adjusted.
func (a Adjustment) applied() bool { return a == ForwardAdjusted || a == BackwardAdjusted }

// Push takes the next bar as its file holds it, and returns it in raw prices with its Factor. After
// an error the Adjuster is unchanged.
func (a *Adjuster) Push(b Bar) (Bar, error) {
	s, day := a.state, a.info.day(b.Time)
	step, err := 1.0, error(nil)
	switch {
	case a.actions != nil:
		if s.Started && day > s.Day {
			step, err = a.actionStep(day)
		}
	case b.AdjFactor > 0 || s.Vendor > 0:
		step, err = a.vendorStep(&s, &b)
	case s.Started && day != s.Day && a.trustsPreClose() && b.PreClose > 0 && s.Close > 0:
		if step = s.Close / b.PreClose; step < 1-stepTolerance {
			s.Suspects++
		}
		if step < 1+stepTolerance {
			step = 1
		}
	}
	if err != nil {
		return b, err
	}
	if step != 1 {
		s.Factor *= step
		s.Steps++
	}
	if !s.isSound() {
		return b, msg.Errorf("the adjustment factor at %s is beyond any that could be real; check the close, pre_close and adj_factor up to that bar", a.info.FormatTime(b.Time))
	}
	s.Started, s.Day, s.Close, b.Factor = true, day, b.Close, s.Factor
	a.state = s
	return b, nil
}

// trustsPreClose reports whether a PreClose below the last close means an ex-rights day. In futures
// files it is often the settlement price.
func (a *Adjuster) trustsPreClose() bool {
	c := a.info.Calendar.orPlain()
	return !a.adjusted.applied() && (c.market == "plain" || c.listsShares())
}

func (c *Calendar) listsShares() bool { return c.isAShare() || c.market == "us-stock" }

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
	if a.adjusted.applied() {
		b.mapPrices(func(p float64) float64 { return p / s.Vendor })
		// Vendors that scale prices by a factor scale volume against it, unless the amount shows otherwise.
		if mean := b.Amount / b.Volume; !(b.Low <= mean && mean <= b.High) {
			b.Volume *= s.Vendor
		}
	}
	return step, nil
}

func (b *Bar) mapPrices(f func(float64) float64) {
	b.Open, b.High, b.Low, b.Close = f(b.Open), f(b.High), f(b.Low), f(b.Close)
	b.PreClose, b.LimitUp, b.LimitDown = f(b.PreClose), f(b.LimitUp), f(b.LimitDown)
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

// Adjusted returns b in adjusted prices, with a Factor of 1. Volume and amount stay as traded.
func (b Bar) Adjusted() Bar {
	if factor := b.Factor; factor != 1 && factor != 0 {
		b.mapPrices(func(p float64) float64 { return p * factor })
	}
	b.Factor = 1
	return b
}

// Adjusted returns the bars in backward ratio-adjusted prices (等比后复权), without a Factor. Volume
// and amount stay as traded. Nothing is copied if no price changes.
func (s *Series) Adjusted() Columns {
	c := s.Columns
	if c.Factor = nil; !slices.ContainsFunc(s.Factor, func(f float64) bool { return f != 1 }) {
		return c
	}
	for _, column := range c.prices() {
		*column = slices.Clone(*column)
		for i := range *column {
			(*column)[i] *= s.Factor[i]
		}
	}
	return c
}

func (c *Columns) prices() [7]*[]float64 {
	return [...]*[]float64{&c.Open, &c.High, &c.Low, &c.Close, &c.PreClose, &c.LimitUp, &c.LimitDown}
}

// Adjust returns s in raw prices, with the Factor that makes them backward ratio-adjusted, and with
// findings that say what was done. Factor stays nil if nothing relates the two. It never changes s,
// and returns a series that already has a Factor as it is.
func Adjust(s *Series, o Options) (*Series, error) {
	if s.Factor != nil {
		return s, nil
	}
	a, err := NewAdjuster(s.Info, o)
	if err != nil {
		return nil, err
	}
	out := *s
	out.Findings = slices.Clone(s.Findings)
	if s.Adjustment != "" && s.Adjustment != a.adjusted {
		out.addFinding(KindLayout, Warning, msg.New("data.adjusted is %s, and was followed, but the file says that it is %s", a.adjusted, s.Adjustment))
	}
	source := a.chooseSource(&out)
	if source != "" {
		if err := a.run(s, &out, source); err != nil {
			return nil, err
		}
	}
	if source == fromActions {
		out.checkActions()
	}
	a.describe(&out, source)
	return &out, nil
}

// Where the steps of a series come from.
const (
	fromActions  = "data.actions"
	fromFactor   = "adj_factor"
	fromPreClose = "pre_close"
)

// run pushes the bars of in through a, and writes what comes back to out.
func (a *Adjuster) run(in, out *Series, source string) error {
	out.Factor = make([]float64, in.Len())
	undo := source == fromFactor && a.adjusted.applied()
	if undo {
		for _, column := range out.prices() {
			*column = slices.Clone(*column)
		}
		out.Volume = slices.Clone(in.Volume)
		a.state.Vendor = in.AdjFactor[slices.IndexFunc(in.AdjFactor, isPositive)] // covers leading gaps
	}
	days, suspect := in.splitDays(), -1
	for i := range out.Factor {
		if start := days[0]; i == start.bar {
			if days = days[1:]; i > 0 && source == fromPreClose && in.PreClose[i] == in.Close[i-1] {
				a.state.Day, a.state.Close, out.Factor[i] = start.day, in.Close[i], a.state.Factor // and on an ordinary day
				continue
			}
		} else if !undo && (source != fromFactor || in.AdjFactor[i] == in.AdjFactor[i-1]) {
			a.state.Close, out.Factor[i] = in.Close[i], a.state.Factor // all that Push would do within a day
			continue
		}
		b := in.Bar(i)
		if source != fromFactor {
			b.AdjFactor = math.NaN()
		}
		b, err := a.Push(b)
		if err != nil {
			return err
		}
		if out.Factor[i] = b.Factor; suspect < 0 && a.state.Suspects > 0 {
			suspect = i
		}
		if undo {
			out.setPrices(i, &b)
		}
	}
	if suspect >= 0 {
		out.Findings = append(out.Findings, in.findingAt(suspect, KindSuspectPreClose, Warning, a.state.Suspects, msg.New(
			"days whose pre_close is above the previous close, and was not applied: %d, first %s (%v after %v); a row may be missing before each",
			a.state.Suspects, in.FormatTime(in.Time[suspect]), in.PreClose[suspect], in.Close[suspect-1])))
	}
	return nil
}

func isPositive(v float64) bool { return v > 0 }

func (s *Series) findingAt(i int, kind string, severity Severity, count int, detail msg.Text) Finding {
	return Finding{Kind: kind, Severity: severity, Line: s.Line(i), Count: count, Time: s.Time[i], Detail: detail}
}

// setPrices overwrites the prices and volume of row i.
func (c *Columns) setPrices(i int, b *Bar) {
	columns := c.prices()
	for k, price := range [...]float64{b.Open, b.High, b.Low, b.Close, b.PreClose, b.LimitUp, b.LimitDown} {
		if *columns[k] != nil {
			(*columns[k])[i] = price
		}
	}
	c.Volume[i] = b.Volume
}
