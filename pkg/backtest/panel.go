package backtest

import (
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Panel records several strategies on one drawing of the chart, which is most of the work of a search
// over rules. It is not safe for concurrent use.
type Panel struct {
	recordings []Recording
	strategies []func() Strategy

	// These are kept for as long as one series after another has the same Info.
	info    data.Info
	levels  *structure.Levels
	readers []*reader
}

// Add puts a strategy on the panel, whose zero value is empty. All its recordings must have the same
// Structure and Levels. newStrategy is called once for each series.
func (p *Panel) Add(r Recording, newStrategy func() Strategy) {
	p.recordings, p.strategies, p.levels = append(p.recordings, r), append(p.strategies, newStrategy), nil
}

// Record returns what [Record] would for each strategy, in the order they were added. It reuses the
// memory of reuse, which is an earlier result or nil.
func (p *Panel) Record(s *data.Series, reuse [][]Signal) ([][]Signal, error) {
	if err := p.start(s.Info); err != nil {
		return nil, err
	}
	if err := checkColumns(s, p.levels, p.readers...); err != nil {
		return nil, err
	}
	signals := make([][]Signal, len(p.readers))
	for i := range min(len(signals), len(reuse)) {
		signals[i] = reuse[i][:0]
	}
	p.levels.Run(s.Columns, func(chunk structure.Chunk) bool {
		for i, r := range p.readers {
			signals[i] = r.read(chunk, signals[i])
		}
		return true
	})
	return signals, nil
}

// start puts the chart and a new instance of every strategy before the first bar.
func (p *Panel) start(info data.Info) (err error) {
	fresh := make([]Strategy, len(p.strategies))
	for i, newStrategy := range p.strategies {
		fresh[i] = newStrategy()
	}
	if p.levels == nil || info != p.info {
		if p.info = info; p.levels != nil {
			release(p.levels, p.readers...)
		}
		p.levels, p.readers, err = newReaders(info, p.recordings, fresh)
		return err
	}
	p.levels.Reset()
	for i, r := range p.readers {
		r.reset(fresh[i])
	}
	return nil
}
