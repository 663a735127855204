// Package resources says what a trial needs and whether that fits, on an idle
// host or beside other trials. It is pure: package host finds the capacity.
package resources

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Amount is a number of CPUs or GPUs in ten-thousandths, which is Ray's
// resolution. Being an integer, ten times 0.1 is exactly 1.
type Amount int64

// One is a whole CPU or GPU.
const One Amount = 10_000

// ceiling is where amounts and sizes saturate, far above any machine and far
// enough below the largest integer that sums cannot wrap around.
const ceiling = 1 << 53

// AmountOf rounds a number of CPUs or GPUs to the nearest Amount.
func AmountOf(n float64) Amount { return Amount(min(math.Round(n*float64(One)), ceiling)) }

// Float returns the amount in CPUs or GPUs.
func (a Amount) Float() float64 { return float64(a) / float64(One) }

// Floor returns the whole CPUs or GPUs in the amount.
func (a Amount) Floor() int { return int(a / One) }

// Ceil returns the whole CPUs or GPUs that it takes to hold the amount.
func (a Amount) Ceil() int { return int((a + One - 1) / One) }

func (a Amount) String() string { return strconv.FormatFloat(a.Float(), 'f', -1, 64) }

// MarshalJSON writes the amount in CPUs or GPUs.
func (a Amount) MarshalJSON() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalJSON reads what MarshalJSON wrote.
func (a *Amount) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseFloat(string(data), 64)
	*a = AmountOf(n)
	return err
}

// Bytes is a size in memory.
type Bytes int64

// The binary units of memory.
const (
	MiB Bytes = 1 << 20
	GiB Bytes = 1 << 30
)

// BytesOf rounds a number of bytes.
func BytesOf(n float64) Bytes { return Bytes(min(math.Round(n), ceiling)) }

// ParseBytes reads a size such as "8GiB" or "500 mb".
func ParseBytes(s string) (Bytes, error) {
	n, err := humanize.ParseBytes(strings.TrimSpace(s))
	// The library drops commas, which would turn 1,5GiB into 15.
	if err != nil || strings.Contains(s, ",") {
		return 0, fmt.Errorf("%q is not a size; write one such as 8GiB or 1.5GB", s)
	}
	return BytesOf(float64(n)), nil
}

func (b Bytes) String() string {
	if b >= GiB {
		return humanize.FtoaWithDigits(float64(b)/float64(GiB), 2) + " GiB"
	}
	return humanize.FtoaWithDigits(float64(b)/float64(MiB), 0) + " MiB"
}
