package formula

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// Indices returns the bars of an index that a formula reads, such as sh000001, or nil if it is not to be
// had. It may itself be nil.
type Indices func(symbol string) (*data.Series, error)

// Machine keeps some outputs of a formula on one symbol as they stand after each bar. It holds 8 bytes
// for each bar and operation. Its methods number the outputs as they were given to [NewMachine].
type Machine struct {
	own           *frame
	longer        []*frame
	settled, live []*cell
	outputs       []outputCell
	ahead         bool // some cell reads later bars
	lot           float64

	now      int     // bars that the caller has reached. Without look-ahead, more may be known to the cells
	factor   float64 // of the newest of them
	capacity int
	memory   *memory
	scratch  []float64
}

// cell holds the values of a node.
type cell struct {
	*node
	machine *Machine
	frame   *frame
	other   *data.Series // the index that it reads
	in      []*cell
	out     []float64
	extra   [3][]float64

	lazy    bool
	changed int     // the first row that the latest step changed, or may have
	last    float64 // see unlessChanged
}

type outputCell struct {
	*cell
	parts []lazyPart // the lazy cells behind it, inputs first
	fresh int        // the rows from here on have been worked out since the latest step
	scale float64
}

// lazyPart is a cell that must be computed from so many rows before those that are asked for.
type lazyPart struct {
	*cell
	back int
}

// NewMachine returns a Machine for outputs of one formula, on bars that info describes.
func NewMachine(outputs []*Output, info data.Info) (*Machine, error) {
	if err := Check(outputs...); err != nil {
		return nil, err
	}
	info.Location = cmp.Or(info.Location, time.UTC)
	m, nodes := &Machine{factor: 1, memory: spare.Get().(*memory)}, nodesOf(outputs)
	m.own = &frame{info: info, bars: emptied(&m.memory.bars)}
	cells, inputs := make([]cell, len(nodes)), make([]*cell, 0, 3*len(nodes))
	cellOf := func(n *node) *cell {
		i, _ := slices.BinarySearchFunc(nodes, n.id, func(n *node, id int) int { return n.id - id })
		return &cells[i]
	}
	for i, n := range nodes {
		c := &cells[i]
		*c = cell{node: n, machine: m, frame: m.own, lazy: n.live && n.local, changed: math.MaxInt, last: nan}
		if n.period != 0 {
			var err error
			if c.frame, err = m.frameOf(n.period); err != nil {
				return nil, err
			}
		}
		for _, input := range n.in {
			inputs = append(inputs, cellOf(input))
		}
		if n.name == "VOL" {
			m.lot = lotOf(&info)
		}
		if c.in, m.ahead = inputs[len(inputs)-len(n.in):], m.ahead || n.ahead; n.live {
			m.live = append(m.live, c)
		} else {
			m.settled = append(m.settled, c)
		}
	}
	for _, c := range slices.Backward(m.live) {
		for _, input := range c.in {
			input.lazy = input.lazy && c.lazy && c.back != anywhere
		}
	}
	for _, o := range outputs {
		m.outputs = append(m.outputs, outputCell{cell: cellOf(o.node), parts: m.lazyParts(cellOf(o.node)), scale: 1})
	}
	return m, nil
}

// lotOf returns the unit of VOL. TongDaXin counts Chinese shares in lots (手).
func lotOf(info *data.Info) float64 {
	if strings.HasPrefix(info.Calendar.Market(), "cn-") && info.Calendar.ListsShares() || info.Calendar.IsPlain() && info.QuoteRules().Tick.Float64() > 0 {
		return 100
	}
	return 1
}

// Use finds the indices that the formula reads. Call it before [Machine.Feed], or they are invalid.
func (m *Machine) Use(indices Indices) (err error) {
	own := &m.own.info
	for _, c := range m.settled {
		symbol := c.index
		if symbol == "" {
			continue
		} else if symbol == OwnIndex {
			symbol = IndexOf(own.Symbol)
		}
		if c.other = nil; indices != nil {
			c.other, err = indices(symbol)
		}
		if err == nil && c.other != nil && c.other.Len() > 0 && c.other.Period < own.Period {
			c.other, _, err = data.Resample(c.other, own.Period)
		}
		if err != nil {
			return err
		}
		if c.other == nil || c.other.Period > own.Period {
			return msg.Errorf("the formula reads the index %s, and the data has no %s bars of it; add them", symbol, own.Period)
		}
	}
	return nil
}

func (m *Machine) frameOf(period bar.Period) (*frame, error) {
	if i := slices.IndexFunc(m.longer, func(f *frame) bool { return f.info.Period == period }); i >= 0 {
		return m.longer[i], nil
	}
	resampler, err := bar.NewResampler(m.own.info, period)
	if err != nil {
		return nil, err
	}
	m.longer = append(m.longer, &frame{info: resampler.Info(), resampler: resampler})
	return m.longer[len(m.longer)-1], nil
}

func (m *Machine) lazyParts(output *cell) (parts []lazyPart) {
	if !output.lazy {
		return nil
	}
	backs := map[*cell]int{output: 0}
	for _, c := range slices.Backward(m.live) {
		if back, needed := backs[c]; needed && c.lazy {
			parts = append(parts, lazyPart{c, back})
			for _, input := range c.in {
				backs[input] = max(backs[input], back+c.back)
			}
		}
	}
	slices.Reverse(parts)
	return parts
}

// Feed hands over further bars, whose prices are already multiplied by their Factor. None of them shows in
// the outputs until [Machine.Advance] reaches it.
func (m *Machine) Feed(adjusted data.Columns) {
	from := m.own.bars.Len()
	m.own.append(&adjusted)
	m.settle(from)
}

// settle computes the settled cells for the bars from from on.
func (m *Machine) settle(from int) {
	to := m.own.bars.Len()
	m.Reserve(to)
	for _, c := range m.settled {
		c.run(c, from, to)
	}
}

// Fed returns the bars that have been handed over. They must not be changed.
func (m *Machine) Fed() data.Columns { return m.own.bars }

// memory passes from one symbol's machine to the next, since getting it afresh takes longer than the sums.
type memory struct {
	block []float64 // of all the cells
	bars  bar.Columns
}

var spare = sync.Pool{New: func() any { return new(memory) }}

// Reserve makes room for so many bars, to save growing.
func (m *Machine) Reserve(bars int) {
	if bars <= m.capacity {
		return
	}
	cells, width := slices.Concat(m.settled, m.live), 0
	for _, c := range cells {
		width += 1 + c.node.extra
	}
	inUse := m.capacity > 0
	m.capacity = max(bars, 2*m.capacity) + 72 // columns a power of two apart would fight over the cache
	if inUse || len(m.memory.block) < width*m.capacity {
		m.memory.block = make([]float64, width*m.capacity)
	}
	free := m.memory.block
	move := func(column *[]float64) {
		copy(free, *column)
		*column, free = free[:m.capacity:m.capacity], free[m.capacity:]
	}
	for _, c := range cells {
		move(&c.out)
		for i := range c.node.extra {
			move(&c.extra[i])
		}
	}
}

// Close gives m's memory to other machines. m must not be used again. Calling it is optional.
func (m *Machine) Close() {
	if m.memory != nil {
		m.memory.bars = m.own.bars
		spare.Put(m.memory)
		m.memory = nil
	}
}

// Advance makes the chart stand as it did once so many of the bars that were fed had closed. It does
// not go back.
func (m *Machine) Advance(bars int) {
	if bars <= m.now {
		return
	}
	factors := m.own.bars.Factor
	if m.now = bars; factors[bars-1] != m.factor {
		m.factor = factors[bars-1]
		for i := range m.outputs {
			m.outputs[i].scale = math.Pow(m.factor, m.outputs[i].power)
		}
	}
	if bars <= m.own.rows {
		return
	}
	// Until the next ex-rights day, a later bar can change nothing unless something looks ahead.
	for !m.ahead && bars < len(factors) && factors[bars] == m.factor {
		bars++
	}
	own := m.own
	own.before, own.changed, own.rows = own.rows, own.rows, bars
	for _, f := range m.longer {
		f.merge(&own.bars, own.before, bars)
	}
	for _, c := range m.live {
		c.step()
	}
	for i := range m.outputs {
		m.outputs[i].fresh = bars
	}
}

// step brings a live cell up to its frame.
func (c *cell) step() {
	f, from := c.frame, c.frame.changed
	for _, input := range c.in {
		if input.frame == f {
			from = min(from, input.changed)
		}
	}
	switch {
	case f.rows == 0:
	case c.revise != nil:
		from = c.revise(c, from)
	case c.reach != nil:
		from = c.reach(c, from)
	}
	if c.changed = from; c.lazy || c.revise != nil {
		return
	}
	if from >= f.before || c.node.extra > 0 {
		c.run(c, from, f.rows)
		return
	}
	c.machine.scratch = append(c.machine.scratch[:0], c.out[from:f.before]...)
	c.run(c, from, f.rows)
	for old := c.machine.scratch; c.changed < f.before && same(old[c.changed-from], c.out[c.changed]); {
		c.changed++
	}
}

// Changed returns the first bar whose value the latest [Machine.Advance] may have changed or added, other
// than by the scale of prices. It is of use for an output that looks ahead.
func (m *Machine) Changed(output int) int { return min(m.outputs[output].changed, m.own.before) }

// adjusted returns an output's values, before they are put in quotes, on the bars from from up to to.
func (m *Machine) adjusted(output, from, to int) []float64 {
	o := &m.outputs[output]
	if o.lazy && from < o.fresh {
		end := min(to, o.fresh)
		if to == m.now {
			end, o.fresh = o.fresh, from
		}
		for _, part := range o.parts {
			part.run(part.cell, max(from-part.back, 0), end)
		}
	}
	return o.out[from:to]
}

// Prepare works out an output from a bar on, which is quicker than asking for many of those bars one by one.
func (m *Machine) Prepare(output, from int) { m.adjusted(output, from, m.now) }

// Factor returns the adjustment factor of the newest bar that has been reached, in whose quotes values are.
func (m *Machine) Factor() float64 { return m.factor }

// Value returns an output's value on a bar that has been reached, as the chart stands.
func (m *Machine) Value(output, bar int) float64 {
	return finite(quote(m.adjusted(output, bar, bar+1)[0], m.outputs[output].scale))
}

// Holds reports whether that value is valid and not zero.
func (m *Machine) Holds(output, bar int) bool {
	if o := &m.outputs[output]; !o.lazy {
		return truth(o.out[bar])
	}
	return truth(m.adjusted(output, bar, bar+1)[0])
}

// emptied returns a frame's columns with no rows, and all their room.
func emptied(b *bar.Columns) bar.Columns {
	return bar.Columns{Time: b.Time[:0], Open: b.Open[:0], High: b.High[:0], Low: b.Low[:0], Close: b.Close[:0], Volume: b.Volume[:0], Amount: b.Amount[:0], Factor: b.Factor[:0]}
}
