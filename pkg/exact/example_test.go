package exact_test

import (
	"fmt"

	"github.com/chanlun-go/chanlun/pkg/exact"
)

// The commission on 300 shares at 10.01, and a price rounded up to the tick.
func ExampleDecimal() {
	value := exact.FromInt(300).Mul(exact.MustParse("10.01"))
	fmt.Println(value, value.MulRound(exact.MustParse("0.00025"), 2))
	fmt.Println(exact.FromFloat(10.0113).Ceil(exact.MustParse("0.01")))
	// Output:
	// 3003 0.75
	// 10.02
}
