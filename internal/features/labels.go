package features

import (
	"slices"
	"strconv"

	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/internal/trace"
	"github.com/chanlun-go/chanlun/internal/whatif"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// label gives each sample its fate and the fill that it would have had. Both lists are in the order seen.
func label(c backtest.Config, lives []trace.Life, samples []sample) (err error) {
	for i := range samples {
		s := &samples[i]
		for len(lives) > 0 && int(lives[0].Seen) < s.bar {
			lives = lives[1:]
		}
		if s.hasObject() {
			s.life = lives[slices.IndexFunc(lives, func(l trace.Life) bool {
				return l.Level == 0 && l.Kind == s.object.Kind && l.ChartBar == s.object.To && l.Fired >= 0
			})]
		}
		if i > 0 && samples[i-1].bar == s.bar && samples[i-1].buy == s.buy {
			s.entry = samples[i-1].entry
			continue
		}
		action := backtest.Short
		if s.buy {
			action = backtest.Buy
		}
		if s.entry, err = whatif.Enter(c, s.series, backtest.NewSignal(s.series, s.bar, action)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sample) filled() bool { return s.entry.Price != 0 }

// settled returns the bar on which the object was withdrawn or became final, or -1.
func (s *sample) settled() int {
	switch {
	case !s.hasObject():
		return -1
	case s.life.Fate == trace.Withdrawn:
		return int(s.life.Failed)
	}
	return int(s.life.Final)
}

func labelColumns(horizons []int) []column {
	columns := slices.Concat(
		where(func(s *sample) bool { return s.settled() >= 0 },
			sheet.NewCol("withdrawn", sheet.BoolType, func(s *sample) sheet.Value { return sheet.Bool(s.life.Fate == trace.Withdrawn) }),
			moment("withdrawn_known", (*sample).settled)),
		where(func(s *sample) bool { return s.life.Reason != structure.NoReason },
			text("failure", func(s *sample) string { return s.life.Reason.String() }),
			moment("failure_known", func(s *sample) int { return int(s.life.Failed) })),
		where((*sample).filled, number("entry_price", func(s *sample) float64 { return s.entry.Price })),
		where(func(s *sample) bool { return s.entry.Bar >= 0 && !s.filled() }, text("entry_refused", func(s *sample) string { return s.entry.Refused.String() })),
		[]column{moment("entry_known", func(s *sample) int { return s.entry.Bar })},
	)
	for _, bars := range horizons {
		name := "return_" + strconv.Itoa(bars)
		last := func(s *sample) int { return s.entry.Bar + bars - 1 }
		columns = append(columns, where((*sample).filled,
			number(name, func(s *sample) float64 { return s.closeAt(last(s))/s.entry.Price - 1 }),
			moment(name+"_known", last))...)
	}
	return columns
}
