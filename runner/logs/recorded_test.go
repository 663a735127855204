package logs

import (
	"encoding/json"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

type recordedSeries struct {
	Case, Metric, From, Step string
	Values                   []*float64
	Steps                    []float64
}

// TestRecordedRuns writes each real run again in pieces of random size, with
// the follower reading after every piece.
func TestRecordedRuns(t *testing.T) {
	var all []recordedSeries
	if err := json.Unmarshal(readFile(t, "testdata/logs/expected.json"), &all); err != nil || len(all) != 38 {
		t.Fatalf("%d series, %v", len(all), err)
	}
	for _, want := range all {
		t.Run(want.Case+"/"+want.Metric, func(t *testing.T) {
			for seed, largestPiece := range []int{1 << 20, 700, 60, 9} {
				got := replay(t, want, rand.New(rand.NewPCG(uint64(seed), 0)), largestPiece)
				same := slices.EqualFunc(got, want.Values, func(r Report, v *float64) bool {
					return v == nil && math.IsNaN(r.Value) || v != nil && r.Value == *v
				})
				if !same || want.Step != "" && !slices.EqualFunc(got, want.Steps, func(r Report, step float64) bool { return r.Step == step }) {
					t.Fatalf("seed %d: got %v, want steps %v", seed, got, want.Steps)
				}
			}
		})
	}
}

func replay(t *testing.T, series recordedSeries, rng *rand.Rand, largestPiece int) []Report {
	dir, recorded := t.TempDir(), filepath.Join("testdata/logs", series.Case)
	source := Source{Streams: []Stream{{Path: dir + "/stdout"}, {Path: dir + "/stderr"}}}
	if series.From != "" {
		source.From = filepath.Join(dir, "files", series.From)
	}
	f := follow(Query{Name: series.Metric, Step: series.Step}, source)
	err := fs.WalkDir(os.DirFS(recorded), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		for data := readFile(t, filepath.Join(recorded, path)); len(data) > 0; {
			n := min(1+rng.IntN(largestPiece), len(data))
			write(t, filepath.Join(dir, path), os.O_APPEND, string(data[:n]))
			f.look()
			data = data[n:]
		}
		return nil
	})
	f.finish(true, f.take)
	if err != nil || f.err != nil {
		t.Fatal(err, f.err)
	}
	return f.reports
}

// testFollower polls when told to, and collects what is sent.
type testFollower struct {
	*Follower
	reports []Report
	numbers []Number
	notices []string
	err     error
}

func follow(q Query, source Source) *testFollower {
	source.Stale = time.Now().Add(time.Hour)
	return &testFollower{Follower: NewFollower(q, source)}
}

func (f *testFollower) take(b Batch) {
	f.reports, f.numbers, f.err = append(f.reports, b.Reports...), b.Numbers, b.Err
	f.notices = append(f.notices, b.Notices...)
}

func (f *testFollower) look() {
	f.scanned = time.Time{}
	for _, s := range f.logs.outputs {
		s.written = time.Now().Add(time.Hour) // a slow machine is no pause in the output
	}
	f.poll(f.take, false)
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, path string, mode int, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(content); err != nil {
		t.Fatal(err)
	}
}
