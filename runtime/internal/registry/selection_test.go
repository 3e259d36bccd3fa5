package registry

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/runtime/impl"
)

var models = New(
	&impl.Model{Name: "orders", Group: "sales", Match: []string{"orders/**", "{shop}/{day}.orders.csv"}},
	&impl.Model{Name: "events", Match: []string{"**/events-*"}},
)

func TestResolve(t *testing.T) {
	for _, c := range []struct{ model, group, path, inbox, named string }{
		{"", "", "orders/a.csv", "orders", "orders"},
		{"", "", "/data/orders/2024/a.csv", "no model matches", "orders"},
		{"", "", "a.csv", "no model matches", "choose one with --model: events (**/events-*), orders"},
		{"", "", "orders/events-1", "both events and orders", "both events and orders"},
		{"", "sales", "orders/events-1", "orders", "orders"},
		{"", "sales", "events-1", "nothing", "choose one with --model: orders"},
		{"events", "", "orders/a.csv", "nothing", "events"},
		{"events", "", "a.csv", "no model matches", "events"},
	} {
		s, err := Select(models, c.model, c.group)
		if err != nil {
			t.Fatal(err)
		}
		check := func(want string, got *impl.Model, err error) {
			if err != nil && strings.Contains(err.Error(), want) && strings.Contains(want, " ") {
				return
			}
			if err != nil || got == nil && want != "nothing" || got != nil && got.Name != want {
				t.Errorf("%+v: got %v, %v; want %s", c, got, err, want)
			}
		}
		got, err := s.Resolve(c.path)
		check(c.inbox, got, err)
		got, err = s.ResolveNamed(c.path)
		check(c.named, got, err)
	}
}

func TestCaptures(t *testing.T) {
	s, _ := Select(models, "", "")
	orders, _ := s.Lookup("orders")
	for path, want := range map[string]string{
		"oslo/mon.orders.csv":       "map[day:mon shop:oslo]",
		"/data/oslo/mon.orders.csv": "map[day:mon shop:oslo]",
		"/data/other.csv":           "map[]",
	} {
		if got := fmt.Sprint(s.Captures(orders, path)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	for _, c := range []struct {
		registry           Registry
		model, group, want string
	}{
		{models, "order", "", `did you mean "orders"?`},
		{models, "ships", "", "the models are: events, orders"},
		{models, "", "sale", `did you mean "sales"?`},
		{models, "", "ships", "the groups are: sales"},
		{models, "events", "sales", "not in group sales"},
		{New(&impl.Model{Name: "a"}, &impl.Model{Name: "a"}), "", "", "two models"},
	} {
		if _, err := Select(c.registry, c.model, c.group); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
