package resources

import (
	"slices"
	"testing"
)

func bundle(count int, cpu, gpu float64) Bundle {
	return Bundle{Count: count, Size: Size{CPU: AmountOf(cpu), GPU: AmountOf(gpu)}}
}

func demand(bundles ...Bundle) Demand { return Demand{Bundles: bundles} }

func TestFit(t *testing.T) {
	host := Size{CPU: 12 * One, GPU: 2 * One, Memory: 16 * GiB}
	tests := []struct {
		name   string
		demand Demand
		short  []Shortfall
		atOnce int
	}{
		{"13 of 12 CPUs never fits", demand(bundle(1, 5, 1), bundle(8, 1, 0)), []Shortfall{{CPU, 13, 12, false}}, 0},
		{"12 of 12 CPUs fits", demand(bundle(1, 5, 1), bundle(7, 1, 0)), nil, 1},
		{"ten tenths are one", demand(bundle(10, 0.1, 0)), nil, 12},
		{"three shares of 0.6 need three devices", demand(bundle(3, 1, 0.6)), []Shortfall{{GPU, 3, 2, true}}, 0},
		{"leftovers on two devices make no slot", demand(bundle(1, 1, 0.4)), nil, 4},
		{"two whole GPUs", demand(bundle(1, 1, 2)), nil, 1},
		{"memory limits trials at once", demand(Bundle{Count: 1, Size: Size{CPU: One, Memory: 5 * GiB}}), nil, 3},
		{"strict spread needs a node for each bundle", Demand{Bundles: []Bundle{bundle(2, 1, 0)}, Strategy: StrictSpread}, []Shortfall{{Nodes, 2, 1, false}}, 0},
		{"strict spread of one bundle", Demand{Bundles: []Bundle{bundle(1, 6, 0)}, Strategy: StrictSpread}, nil, 2},
		{"spread is pack on one host", Demand{Bundles: []Bundle{bundle(4, 1, 0)}, Strategy: Spread}, nil, 3},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Shortfalls(tt.demand, host); !slices.Equal(got, tt.short) {
				t.Errorf("short of %v, want %v", got, tt.short)
			}
			if got := AtOnce(tt.demand, host); got != tt.atOnce {
				t.Errorf("%d at once, want %d", got, tt.atOnce)
			}
		})
	}
}

func TestAbsurdDemandDoesNotWrapAround(t *testing.T) {
	if short := Shortfalls(demand(bundle(1<<40, 1e18, 1e18)), Size{CPU: One, GPU: One}); len(short) != 2 {
		t.Errorf("short of %v, want CPU and GPU", short)
	}
}

func TestThreadsFollowTheSmallestBundle(t *testing.T) {
	for want, d := range map[int]Demand{
		1: demand(bundle(1, 0.5, 0)),
		2: demand(bundle(1, 5, 0), bundle(3, 2.5, 0)),
		4: demand(bundle(1, 4, 0)),
	} {
		if got := d.Threads(); got != want {
			t.Errorf("%v: %d threads, want %d", d, got, want)
		}
	}
}

func TestParseBytesRefusesADecimalComma(t *testing.T) {
	if got, err := ParseBytes(" 1.5 gib "); got != 1536*MiB || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := ParseBytes("1,5GiB"); err == nil {
		t.Errorf("read as %v", got)
	}
}
