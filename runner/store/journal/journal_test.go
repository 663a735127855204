package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"sweeptui/runner/store/event"
)

const released = "../../../testdata/format1/events.jsonl"

func TestCutAtAnyByteItOpensWithEveryWholeEvent(t *testing.T) {
	whole, err := os.ReadFile(released)
	if err != nil {
		t.Fatal(err)
	}
	// Every byte of the first events, where all that can differ does, and every 37th after.
	path := filepath.Join(t.TempDir(), "events.jsonl")
	for cut := 0; cut <= len(whole); cut += 1 + 36*min(cut/1200, 1) {
		_ = os.WriteFile(path, whole[:cut], 0o666)
		var replayed []byte
		w, err := Append(path, func(r event.Record) (err error) {
			replayed, err = r.AppendLine(replayed)
			return err
		})
		if err != nil {
			t.Fatalf("cut at %d: %v", cut, err)
		}
		next := event.Record{Event: &event.Prepared{}}
		w.Add(next)
		_ = w.Flush()
		w.closing <- struct{}{} // Close would sync, which takes far longer than the test
		w.file.Close()

		kept := whole[:bytes.LastIndexByte(whole[:cut], '\n')+1]
		want, _ := next.AppendLine(bytes.Clone(kept))
		if got, _ := os.ReadFile(path); !bytes.Equal(replayed, kept) || !bytes.Equal(got, want) {
			t.Fatalf("cut at %d, it replays\n%s\nand goes on as\n%s", cut, replayed, got)
		}
	}
}

func TestThereIsOneWriterAndReadersCanTell(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	w, _ := Append(path, nil)
	r, _ := Open(path)
	defer r.Close()
	if _, err := Append(path, nil); !errors.Is(err, ErrBusy) || !r.HasWriter() {
		t.Errorf("beside a writer, a second gets %v, and HasWriter is %v", err, r.HasWriter())
	}
	if err := w.Close(); err != nil || r.HasWriter() {
		t.Errorf("Close gives %v, and HasWriter is then %v", err, r.HasWriter())
	}
}
