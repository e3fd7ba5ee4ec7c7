package backtest

import (
	"encoding"
	"testing"
)

type unitText interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

func TestUnitsAreReadAndWrittenBack(t *testing.T) {
	for _, c := range []struct {
		value      unitText
		text, want string
	}{
		{new(Rate), "2.5bp", "0.025%"}, {new(Rate), "万2.5", "0.025%"}, {new(Rate), "千1", "0.1%"}, {new(Rate), "0.0%", "0"},
		{new(Fee), "3 per lot", "3 per unit"}, {new(Slippage), "1 ticks", "1 tick"}, {new(Slippage), "2tick", "2 ticks"},
		{new(Distance), "2.5 ATR", "2.5 atr"}, {new(Distance), "void", "void"},
		{new(Size), "1_000 shares", "1000 units"}, {new(Size), "1% risk", "1% risk"}, {new(Size), "10手", "10 lots"}, {new(Size), "auto", "auto"},
		{new(Delay), "0 bars", "0"}, {new(Delay), "500ms", "500ms"}, {new(Span), "1 days", "1 day"}, {new(Threshold), "3 trades", "3 times"},
	} {
		for _, text := range []string{c.text, c.want} {
			noError(0, c.value.UnmarshalText([]byte(text)))(t)
			same(t, text, string(noError(c.value.MarshalText())(t)), c.want)
		}
	}
}

func TestUnitsThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		value      unitText
		text, want string
	}{
		{new(Fee), "2.5", "needs a unit; write it like one of: 0.025%"}, {new(Rate), "1 tick", "cannot read"}, {new(Size), "10万", "cannot read"},
		{new(Size), "0", "above zero"}, {new(Delay), "1.5 bars", "whole number"}, {new(Rate), "1.2.3%", "not a number"},
		{new(Rate), "0.0000001%", "eight decimal places"}, {new(Delay), "99999999999 bars", "too large"}, {new(Rate), "", "cannot read"},
	} {
		failsWith(t, c.value.UnmarshalText([]byte(c.text)), c.want)
	}
}

func TestSettingsThatAreRefused(t *testing.T) {
	for config, want := range map[string]string{
		`"account": {"cash": 0}`:                                                                                 "account.cash: 0 is out of range",
		`"market": {"preset": "cn-stocks"}`:                                                                      "did you mean cn-stock?",
		`"market": {"margin": "10%", "leverage": 10}`:                                                            "keep one",
		`"execution": {"slippage": "-1%"}`:                                                                       "execution.slippage: -1% is negative",
		`"execution": {"commission": "25%"}`:                                                                     "from 0% to 10%",
		`"execution": {"offset": "1%"}`:                                                                          "a market order has no price",
		`"strategy": {"target": "void"}`:                                                                         "only for a stop",
		`"risk": [{"threshold": "5%", "action": "flatten", "recovery": "never"}]`:                                "risk[0]: a risk rule needs a trigger",
		`"risk": [{"trigger": "drawdown", "threshold": "5%", "recovery": "never"}]`:                              "needs an action",
		`"risk": [{"trigger": "drawdown", "threshold": "5%", "action": "flatten"}]`:                              "needs a recovery",
		`"risk": [{"trigger": "drawdown", "threshold": "3 times", "action": "flatten", "recovery": "never"}]`:    "such as 10%",
		`"risk": [{"trigger": "drawdown", "threshold": "5%", "action": "reduce", "recovery": "never"}]`:          "risk[0].keep",
		`"risk": [{"trigger": "drawdown", "threshold": "5%", "action": "flatten", "recovery": "cleared"}]`:       "may never clear",
		`"risk": [{"trigger": "drawdown", "threshold": "5%", "action": "flatten", "recovery": "after a while"}]`: "cannot read",
	} {
		failsWith(t, configOf(t, config).Validate(), want)
	}
}
