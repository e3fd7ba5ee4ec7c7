package decode

import (
	"encoding/binary"
	"math"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
)

// A TongDaXin (通达信) file is bare records of eight little-endian words: time, open, high, low,
// close, amount, volume and a spare. Prices are float32 or scaled integers. In futures files the
// amount's place holds the open interest, as an integer.
const tdxRecordSize = 32

// leastFloatWord tells a float32 from an integer: as an integer it would be over 800 million.
const leastFloatWord = 0x30000000

func isFloatWord(word uint32) bool { return word >= leastFloatWord }

// readTDX takes the first records in chunk, and reads the rest through it.
func readTDX(s source, chunk []byte, daily bool) (*Table, error) {
	if s.size%tdxRecordSize != 0 {
		return nil, errDamaged("TongDaXin", msg.New("%d bytes are not a whole number of 32-byte records", s.size))
	}
	if s.size/tdxRecordSize > maxRows {
		return nil, errTooManyRows()
	}
	t, rows := &Table{Meta: Meta{Label: "close", Adjusted: "none"}, File: s.name, Wall: true, Dates: daily, Loan: NewLoan()}, int(s.size/tdxRecordSize)
	t.Time = t.Loan.Times(rows)
	t.Lines.Add(0, 1)
	for field := Open; field <= Amount; field++ {
		t.Values[field] = t.Loan.Numbers(rows)
	}
	d := tdxDecoder{Table: t, daily: daily, tdxExtremes: tdxExtremes{leastClose: math.MaxUint32}}
	err := d.add(chunk)
	for err == nil && d.rows < rows {
		chunk = chunk[:min(len(chunk), (rows-d.rows)*tdxRecordSize)]
		if err = s.fill(chunk, int64(d.rows)*tdxRecordSize); err == nil {
			err = d.add(chunk)
		}
	}
	if err != nil {
		return nil, err
	}
	if !isFloatWord(d.largestAmount) {
		t.Values[Amount] = nil
	}
	if t.Sound = !d.odd && d.largestAmount <= math.Float32bits(math.MaxFloat32); !d.floats {
		d.scalePrices()
	}
	return t, nil
}

// tdxDecoder fills a table's columns with records.
type tdxDecoder struct {
	*Table
	tdxExtremes
	rows          int
	daily, floats bool
	odd           bool // some prices are no integers, or make no bar
}

// tdxExtremes are words, whatever they stand for.
type tdxExtremes struct{ largestAmount, leastClose uint32 }

// tdxColumns has a row for each of some records.
type tdxColumns [Amount + 1][]float64

func (d *tdxDecoder) add(records []byte) error {
	from, to := d.rows, d.rows+len(records)/tdxRecordSize
	if n := d.addTimes(d.Time[from:to], records); from+n < to {
		return d.ErrorAt(from+n+1, msg.New("%v", errDamaged("TongDaXin", msg.New("the record has no date"))))
	}
	var columns tdxColumns
	for field := range columns {
		columns[field] = d.Values[field][from:to]
	}
	if d.rows = to; startsWithFloat(records) || !tdxQuickly(&columns, records, &d.tdxExtremes) {
		d.addNumbers(&columns, records)
	}
	return nil
}

// addTimes returns how many records have a time, up to the first that has none.
func (d *tdxDecoder) addTimes(times []int64, records []byte) int {
	if !d.daily {
		return tdxMinutes(times, records)
	}
	n, rising := tdxDates(times, records)
	d.Dates = d.Dates && rising && n > 0 && times[0] > lastOf(d.Time[:d.rows])
	return n
}

func startsWithFloat(records []byte) bool {
	return len(records) > 0 && isFloatWord(binary.LittleEndian.Uint32(records[16:]))
}

// addNumbers goes through the records once for each few columns, so that each loop keeps its work in registers.
func (d *tdxDecoder) addNumbers(v *tdxColumns, records []byte) {
	prices := [...][]float64{v[Open], v[High], v[Low], v[Close]}
	if startsWithFloat(records) && tdxFloats(prices, records) {
		d.floats = true
	} else if !tdxIntegers(v[Open], v[High], v[Low], v[Close], records) {
		d.odd = true
		for _, column := range prices {
			for i, word := range column {
				if isFloatWord(uint32(word)) {
					column[i], d.floats = FromFloat32(math.Float32frombits(uint32(word))), true
				}
			}
		}
	}
	amount, volume, largest, least := v[Amount], v[Volume], d.largestAmount, d.leastClose
	for i := range amount {
		r := (*[tdxRecordSize]byte)(records[i*tdxRecordSize:])
		word := binary.LittleEndian.Uint32(r[20:])
		amount[i], volume[i] = float64(math.Float32frombits(word)), float64(binary.LittleEndian.Uint32(r[24:]))
		largest, least = max(largest, word), min(least, binary.LittleEndian.Uint32(r[16:]))
	}
	d.largestAmount, d.leastClose = largest, least
}

// tdxIntegers reads the prices as integers. It reports whether they are, and each four make a bar above zero.
func tdxIntegers(open, high, low, closes []float64, records []byte) (sound bool) {
	high, low, closes = high[:len(open)], low[:len(open)], closes[:len(open)]
	var signs int64 // negative after any fault
	for i := range open {
		r := (*[tdxRecordSize]byte)(records[i*tdxRecordSize:])
		h, l := int64(binary.LittleEndian.Uint32(r[8:])), int64(binary.LittleEndian.Uint32(r[12:]))
		high[i], low[i], signs = float64(h), float64(l), signs|(l-1)|(leastFloatWord-1-h)
		o := int64(binary.LittleEndian.Uint32(r[4:]))
		open[i], signs = float64(o), signs|(o-l)|(h-o)
		c := int64(binary.LittleEndian.Uint32(r[16:]))
		closes[i], signs = float64(c), signs|(c-l)|(h-c)
	}
	return signs >= 0
}

var byHundred = literal.NewDivisor(100)

// tdxFloats reads the prices if all are floats, and each four make a bar above zero.
func tdxFloats(prices [4][]float64, records []byte) (sound bool) {
	var signs int64 // as in tdxIntegers, since such floats order as their words do
	for rest := records; len(rest) >= tdxRecordSize; rest = rest[tdxRecordSize:] {
		o, h := int64(binary.LittleEndian.Uint32(rest[4:])), int64(binary.LittleEndian.Uint32(rest[8:]))
		l, c := int64(binary.LittleEndian.Uint32(rest[12:])), int64(binary.LittleEndian.Uint32(rest[16:]))
		signs |= (l - leastFloatWord) | (int64(math.Float32bits(math.MaxFloat32)) - h) | (o - l) | (h - o) | (c - l) | (h - c)
	}
	for k := 0; k < len(prices) && signs >= 0; k++ {
		column, words := prices[k], records[4+4*k:]
		for i := fromCents(column, words); i < len(column); i += 1 + fromCents(column[i+1:], words[min(len(words), (i+1)*tdxRecordSize):]) {
			column[i] = FromFloat32(math.Float32frombits(binary.LittleEndian.Uint32(words[i*tdxRecordSize:])))
		}
	}
	return signs >= 0
}

// fromCents is [FromFloat32] for a word of each record, from leastFloatWord on, up to the first that is no usual
// price in cents. It widens and compares the bits itself, since each of the processor's conversions waits for the last.
func fromCents(column []float64, words []byte) int {
	const (
		rounder           = 1 << 52 // leaves no room for a fraction
		extraBits, rebias = 52 - 23, (1023 - 127) << 52
		halfStep          = 1 << (extraBits - 1) // from one float32 to the next
	)
	by, largest := byHundred, math.Float32bits(1<<14)
	for i := range column {
		word := binary.LittleEndian.Uint32(words[i*tdxRecordSize:])
		wide := uint64(word)<<extraBits + rebias
		price := by.Divide(math.Float64frombits(wide)*100 + rounder - rounder)
		if column[i] = price; math.Float64bits(price)-wide+halfStep-1 >= 2*halfStep-1 || word >= largest {
			return i
		}
	}
	return len(column)
}
