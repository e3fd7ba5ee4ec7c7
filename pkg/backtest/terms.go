package backtest

import (
	"cmp"
	"slices"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// realism is how much of the real world a run obeys. Each level includes those before it.
type realism uint8

const (
	atChart    realism = iota // fills at once, at the price drawn on the chart
	atClose                   // fills at once, at the signal bar's close
	atNextOpen                // latency, order types, stops and liquidation
	withSlippage
	withFees
	withControls
	withRules // lots, limits, T+1, suspensions and volume
)

const (
	defaultFundingEvery   = 8 * zone.Hour
	defaultFunding        = 0.0001
	maxDefaultMaintenance = 0.3
)

// terms are the rules under which one symbol trades: its market's tables, the spec's overrides, and
// nothing that the run's realism leaves out.
type terms struct {
	market.Instrument
	market.Rules
	st, members  periods
	listed       int32 // the listing day, or market.Never
	fundingEvery int64 // milliseconds; 0 where there is no funding
	funding      float64
	lot          exact.Decimal // what a size in lots counts, whatever the realism
	// An entry that a want of cash cuts below scrap is refused, even before lots are obeyed: the minimum
	// fee on a few shares is many times their value, and would swamp a step's return per trade.
	scrap exact.Decimal

	needsVolume  bool // a suspended bar, or one with no volume, fills nothing
	usesDays     bool
	usesLimits   bool
	mayBeST      bool // a share, and nothing says when it was under special treatment
	settlesDaily bool // a future, whose limits are set from the last settlement price

	statedMaintenance bool // by the spec, so it is not capped
	statedTick        bool // by the spec, so it holds for adjusted prices too

	// These repeat figures of Rules as floats, for work that need not be exact.
	tick, multiplier, margin, maintenance float64
	volumeUnit, volumeCap                 float64 // the cap is a share of a bar's volume, or 0 for none
	narrowest, narrowestUsual             float64 // the least limit of any date, and the least without special treatment
}

func newTerms(c *Config, files periodFiles, symbol string, info data.Info, level realism) (terms, error) {
	m := &c.Market
	t := terms{Instrument: market.Identify(m.Preset, m.Board, symbol, info.File), listed: market.Never}
	if t.Rules = market.For(t.Instrument); info.Listed != 0 {
		t.listed = info.Listed
	}
	if info.Quoting.Lost && m.Tick == nil {
		t.forgetQuotes()
	}
	t.override(m)
	t.overrideCommission(&c.Execution)
	if err := t.check(c, symbol, info); err != nil {
		return t, err
	}
	if files.st != nil || files.members != nil {
		t.st, t.members = files.st[market.Key(symbol)], files.members[market.Key(symbol)]
	}
	if m.Preset == "crypto-perp" && level >= withFees {
		t.fundingEvery, t.funding = cmp.Or(m.FundingEvery.milliseconds(), defaultFundingEvery), defaultFunding
		if m.Funding != nil {
			t.funding = m.Funding.Float64()
		}
	}
	t.needsVolume = m.Preset != "plain" && level >= withRules
	t.usesLimits = (m.Preset != "plain" || m.Limit != nil) && level >= withRules && info.Period <= data.Day
	t.usesDays = c.Manager != nil || m.Preset != "plain" || m.Limit != nil || m.TPlusOne != nil || m.Members != "" ||
		c.Execution.CloseTodayCommission != nil || c.Execution.ValidFor.unit == days || c.Exits.TimeStop.unit == days
	t.multiplier, t.statedMaintenance, t.statedTick = t.Multiplier.Float64(), m.Maintenance != nil, m.Tick != nil
	t.volumeUnit = valueOr(m.VolumeUnit, one).Float64()
	t.setContract(market.Contract{Tick: t.Tick, Margin: t.Margin})
	if level >= withRules {
		t.volumeCap = c.Execution.VolumeCap.Float64()
	}
	if t.volumeCap == 0 && t.needsVolume && info.HasVolume && !t.Index {
		t.volumeCap = 1
	}
	if level < withFees {
		t.DividendTax = nil
	}
	t.mayBeST, t.settlesDaily = t.Stock && !info.HasST && m.ST == "", m.Preset == "cn-future"
	if t.narrowest, t.narrowestUsual = 1, 1; t.lot.IsZero() || m.Lot != nil || m.Step != nil {
		t.lot = t.Lot
	}
	for _, limit := range t.Limits {
		t.narrowest = min(t.narrowest, limit.Rule.Normal.Float64(), limit.Rule.ST.Float64())
		t.narrowestUsual = min(t.narrowestUsual, limit.Rule.Normal.Float64())
	}
	t.relax(level)
	return t, nil
}

// forgetQuotes drops the rules that only quoted prices can obey: at another level a tick or a lot is
// worth many times too much, or too little. A size in lots still counts whole ones.
func (t *terms) forgetQuotes() {
	t.lot, t.Step = t.Lot, exact.Min(t.Step, one)
	t.Lot, t.Tick, t.Contracts = t.Step, exact.Decimal{}, nil
}

// moveTo brings the tick and the margin to those of a trading day.
func (t *terms) moveTo(day int32) {
	if c := t.Contracts.On(day); c != nil && (c.Tick != t.Tick || c.Margin != t.Margin) {
		t.setContract(*c)
	}
}

func (t *terms) setContract(c market.Contract) {
	t.Tick, t.Margin, t.tick, t.margin = c.Tick, c.Margin, c.Tick.Float64(), c.Margin.Float64()
	if t.maintenance = t.Maintenance.Float64(); t.OfMargin {
		t.maintenance = min(t.maintenance*t.margin, maxDefaultMaintenance)
	} else if !t.statedMaintenance {
		t.maintenance = min(t.maintenance, t.margin/2)
	}
}

func valueOr[T any](value *T, otherwise T) T {
	if value != nil {
		return *value
	}
	return otherwise
}

func (t *terms) override(m *Market) {
	t.Tick, t.MinNotional, t.Multiplier = valueOr(m.Tick, t.Tick), valueOr(m.MinNotional, t.MinNotional), valueOr(m.Multiplier, t.Multiplier)
	// Given alone, each of lot and step stands for both.
	t.Lot, t.Step = valueOr(m.Lot, valueOr(m.Step, t.Lot)), valueOr(m.Step, valueOr(m.Lot, t.Step))
	t.Short = valueOr(m.Short, t.Short)
	if m.Margin != nil {
		t.Margin = m.Margin.number
	}
	if m.Leverage != nil {
		t.Margin = exact.FromFloat(1 / m.Leverage.Float64())
	}
	t.Contracts = slices.Clone(t.Contracts)
	for i := range t.Contracts {
		c := &t.Contracts[i].Rule
		if c.Tick = valueOr(m.Tick, c.Tick); m.Margin != nil || m.Leverage != nil {
			c.Margin = t.Margin
		}
	}
	if m.Maintenance != nil {
		t.Maintenance, t.OfMargin = m.Maintenance.number, false
	}
	if m.TPlusOne != nil {
		if t.SameDayFrom = market.Always; *m.TPlusOne {
			t.SameDayFrom = market.Never
		}
	}
	if m.Limit != nil {
		t.Limits = market.Constant(market.Limit{Normal: m.Limit.number, ST: m.Limit.number})
	}
	if m.StampDuty != nil {
		t.Duty = market.Constant(market.Tax{Sell: market.Fee{Rate: m.StampDuty.number}, Confirmed: true})
	}
	if m.TransferFee != nil {
		fee := market.Fee{Rate: m.TransferFee.number}
		t.Transfer = market.Constant(market.Tax{Buy: fee, Sell: fee, Confirmed: true})
	}
	if day, ok := literal.ParseDay(m.Listed); ok {
		t.listed = int32(day)
	}
}

func (t *terms) overrideCommission(e *Execution) {
	if t.Commission = slices.Clone(t.Commission); t.Commission == nil {
		t.Commission = market.Constant(market.Commission{})
	}
	for i := range t.Commission {
		c := &t.Commission[i].Rule
		if e.Commission != nil {
			c.Fee, c.Maker = *e.Commission.fee(), nil
			c.Confirmed = c.CloseToday == nil || e.CloseTodayCommission != nil
		}
		c.Maker, c.CloseToday = cmp.Or(e.MakerCommission.fee(), c.Maker), cmp.Or(e.CloseTodayCommission.fee(), c.CloseToday)
		c.Minimum = valueOr(e.MinCommission, c.Minimum)
	}
}

func (f *Fee) fee() *market.Fee {
	switch {
	case f == nil:
		return nil
	case f.unit == perUnit:
		return &market.Fee{PerUnit: f.number}
	}
	return &market.Fee{Rate: f.number}
}

// check refuses settings that this instrument or its data cannot honour.
func (t *terms) check(c *Config, symbol string, info data.Info) error {
	e := &c.Execution
	inTicks := slices.Index([]unit{e.Slippage.unit, e.Offset.unit, c.Exits.Stop.unit, c.Exits.Target.unit, c.Exits.Trail.unit}, ticks)
	switch {
	case t.Kind == market.Repo:
		return setting.Invalid("data.path", "%s is a repo, whose bars are interest rates and not prices; leave it out of the data", symbol)
	case t.Kind == market.BShare:
		return setting.Invalid("market.preset", "%s is a B-share, which trades in a foreign currency by rules that the tables do not hold; leave it out of the data, or use the plain preset and give its rules", symbol)
	case t.Class == "bond":
		return setting.Invalid("market.preset", "%s is a bond that does not convert, and the tables hold neither its rules nor its interest; leave it out of the data, or use the plain preset and give its rules", symbol)
	case t.Class == "other":
		return setting.Invalid("market.symbol", "%s is not the code of a share, fund or convertible bond on that exchange; correct it, leave it out of the data, or set market.board under the cn-stock preset", symbol)
	case t.Multiplier.IsZero():
		return setting.Invalid("market.multiplier", "the tables do not know the contract %q; give market.multiplier, market.tick, market.margin and execution.commission", symbol)
	case info.Quoting.Distorted:
		return msg.Errorf("the prices of %s were adjusted by subtracting dividends, as amount ÷ volume shows, so their returns are wrong; export unadjusted prices with pre_close, adj_factor or data.actions, or prices adjusted by ratio (等比复权)", symbol)
	case t.Tick.IsZero() && inTicks >= 0:
		key := []string{"execution.slippage", "execution.offset", "strategy.stop", "strategy.target", "strategy.trailing_stop"}[inTicks]
		if info.Quoting.Lost {
			return setting.Invalid(key, "this is given in ticks, and the prices of %s are adjusted with nothing to undo it, so a tick's worth is not known; give it as a rate, such as 0.1%%, or use unadjusted prices", symbol)
		}
		return setting.Invalid(key, "this is given in ticks, and the %s market has none; set market.tick, or give it as a rate", c.Market.Preset)
	case !info.HasVolume && (!e.VolumeCap.IsZero() || !e.Impact.IsZero()):
		return setting.Invalid("execution", "volume_cap and impact need volume, and %s has none; remove them", symbol)
	case !c.Sizing.Standing.IsZero() && (t.Derivative || t.Margin != one):
		return setting.Invalid("account.standing", "a standing holding must be paid for in full; remove it, or the margin")
	case c.Market.Maintenance != nil && t.Margin.Less(t.Maintenance):
		return setting.Invalid("market.maintenance", "it is above the margin, so a position could be liquidated as it opens; lower it")
	}
	return nil
}

// relax removes the rules that a step of the hindsight ladder does not yet obey.
func (t *terms) relax(level realism) {
	if level < withRules {
		t.scrap, t.Step = t.Lot, exact.Min(t.Step, one)
		t.Lot, t.MinNotional, t.SameDayFrom, t.Short = t.Step, exact.Decimal{}, market.Always, true
	}
	if level < withFees {
		t.Commission, t.Duty, t.Transfer = market.Constant(market.Commission{}), nil, nil
	}
}
