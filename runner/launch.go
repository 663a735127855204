package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/command"
	"sweeptui/runner/diagnose"
	"sweeptui/runner/event"
	"sweeptui/runner/keeper"
	"sweeptui/runner/metric"
	"sweeptui/runner/state"
	"sweeptui/sched/space"
)

func (r *Runner) launch(next queued) {
	t, sweep := next.Trial, r.plan.Sweep
	values := r.values(t)
	line, err := sweep.Command.Fill(values)
	if err != nil {
		r.endUnstarted(t, event.Failure(event.ReasonExit, "could not start: "+err.Error()))
		return
	}
	e := &event.Launched{Of: of(t), Attempt: t.Attempt.Number + 1, Command: line.Shell, Dir: sweep.Dir,
		Reserved: r.plan.Report.Site.Ask(next.demand).Total()}
	for _, v := range sweep.Env {
		e.Env = append(e.Env, v.Name+"="+v.Value.Text(values))
	}
	if e.Offsets, err = r.prepareFolder(t); err == nil {
		e.GPUs, err = r.backend.Reserve(t.ID, next.demand)
	}
	if err != nil {
		r.end(event.BrokeOff, err.Error())
		return
	}
	if r.record(e); !r.commit() {
		return
	}
	job := r.job(t)
	job.Argv, job.Env = line.Argv, append(r.environment(t, next.demand), e.Env...)
	a := r.newAttempt(t, time.Now())
	if err := r.backend.Start(job); err != nil {
		r.record(&event.Interrupted{Of: of(t), Detail: err.Error()})
		r.end(event.BrokeOff, err.Error())
		return
	}
	r.streak.launched(t.ID)
	r.follow(a)
}

// adopt goes on with an attempt that may still be running.
func (r *Runner) adopt(t *state.Trial) bool {
	if !r.backend.Adopt(r.job(t)) {
		return false
	}
	r.record(&event.Adopted{Of: of(t)})
	r.streak.launched(t.ID)
	a := r.newAttempt(t, t.Attempt.LaunchedAt)
	if r.follow(a); t.Attempt.Verdict != nil {
		r.enforce(a)
	}
	return true
}

func (r *Runner) job(t *state.Trial) backend.Job {
	logs := r.folder.Logs(t.ID)
	return backend.Job{Trial: t.ID, Attempt: t.Attempt.Number, Size: t.Attempt.Reserved, Folder: r.folder.Trial(t.ID),
		Job: keeper.Job{Dir: t.Attempt.Dir, Stdout: logs[0], Stderr: logs[1], Grace: r.plan.Sweep.Limits.KillGrace}}
}

// prepareFolder returns how much earlier attempts have written to the logs.
func (r *Runner) prepareFolder(t *state.Trial) (offsets [2]int64, err error) {
	if os.Mkdir(r.folder.Trial(t.ID), 0o777) != nil {
		err = os.MkdirAll(r.folder.Trial(t.ID), 0o777)
		offsets = diagnose.Logs{Paths: r.folder.Logs(t.ID)}.Sizes()
	}
	params := space.Table(t.Point.Nested(r.sweep.Paths)).JSON() + "\n"
	return offsets, unwritable(cmp.Or(err, os.WriteFile(r.folder.Params(t.ID), []byte(params), 0o666)))
}

func (r *Runner) values(t *state.Trial) command.Values {
	return command.Values{Style: r.plan.Sweep.Style, Point: t.Point, Paths: r.sweep.Paths, Trial: t.ID, Seed: t.Seed,
		TrialDir: r.folder.Trial(t.ID), SweepDir: string(r.folder), ParamsFile: r.folder.Params(t.ID)}
}

// metricPath returns the trial's metric.from as a glob, or "" if there is none.
func (r *Runner) metricPath(t *state.Trial) string {
	sweep := r.plan.Sweep
	if sweep.Metric.From == nil {
		return ""
	}
	path := sweep.Metric.From.Escaped(r.values(t), metric.EscapeGlob)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(metric.EscapeGlob(sweep.Dir), path)
}

// ThreadVariables tell numerical libraries how many threads to use.
var ThreadVariables = []string{"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}

// environment returns what a trial is told of itself, as in keeper.Job.
func (r *Runner) environment(t *state.Trial, demand resources.Demand) []string {
	launch := t.Attempt.Launched
	env := []string{
		"SWEEPTUI_TRIAL=" + strconv.Itoa(t.ID),
		"SWEEPTUI_TRIAL_DIR=" + r.folder.Trial(t.ID),
		"SWEEPTUI_SEED=" + strconv.FormatInt(t.Seed, 10),
		"SWEEPTUI_CPUS=" + launch.Reserved.CPU.String(),
		"SWEEPTUI_ATTEMPT=" + strconv.Itoa(launch.Attempt),
		"PYTHONUNBUFFERED=1",
	}
	unlessSet := func(name, value string) {
		if os.Getenv(name) == "" {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range ThreadVariables {
		unlessSet(name, strconv.Itoa(demand.Threads()))
	}
	var devices []string
	for _, share := range launch.GPUs {
		devices = append(devices, share.Device)
	}
	// A remote site names the devices itself.
	if !r.sweep.Run.Remote || launch.Reserved.GPU == 0 {
		env = append(env, "CUDA_VISIBLE_DEVICES="+strings.Join(devices, ","))
	}
	if len(devices) > 0 {
		unlessSet("CUDA_DEVICE_ORDER", "PCI_BUS_ID") // the order of nvidia-smi
	}
	if declared := r.plan.Sweep.Resources; declared.DeclaresCPUs {
		// Before Ray 2, only the absence of an address means a fresh instance.
		address := "RAY_ADDRESS=local"
		if declared.RayVersion != 0 && declared.RayVersion.Major() < 2 {
			address = "RAY_ADDRESS"
		}
		env = append(env, address, fmt.Sprintf(`RAY_OVERRIDE_RESOURCES={"CPU":%d,"GPU":%d}`,
			launch.Reserved.CPU.Ceil(), max(len(devices), launch.Reserved.GPU.Floor())))
	}
	return env
}
