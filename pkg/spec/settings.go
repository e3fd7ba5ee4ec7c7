package spec

import (
	"cmp"

	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/backtest/rules"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// version is that of the spec format.
const version = 1

// The keys that the reader itself acts on.
const (
	versionKey = "version"
	presetKey  = "preset"
	pathKey    = "data.path"
	sweepKey   = "sweep"
)

// Settings is everything that a spec can say. A json tag names a key, and a key tag gives its [Traits].
type Settings struct {
	Version int    `json:"version" key:"given,free,fixed"`
	Preset  string `json:"preset" key:"strategy,free"` // one of [Presets], or the path of another spec
	Lang    string `json:"lang,omitempty" key:"given,free,fixed" choices:"en,zh"`

	Data      data.Options           `json:"data"`
	Structure structure.Rules        `json:"structure" key:"strategy"`
	Levels    []data.Period          `json:"levels" key:"strategy"` // the first is the trigger level; none means the data's own period
	Strategy  Strategy               `json:"strategy" key:"strategy"`
	Params    map[string]rules.Param `json:"params" key:"strategy"` // numbers that rules use by name

	Market    backtest.Market    `json:"market"`
	Account   backtest.Sizing    `json:"account"`
	Execution backtest.Execution `json:"execution"`
	Risk      []backtest.Control `json:"risk" key:"strategy"`

	Validation Validation          `json:"validation" key:"free,fixed"`
	Sweep      map[string][]string `json:"sweep" key:"given,free,fixed"` // the values to try for each dotted key
}

// Strategy is the strategy section: the rules that give signals, and how a position ends.
type Strategy struct {
	PointsOn backtest.PointsOn `json:"points_on" choices:"stroke,segment"`
	Confirm  backtest.Confirm  `json:"confirm" choices:"fractal,stroke,final"`
	Formula  string            `json:"formula,omitempty" key:"file"` // a TongDaXin formula, whose outputs rules may read
	rules.Source
	backtest.Exits
}

func defaults() Settings {
	recording, trading := backtest.DefaultRecording(), backtest.DefaultConfig()
	return Settings{
		Version:    version,
		Data:       data.DefaultOptions(),
		Structure:  structure.DefaultRules(),
		Strategy:   Strategy{PointsOn: recording.PointsOn, Confirm: recording.Confirm, Exits: trading.Exits},
		Market:     trading.Market,
		Account:    trading.Sizing,
		Execution:  trading.Execution,
		Validation: Validation{Seed: 1},
	}
}

func (s *Spec) validate() error {
	if s.Version != version {
		return &setting.Error{Key: versionKey, Cause: wrongVersion(s.Version)}
	}
	for _, check := range []func() error{
		s.loadFormula, s.refuseSlips, s.account().Validate, s.DataOptions().Validate, s.Recording().Validate, s.Validation.Validate, s.validateSweep,
		func() error { return rules.CheckParams(s.Recording()) },
	} {
		if err := check(); err != nil {
			return err
		}
	}
	if s.Strategy.Source == (rules.Source{}) && s.Strategy.ExitRules() == (backtest.ExitRules{}) {
		return nil
	}
	_, err := s.NewStrategy()
	return cmp.Or(err, s.Strategy.Check(s.Account))
}

func (s *Spec) validateSweep() error {
	for _, at := range settingsSchema().slots(s.root()) {
		if at.key != sweepKey {
			continue
		}
		if len(s.Sweep[at.entry]) == 0 || within(at.entry, sweepKey) {
			return setting.Invalid(at.name(), "give a key of another section and the values to try, as in structure.stroke.length: [old, new]")
		}
		for _, value := range s.Sweep[at.entry] {
			if _, err := parseSets([]string{at.entry + "=" + value}); err != nil {
				return &setting.Error{Key: at.name(), Cause: causeOf(err)}
			}
		}
	}
	return nil
}

// DataOptions returns the data section, with the market and symbol that choose the calendar.
func (s *Spec) DataOptions() data.Options {
	options := s.Data
	options.Market, options.Symbol = s.Market.Preset, s.Market.Symbol
	options.UnitsAsWritten, options.Untraded = s.Market.VolumeUnit != nil, options.Untraded || s.Market.TradeOn != ""
	return options
}

// Recording returns the settings under which signals are recorded.
func (s *Spec) Recording() backtest.Recording {
	var params map[string]float64
	if len(s.Params) > 0 {
		params = map[string]float64{}
	}
	for name, x := range s.Params {
		params[name] = float64(x)
	}
	return backtest.Recording{
		Market:         new(s.Market),
		WithoutColumns: s.withoutColumns,
		Params:         params,
		Structure:      s.Structure,
		Levels:         s.Levels,
		PointsOn:       s.Strategy.PointsOn,
		Confirm:        s.Strategy.Confirm,
		ATRPeriod:      s.account().ATRPeriod(),
		Exits:          s.Strategy.ExitRules(),
		Formula:        s.formula.source,
	}
}

// Trading returns the settings under which signals are traded.
func (s *Spec) Trading() backtest.Config {
	c := s.account()
	if c.Manager = s.Manager; c.Manager == nil {
		c.Manager, _ = rules.NewManager(s.Strategy.Source, s.Recording()) // NewStrategy gives the error
	}
	return c
}

// CheckWithoutRules returns an error if signals that the rules did not give could not be traded as s says.
func (s *Spec) CheckWithoutRules() error {
	e := s.Strategy.ExitRules()
	for _, level := range [][2]string{{"stop", e.Stop}, {"target", e.Target}, {"trailing_stop", e.Trail}} {
		if level[1] != "" {
			return s.Locate(setting.Invalid("strategy."+level[0], "this is a rule, and the signals do not come from the rules; give a distance such as 5%%, or let each signal bring its own"))
		}
	}
	return nil
}

// account is [Spec.Trading] without the Manager.
func (s *Spec) account() backtest.Config {
	return backtest.Config{Market: s.Market, Sizing: s.Account, Execution: s.Execution, Exits: s.Strategy.Exits, Risk: s.Risk}
}

// NewStrategy compiles the rules. Call the function that it returns once for each symbol and rerun.
func (s *Spec) NewStrategy() (func() backtest.Strategy, error) {
	newStrategy, err := rules.Compile(s.Strategy.Source, s.Recording())
	return newStrategy, s.Locate(err)
}
