package runner

import "sweeptui/runner/workspace"

// files is what a run needs to look after its trials' files.
type files struct{}

func (r *Runner) openFiles()  {}
func (r *Runner) watchFiles() { r.watchWorkspace(r.workspace) }

func (r *Runner) adoptFiles(*job)   {}
func (r *Runner) reviewFiles(*job)  {}
func (r *Runner) releaseFiles(*job) {}
func (r *Runner) closeFiles()       {}

func (j *job) metricSource() string { return j.metricPathWith(j.values) }

var _ workspace.Attempt
