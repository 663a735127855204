package formula

import (
	"math"
	"strings"
	"testing"

	"sweeptui/sched/space"
)

var point = space.Point{
	{Name: "workers", Value: space.Int(7)}, {Name: "model.depth", Value: space.Int(2)}, {Name: "batch-size", Value: space.Int(64)},
	{Name: "kind", Value: space.Text("big")}, {Name: "sizes", Value: space.List(space.Int(8), space.Int(4))},
}

var numbers = map[string]float64{
	"1 + workers":              8,
	"ceil(workers / 2)":        4,
	"model.depth * batch-size": 128,
	`kind == "big" ? 1 : 0.5`:  1,
	"max(workers, 10) % 4":     2,
	"len(sizes) + sizes[0]":    10,
}

func TestNumbers(t *testing.T) {
	for source, want := range numbers {
		f, err := Compile(source, point.Names())
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if got, err := f.Number(point); got != want {
			t.Errorf("%s is %v (%v), want %v", source, got, err, want)
		}
	}
}

func TestWhatCouldCostWithoutBoundIsRefused(t *testing.T) {
	for _, source := range []string{"1..1000000000", `repeat("a", 1000000000)`, "map(sizes, map(sizes, #))", strings.Repeat("(", 5000)} {
		if _, err := Compile(source, point.Names()); err == nil {
			t.Errorf("%.40s compiles", source)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for source := range numbers {
		f.Add(source)
	}
	f.Add("workers / 0")
	f.Fuzz(func(t *testing.T, source string) {
		if formula, err := Compile(source, point.Names()); err == nil {
			if x, err := formula.Number(point); err == nil && (math.IsNaN(x) || math.IsInf(x, 0)) {
				t.Errorf("%s gives %v without an error", source, x)
			}
		}
	})
}

func TestAValueHasTheTypeThatPythonWouldGiveIt(t *testing.T) {
	for source, want := range map[string]string{
		"workers * 128": "896", "workers / 7": "1.0", "floor(workers / 2) % 2": "1", "2 ** model.depth": "4", "2 ** -1": "0.5", "2.0 ^ 2": "4.0",
		"10 ** 30": "1.0e+30", `kind + "-net"`: `"big-net"`, "[workers, sizes]": "[7,[8,4]]", "workers in [7, 8] ? None : 1": "null",
		"[workers] * model.depth": "[7,7]", "2 * [1] + sizes": "[1,1,8,4]", "[1, 2, 3][:model.depth]": "[1,2]",
	} {
		f, err := Compile(source, point.Names())
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if got, err := f.Value(point); got.JSON() != want {
			t.Errorf("%s is %s (%v), want %s", source, got.JSON(), err, want)
		}
	}
}

func TestArithmeticIsAsOnPaper(t *testing.T) {
	for source, want := range map[string]string{
		"0.7 + 0.2 + 0.1 == 1": "true", "0.1 + 0.2 <= 0.3": "true", "1 - 0.9 - 0.1": "0.0", "3 * 1e-4": "0.0003", "floor(0.3 / 0.1)": "3",
		"1 / 3 * 3": "1.0", "1 / 3": "0.3333333333333333", "1 + 1e-13 > 1": "true", "1e-20 * 3": "0.00000000000000000003",
	} {
		f, err := Compile(source, nil)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if got, err := f.Value(nil); got.JSON() != want {
			t.Errorf("%s is %s (%v), want %s", source, got.JSON(), err, want)
		}
	}
}

func TestAListIsNotRepeatedWithoutBound(t *testing.T) {
	for _, source := range []string{"[1] * 10 ** 15", "[[[1] * 1000] * 1000] * 1000", "[1] * -1", "[1] * 0.5"} {
		f, err := Compile(source, nil)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if _, err := f.Value(nil); err == nil {
			t.Errorf("%s has a value", source)
		}
	}
}
