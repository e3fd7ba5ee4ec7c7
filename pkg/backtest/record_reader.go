package backtest

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/chanlun-go/chanlun/internal/indicator"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// reader walks through a chunk's events bar by bar, keeps the Past as it stood
// at each, and asks one strategy what to do. The engines have already read the
// whole chunk, so the strategy is never shown them.
type reader struct {
	recording Recording
	strategy  Strategy
	plan      Plan
	everyBar  bool  // no bar can be skipped
	askFrom   int32 // see [TraceLastBar]
	past      Past
	earlier   *data.Earlier
	atr       int // the trigger level's column for Signal.ATR, or 0

	supplied []int64 // the stamps of the series on which the inputs were worked out

	// wants holds, by layer and type, the kinds of event that can matter.
	wants  [16][4]kindSet
	chunk  structure.Chunk
	picked []int32 // those of the chunk's events
}

func newReader(info data.Info, periods []data.Period, rec Recording, st Strategy, plan Plan) (*reader, error) {
	if plan.Quotes && info.Quoting.Lost {
		return nil, msg.Errorf("a rule needs the prices that were quoted, and those of %s are adjusted with nothing to undo it; give unadjusted prices, or an adj_factor or amount column, or compare prices only with each other", info.Symbol)
	}
	r := spareReaders.Get().(*reader)
	spare := r.past.levels
	*r = reader{earlier: info.Earlier, recording: rec, strategy: st, plan: plan, everyBar: !plan.Quiet, picked: r.picked}
	r.askFrom, r.recording.askFrom, r.recording.noBreaks = rec.askFrom, 0, false // its inputs are recorded in full
	r.past.location = cmp.Or(info.Location, time.UTC)
	var wanted kindSet
	for _, kind := range plan.Kinds {
		wanted |= 1 << kind
	}
	r.chooseEvents(wanted)
	for i, period := range periods {
		v, tier := spareView(spare, i), TierOf(rec.PointsOn)
		v.past, v.index, v.period, v.tier, v.resampled = &r.past, uint8(i), period, tier, period != info.Period
		v.bars.shown, v.bars.keep, v.lines = max(plan.Bars, 0), max(plan.Bars, 0), make([]int, len(plan.Indicators))
		v.marks.wanted, v.marks.tier, v.marks.confirm = wanted, tier, rec.Confirm
		r.past.levels = append(r.past.levels, v)
	}
	r.past.View = r.past.levels[0]
	r.everyBar = r.everyBar || r.review() == WhenNoted
	if rec.ATRPeriod > 0 {
		r.atr = r.past.bars.addLine(indicator.ATR, [3]int{rec.ATRPeriod})
	}
	return r, cmp.Or(r.addIndicators(), r.addOutlooks(), r.addLines(), r.addInputs(), r.addFormula(info))
}

func (r *reader) chooseEvents(wanted kindSet) {
	const all = ^kindSet(0)
	for _, layer := range []structure.Layer{structure.LayerPoint, structure.LayerEnd, structure.LayerBreak} {
		r.wants[layer] = [4]kindSet{wanted, wanted, wanted, wanted}
	}
	r.wants[structure.LayerStroke][structure.Formed], r.wants[structure.LayerSegment][structure.Formed] = all, all
	for layer := structure.LayerStroke; r.plan.Chart && layer <= structure.LayerBreak; layer++ {
		if layer != structure.LayerEnd {
			r.wants[layer] = [4]kindSet{all, all, all, all}
		}
	}
}

// pick returns the indices of the events that can matter. It has no branch to mispredict.
func (r *reader) pick(events []structure.Event) []int32 {
	r.picked = slices.Grow(r.picked[:0], len(events))[:len(events)]
	picked, n := r.picked, 0
	for i := range events {
		e := &events[i]
		picked[n] = int32(i)
		n += int(r.wants[e.Layer&15][e.Type&3] >> (e.Kind & 31) & 1)
	}
	return picked[:n]
}

func (r *reader) addOutlooks() (err error) {
	for _, level := range r.plan.Outer {
		if level < 0 || level >= len(r.past.levels) || !r.past.levels[level].resampled {
			return msg.Errorf("the strategy's plan nests in level %d, which is not a level longer than the data's bars", level)
		}
		if r.past.levels[level].outlook, err = structure.NewOutlook(r.recording.Structure); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addIndicators() error {
	for i, line := range r.plan.Indicators {
		if line.Level < 0 || line.Level >= len(r.past.levels) || !indicator.Valid(indicator.Name(line.Name), line.Periods) {
			return msg.Errorf("the strategy's plan asks for %q with periods %v on level %d, which cannot be computed", line.Name, line.Periods, line.Level)
		}
		v := r.past.levels[line.Level]
		v.bars.shown = max(v.bars.shown, 1)
		v.lines[i] = v.bars.addLine(indicator.Name(line.Name), line.Periods)
	}
	return nil
}

func (r *reader) reset(st Strategy) {
	r.strategy = st
	r.resetLines()
	if f := r.past.formula; f != nil {
		_ = f.restart() // it started once under the same Info
	}
	for _, v := range r.past.levels {
		v.bars.reset()
		v.chart.reset()
		v.marks.reset()
		if v.outlook != nil {
			v.outlook.Reset()
		}
	}
}

// read appends the signals of one chunk to dst.
func (r *reader) read(chunk structure.Chunk, dst []Signal) []Signal {
	if r.askFrom == 0 || r.isNeeded(chunk) {
		dst = r.walk(chunk, dst)
	}
	if r.recording.OnEvents != nil {
		r.recording.OnEvents(chunk.Events)
	}
	return dst
}

// isNeeded reports whether a chunk can bear on the signals of the last bar, which is askFrom. If it holds all the
// bars, and something fails on the last, the strategy is asked about them all after all.
func (r *reader) isNeeded(chunk structure.Chunk) bool {
	latest := chunk.Events[sort.Search(len(chunk.Events), func(i int) bool { return chunk.Events[i].Bar >= r.askFrom }):]
	needed := r.everyBar || len(r.pick(latest)) > 0 || chunk.First+chunk.Bars.Len() <= int(r.askFrom)
	fails := func(e structure.Event) bool { return e.Type == structure.Void || e.Layer == structure.LayerBreak }
	if chunk.First == 0 && slices.ContainsFunc(latest, fails) {
		r.askFrom = 0
	}
	return needed
}

func (r *reader) walk(chunk structure.Chunk, dst []Signal) []Signal {
	r.chunk = chunk
	for _, v := range r.past.levels {
		v.feed(chunk)
	}
	if r.past.inputs != nil {
		r.feedInputs(chunk)
	}
	if f := r.past.formula; f != nil {
		f.feed(chunk)
	}
	events, picked, views := chunk.Events, r.readEarlier(r.pick(chunk.Events)), r.past.levels
	next, end := int32(chunk.First), int32(chunk.First+chunk.Bars.Len())
	for i := 0; i < len(picked); {
		bar, fired := events[picked[i]].Bar, false
		if r.everyBar {
			dst, next = r.decideUntil(next, bar, dst), bar
		}
		for ; i < len(picked) && events[picked[i]].Bar == bar; i++ {
			e := &events[picked[i]]
			v := views[e.Level]
			if r.plan.Chart {
				v.chart.apply(e)
			}
			dst = v.marks.apply(e, dst)
			fired = fired || v.marks.firing != 0
		}
		if fired && !r.everyBar {
			dst = r.decideUntil(bar, bar+1, dst)
		}
	}
	if r.everyBar {
		dst = r.decideUntil(next, end, dst)
	}
	for _, v := range views {
		v.catchUp(v.closed.Len())
	}
	return dst
}

// decideUntil asks the strategy on each bar from from up to to on which a level has a new bar.
func (r *reader) decideUntil(from, to int32, dst []Signal) []Signal {
	p := &r.past
	for bar := from; bar < to; bar++ {
		row, fresh := int(bar)-r.chunk.First, false
		for _, v := range p.levels {
			if v.resampled {
				known := v.bars.end
				fresh = v.bars.advance(bar) || v.unfinished != nil || fresh
				v.newlyClosed = v.bars.end - known
			} else {
				v.bars.end, v.newlyClosed, fresh = v.bars.start+row+1, 1, true
			}
		}
		if !fresh {
			continue
		}
		if p.bar, p.time, p.factor = bar, r.chunk.Bars.Time[row], 1; r.chunk.Factor != nil {
			p.factor = r.chunk.Factor[row]
		}
		if p.formula != nil {
			dst = p.formula.reach(p, dst)
		}
		for i := range p.lines {
			p.lines[i].keep(p)
		}
		if bar >= r.askFrom {
			dst = r.act(r.strategy.OnBar(p), dst)
		}
		for _, v := range p.levels {
			v.marks.endBar(bar)
		}
	}
	return dst
}

func (r *reader) act(d Decision, dst []Signal) []Signal {
	if d.Notes != nil {
		dst = r.note(d.Notes, dst)
	}
	if d.ExitLong.holds {
		dst = r.signal(Sell, d.ExitLong, dst)
	}
	if d.ExitShort.holds {
		dst = r.signal(Cover, d.ExitShort, dst)
	}
	if d.EnterLong.holds && !d.ExitLong.holds {
		dst = r.entry(Buy, d.EnterLong, &d, dst)
	}
	if d.EnterShort.holds && !d.ExitShort.holds {
		dst = r.entry(Short, d.EnterShort, &d, dst)
	}
	return dst
}

func (r *reader) signal(action Action, cause Cause, dst []Signal) []Signal {
	p := &r.past
	dst = append(dst, bareSignal(p.bar, action, r.chunk.Bars.Close[int(p.bar)-r.chunk.First]))
	s := &dst[len(dst)-1]
	// A cause that a strategy kept from an earlier bar no longer has its object.
	if m := &p.levels[cause.level].marks; m.firing.has(cause.kind) {
		m.attach(s, cause.kind)
	} else {
		s.Setup = p.marks.LegStarts
	}
	if cause.arrow != 0 {
		p.formula.attach(s, cause)
	}
	if r.atr > 0 {
		if atr, ok := p.bars.last(r.atr); ok {
			s.ATR = atr
		}
	}
	return dst
}

func (r *reader) entry(action Action, cause Cause, d *Decision, dst []Signal) []Signal {
	dst = r.signal(action, cause, dst)
	s := &dst[len(dst)-1]
	s.Size, s.Review = sizeOf(d.Size), r.review()
	if s.Rank = d.Rank; d.Stop != 0 {
		s.Stop = d.Stop
	}
	if d.Target != 0 {
		s.Target = d.Target
	}
	return dst
}
