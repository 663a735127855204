package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/runner/preflight"
	"sweeptui/runner/spec"
)

// standIn makes the scripts the only programs on PATH.
func standIn(t *testing.T, scripts map[string]string) {
	dir := t.TempDir()
	for program, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	inherit(t, "")
}

// inherit makes the given variables the only ones of Slurm's.
func inherit(t *testing.T, variables string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SBATCH_") || strings.HasPrefix(name, "SLURM_") {
			t.Setenv(name, "")
		}
	}
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

var cluster = map[string]string{
	"sinfo": `echo 'cpu*|a|64|256000|(null)|2|32|idle
gpu|b|16|128000|gpu:a100:4(S:0-1),gpu:2,mps:100|1|16|mixed
debug|b|16|128000|gpu:a100:4(S:0-1),gpu:2,mps:100|1|16|mixed
smt|c|16|64000|(null)|1|8|idle
capped|a|64|256000|(null)|2|32|idle
bare|a|64|256000|(null)|2|32|idle
whole|a|64|256000|(null)|2|32|idle
node|a|64|256000|(null)|2|32|idle
user|a|64|256000|(null)|2|32|idle
away|d|64|256000|(null)|2|32|drained'`,
	"scontrol": `case $* in
*config) echo 'DefMemPerNode           = UNLIMITED
SelectTypeParameters    = CR_CORE_MEMORY';;
*) echo 'PartitionName=cpu MaxTime=1-00:00:00 DefaultTime=01:00:00 DefMemPerCPU=8000 SelectTypeParameters=NONE
PartitionName=gpu JobDefaults=DefMemPerGPU=60000
PartitionName=smt DefMemPerCPU=100
PartitionName=capped MaxCPUsPerNode=8 DefMemPerCPU=100 MaxMemPerNode=4096 State=DOWN
PartitionName=node Exclusive=NODE OverSubscribe=NO DefMemPerCPU=100
PartitionName=user Exclusive=USER OverSubscribe=NO DefMemPerCPU=100
PartitionName=whole OverSubscribe=EXCLUSIVE';;
esac`,
	"sbatch": `case $* in
*=away*) echo 'allocation failure: Requested node configuration is not available' >&2; exit 1;;
*=full*) echo 'sbatch: error: AssocGrpSubmitJobsLimit' >&2;;
*=small*--cpus-per-task=[3-9]*) echo 'sbatch: error: QOSMaxCpuPerJobLimit' >&2;;
*=closed*) echo 'sbatch: error: QOSMaxWallDurationPerJobLimit' >&2;;
*) exit 0;;
esac
echo "allocation failure: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)" >&2; exit 1`,
}

func TestCheckPromisesWhatSlurmGives(t *testing.T) {
	standIn(t, cluster)
	for _, c := range []struct{ name, file, variables, want string }{
		{"the default partition", "", "", "cpu: 1 node, of which a job can have up to 64 CPUs, 250 GiB"},
		{"a node in two partitions counts once", "slurm.partition = 'gpu,debug'", "", "1 node, of which a job can have up to 16 CPUs, 6 GPUs, 125 GiB"},
		{"a partition from the environment", "", "SBATCH_PARTITION=smt", "partition smt:"},
		{"the file's partition wins over that", "slurm.partition = 'gpu'", "SBATCH_PARTITION=smt", "partition gpu:"},
		{"and one in args over both", "slurm = { partition = 'gpu', args = ['-p', 'smt'] }", "", "partition smt:"},
		{"default memory adds up", "", "", "32 trials at a time"},
		{"also for each GPU", "slurm.partition = 'gpu'\nresources.gpu = 1", "", "2 trials at a time"},
		{"no default memory means all of it", "slurm.partition = 'bare'", "", "one trial at a time.\nthe partition bare gives a job that names no memory all"},
		{"unless the user gives some", "slurm = { partition = 'bare', args = ['--mem-per-cpu=25G'] }\nresources.cpu = 2", "", "50 GiB of 250 GiB, 5 trials at a time"},
		{"jobs take whole cores", "slurm.partition = 'smt'\nresources.cpu = 3", "", "4 trials at a time"},
		{"cores may be asked for", "slurm = { partition = 'smt', args = ['--hint=nomultithread'] }\nresources.cpu = 9", "", "needs 9 CPUs and the largest node has 8"},
		{"a cap on CPUs", "slurm.partition = 'capped'\nresources.cpu = 9", "", "needs 9 CPUs and the largest node has 8"},
		{"a cap on a job's memory", "slurm.partition = 'capped'\nresources.memory = '5GiB'", "", `resources.memory = "4GiB"`},
		{"which is no cap on the node's", "slurm.partition = 'capped'\nresources.memory = '4GiB'", "", "8 trials at a time.\nthe partition capped is DOWN"},
		{"whole nodes", "slurm.partition = 'whole'", "", "one trial at a time"},
		{"whole nodes, in newer words", "slurm.partition = 'node'", "", "one trial at a time"},
		{"one user's jobs still share a node", "slurm.partition = 'user'", "", "64 trials at a time"},
		{"CPUs among the resources of a task", "slurm = { partition = 'user', args = ['--tres-per-task=cpu=16'] }", "", "4 trials at a time"},
		{"only GPUs of the type count", "slurm = { partition = 'gpu', gpu_type = 'a100' }\nresources.gpu = 5", "", "needs 5 GPUs and the largest node has 4"},
		{"an unknown type", "slurm = { partition = 'gpu', gpu_type = 'a10' }", "", `did you mean "a100"`},
		{"the user's own GPUs count", "slurm = { partition = 'gpu', args = ['--gres=gpu:7'] }\nresources.gpu = 1", "", "needs 7 GPUs"},
		{"too much time", "slurm.time = '24:00:01'", "", "would stay pending forever; lower time"},
		{"also from the environment", "", "SBATCH_TIMELIMIT=2-0", "would stay pending forever; lower time"},
		{"just enough time", "slurm.time = '1440'", "", "fits"},
		{"the default time is short", "limits.timeout = '2h'", "", "but Slurm ends a job after 1h"},
		{"a refusal of some shapes", "params.n = [2, 3]\nresources.cpu = 'n'\nslurm.args = ['--qos=small']", "", "time limits).\nn=2 fits"},
		{"a refusal of all", "params.n.int = [1, 30]\nresources.cpu = 'n'\nslurm.args = ['--qos=closed']", "", "Likewise 29 other shapes"},
		{"a full queue passes", "slurm.args = ['--qos=full']", "", "at a time.\nSlurm would not take a job just now"},
		{"so does a drained node", "slurm.partition = 'away'", "", "at a time.\nno node that is up now"},
		{"several clusters", "slurm.args = ['-Ma,b']", "", "--clusters=a,b names several"},
		{"an array", "slurm.args = ['--array', '1-3']", "", "remove it"},
		{"an option that the sweep overrules", "slurm.args = ['-c8']", "", "--cpus-per-task in slurm.args has no effect"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inherit(t, c.variables)
			sweep, err := spec.Parse("sweep.toml", []byte("command = 'train {args}'\nlimits.max_concurrent = 99\n"+c.file), ".")
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(sweep); !strings.Contains(got, c.want) {
				t.Errorf("no %q in:\n%s", c.want, got)
			}
		})
	}
}

func describe(sweep *spec.Sweep) string {
	site, err := Survey(sweep, host.Overrides{})
	if err != nil {
		return err.Error()
	}
	report, err := preflight.Check(sweep, site)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s\n%v%s", strings.Join(site.Summary, "\n"), report, strings.Join(append(site.Warnings, report.Advice()...), "\n"))
}

func TestAJobAsksOnceForEachResource(t *testing.T) {
	standIn(t, map[string]string{"sbatch": `echo $* $SBATCH_GPUS $SBATCH_GRES $SBATCH_EXPORT $SLURM_MEM_PER_CPU $HIP_VISIBLE_DEVICES >&2; exit 1`})
	none := resources.Size{CPU: 2 * resources.One}
	both := resources.Size{CPU: 2 * resources.One, GPU: resources.One, Memory: resources.GiB}
	for _, c := range []struct {
		name                     string
		size                     resources.Size
		gpuType, args, variables string
		want                     string
		gpus                     int
	}{
		{"the file's", both, "", "", "", "--mem=1024M --gres=gpu:1", 1},
		{"with a type", both, "a100", "", "", "--mem=1024M --gres=gpu:a100:1", 1},
		{"the user's --gres wins", both, "", "--gres gpu:v100:2", "", "--mem=1024M --gres gpu:v100:2", 2},
		{"and so do --gpus and --mem-per-cpu", both, "", "-G3 --mem-per-c=1G", "", "-G3 --mem-per-c=1G", 3},
		{"also without a figure in the file", none, "", "--gres=gpu:a100", "", "--gres=gpu:a100", 1},
		{"--tres-per-task is one more way", none, "", "--tres-per-task=gres/gpu:a100=2", "", "--tres-per-task=gres/gpu:a100=2", 2},
		{"which may name the CPUs too", none, "", "--tres-per-task=cpu=4,gres/gpu=1", "", "--tres-per-task=cpu=4,gres/gpu=1 --no-requeue --nodes=1 --ntasks=1 --test-only", 1},
		{"another generic resource is kept", both, "", "--gres=tmp:9G", "", "--mem=1024M --gres=tmp:9G --gres=tmp:9G,gpu:1", 1},
		{"the file wins over the environment", both, "", "", "SBATCH_GPUS=4", "--mem=1024M --gres=gpu:1", 1},
		{"which fills in for it", none, "", "", "SBATCH_GRES=gpu:t4:2", "gpu:t4:2", 2},
		{"what would break the trial is hidden", none, "", "", "SBATCH_EXPORT=NONE SLURM_MEM_PER_CPU=9 HIP_VISIBLE_DEVICES=7", "", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			inherit(t, c.variables)
			client := client{readOptions(spec.Slurm{GPUType: c.gpuType, Args: strings.Fields(c.args)})}
			granted := client.grant(c.size)
			got := strings.NewReplacer("--export=ALL", "", " --no-requeue --nodes=1 --ntasks=1 --cpus-per-task=2 --test-only", "").Replace(client.rehearse(granted).Error())
			if strings.TrimSpace(got) != c.want || granted.GPU.Ceil() != c.gpus {
				t.Errorf("got %q for %v, want %q", got, granted, c.want)
			}
		})
	}
}
