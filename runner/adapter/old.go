package adapter

import (
	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/logs"
	"sweeptui/runner/spec"
)

// Environment gives way to Equip.
func Environment(sweep *spec.Sweep, sweepDir string, changes []string) []string {
	job := keeper.Job{Env: changes, Dir: sweep.Dir}
	Equip(&job, sweep, sweepDir, "")
	return job.Env
}

// Source gives way to Reading.
func Source(sweep *spec.Sweep, trialDir string, source logs.Source) logs.Source {
	_, source = Reading(sweep, trialDir, logs.Query{}, source)
	return source
}

// Plan is the earlier name of Findings.
type Plan = Findings

// Plan is the earlier name of Findings.
func (p Probe) Plan() (Findings, error) { return p.Findings() }
