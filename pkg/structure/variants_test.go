package structure

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// variant is a set of rules with a name that says how it differs from the default.
type variant struct {
	name  string
	rules Rules
}

// change sets one key.
type change struct {
	name  string
	field []int
	value any
}

// changes lists every other value of every enum and switch in Rules, found by reflection so that a
// new key joins the property tests by itself, and some values of the numbers.
func changes(value reflect.Value, prefix string, path []int) []change {
	numbers := map[string][]any{
		"recursion": {1, 3}, "point.first_pivots": {1, 3}, "point.retracement": {0.5, 1.5}, "divergence.ratio": {0.5, 1.25},
	}
	var all []change
	for i := range value.NumField() {
		field, current := value.Type().Field(i), value.Field(i)
		key, at := prefix+field.Tag.Get("json"), append(slices.Clip(path), i)
		values := numbers[key]
		switch field.Type.Kind() {
		case reflect.Struct:
			all = append(all, changes(current, key+".", at)...)
		case reflect.Bool:
			values = []any{!current.Bool()}
		case reflect.String:
			for choice := range strings.SplitSeq(field.Tag.Get("choices"), ",") {
				if choice != current.String() {
					values = append(values, choice)
				}
			}
		default:
		}
		for _, v := range values {
			all = append(all, change{fmt.Sprint(key, "=", v), at, v})
		}
	}
	return all
}

func (c change) apply(r *Rules) {
	reflect.ValueOf(r).Elem().FieldByIndex(c.field).Set(reflect.ValueOf(c.value))
}

// with returns plainRules with some changes, named as key=value and parted by spaces.
func with(t testing.TB, keys string) Rules {
	t.Helper()
	r := plainRules()
	for key := range strings.FieldsSeq(keys) {
		all := changes(reflect.ValueOf(r), "", nil)
		at := slices.IndexFunc(all, func(c change) bool { return c.name == key })
		if at < 0 {
			t.Fatalf("no change is named %s", key)
		}
		all[at].apply(&r)
	}
	return r
}

// variants returns the default, each valid single change to it, and seeded mixtures of many changes.
func variants(mixtures int) []variant {
	all := []variant{{"default", DefaultRules()}}
	add := func(list ...change) bool {
		v := variant{rules: DefaultRules()}
		for _, c := range list {
			c.apply(&v.rules)
			v.name = strings.TrimPrefix(v.name+","+c.name, ",")
		}
		valid := v.rules.Validate() == nil
		if valid {
			all = append(all, v)
		}
		return valid
	}
	singles := changes(reflect.ValueOf(DefaultRules()), "", nil)
	for _, c := range singles {
		add(c)
	}
	random := rand.New(rand.NewPCG(7, 7))
	for mixtures > 0 {
		var mixture []change
		for _, i := range random.Perm(len(singles))[:4+random.IntN(30)] {
			mixture = append(mixture, singles[i])
		}
		if add(mixture...) {
			mixtures--
		}
	}
	return all
}
