package data_test

import (
	"fmt"
	"log"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// The demo bars are synthetic. A zero Options reads most files; a market adds its calendar.
func ExampleLoad() {
	bars, err := data.Load("../../testdata/demo.parquet", data.Options{Market: "cn-stock"})
	if err != nil {
		log.Fatal(err)
	}
	weekly, _, err := data.Resample(bars, data.Week)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bars.Len(), "bars of", bars.Period, "make", weekly.Len(), "of", weekly.Period)
	// Output: 6000 bars of 1d make 1201 of 1w
}
