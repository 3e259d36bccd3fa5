// Package sales has one job, written for each of the five engines.
package sales

import (
	"context"
	"math/big"

	"github.com/cupel-data/cupel/examples/jobs/generated"
	"github.com/cupel-data/cupel/runtime/record"
)

// Daily sums sales by day, store and country. It holds the customers and the sums in memory, and never the orders.
func Daily(_ context.Context, in generated.DailySalesGoInputs, emit func(generated.DailySalesGo) error) error {
	countries := map[int64]string{}
	for customer := range in.Customers {
		countries[customer.CustomerID] = customer.Country
	}

	type group struct {
		day            record.Date
		store, country string
	}
	type total struct {
		orders  int64
		revenue big.Rat
	}
	totals := map[group]*total{}
	for order := range in.Orders {
		country, known := countries[order.CustomerID]
		if !known {
			continue
		}
		g := group{record.DateOf(order.OrderedAt), order.Store, country}
		if totals[g] == nil {
			totals[g] = &total{}
		}
		t := totals[g]
		t.orders++
		t.revenue.Add(&t.revenue, order.Amount.Rat())
	}

	for g, t := range totals {
		revenue, err := record.ParseDecimal(t.revenue.FloatString(2))
		if err != nil {
			return err
		}
		row := generated.DailySalesGo{Day: g.day, Store: g.store, Country: g.country, Orders: t.orders, Revenue: revenue}
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}
