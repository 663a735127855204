// Package diagnose says why a trial failed or what a silent one is doing,
// from its exit, its logs and its processes.
package diagnose

import (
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

// recent returns the ends of both streams, with standard error last.
func (l Logs) recent() []string {
	const lines = 200
	return append(text.LastLines(l.Paths[0], l.Offsets[0], lines), text.LastLines(l.Paths[1], l.Offsets[1], lines)...)
}

var (
	exception      = regexp.MustCompile(`^(\[rank\d+\]: )?([\w.]*(Error|Exception|Interrupt)(\(\w+\))?(: .*)?|panic: .*)$`)
	gpuOutOfMemory = regexp.MustCompile(`CUDA (error: )?out of memory|CUDA_ERROR_OUT_OF_MEMORY|OOM when allocating|RESOURCE_EXHAUSTED: Out of memory`)
)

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
	if exit.Signal != 0 {
		return event.Failure(event.ReasonSignal, "killed by "+signalName(exit.Signal))
	}
	recent := logs.recent()
	cause := exceptionIn(recent)
	// A trial may survive a lack of GPU memory, and fail later of something else.
	if i := slices.IndexFunc(recent, gpuOutOfMemory.MatchString); i >= 0 && (cause == "" || gpuOutOfMemory.MatchString(cause) || strings.Contains(cause, "ResourceExhausted")) {
		return event.Failure(event.ReasonOutOfMemory, fmt.Sprintf("CUDA out of memory with a share of %s; ask for more gpu, or lower the batch size", resources.GPU.Quantity(gpu.Float())))
	}
	detail := fmt.Sprintf("exit code %d", exit.Code)
	// This is how a shell passes on the signal that ended its child.
	if signal := syscall.Signal(exit.Code - 128); exit.Code > 128 && unix.SignalName(signal) != "" && cause == "" {
		return event.Failure(event.ReasonSignal, fmt.Sprintf("killed by %s (%s)", signalName(signal), detail))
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

// exceptionIn returns the last exception: a line that looks like one, or
// whatever follows the indented part of a traceback.
func exceptionIn(lines []string) (last string) {
	inTraceback := false
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "Traceback (most recent call last)"):
			inTraceback = true
		case inTraceback && line[0] != ' ', exception.MatchString(line):
			last, inTraceback = line, false
		}
	}
	return last
}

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
