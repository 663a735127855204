package event

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestReportsAreReadAsTheLibraryReadsThem(t *testing.T) {
	rng, at := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 12, 31, 23, 59, 58, 0, time.UTC)
	number := func() float64 {
		scale := math.Pow(10, float64(rng.IntN(20)))
		return []float64{math.Float64frombits(rng.Uint64()), rng.NormFloat64(), math.Round(rng.NormFloat64()*scale) / scale,
			float64(rng.Int64N(1 << 55)), math.Copysign(0, -1), math.NaN()}[rng.IntN(6)]
	}
	same := func(a, b Float) bool {
		return math.Float64bits(float64(a)) == math.Float64bits(float64(b)) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
	}
	var parser Parser
	for i := range 20_000 {
		at = at.Add(time.Duration(rng.IntN(300)) * time.Millisecond)
		written := &Reported{Of: Of{1 + i}, Step: float64(i) / 8, Value: Float(number()), Score: new(Float(number()))}
		line, _ := Record{at, written}.AppendLine(nil)
		var want struct {
			Reported
			Time time.Time
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		record, isPlain := parser.parsePlainReport(line)
		if !isPlain {
			t.Fatalf("%s was left to the library", line)
		}
		got := record.Event.(*Reported)
		if !record.Time.Equal(at) || !want.Time.Equal(at) || got.Trial != want.Trial || got.Step != want.Step || !same(got.Value, want.Value) || !same(*got.Score, *written.Score) {
			t.Fatalf("%s was read as %+v at %v", line, got, record.Time)
		}
	}
}

func TestADamagedReportIsNotRead(t *testing.T) {
	const line = `{"event":"reported","time":"2026-01-02T03:04:05.006Z","trial":1,"step":2,"value":0.5}` + "\n"
	for _, edit := range [][2]string{{"0.5", "0.5.1"}, {"0.5", ""}, {"0.5", "-"}, {`:1,`, `:,`}, {"T03", "T33"}, {"}", ""}, {"}", "}}"}, {`"step"`, "\x00\x00"}} {
		if record, err := Parse([]byte(strings.Replace(line, edit[0], edit[1], 1))); err == nil {
			t.Errorf("with %q for %q, the line was read as %+v", edit[1], edit[0], record.Event)
		}
	}
}
