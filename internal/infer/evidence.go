// Package infer searches the variants of Chanlun for the one that draws what someone's program drew.
//
// It works up the layers: stroke keys are fitted to the stroke ends, then segment keys to the segment
// ends, and so on. What it finds describes that program on those bars, and is no more than a draft.
package infer

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/chanlun-go/chanlun/internal/draw"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Evidence is what the program drew in one layer.
type Evidence struct {
	Layer structure.Layer
	File  string

	marks              []mark // in order
	hasKinds, hasZones bool
}

// mark is one object by its bar: the end of a stroke or segment, the start of a pivot, or a point.
type mark struct {
	bar    int32
	kind   structure.Kind
	zd, zg float64
}

func compareMarks(a, b mark) int {
	return cmp.Or(cmp.Compare(a.bar, b.bar), cmp.Compare(a.kind, b.kind))
}

var timeHeadings = []string{"time", "date", "datetime", "dt", "时间", "日期"}

// ReadEvidence reads a CSV with a time column. Points may add kind, and pivots zd and zg.
func ReadEvidence(layer structure.Layer, file string, level *draw.Level) (*Evidence, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	rows := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	rows.FieldsPerRecord, rows.LazyQuotes = -1, true
	header, _ := rows.Read() // a header that cannot be read has no time column
	column := func(names ...string) int {
		return slices.IndexFunc(header, func(h string) bool { return slices.Contains(names, strings.ToLower(strings.TrimSpace(h))) })
	}
	r := rowReader{level: level, time: column(timeHeadings...), kind: column("kind"), zd: column("zd"), zg: column("zg")}
	if r.time < 0 {
		return nil, msg.Errorf("%s:1: there is no time column; the first line must name one, with a time on each line below", file)
	}
	r.Evidence = &Evidence{
		Layer: layer, File: file,
		hasKinds: layer == structure.LayerPoint && r.kind >= 0,
		hasZones: layer == structure.LayerPivot && r.zd >= 0 && r.zg >= 0,
	}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return r.Evidence, r.finish()
		}
		if err != nil {
			return nil, msg.Errorf("%s: %w", file, err)
		}
		if err := r.add(row); err != nil {
			line, _ := rows.FieldPos(0)
			return nil, msg.Errorf("%s:%d: %w", file, line, err)
		}
	}
}

type rowReader struct {
	*Evidence
	level              *draw.Level
	time, kind, zd, zg int
}

func (r *rowReader) add(row []string) error {
	cell := func(i int) string {
		if i >= len(row) {
			return ""
		}
		return strings.TrimSpace(row[i])
	}
	t, err := r.level.ParseTime(cell(r.time))
	if err != nil {
		return err
	}
	bar, found := r.level.Find(t)
	if !found {
		return msg.Errorf("no bar is stamped %s; give the bars that the program ran on, and check data.timezone", cell(r.time))
	}
	m := mark{bar: bar}
	if r.hasKinds {
		if m.kind, err = parseKind(cell(r.kind)); err != nil {
			return err
		}
	}
	if r.hasZones {
		var errZG error
		m.zd, err = strconv.ParseFloat(cell(r.zd), 64)
		m.zg, errZG = strconv.ParseFloat(cell(r.zg), 64)
		if err != nil || errZG != nil {
			return msg.Errorf("%q and %q are not both prices; zd and zg are the edges of the zone", cell(r.zd), cell(r.zg))
		}
	}
	r.marks = append(r.marks, m)
	return nil
}

func parseKind(name string) (structure.Kind, error) {
	var kinds []structure.Kind
	for kind := structure.Buy1; kind <= structure.SellSame; kind++ {
		if kinds = append(kinds, kind); kind.String() == name {
			return kind, nil
		}
	}
	return 0, msg.Errorf("%q is not a kind of point; use one of %s", name, msg.Join(kinds))
}

func (e *Evidence) finish() error {
	e.marks = tidy(e.marks)
	if len(e.marks) < 2 {
		return msg.Errorf("%s: at least two different times are needed, and dozens to tell the variants apart", e.File)
	}
	return nil
}

func tidy(marks []mark) []mark {
	slices.SortStableFunc(marks, compareMarks)
	return slices.CompactFunc(marks, func(a, b mark) bool { return compareMarks(a, b) == 0 })
}

// drawn returns the marks of a chart in the evidence's own terms. Pivots and points are those on strokes.
func (e *Evidence) drawn(chart *structure.Chart) (marks []mark) {
	objects := chart.All(e.Layer)
	for i := range objects {
		o := &objects[i]
		switch {
		case o.Type == structure.Void:
		case e.Layer == structure.LayerStroke || e.Layer == structure.LayerSegment && o.On == structure.OnSegment:
			if len(marks) == 0 {
				marks = append(marks, mark{bar: o.From})
			}
			marks = append(marks, mark{bar: o.To})
		case o.On != structure.OnStroke:
		case e.Layer == structure.LayerPivot:
			marks = append(marks, mark{bar: o.From, zd: o.ZD, zg: o.ZG})
		case e.hasKinds:
			marks = append(marks, mark{bar: o.To, kind: o.Kind})
		default:
			marks = append(marks, mark{bar: o.To})
		}
	}
	return tidy(marks)
}

// match is a drawing set against the evidence, over the bars that the evidence spans.
type match struct {
	both           int
	missed, extra  []int32
	before, beyond int // drawn outside the span
}

func (e *Evidence) compare(drawn []mark) (m match) {
	first, last, next := e.marks[0].bar, e.marks[len(e.marks)-1].bar, 0
	for _, ours := range drawn {
		for ; next < len(e.marks) && compareMarks(e.marks[next], ours) < 0; next++ {
			m.missed = append(m.missed, e.marks[next].bar)
		}
		switch {
		case ours.bar < first:
			m.before++
		case ours.bar > last:
			m.beyond++
		case next < len(e.marks) && compareMarks(e.marks[next], ours) == 0 && e.sameZone(e.marks[next], ours):
			m.both++
			next++
		default:
			m.extra = append(m.extra, ours.bar)
		}
	}
	for _, rest := range e.marks[next:] {
		m.missed = append(m.missed, rest.bar)
	}
	return m
}

// sameZone allows for prices that were printed with few digits.
func (e *Evidence) sameZone(a, b mark) bool {
	near := func(x, y float64) bool { return math.Abs(x-y) <= 1e-4*math.Abs(x) }
	return !e.hasZones || near(a.zd, b.zd) && near(a.zg, b.zg)
}

// agreement is what both draw, over the larger of the two counts.
func (m match) agreement() float64 {
	return float64(m.both) / float64(m.both+max(len(m.missed), len(m.extra)))
}

// overhang breaks ties by what is drawn just outside the span. It is capped, because evidence that
// covers only part of the bars says nothing of the rest.
func (m match) overhang() int { return min(m.before, 2) + min(m.beyond, 2) }
