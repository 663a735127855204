package journal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sweeptui/runner/store/event"
)

func TestAJournalOfManyChunksIsReadInOrderFromAnyStop(t *testing.T) {
	const lines = 30_000
	var text []byte
	for i := range lines {
		record := event.Record{Event: &event.Reported{Of: event.Of{Trial: i}}}
		if i%10_000 == 7 {
			record.Event = &event.Waiting{Of: event.Of{Trial: i}, Reason: strings.Repeat("x", 3*chunkSize)}
		}
		text, _ = record.AppendLine(text)
	}
	path := filepath.Join(t.TempDir(), "events.jsonl")
	if err := os.WriteFile(path, append(text, "damage\n{\"torn"...), 0o666); err != nil {
		t.Fatal(err)
	}
	reader, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	read := 0
	for calls := 0; err == nil && calls < lines; calls++ {
		err = reader.Read(func(r event.Record) error {
			if got := r.Event.(interface{ TrialID() int }).TrialID(); got != read {
				t.Fatalf("line %d came in the place of %d", got, read)
			}
			read++
			if read%7001 == 0 {
				return ErrEnough
			}
			return nil
		})
	}
	if read != lines || err == nil || !strings.Contains(err.Error(), ":30001: the journal is damaged") {
		t.Errorf("read %d lines, and then %v", read, err)
	}
}
