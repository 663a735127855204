package runner

import (
	"maps"
	"slices"
	"time"

	"sweeptui/resources/host"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/local"
	"sweeptui/runner/backend/slurm"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
)

// Backend runs jobs somewhere. No method may block for long.
type Backend interface {
	Start(backend.Job) error
	// Adopt takes over a job of an earlier runner, if such can outlive it.
	Adopt(backend.Job) bool
	Stop(trial int, grace time.Duration)
	// Updates gives one Ended for each job that was started or adopted.
	Updates() <-chan backend.Update
	Close()
}

// freezer is a Backend that can stop a job's processes where they are. A
// backend.Frozen update follows Suspend.
type freezer interface {
	Suspend(trial int)
	Continue(trial int, cores []int)
}

var _ freezer = (*local.Backend)(nil)

const defaultBackend = "local"

var backends = map[string]struct {
	survey func(*spec.Sweep, host.Overrides) (backend.Site, error)
	open   func(*Plan, folder.Folder, *state.Sweep) (Backend, error)
	// freezes says that the backend is a freezer.
	freezes bool
	// mostJobs returns how many jobs it can hold at once, or 0 for any number.
	mostJobs func() int
}{
	defaultBackend: {
		survey: func(_ *spec.Sweep, overrides host.Overrides) (backend.Site, error) { return local.Survey(overrides) },
		open: func(p *Plan, _ folder.Folder, s *state.Sweep) (Backend, error) {
			return local.New(s.Run.Marker, p.Report.Site.Host)
		},
		freezes:  true,
		mostJobs: local.MostJobs,
	},
	"slurm": {
		survey: slurm.Survey,
		open: func(p *Plan, f folder.Folder, s *state.Sweep) (Backend, error) {
			return slurm.New(p.Sweep.Slurm, f, s.ID)
		},
		mostJobs: func() int { return 0 },
	},
}

// Backends returns the names that Options.Backend takes.
func Backends() []string { return slices.Sorted(maps.Keys(backends)) }
