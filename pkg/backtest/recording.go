package backtest

import (
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/formula"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Confirm is the stage of its life at which a point or a stroke's end fires.
type Confirm string

// The stages, from the earliest and least sure to the latest.
const (
	ConfirmFractal Confirm = "fractal" // when first seen
	ConfirmStroke  Confirm = "stroke"  // when the next leg has formed
	ConfirmFinal   Confirm = "final"   // when it can no longer change
)

// PointsOn names the legs whose buy and sell points fire.
type PointsOn string

// The legs that points are found on.
const (
	OnStroke  PointsOn = "stroke"
	OnSegment PointsOn = "segment"
)

// Recording is everything but the strategy that decides which signals bars give.
type Recording struct {
	Structure structure.Rules
	// Levels are the bar periods to draw, the trigger level first. None means the data's own.
	Levels   []data.Period
	PointsOn PointsOn
	Confirm  Confirm
	// ATRPeriod is the length behind Signal.ATR, or 0 to leave that NaN.
	ATRPeriod int
	// Params are numbers that a strategy reads by name, so that a sweep can vary them: see [Past.Param].
	Params map[string]float64 `json:",omitempty"`
	// Market gives the rules and tables that [Inputs] go by. Nil is the plain market.
	Market *Market `json:"-"`
	// WithoutColumns has rules compiled without the conditions that read the user's columns, to show
	// whether an edge needs them.
	WithoutColumns bool `json:"-"`
	// Exits are the levels that rules give, which are worked out with the signals: see [Exits.ExitRules].
	Exits ExitRules `json:",omitzero"`
	// Formula is the TongDaXin formula whose outputs rules may read, or nil.
	Formula *formula.Source `json:",omitempty"`
	// OnEvents, if set, is given the chart's events, the ends of legs included, for callers that draw or
	// study it. It is called once the strategy has decided on their bars, and must not keep the slice.
	// A state saved with it set can be restored only with it set.
	OnEvents func([]structure.Event) `json:"-"`
	// OwnRefs says that no Signal.Ref will be stored, or set beside those of another recording. Then only as much
	// of the chart is drawn as the strategy reads, which numbers its points differently.
	OwnRefs bool `json:"-"`

	pointsOnly bool  // OnEvents needs no ends of legs
	noBreaks   bool  // nor does it or anything else need a break
	askFrom    int32 // the first bar on which the strategy is asked: see [TraceLastBar]
	finalChart bool  // see [Setup.RecordFinalChart]
}

// DefaultRecording draws the lessons preset on one level, and fires stroke points when first seen.
func DefaultRecording() Recording {
	return Recording{Structure: structure.DefaultRules(), PointsOn: OnStroke, Confirm: ConfirmFractal}
}

// Validate returns an error that names the first impossible setting.
func (r Recording) Validate() error {
	if err := r.Structure.Validate(); err != nil {
		return err
	}
	if err := structure.CheckLevels(r.Levels); err != nil {
		return err
	}
	if err := setting.OneOf("strategy.points_on", string(r.PointsOn), []string{"stroke", "segment"}); err != nil {
		return err
	}
	if r.ATRPeriod < 0 {
		return setting.Invalid("strategy.atr_period", "%d is not a number of bars", r.ATRPeriod)
	}
	return setting.OneOf("strategy.confirm", string(r.Confirm), []string{"fractal", "stroke", "final"})
}
