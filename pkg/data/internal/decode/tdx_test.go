package decode

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

// tdxBar is a record, and what it should be read as.
type tdxBar struct {
	time   time.Time
	prices [4]float64
}

// randomTDX returns a file of several chunks with holes in its times. Its prices have so many decimals.
func randomTDX(rng *rand.Rand, daily bool, decimals int) (bars []tdxBar, words []uint32) {
	at := time.Date(2004, 2, 20, 0, 0, 0, 0, time.UTC)
	for range 4500 {
		var stamp uint32
		if daily {
			at = at.AddDate(0, 0, 1+rng.IntN(2))
			stamp = uint32(at.Year()*10000 + int(at.Month())*100 + at.Day())
		} else {
			at = at.Add(time.Duration(1+rng.IntN(600)) * time.Minute)
			stamp = uint32((at.Hour()*60+at.Minute())<<16 | (at.Year()-2004)*2048 + int(at.Month())*100 + at.Day())
		}
		low := 1 + rng.IntN(1<<rng.IntN(22))
		bar := tdxBar{time: at}
		words = append(words, stamp)
		for k, units := range [...]int{low + rng.IntN(9), low + 8, low, low + rng.IntN(9)} {
			bar.prices[k] = must(strconv.ParseFloat(strconv.Itoa(units)+"e-"+strconv.Itoa(decimals), 64))
			if daily {
				words = append(words, uint32(units))
			} else {
				words = append(words, math.Float32bits(float32(bar.prices[k])))
			}
		}
		bars, words = append(bars, bar), append(words, math.Float32bits(float32(bar.prices[Close]*1000)), 1000, 0)
	}
	return bars, words
}

func readWords(words []uint32) (*Table, error) {
	tables, err := Read(bytes.NewReader(must(binary.Append(nil, binary.LittleEndian, words))), "sh600000.day", Options{})
	if err != nil {
		return nil, err
	}
	return tables[0], nil
}

func TestTDXRecordsGiveWhatWasWritten(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, daily := range []bool{true, false} {
		for decimals := 2; decimals <= 4; decimals++ {
			bars, words := randomTDX(rng, daily, decimals)
			table := must(readWords(words))
			if !table.Sound || table.Len() != len(bars) {
				t.Fatalf("daily %v, %d decimals: %d rows, sound %v", daily, decimals, table.Len(), table.Sound)
			}
			for i, want := range bars {
				v := &table.Values
				if got := (tdxBar{time.UnixMilli(table.Time[i]).UTC(), [...]float64{v[Open][i], v[High][i], v[Low][i], v[Close][i]}}); got != want {
					t.Fatalf("daily %v, %d decimals, row %d: got %v, want %v", daily, decimals, i, got, want)
				}
			}
		}
	}
}

func TestOneBadTDXWordIsNeverTakenForSound(t *testing.T) {
	const stamp, open, high, low, closing, amount = 0, 1, 2, 3, 4, 5
	nan, infinite := math.Float32bits(float32(math.NaN())), math.Float32bits(float32(math.Inf(1)))
	for _, daily := range []bool{true, false} {
		_, words := randomTDX(rand.New(rand.NewPCG(3, 4)), daily, 2)
		for _, row := range []int{40, 2047, 2048, 4499} {
			record := words[8*row:]
			for _, fault := range [][2]uint32{
				{open, record[high] + 1}, {open, record[low] - 1}, {closing, record[high] + 1}, {closing, record[low] - 1},
				{low, 0}, {low, record[low] | 1<<31}, {high, infinite}, {high, nan}, {amount, infinite}, {amount, nan},
				{stamp, map[bool]uint32{true: record[stamp]/100*100 + 32, false: record[stamp]&0xffff | 1441<<16}[daily]},
			} {
				was := record[fault[0]]
				record[fault[0]] = fault[1]
				if table, err := readWords(words); (err != nil) != (fault[0] == stamp) || err == nil && table.Sound {
					t.Errorf("daily %v, row %d, word %d as %#x: the table is sound, or the error is wrong: %v", daily, row, fault[0], fault[1], err)
				}
				record[fault[0]] = was
			}
		}
	}
}

func TestCentsAreReadAsAnyFloatIs(t *testing.T) {
	rng, quick := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		cents := math.Round(math.Exp(rng.Float64() * 16))
		if rng.IntN(10) == 0 { // below a power of two the floats lie closer
			cents = 100 * math.Exp2(float64(rng.IntN(17)-2))
		}
		word := math.Float32bits(float32(cents/100)) + uint32(rng.IntN(3)) - 1
		column := []float64{0}
		if fromCents(column, binary.LittleEndian.AppendUint32(nil, word)) == 0 {
			continue
		}
		if quick++; column[0] != FromFloat32(math.Float32frombits(word)) {
			t.Fatalf("%v was read as %v", math.Float32frombits(word), column[0])
		}
	}
	if quick < 50_000 {
		t.Errorf("only %d were read as cents", quick)
	}
}

func TestDailyRecordsOfEveryCountAreReadToTheLast(t *testing.T) {
	const amount, volume = 5, 6
	bars, words := randomTDX(rand.New(rand.NewPCG(5, 6)), true, 2)
	for rows := 1; rows < 14; rows++ {
		own, last := slices.Clone(words[:8*rows]), rows-1
		own[8*last+amount], own[8*last+volume] = math.Float32bits(float32(bars[last].prices[Close]*4e9)), 4e9
		v := must(readWords(own)).Values
		if v[Close][last] != bars[last].prices[Close] || v[Volume][last] != 4e9 || v[Amount][last] != float64(math.Float32frombits(own[8*last+amount])) {
			t.Errorf("the last of %d has a close of %v, a volume of %v and an amount of %v", rows, v[Close][last], v[Volume][last], v[Amount][last])
		}
	}
}

func TestOnlyRisingDatesAreSaidToBe(t *testing.T) {
	_, words := randomTDX(rand.New(rand.NewPCG(7, 8)), true, 2)
	for range 2 { // the second time, every date has been met
		if !must(readWords(words)).Dates {
			t.Error("rising dates were not seen to be")
		}
	}
	for _, row := range []int{1, 2047, 2048, 4499} {
		for _, stamp := range []uint32{words[8*row-8], words[0], 19700101, 19650301} {
			own := slices.Clone(words)
			own[8*row] = stamp
			table := must(readWords(own))
			if got := time.UnixMilli(table.Time[row]).UTC().Format("20060102"); table.Dates || got != strconv.Itoa(int(stamp)) {
				t.Errorf("%d in row %d was read as %s; rising: %v", stamp, row, got, table.Dates)
			}
		}
	}
}
