package runner

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"sweeptui/resources"
	"sweeptui/runner/backend/trialenv"
	"sweeptui/runner/engine"
	"sweeptui/runner/spec/command"
)

// confine tells a described job what it has of the machine: it sets the job's
// command and cores, and returns the changes to its environment.
func (j *job) confine(e engine.Prepare, line command.Line) []string {
	declared, site, launched := &j.plan.Sweep.Resources, j.plan.Report.Site, &e.Launched
	measuresGPUs := declared.AutoGPU && len(site.Inventory.Devices) > 0
	j.work.Argv, j.work.Cores, j.work.GPUs = trialenv.AdaptLaunchers(line.Argv, j.values.Port), launched.Cores, launched.GPUs
	j.work.Measured = measuresGPUs || declared.AutoCPU && !site.Remote

	a := trialenv.Attempt{Trial: e.Trial, Number: launched.Attempt, Seed: j.values.Seed, Dir: j.values.TrialDir,
		Reserved: launched.Reserved, Port: j.values.Port, SharesGPUs: measuresGPUs || launched.Reserved.GPU%resources.One != 0,
		BorrowsVenv: launched.Dir != j.plan.Sweep.Dir && !lacksVenv(j.plan.Sweep.Dir),
		OwnRay:      declared.DeclaresCPUs || declared.AutoCPU, RayVersion: declared.RayVersion}
	if !declared.AutoCPU || !e.Demand.Unconfined {
		a.Threads = e.Demand.Threads()
	}
	if a.Threads > 1 {
		a.Threads = trialenv.ThreadsForEachRank(a.Threads, line.Shell+shellScripts(line, launched.Dir))
	}
	var devices []string
	for _, share := range launched.GPUs {
		devices = append(devices, share.Device)
	}
	switch {
	case site.Remote && launched.Reserved.GPU > 0: // the site names them
	case len(devices) > 0 || site.Remote || !declared.AutoGPU:
		a.Devices = site.Host.Show(devices)
	// Under "auto", a trial sees the sweep's cards even if it reserves none.
	case measuresGPUs || j.plan.Overrides.GPUs != nil:
		a.Devices = site.Host.Show(site.Inventory.DeviceIDs())
	}
	switch gpus := max(resources.Amount(len(devices))*resources.One, launched.Reserved.GPU); {
	case declared.DeclaresCPUs:
		a.RayShare = &resources.Size{CPU: launched.Reserved.CPU, GPU: gpus}
	case e.Demand.RayCPUs > 0:
		a.RayShare = &resources.Size{CPU: e.Demand.RayCPUs, GPU: gpus}
	}
	return a.Changes()
}

// shellScripts returns the text of those that a command names, where a launcher may stand.
func shellScripts(line command.Line, dir string) (text string) {
	const longest = 64 << 10
	for word := range strings.FieldsSeq(line.Shell) {
		if word = strings.Trim(word, `"';`); !strings.HasSuffix(word, ".sh") {
			continue
		}
		if !filepath.IsAbs(word) {
			word = filepath.Join(dir, word)
		}
		if file, err := os.Open(word); err == nil {
			start, _ := io.ReadAll(io.LimitReader(file, longest))
			file.Close()
			text += "\n" + string(start)
		}
	}
	return text
}

// lacksVenv reports whether dir is in a Python project whose environment uv has yet to make.
func lacksVenv(dir string) (lacks bool) {
	if os.Getenv("UV_PROJECT_ENVIRONMENT") != "" {
		return false
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".venv")); err == nil {
			return false
		}
		_, err := os.Stat(filepath.Join(dir, "pyproject.toml"))
		lacks = lacks || err == nil
	}
	return lacks
}
