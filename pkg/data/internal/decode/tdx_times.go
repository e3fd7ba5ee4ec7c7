package decode

import (
	"encoding/binary"
	"sync"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// This file reads the times of TongDaXin's records.

// The years that a daily record may have.
const tdxFirstYear, tdxYears = 1900, 200

// tdxTime reads a record's first word: yyyymmdd, or a packed date in the low half and the minute of the day in the high half.
func tdxTime(record []byte, daily bool) (ms int64, ok bool) {
	word := int64(binary.LittleEndian.Uint32(record))
	if daily {
		day, ok := literal.CivilDay(word/10000, word/100%100, word%100)
		return day * zone.Day, ok && uint64(word/10000-tdxFirstYear) < tdxYears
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

// tdxMonth is the day before a month, counted from 1970, and the number of its days.
type tdxMonth struct{ eve, days int32 }

// tdxMonths is indexed by yyyymm, less the first year's. What is no month has no days.
var tdxMonths = sync.OnceValue(func() *[tdxYears * 100]tdxMonth {
	months := new([tdxYears * 100]tdxMonth)
	for year := range int64(tdxYears) {
		for month := int64(1); month <= 12; month++ {
			first, _ := literal.CivilDay(tdxFirstYear+year, month, 1)
			next, _ := literal.CivilDay(tdxFirstYear+year+month/12, month%12+1, 1)
			months[year*100+month] = tdxMonth{int32(first - 1), int32(next - first)}
		}
	}
	return months
})

// tdxDates is [tdxTime] for daily records. It returns how many have a time, up to the first that has none.
func tdxDates(times []int64, records []byte) int {
	months := tdxMonths()
	for i := range times {
		word := binary.LittleEndian.Uint32(records[i*tdxRecordSize:][:4]) - tdxFirstYear*10000
		month := word / 100
		day := word - month*100
		if month >= uint32(len(months)) || day-1 >= uint32(months[month].days) {
			return i
		}
		times[i] = int64(months[month].eve+int32(day)) * zone.Day
	}
	return len(times)
}

// tdxMinutes is [tdxDates] for minute records.
func tdxMinutes(times []int64, records []byte) int {
	var (
		date     uint32 // the last that was worked out
		midnight int64
	)
	for i := range times {
		record := records[i*tdxRecordSize:][:4]
		word := binary.LittleEndian.Uint32(record)
		if minute := word >> 16; word&0xffff == date && minute <= 1440 && i > 0 {
			times[i] = midnight + int64(minute)*zone.Minute
			continue
		}
		ms, ok := tdxTime(record, false)
		if !ok {
			return i
		}
		times[i], date, midnight = ms, word&0xffff, ms-int64(word>>16)*zone.Minute
	}
	return len(times)
}
