package structure

import (
	"testing"

	"github.com/chanlun-go/chanlun/internal/worstcase"
)

// held counts the items that an engine keeps in lists that can grow.
func (s *state) held() int {
	count := len(s.Strokes.Loose) + len(s.Watch.Guards[down]) + len(s.Watch.Guards[up])
	for on := range s.Tiers {
		t := &s.Tiers[on]
		count += len(t.Turns.Items) + len(t.Finders.Items) + len(t.Found.Items) + len(t.Readings.Items) + len(t.Origins.Items) + len(t.Points) + len(t.Ends)
		for _, l := range t.ledgers() {
			count += len(l.Shown.Items)
		}
	}
	return count
}

func TestWorstCasesHoldLittle(t *testing.T) {
	const count = 200_000
	for name, market := range worstcase.Markets {
		e := newEngine(t, DefaultRules(), Options{Ends: true})
		for i := range count {
			high, low := market(i)
			e.Push(Bar{High: high, Low: low, Close: (high + low) / 2})
		}
		// A segment that is never settled keeps its strokes, for the segment that will follow it.
		most := 2*mostGuards + firstStrokeReach
		if name == "range" {
			most += int(e.state.Strokes.Count)
		}
		if held := e.state.held(); held > most {
			t.Errorf("%s: %d items are held, want at most %d", name, held, most)
		}
	}
}

func TestAWalkHoldsLittleAndMovesTheHorizon(t *testing.T) {
	e, bars := newEngine(t, DefaultRules(), Options{}), walk(1, 300_000, 9)
	pushAll(e, bars)
	if held, behind := e.state.held(), e.Bars()-e.Horizon(); held > 1000 || behind > 30_000 {
		t.Errorf("%d items are held, and the horizon is %d bars behind", held, behind)
	}
}

func TestAWarmEngineDoesNotAllocate(t *testing.T) {
	e, bars := newEngine(t, DefaultRules(), Options{Ends: true}), walk(1, 10_000, 9)
	all := columns(bars)
	var events []Event
	allocations := testing.AllocsPerRun(2, func() {
		e.Reset()
		events = e.Run(all, events[:0])
		e.Reset()
		for _, b := range bars {
			e.Preview(b)
			e.Push(b)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
