package structure_test

import (
	"fmt"
	"log"

	"github.com/chanlun-go/chanlun/pkg/structure"
)

func bar(mid float64) structure.Bar {
	return structure.Bar{High: mid + 0.5, Low: mid - 0.5, Close: mid}
}

// A stroke is seen one bar after its end, and its end may then move.
func ExampleEngine_Push() {
	engine, err := structure.New(structure.DefaultRules(), structure.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var chart structure.Chart
	for _, mid := range []float64{19, 20, 18, 16, 14, 12, 13, 10, 11, 13, 15, 17, 19, 18} {
		for _, e := range engine.Push(bar(mid)) {
			fmt.Printf("bar %d: %v %d %v, from bar %d to %d\n", e.Bar, e.Layer, e.ID, e.Type, e.From, e.To)
			chart.Apply(e)
		}
	}
	fmt.Println(len(chart.Standing(structure.LayerStroke)), "strokes stand")
	// Output:
	// bar 6: stroke 1 formed, from bar 1 to 5
	// bar 8: stroke 1 moved, from bar 1 to 7
	// bar 13: stroke 2 formed, from bar 7 to 12
	// 2 strokes stand
}

// A live feed previews the open bar as often as it likes, and can be saved between bars.
func ExampleEngine_Preview() {
	engine, err := structure.New(structure.DefaultRules(), structure.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, mid := range []float64{19, 20, 18, 16, 14, 12} {
		engine.Push(bar(mid))
	}
	fmt.Println("if it closes lower:", len(engine.Preview(bar(11))), "events")
	fmt.Println("if it closes higher:", engine.Preview(bar(13))[0].Layer)

	saved, err := engine.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	engine.Reset()
	if err := engine.UnmarshalBinary(saved); err != nil {
		log.Fatal(err)
	}
	fmt.Println(engine.Bars(), "bars")
	// Output:
	// if it closes lower: 0 events
	// if it closes higher: stroke
	// 6 bars
}
