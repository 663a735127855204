package draft

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sweeptui/runner/spec/compose"
	"sweeptui/runner/workspace/code"
	"sweeptui/runner/workspace/isolate"
	"sweeptui/sched/space"
)

// watchOutputs returns a function that lists what has been written in dir since.
func watchOutputs(dir string) func() []string {
	sources, since := code.Scan(dir), time.Now()
	// The clock that stamps files lags by up to a tick.
	time.Sleep(20 * time.Millisecond)
	return func() []string {
		return slices.DeleteFunc(isolate.Outputs(dir, since, sources), func(path string) bool {
			return isRedirected(filepath.Join(dir, path))
		})
	}
}

// isRedirected reports whether this program's own output goes to the file.
func isRedirected(path string) bool {
	info, _ := os.Stat(path) // nil is the same as no file
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		own, _ := stream.Stat()
		return os.SameFile(info, own)
	})
}

func (s *sketch) writeIsolate(argv []string) {
	const mostPaths = 20
	climbs := slices.ContainsFunc(argv, func(arg string) bool { return strings.HasPrefix(arg, "../") || strings.Contains(arg, "=../") })
	switch {
	case len(s.outputs) == 0 && !s.whole:
		s.Comment("isolate = true  # if the command saves to a relative path, so that trials do not overwrite each other")
	case len(s.outputs) == 0:
	case climbs:
		s.notes = append(s.notes, "all trials would write to "+s.outputs[0]+"; make the paths with ../ absolute, and set isolate = true")
	default:
		var paths []space.Value
		for _, path := range s.outputs[:min(len(s.outputs), mostPaths)] {
			paths = append(paths, space.Text(path))
		}
		s.Set("isolate", compose.Value(space.List(paths...)), "the command wrote here, so each trial gets its own; take out a cache that they may share")
	}
}

// wroteAt reports whether the brief run wrote at a path, which isolate then covers.
func (o Observation) wroteAt(path string) bool {
	return slices.ContainsFunc(o.outputs, func(output string) bool { return strings.HasPrefix(filepath.Clean(path)+"/", output+"/") })
}
