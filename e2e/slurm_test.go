package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// slurmBench skips unless testdata/with-slurm has started a cluster, so that
// the tests never submit to a real one.
func slurmBench(t *testing.T, sweepFile string) *bench {
	if os.Getenv("SLURM_RIG") == "" {
		t.Skip("run these with: testdata/with-slurm go test -run Slurm ./e2e")
	}
	return newBench(t, sweepFile)
}

// jobs returns the numbers of this sweep's jobs in the given states.
func (b *bench) jobs(states string) (ids []string) {
	out, err := b.command("squeue", "--noheader", "--states="+states, "--format=%i %Z").Output()
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if id, dir, _ := strings.Cut(line, " "); strings.HasPrefix(dir, b.dir+"/") {
			ids = append(ids, id)
		}
	}
	return ids
}

func (b *bench) wantEmptyQueue() {
	b.Helper()
	if left := b.jobs("PENDING,RUNNING,COMPLETING"); len(left) > 0 {
		b.Errorf("jobs left: %v", left)
	}
	b.awaitNoProcess()
}

func TestSlurmShapesThatNoNodeHoldsAreRefused(t *testing.T) {
	b := slurmBench(t, `
command = "true"
params = { workers = 8, shards = 4 }
resources.bundles = { driver.cpu = "1 + shards", worker.count = "workers" }`)
	b.contains(b.run(3, "check", "--backend", "slurm", "sweep.toml"), "needs 13 CPUs and the largest node has 12", "workers = 7", "shards = 3")
	b.run(3, "--backend", "slurm", "sweep.toml")
	b.write("sweep.toml", b.read("sweep.toml")+"\nresources.strategy = 'STRICT_SPREAD'")
	b.contains(b.run(2, "check", "--backend", "slurm", "sweep.toml"), "STRICT_SPREAD is not offered")
	b.write("sweep.toml", "command = 'true'\nslurm.partition = 'mian'")
	b.contains(b.run(2, "check", "--backend", "slurm", "sweep.toml"), `did you mean "main"`)
}

func TestSlurmTrialsArePrunedAndKilledWithTheirOrphans(t *testing.T) {
	b := slurmBench(t, `
command = '''(setsid sleep 600 &); echo score={x}; [ {x} = 5 ] || sleep 600'''
metric = { name = "score", mode = "max" }
params.x = [5, 1, 9]
scheduler.max_t = 4
limits.max_concurrent = 1`)
	runner := b.startSweep("--backend", "slurm")
	b.awaitEvents("reported", 3)
	b.contains(b.run(0, "kill", "out", "3"), "killed #3", "processes gone")
	b.awaitExit(runner, 0)
	b.wantStatuses("completed pruned killed")
	b.wantEmptyQueue()
}

func TestSlurmJobsAreAdoptedAndNeverSubmittedTwice(t *testing.T) {
	b := slurmBench(t, `
command = "echo {x} >> runs; echo score={x}; until [ -e go ]; do sleep 0.05; done; echo score=1{x}"
metric = { name = "score", mode = "max" }
params.x = [1, 2]`)
	runner := b.startSweep("--backend", "slurm")
	b.awaitEvents("reported", 2)
	b.signal(b.recorded("runner"), syscall.SIGKILL)
	b.awaitExit(runner, 137)
	runner = b.start("sweeptui", "resume", "out")
	b.awaitEvents("adopted", 2)
	b.write("go", "")
	b.awaitExit(runner, 0)
	if got := b.trials(); len(b.jobs("all")) != 2 || len(b.read("runs")) != 4 || got[1].Value != 12 || len(got[1].History) != 2 {
		t.Errorf("jobs %v gave %+v", b.jobs("all"), got)
	}
	b.wantEmptyQueue()
}

func TestSlurmReasonsAndOutsideCancelsAreReported(t *testing.T) {
	b := slurmBench(t, `
command = "echo ready; sleep 600 # {x}"
params.x = [1, 2]
slurm.args = ["--hold"]`)
	runner := b.startSweep("--backend", "slurm")
	b.awaitText("output", "is pending: JobHeldUser", 2)
	first := b.jobs("PENDING")[0]
	if err := b.command("scontrol", "release", first).Run(); err != nil {
		t.Fatal(err)
	}
	b.awaitEvents("started", 1)
	if err := b.command("scancel", first).Run(); err != nil {
		t.Fatal(err)
	}
	b.awaitText("output", "was cancelled from outside", 1)
	b.run(0, "stop", "out")
	b.awaitExit(runner, 1)
	b.wantEmptyQueue()
}

func TestSlurmSilenceIsNotTheEndOfAJob(t *testing.T) {
	b := slurmBench(t, `command = "until [ $(wc -l < refusals) -ge 3 ]; do sleep 0.1; done"`)
	b.write("refusals", "")
	b.write("squeue", `#!/bin/sh
if [ $(wc -l < refusals) -lt 3 ]; then echo >> refusals; echo "Unable to contact slurm controller" >&2; exit 1; fi
PATH=${PATH#*:} exec squeue "$@"`)
	b.env = append(b.env, "PATH="+b.dir+":"+os.Getenv("PATH"))
	b.awaitExit(b.startSweep("--backend", "slurm"), 0)
	if got := b.trials()[0]; got.Status != "completed" || got.Attempts != 1 {
		t.Errorf("the trial is %+v", got)
	}
}

func TestSlurmRunsAsManyTrialsAtOnceAsCheckSays(t *testing.T) {
	for partition, settings := range map[string]struct {
		cpus, atOnce int
	}{"hyperthreads": {3, 2}, "no-default-memory": {1, 1}, "capped": {2, 2}} {
		t.Run(partition, func(t *testing.T) {
			b := slurmBench(t, fmt.Sprintf("command = 'sleep 600 # {x}'\nparams.x = [1, 2, 3, 4]\nresources.cpu = %d\nslurm.args = ['-p', '%s']", settings.cpus, partition))
			b.contains(b.run(0, "check", "--json", "--backend", "slurm", "sweep.toml"), fmt.Sprintf(`"at_once":%d,`, settings.atOnce))
			runner := b.startSweep("--backend", "slurm")
			b.awaitText("output", "is pending: Resources", 1)
			b.awaitEvents("started", settings.atOnce)
			if running := b.jobs("RUNNING"); len(running) != settings.atOnce {
				t.Errorf("running: %v", running)
			}
			b.run(0, "stop", "out")
			_ = runner.Wait() // how a stopped sweep exits is tested elsewhere
			b.wantEmptyQueue()
		})
	}
}

func TestSlurmLimitsAreFoundBeforeTheStart(t *testing.T) {
	b := slurmBench(t, "command = 'true'\nresources.cpu = 5")
	b.env = append(b.env, "SBATCH_PARTITION=capped")
	b.contains(b.run(3, "check", "--backend", "slurm", "sweep.toml"), "resources.cpu = 4")
	b.write("sweep.toml", "command = 'true'\nslurm.time = '11'")
	b.contains(b.run(2, "check", "--backend", "slurm", "sweep.toml"), "allows 10m")
	b.write("sweep.toml", "command = 'true'\nslurm.args = ['--constraint=nvlink']")
	b.contains(b.run(3, "--backend", "slurm", "sweep.toml"), "would be refused", "Invalid feature")
}

func TestSlurmTrialsGetTheGPUsThatTheyAskFor(t *testing.T) {
	for asked, devices := range map[string]string{
		"": "",
		"slurm.gpu_type = 't4'\nresources.gpu = 2":                                                   "1,2",
		"slurm.args = ['--gres=gpu:a100:1']":                                                         "0",
		"slurm.args = ['--gpus=t4:2', '--mem-per-cpu=50']\nresources = { gpu = 1, memory = '1GiB' }": "1,2",
	} {
		t.Run(asked, func(t *testing.T) {
			b := slurmBench(t, "command = 'echo \"${CUDA_VISIBLE_DEVICES-all}\"'\nslurm.partition = 'gpus'\n"+asked)
			b.awaitExit(b.startSweep("--backend", "slurm"), 0)
			if got := b.read("out/trials/0001/stdout.log"); got != devices+"\n" {
				t.Errorf("the trial saw %q, want %q", got, devices)
			}
		})
	}
}

func TestSlurmTrialsInheritTheUsersEnvironmentButNotAnAllocations(t *testing.T) {
	b := slurmBench(t, `
command = 'echo $MINE ${SLURM_NTASKS-none}; srun echo step'
resources.memory = "200MiB"`)
	b.env = append(b.env, "MINE=kept", "SBATCH_EXPORT=NONE", "SLURM_JOB_ID=999999", "SLURM_MEM_PER_CPU=4000", "SLURM_NTASKS=8", "SLURM_NPROCS=8")
	b.awaitExit(b.startSweep("--backend", "slurm"), 0)
	if got := b.read("out/trials/0001/stdout.log"); got != "kept none\nstep\n" {
		t.Errorf("the trial printed %q\n%s", got, b.read("out/trials/0001/stderr.log"))
	}
}

func TestSlurmSuspendedJobsCanBeKilledAndHoldUpNoOther(t *testing.T) {
	b := slurmBench(t, "command = 'sleep 600 # {x}'\nparams.x = [1, 2]")
	runner := b.startSweep("--backend", "slurm")
	b.awaitEvents("started", 2)
	if err := b.command("scontrol", "suspend", slices.Min(b.jobs("RUNNING"))).Run(); err != nil {
		t.Fatal(err)
	}
	b.run(0, "kill", "out", "1", "2")
	_ = runner.Wait() // the statuses say more than its exit code
	b.wantStatuses("killed killed")
	if left := b.jobs("SUSPENDED"); len(left) > 0 {
		t.Errorf("left suspended: %v", left)
	}
	b.wantEmptyQueue()
}

func TestSlurmRunsATrialAgainAsANewJob(t *testing.T) {
	b := slurmBench(t, "command = 'echo $SWEEPTUI_ATTEMPT; [ $SWEEPTUI_ATTEMPT = 2 ]'\nlimits.retries = 1")
	b.awaitExit(b.startSweep("--backend", "slurm"), 0)
	if got := b.read("out/trials/0001/stdout.log"); got != "1\n2\n" || len(b.jobs("all")) != 2 {
		t.Errorf("jobs %v printed %q", b.jobs("all"), got)
	}
}

func TestSlurmTrialsGoOnFromTheirCheckpoints(t *testing.T) {
	const script = `
command = '''at=$(cat {checkpoint_dir}/at 2>/dev/null || echo 0)
while [ $at -lt {until} ]; do at=$((at + 1)); echo step=$at score=$((at * 100 + {x})); done
echo $at > {checkpoint_dir}/at'''
metric = { name = "score", mode = "max", step = "step" }
`
	for kind, settings := range map[string]string{
		"promote": "params.x = [1, 2, 3]\nscheduler = { type = 'promote', max_t = 3, grace_period = 1, reduction_factor = 3 }",
		"pbt":     "params.x.int = [1, 99]\nscheduler = { type = 'pbt', max_t = 3, interval = 1, population = 4 }",
	} {
		t.Run(kind, func(t *testing.T) {
			b := slurmBench(t, script+settings)
			b.awaitExit(b.startSweep("--backend", "slurm"), 0)
			finished := 0
			for _, trial := range b.trials() {
				for i, mark := range trial.History {
					if i > 0 && mark[0] != trial.History[i-1][0]+1 {
						t.Errorf("a segment did not go on from the last: %+v", trial)
					}
				}
				if trial.Status == "completed" && trial.Value > 300 {
					finished++
				}
			}
			if finished == 0 || len(b.jobs("all")) <= len(b.trials()) {
				t.Errorf("%d jobs gave %+v", len(b.jobs("all")), b.trials())
			}
			b.wantEmptyQueue()
		})
	}
}
