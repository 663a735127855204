package keeper

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"

	"sweeptui/resources/proc"
)

// Record is where a keeper notes that an attempt exited by itself. The note
// outlasts a runner that dies before it has journalled the exit. All keepers
// append to one file, which costs far less than a new file for each attempt.
type Record struct {
	File           string
	Trial, Attempt int
}

// note is a line of that file. It begins as Record.prefix does.
type note struct {
	Trial, Attempt int
	Boot           string
	Logged         [2]int64 // the sizes of the logs
	Exit           Exit
}

var bootID = sync.OnceValue(proc.BootID)

// note is best effort: an attempt without one is only run again.
func (r Record) note(exit Exit, logged [2]int64) {
	if r.File == "" || exit.Stopped {
		return
	}
	file, err := openToAppend(r.File)
	if err != nil {
		return
	}
	defer file.Close()
	_ = json.NewEncoder(file).Encode(note{r.Trial, r.Attempt, bootID(), logged, exit})
}

func (r Record) prefix() []byte {
	return fmt.Appendf(nil, `{"Trial":%d,"Attempt":%d,`, r.Trial, r.Attempt)
}

// Finished returns the attempt's exit, if it came to its own end and the job's
// logs still hold all that it printed.
func (r Record) Finished(job Job) (Exit, bool) {
	notes, _ := os.ReadFile(r.File) // no file, no note
	at := bytes.LastIndex(notes, r.prefix())
	var n note
	if at < 0 || json.NewDecoder(bytes.NewReader(notes[at:])).Decode(&n) != nil {
		return Exit{}, false
	}
	// After a power cut, the note may have reached the disk and the results not.
	if n.Boot != bootID() || n.Exit.Unlogged != "" || endedFromOutside(n.Exit) {
		return Exit{}, false
	}
	for i, path := range []string{job.Stdout, job.Stderr} {
		if info, err := os.Stat(path); err != nil || info.Size() < n.Logged[i] {
			return Exit{}, false
		}
	}
	return n.Exit, true
}

// endedFromOutside reports whether the exit may come from whatever also ended
// the runner, such as a logout.
func endedFromOutside(exit Exit) bool {
	signals := []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}
	return slices.Contains(signals, syscall.Signal(exit.Code-128))
}
