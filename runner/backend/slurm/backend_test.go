package slurm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/backend"
	"sweeptui/runner/spec"
)

// standInBackend returns a backend whose jobs the test tends itself, and the folder that the scripts know as $DIR.
func standInBackend(t *testing.T, settings spec.Slurm, scripts map[string]string) (*Backend, string) {
	standIn(t, scripts)
	dir := t.TempDir()
	t.Setenv("DIR", dir)
	return &Backend{client: client{readOptions(settings)}, sweepID: "s", updates: make(chan backend.Update, 16),
		cancels: make(chan struct{}, mostCancels), jobs: map[int]*job{}}, dir
}

func TestOnlyARefusalThatTimeMendsIsTriedAgain(t *testing.T) {
	const policy = "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
	b, dir := standInBackend(t, spec.Slurm{}, map[string]string{"sbatch": `echo "sbatch: error: $REASON" >&2; echo "` + policy + `" >&2; exit 1`})
	for reason, passes := range map[string]bool{
		"QOSMaxSubmitJobPerUserLimit": true, "AssocGrpSubmitJobsLimit": true, "Rate limit exceeded, please retry later": true,
		"QOSMaxWallDurationPerJobLimit": false, "AssocMaxCpuPerJobLimit": false, "QOSMinGRES": false,
	} {
		t.Setenv("REASON", reason)
		b.tend(b.newJob(backend.Job{Folder: dir}))
		update := <-b.updates
		if ended, refused := update.(backend.Ended); refused == passes || refused && !strings.Contains(ended.Unstarted, reason) {
			t.Errorf("%s gave %+v", reason, update)
		}
	}
}

func TestAJobOnAnotherClusterIsFollowedThere(t *testing.T) {
	const onlyThere = `[ "$1" = --clusters=other ] || exit 0` + "\n"
	b, dir := standInBackend(t, spec.Slurm{Args: []string{"-M", "other"}}, map[string]string{
		"sbatch":  `echo '7;other'`,
		"squeue":  onlyThere + `echo 'CLUSTER: other'; echo 'sweeptui-s-1-1|7|PENDING||Priority'`,
		"scancel": onlyThere + `echo $* > $DIR/cancelled`,
	})
	j := b.newJob(backend.Job{Trial: 1, Attempt: 1, Folder: dir})
	b.tend(j)
	b.poll([]*job{j})
	j.wish.Store(stopGently)
	b.tend(j)
	err := <-j.stopping
	cancelled, _ := os.ReadFile(filepath.Join(dir, "cancelled"))
	if err != nil || j.reason != "Slurm job 7 is pending: Priority" || string(cancelled) != "--clusters=other --name=sweeptui-s-1-1 7\n" {
		t.Errorf("the job waited with %q, and was cancelled with %q (%v)", j.reason, cancelled, err)
	}
}

func TestASignalThatHangsHoldsUpNoOtherJob(t *testing.T) {
	b, dir := standInBackend(t, spec.Slurm{}, map[string]string{
		"scancel": `case $* in *--signal*' 1') until [ -e $DIR/go ]; do /bin/sleep 0.01; done; exit 1;; esac; echo $* >> $DIR/cancelled`,
		"squeue":  `echo 'sweeptui-s-1-0|1|SUSPENDED|n|None'`,
	})
	var jobs []*job
	for _, id := range []string{"1", "2"} {
		j := b.newJob(backend.Job{Trial: len(jobs) + 1, Folder: dir})
		if err := os.WriteFile(j.file+".started", nil, 0o666); err != nil {
			t.Fatal(err)
		}
		j.id, jobs = id, append(jobs, j)
		j.wish.Store(killNow)
		b.tend(j)
	}
	<-jobs[1].stopping
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for jobs[0].stopping != nil {
		b.tend(jobs[0])
		time.Sleep(time.Millisecond)
	}
	b.poll(jobs[:1])
	b.tend(jobs[0])
	<-jobs[0].stopping
	cancelled, _ := os.ReadFile(filepath.Join(dir, "cancelled"))
	if lines := strings.Split(string(cancelled), "\n"); !strings.HasSuffix(lines[0], " 2") || lines[1] != "--name=sweeptui-s-1-0 1" {
		t.Errorf("scancel got %q", lines)
	}
}
