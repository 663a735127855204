package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// rankPrefix is what PyTorch and its launchers put before each line of a rank.
	rankPrefix = regexp.MustCompile(`^\[(rank|default)\d+\]: ?`)
	exception  = regexp.MustCompile(`^([\w.]*(Error|Exception|Interrupt)(\(\w+\))?(: .*)?|panic: .*)$`)
	// aftermath matches the exceptions that only say that something else has failed:
	// a launcher's own, and those of the ranks that have lost their peer.
	aftermath = regexp.MustCompile(`ChildFailedError|CalledProcessError|ProcessExitedException|SignalException|BrokenPipeError|` +
		`Connection (closed|reset) by peer|remote process exited|DistNetworkError: (Failed to recv|Broken pipe)`)
	// fatal matches the last words of native code, which a long stack trace may follow.
	fatal = regexp.MustCompile(`^\s+what\(\):\s+(.*)|(terminating (?:due to|with) uncaught exception.*)|^(Fatal Python error: .*)|(Assertion .* failed.*)|` +
		`^(?:F\d{4} .*?\] |[\d-]+ [\d:.]+: F \S+\] )(.*)|^(thread '.*' (?:\(\d+\) )?panicked at .*)|^((?:free|malloc)\(\): .*|double free or .*|LLVM ERROR: .*|OMP: Error .*)`)
	// rankSignal is how torchrun tells of a rank that a signal ended.
	rankSignal = regexp.MustCompile(`Signal \d+ \(SIG\w+\) received by PID \d+`)

	gpuOutOfMemory = regexp.MustCompile(`(?i)(CUDA|HIP|XPU|MPS backend|RESOURCE_EXHAUSTED)(:| error:)? out of memory|(CUDA|HIP)_ERROR_OUT_OF_MEMORY|(cuda|hip)Error(MemoryAllocation|OutOfMemory)|` +
		`OOM when allocating|(CUBLAS|CUDNN)_STATUS_ALLOC_FAILED|(torch|cupy)\.[\w.]*OutOfMemoryError|busy or unavailable`)
)

// causeIn returns the line that says why a program failed, if one does.
func causeIn(lines []string) string {
	exceptions := exceptionsIn(lines)
	var last, signal string
	for _, e := range slices.Backward(exceptions) {
		if !aftermath.MatchString(e) {
			return e
		}
		last = cmp.Or(last, e)
	}
	if i := slices.IndexFunc(lines, rankSignal.MatchString); i >= 0 {
		signal = rankSignal.FindString(lines[i])
	}
	return cmp.Or(fatalIn(lines), signal, last)
}

// exceptionsIn returns the lines that look like one, or follow the indented part of a traceback.
func exceptionsIn(lines []string) (exceptions []string) {
	inTraceback := map[string]bool{} // by rank, since their lines may be mixed
	for _, line := range lines {
		rank := rankPrefix.FindString(line)
		switch line = line[len(rank):]; {
		case strings.HasPrefix(line, "Traceback (most recent call last)"):
			inTraceback[rank] = true
		case inTraceback[rank] && line != "" && line[0] != ' ', exception.MatchString(line):
			exceptions, inTraceback[rank] = append(exceptions, line), false
		}
	}
	return exceptions
}

// fatalIn returns the first message with which native code gave up. Later ones tend to follow from it.
func fatalIn(lines []string) string {
	for i, line := range lines {
		match := fatal.FindStringSubmatch(rankPrefix.ReplaceAllString(line, ""))
		if match == nil {
			continue
		}
		message := cmp.Or(match[1:]...)
		// Rust gives the place on one line, and the message on the next.
		if strings.HasSuffix(message, ":") && i+1 < len(lines) {
			message += " " + lines[i+1]
		}
		return message
	}
	return ""
}

// lackOfGPU looks only at the cause, since a trial may survive such a lack and fail later of something else.
func lackOfGPU(lines []string) string {
	cause := causeIn(lines)
	if gpuOutOfMemory.MatchString(cause) {
		return cause
	}
	if i := slices.IndexFunc(lines, gpuOutOfMemory.MatchString); i >= 0 && (cause == "" || aftermath.MatchString(cause) || strings.Contains(cause, "ResourceExhausted")) {
		return lines[i]
	}
	return ""
}
