package trialenv

import (
	"slices"
	"strings"
	"testing"

	"sweeptui/resources"
	"sweeptui/resources/rllib"
)

func TestChanges(t *testing.T) {
	oldRay, err := rllib.ParseVersion("1.3")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name            string
		attempt         Attempt
		inherited       []string
		want, untouched []string
	}{
		{name: "an unconfined trial is as by hand",
			untouched: []string{"MASTER_PORT", "RAY_ADDRESS", "OMP_NUM_THREADS", "CUDA_VISIBLE_DEVICES", "UV_NO_SYNC", "TF_FORCE_GPU_ALLOW_GROWTH"}},
		{name: "Ray is told of its share", attempt: Attempt{OwnRay: true, RayShare: &resources.Size{CPU: resources.AmountOf(2.5), GPU: 2 * resources.One}},
			want: []string{`RAY_OVERRIDE_RESOURCES={"CPU":3,"GPU":2}`, "RAY_ADDRESS=local"}},
		{name: "a Ray without a share gets what it asks for", attempt: Attempt{OwnRay: true},
			want: []string{"RAY_ADDRESS=local"}, untouched: []string{"RAY_OVERRIDE_RESOURCES"}},
		{name: "an old Ray gets no address", attempt: Attempt{OwnRay: true, RayVersion: oldRay}, want: []string{"RAY_ADDRESS"}},
		{name: "the port and the threads are defaults",
			attempt: Attempt{Port: 20001, Threads: 2}, want: []string{"MASTER_PORT=20001", "PET_MASTER_PORT=20001", "OMP_NUM_THREADS=2", "MKL_NUM_THREADS=2"}},
		{name: "the user's port and threads win", attempt: Attempt{Port: 20001, Threads: 2}, inherited: []string{"MASTER_PORT", "OMP_NUM_THREADS"},
			untouched: []string{"MASTER_PORT", "OMP_NUM_THREADS", "MKL_NUM_THREADS"}},
		{name: "a shared card is not taken in advance", attempt: Attempt{SharesGPUs: true},
			want: []string{"XLA_PYTHON_CLIENT_PREALLOCATE=false", "TF_FORCE_GPU_ALLOW_GROWTH=true"}},
		{name: "uv leaves a borrowed environment alone", attempt: Attempt{BorrowsVenv: true}, want: []string{"UV_NO_SYNC=1"}},
		{name: "a trial is no task of an allocation", want: []string{"SLURM_NTASKS"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, name := range append([]string{"MASTER_PORT"}, ThreadVariables...) {
				t.Setenv(name, "")
			}
			for _, name := range c.inherited {
				t.Setenv(name, "7")
			}
			got := c.attempt.Changes()
			for _, want := range c.want {
				if !slices.Contains(got, want) {
					t.Errorf("no %s in %q", want, got)
				}
			}
			for _, change := range got {
				if name, _, _ := strings.Cut(change, "="); slices.Contains(c.untouched, name) {
					t.Errorf("%s is changed: %q", name, change)
				}
			}
		})
	}
}

func TestLaunchersAreAdapted(t *testing.T) {
	for command, want := range map[string]string{
		"conda run -n a python t.py":                                 "conda run --no-capture-output -n a python t.py",
		"/opt/conda/bin/conda run -n a accelerate launch t.py":       "/opt/conda/bin/conda run --no-capture-output -n a accelerate launch --main_process_port 20001 t.py",
		"accelerate launch --main_process_port 29501 t.py":           "accelerate launch --main_process_port 20001 t.py",
		"torchrun --master_port=29500 t.py --master_port 7":          "torchrun --master_port=20001 t.py --master_port 7",
		"torchrun --rdzv-endpoint localhost:29400 t.py":              "torchrun --rdzv-endpoint localhost:20001 t.py",
		"torchrun --rdzv-endpoint=localhost:0 t.py":                  "",
		"torchrun --nnodes 2 --master_port 29500 t.py":               "",
		"python t.py --note conda run --master_port 1 # torchrun":    "",
		"python -m serve --master_port 29500 --environment conda.v2": "",
	} {
		if want == "" {
			want = command
		}
		direct, inShell := AdaptLaunchers(strings.Fields(command), 20001), AdaptLaunchers([]string{"bash", "-c", "cd . && " + command}, 20001)
		if !slices.Equal(direct, strings.Fields(want)) || inShell[2] != "cd . && "+want {
			t.Errorf("%s became %q, and in a shell %q", command, direct, inShell)
		}
	}
	quoted := []string{"sh", "-c", `echo 'conda run'; "$CONDA_EXE" run x`}
	if got := AdaptLaunchers(quoted, 0)[2]; got != `echo 'conda run'; "$CONDA_EXE" run --no-capture-output x` {
		t.Errorf("got %s", got)
	}
}

func TestRanksDivideTheThreads(t *testing.T) {
	for command, want := range map[string]int{
		"python train.py -n 4":                                     8,
		"torchrun --nproc_per_node=4 train.py":                     2,
		"python -m torch.distributed.run --nproc-per-node 16 t.py": 1,
		"torchrun --nproc_per_node=gpu train.py":                   1,
		"accelerate launch --num_processes 2 train.py":             4,
		"mpirun -np 8 ./solve":                                     1,
	} {
		if got := ThreadsForEachRank(8, command); got != want {
			t.Errorf("%s: %d threads, want %d", command, got, want)
		}
	}
}
