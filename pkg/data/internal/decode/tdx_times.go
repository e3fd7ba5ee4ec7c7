package decode

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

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

// tdxDays remembers the day that a daily record's word stands for, less the first year's word, or has 0. Only the
// pages of the years that are met take any memory.
var tdxDays [tdxYears * 10000]atomic.Int32

// tdxDates is [tdxTime] for daily records. It returns how many have a time, up to the first that has none, and
// whether each of those is later than the one before.
func tdxDates(times []int64, records []byte) (n int, rising bool) {
	for rising = true; ; n++ {
		if n += knownDates(times[n:], records[n*tdxRecordSize:], lastOf(times[:n])); n == len(times) {
			return n, rising
		}
		record := records[n*tdxRecordSize:]
		ms, ok := tdxTime(record, true)
		if !ok {
			return n, rising
		}
		times[n], rising = ms, rising && ms > lastOf(times[:n])
		tdxDays[binary.LittleEndian.Uint32(record)-tdxFirstYear*10000].Store(int32(ms / zone.Day))
	}
}

func lastOf(times []int64) int64 {
	if len(times) == 0 {
		return NoTime
	}
	return times[len(times)-1]
}

// knownDates is tdxDates for as long as each date has been met before, and is later than the last.
//
//go:noinline
func knownDates(times []int64, records []byte, last int64) int {
	whole := unsafe.Slice((*[tdxRecordSize]byte)(unsafe.Pointer(unsafe.SliceData(records))), len(records)/tdxRecordSize)[:len(times)]
	last = max(last, 0)
	for i := range times {
		word := binary.LittleEndian.Uint32(whole[i][:]) - tdxFirstYear*10000
		if word >= uint32(len(tdxDays)) {
			return i
		}
		ms := int64(tdxDays[word].Load()) * zone.Day
		if ms <= last {
			return i
		}
		times[i], last = ms, ms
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
