package broker_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/broker"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// An order that is sent twice fills once. Your own Broker goes where the simulator is, and
// http.ListenAndServe("127.0.0.1:9000", handler) makes it a gateway for "chanlun paper".
func Example() {
	ctx := context.Background()
	s, err := spec.Preset("lessons", "execution.slippage=0.1%")
	check(err)
	handler := broker.Handler(broker.NewSimulator(s), "")
	server := httptest.NewServer(handler)
	defer server.Close()

	gateway, err := broker.NewClient(server.URL, "")
	check(err)
	check(gateway.Open(ctx, broker.Session{Name: "demo", Symbol: "ABC", Period: data.Day, Timezone: "UTC"}))
	order := broker.Order{ID: "demo-1", Side: "buy", Effect: "open", Type: backtest.MarketOrder, Quantity: exact.FromFloat(100)}
	for range 2 {
		_, err = gateway.Submit(ctx, "demo", order)
		check(err)
	}
	check(gateway.Advance(ctx, "demo", broker.Bar{Open: 50, High: 51, Low: 49, Close: 51, Factor: 1}))

	status, err := gateway.Query(ctx, "demo", order.ID)
	check(err)
	for _, r := range status.Reports {
		fmt.Println(r.Seq, r.State, r.Quantity, r.Price)
	}
	held, err := gateway.Holdings(ctx, "demo")
	check(err)
	fmt.Println("position:", held.Position)
	// Output:
	// 1 working 0 0
	// 2 filled 100 50.05
	// position: 100
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
