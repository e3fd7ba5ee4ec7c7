package decode

import (
	"encoding/binary"
	"math"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// A TongDaXin (通达信) file is bare records of eight little-endian words: time, open, high, low,
// close, amount, volume and a spare. Prices are float32 or scaled integers. In futures files the
// amount's place holds the open interest, as an integer.
const tdxRecordSize = 32

// tdxTime reads a record's first word: yyyymmdd, or a packed date in the low half and the minute of the day in the high half.
func tdxTime(record []byte, daily bool) (ms int64, ok bool) {
	word := int64(binary.LittleEndian.Uint32(record))
	if daily {
		day, ok := literal.CivilDay(word/10000, word/100%100, word%100)
		return day * zone.Day, ok && word >= 19000101 && word < 21000101
	}
	date, minute := word&0xffff, word>>16
	day, ok := literal.CivilDay(date/2048+2004, date%2048/100, date%2048%100)
	return day*zone.Day + minute*zone.Minute, ok && minute <= 1440
}

// tdxKind reports whether the first records all have the times of daily bars, or of minute bars.
func tdxKind(start []byte) (daily, minutes bool) {
	nearlyAll := func(daily bool) bool {
		n, timed := len(start)/tdxRecordSize, 0
		for i := range n {
			if _, ok := tdxTime(start[i*tdxRecordSize:], daily); ok {
				timed++
			}
		}
		return timed*10 > n*9
	}
	daily = nearlyAll(true)
	return daily, !daily && nearlyAll(false)
}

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
	t, rows := &Table{Meta: Meta{Label: "close", Adjusted: "none"}, File: s.name, Wall: true, Loan: NewLoan()}, int(s.size/tdxRecordSize)
	t.Time = t.Loan.Times(rows)
	t.Lines.Add(0, 1)
	for field := Open; field <= Amount; field++ {
		t.Values[field] = t.Loan.Numbers(rows)
	}
	d := tdxDecoder{Table: t, daily: daily, leastClose: math.MaxUint32}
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
	rows                      int
	daily, floats             bool
	odd                       bool   // some prices are no integers, or make no bar
	largestAmount, leastClose uint32 // as words
}

// add goes through the records once for each few columns, so that each loop keeps its work in registers.
func (d *tdxDecoder) add(records []byte) error {
	from, to, v := d.rows, d.rows+len(records)/tdxRecordSize, &d.Values
	if n := tdxTimes(d.Time[from:to], records, d.daily); from+n < to {
		return d.ErrorAt(from+n+1, msg.New("%v", errDamaged("TongDaXin", msg.New("the record has no date"))))
	}
	open, high, low, closes := v[Open][from:to], v[High][from:to], v[Low][from:to], v[Close][from:to]
	if len(records) > 0 && isFloatWord(binary.LittleEndian.Uint32(records[16:])) && tdxFloats([...][]float64{open, high, low, closes}, records) {
		d.floats = true
	} else if !tdxIntegers(open, high, low, closes, records) {
		d.odd = true
		for _, column := range [...][]float64{open, high, low, closes} {
			for i, word := range column {
				if isFloatWord(uint32(word)) {
					column[i], d.floats = FromFloat32(math.Float32frombits(uint32(word))), true
				}
			}
		}
	}
	amount, volume, largest, least := v[Amount][from:to], v[Volume][from:to], d.largestAmount, d.leastClose
	for i := range amount {
		r := (*[tdxRecordSize]byte)(records[i*tdxRecordSize:])
		word := binary.LittleEndian.Uint32(r[20:])
		amount[i], volume[i] = float64(math.Float32frombits(word)), float64(binary.LittleEndian.Uint32(r[24:]))
		largest, least = max(largest, word), min(least, binary.LittleEndian.Uint32(r[16:]))
	}
	d.rows, d.largestAmount, d.leastClose = to, largest, least
	return nil
}

// tdxTimes returns how many records have a time, up to the first that has none.
func tdxTimes(times []int64, records []byte, daily bool) int {
	var (
		base   uint32 // the last word that was worked out, without its day of the month or its minute
		origin int64  // the time that goes with that
	)
	for i := range times {
		record := records[i*tdxRecordSize:][:4]
		word := binary.LittleEndian.Uint32(record)
		if date := word - base; daily && date-1 < 28 && i > 0 { // which every month has
			times[i] = origin + int64(date)*zone.Day
			continue
		}
		if minute := word >> 16; !daily && word&0xffff == base && minute <= 1440 && i > 0 {
			times[i] = origin + int64(minute)*zone.Minute
			continue
		}
		ms, ok := tdxTime(record, daily)
		if !ok {
			return i
		}
		if times[i], base, origin = ms, word&0xffff, ms-int64(word>>16)*zone.Minute; daily {
			base, origin = word-word%100, ms-int64(word%100)*zone.Day
		}
	}
	return len(times)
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

// TDXDays returns the days, from 1970, of the first and last of some records, or zeros if they have none.
func TDXDays(first, last []byte) (from, to int32) {
	daily, minutes := tdxKind(first)
	if !daily && !minutes || len(last) < tdxRecordSize {
		return 0, 0
	}
	start, _ := tdxTime(first, daily)
	end, ok := tdxTime(last[len(last)-tdxRecordSize:], daily)
	if !ok {
		return 0, 0
	}
	return int32(start / zone.Day), int32(end / zone.Day)
}
