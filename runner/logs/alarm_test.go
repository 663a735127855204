package logs

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAWriteRingsTheBellOfItsFileAlone(t *testing.T) {
	if sharedAlarm().watcher == nil {
		t.Skip("the system gives no watcher")
	}
	written, untouched := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	bells := map[string]chan struct{}{written: make(chan struct{}, 1), untouched: make(chan struct{}, 1)}
	for path, bell := range bells {
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		sharedAlarm().set(path, bell)
		defer sharedAlarm().clear(path)
	}
	if err := os.WriteFile(written, []byte("loss=1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	select {
	case <-bells[written]:
	case <-bells[untouched]:
		t.Error("another file's bell rang")
	case <-time.After(time.Minute):
		t.Error("no bell rang")
	}
}
