package event

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"
	"time"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 5e6, time.UTC)

func TestAReportWrittenByHandIsWhatReflectionWouldWrite(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		number := func() float64 { return rng.NormFloat64() * math.Pow(10, float64(rng.IntN(600)-300)) }
		want := &Reported{Of: Of{1 + rng.IntN(1e6)}, Step: number(), Value: Float(number())}
		if rng.IntN(2) == 0 {
			want.Score = new(Float(number()))
		}
		line, _ := Record{noon, want}.AppendLine(nil)
		byReflection := &Reported{}
		byHand, err := Parse(line)
		err = errors.Join(err, json.Unmarshal(line, byReflection))
		if err != nil || !reflect.DeepEqual(byReflection, want) || !reflect.DeepEqual(byHand, Record{noon, want}) {
			t.Fatalf("%s reads as %+v and as %+v (%v)", line, byHand.Event, byReflection, err)
		}
	}
}

// Format 1's reader takes a line that begins with its kind and then its time for
// one of its own, and looks no further for a format.
func TestFormat1sReaderWouldSeeThatARunIsNewer(t *testing.T) {
	line, _ := Record{noon, &Began{Format: NewestFormat}}.AppendLine(nil)
	var stated struct{ Format int }
	if err := json.Unmarshal(line, &stated); err != nil || stated.Format <= Format || bytes.HasPrefix(line, []byte(`{"event":"began","time"`)) {
		t.Errorf("%s (%v)", line, err)
	}
	line, _ = Record{noon, &Began{Format: NewestFormat + 1}}.AppendLine(nil)
	if _, err := Parse(line); !errors.As(err, new(*NewerFormatError)) {
		t.Errorf("a later format gives %v", err)
	}
}

func TestTheKeptFolderOfTheNewestFormatIsWhatThisReleaseWrites(t *testing.T) {
	const format = 2
	journal, err := os.ReadFile(fmt.Sprintf("../../../testdata/format%d/events.jsonl", format))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(journal, fmt.Appendf(nil, `{"event":"began","format":%d,`, format)) {
		t.Error("no runner of that journal states the format")
	}
	for line := range bytes.Lines(journal) {
		record, err := Parse(line)
		if err != nil {
			t.Fatal(err)
		}
		written, err := record.AppendLine(nil)
		if err != nil || !bytes.Equal(written, line) {
			t.Errorf("the line\n%sis now written as\n%s(%v)", line, written, err)
		}
	}
}
