package data_test

import (
	"fmt"
	"log"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// An A-share day has four hourly bars, and each is known at its last minute.
func ExampleResampler() {
	minutes, err := data.Synth(data.SynthOptions{Bars: 250, Period: data.Minute, Market: "cn-stock", Start: "2024-03-04"})
	if err != nil {
		log.Fatal(err)
	}
	hours, err := data.NewResampler(minutes.Info, data.Hour)
	if err != nil {
		log.Fatal(err)
	}
	for i := range minutes.Len() {
		for _, bar := range hours.Push(minutes.Bar(i)) {
			fmt.Println(minutes.FormatTime(bar.Time), "is known at minute", i)
		}
	}
	if bar, ok := hours.Open(); ok {
		fmt.Println(minutes.FormatTime(bar.Time), "is still open")
	}
	// Output:
	// 2024-03-04 10:30:00 is known at minute 59
	// 2024-03-04 11:30:00 is known at minute 119
	// 2024-03-04 14:00:00 is known at minute 179
	// 2024-03-04 15:00:00 is known at minute 239
	// 2024-03-05 10:30:00 is still open
}

// A one-for-one bonus issue halves the raw price and leaves the adjusted one alone.
func ExampleAdjust() {
	const day = int64(data.Day)
	prices := []float64{20, 20, 10, 10.5}
	raw, err := data.New(data.Info{}, data.Columns{
		Time: []int64{day, 2 * day, 3 * day, 4 * day},
		Open: prices, High: prices, Low: prices, Close: prices, PreClose: []float64{20, 20, 10, 10},
	})
	if err != nil {
		log.Fatal(err)
	}
	s, err := data.Adjust(raw, data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Factor, s.Adjusted().Close)
	// Output: [1 1 2 2] [20 20 20 21]
}
