package host

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sweeptui/resources"
)

var (
	// queryDeadline allows for a driver without persistence mode, which takes
	// seconds to wake its cards.
	queryDeadline = 15 * time.Second
	// stuck counts the programs that have outlived it.
	stuck atomic.Int32
)

// ask returns what a program has printed, also if it failed. A stuck driver can
// block its tools beyond SIGKILL, so the program is left behind at a deadline,
// and no other is started until it has gone.
func ask(program string, args ...string) (string, error) {
	if _, err := exec.LookPath(program); err != nil {
		return "", err
	}
	if stuck.Load() > 0 {
		return "", fmt.Errorf("%s is still stuck", program)
	}
	var out transcript
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &out, time.Second
	if err := cmd.Start(); err != nil {
		return "", err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		if err != nil {
			err = fmt.Errorf("%s failed (%w): %s", program, err, complaintIn(out.String()))
		}
		return out.String(), err
	case <-time.After(queryDeadline):
		_ = cmd.Process.Kill() // it may have ended just now
		stuck.Add(1)
		go func() {
			<-done
			stuck.Add(-1)
		}()
		return out.String(), fmt.Errorf("%s did not answer in %v", program, queryDeadline)
	}
}

var dataLine = regexp.MustCompile(`^(\d+, |\{|\s*$)`)

// complaintIn returns the first line of a tool's output that is not its data.
func complaintIn(output string) string {
	for line := range strings.Lines(output) {
		if !dataLine.MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return "it gave no reason"
}

// transcript is output that can be read while its program still writes.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// bytesIn returns nil for a cell such as "[N/A]".
func bytesIn(cell string, unit resources.Bytes) *resources.Bytes {
	n, err := strconv.ParseInt(cell, 10, 64)
	if err != nil {
		return nil
	}
	return new(resources.Bytes(n) * unit)
}

func percentIn(cell string) *float64 {
	percent, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return nil
	}
	return &percent
}
