// Package diagnose says why a trial failed or what a silent one is doing,
// from its exit, its logs and its processes.
package diagnose

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"sweeptui/resources"
	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/store/event"
	"sweeptui/text"
)

// Logs are an attempt's standard output and standard error.
type Logs struct {
	Paths   [2]string
	Offsets [2]int64
}

// Sizes returns how long the logs are now.
func (l Logs) Sizes() (sizes [2]int64) {
	for i, path := range l.Paths {
		if info, err := os.Stat(path); err == nil {
			sizes[i] = info.Size()
		}
	}
	return sizes
}

// Telling returns the log to read first: standard error, unless it is blank.
func (l Logs) Telling() string { return l.Paths[l.telling()] }

func (l Logs) telling() int { return len(text.LastLines(l.Paths[1], l.Offsets[1], 1)) }

// Last returns the last lines of the telling log.
func (l Logs) Last(n int) []string {
	i := l.telling()
	return text.LastLines(l.Paths[i], l.Offsets[i], n)
}

// recent returns the ends of both streams, with standard error last. A launcher's
// summary and the stack traces of all ranks may stand between a cause and the end.
func (l Logs) recent() (lines []string) {
	for i, most := range []int64{16 << 10, 256 << 10} {
		for _, line := range text.Tail(l.Paths[i], l.Offsets[i], most) {
			if line != "" {
				lines = append(lines, text.Shorten(line, 300))
			}
		}
	}
	return lines
}

// Failure explains an exit that was not 0. gpu is the amount that the trial had.
func Failure(exit keeper.Exit, logs Logs, gpu resources.Amount) event.Outcome {
	if exit.Unstarted != "" {
		return event.Failure(event.ReasonExit, "could not start: "+exit.Unstarted)
	}
	if exit.Unlogged != "" {
		return event.Failure(event.ReasonExit, "its output could not be saved ("+exit.Unlogged+"); make room or mend the disk, then resume with --failed")
	}
	if exit.OutOfMemory {
		return event.Failure(event.ReasonOutOfMemory, "killed by the kernel's OOM killer; declare memory in [resources], so that fewer trials run at once")
	}
	recent := logs.recent()
	cause, detail := causeIn(recent), fmt.Sprintf("exit code %d", exit.Code)
	// A shell passes on the signal that ended its child as an exit code.
	signal := syscall.Signal(exit.Code - 128)
	signalled := exit.Signal != 0 || exit.Code > 128 && unix.SignalName(signal) != "" && (cause == "" || fatalIn(recent) != "")
	if signalled {
		cause = fatalIn(recent)
	}
	if lack := lackOfGPU(recent); lack != "" && (!signalled || gpuOutOfMemory.MatchString(cause)) {
		had := "the GPU"
		if gpu > 0 {
			had = "a share of " + resources.GPU.Quantity(gpu.Float())
		}
		return event.Failure(event.ReasonOutOfMemory, fmt.Sprintf("out of GPU memory with %s: %s", had, text.Shorten(lack, 160)))
	}
	if signalled {
		killed := "killed by " + signalName(cmp.Or(exit.Signal, signal))
		if exit.Signal == 0 {
			killed += " (" + detail + ")"
		}
		if cause != "" {
			killed += ": " + cause
		}
		return event.Failure(event.ReasonSignal, killed)
	}
	if cause == "" {
		cause = lastWord(logs)
	}
	if cause != "" {
		detail += ": " + strings.TrimSpace(cause)
	}
	return event.Failure(event.ReasonExit, detail)
}

// hydraComplaint matches the first line of Hydra's messages about a configuration or an override.
var hydraComplaint = regexp.MustCompile(`^(In '.*': |Could not |Cannot find |Error (parsing|merging|in call|locating) |Ambiguous value |Missing |Primary config |LexerNoViableAlt|no viable alternative |(mismatched|extraneous) input |missing EQUAL )`)

// lastWord returns the last line of the log. Hydra closes any message with the
// same advice, so there it is the line that opens the message.
func lastWord(logs Logs) string {
	const longestMessage = 100
	lines := logs.Last(longestMessage)
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "ERROR conda.cli.main_run") })
	if len(lines) == 0 {
		return ""
	}
	last := len(lines) - 1
	if last == 0 || !strings.Contains(lines[last], "HYDRA_FULL_ERROR=1") {
		return lines[last]
	}
	if i := slices.IndexFunc(lines, hydraComplaint.MatchString); i >= 0 {
		return lines[i]
	}
	return lines[last-1]
}

func signalName(s syscall.Signal) string { return fmt.Sprintf("%s, %v", unix.SignalName(s), s) }

// NoMetric explains a trial that ended well without reporting the metric.
func NoMetric(metric string, printed []string, from string) event.Outcome {
	detail := fmt.Sprintf("it never reported %q", metric)
	if from != "" {
		detail += " in metric.from"
	}
	if len(printed) == 0 {
		return event.Failure(event.ReasonNoMetric, detail+", nor any other named number; print a line such as "+metric+"=0.5, or set metric.from or metric.pattern")
	}
	detail += "; it did report " + text.List(printed, 30)
	if near, ok := text.Nearest(metric, printed); ok {
		detail += fmt.Sprintf(". Did you mean %q?", near)
	}
	return event.Failure(event.ReasonNoMetric, detail)
}
