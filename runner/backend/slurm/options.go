package slurm

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"sweeptui/runner/spec"
)

// option is one of sbatch's that bears on what a job gets.
type option struct {
	name  string
	short string
	// variables give its default.
	variables []string
	// isSwitch means that the next argument is not its value.
	isSwitch bool
}

var knownOptions = []option{
	{name: "array", short: "-a"},
	{name: "chdir", short: "-D"},
	{name: "clusters", short: "-M", variables: []string{"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}},
	{name: "cpus-per-task", short: "-c"},
	{name: "exclusive", variables: []string{"SBATCH_EXCLUSIVE"}, isSwitch: true},
	{name: "gpus", short: "-G", variables: []string{"SBATCH_GPUS"}},
	{name: "gpus-per-node", variables: []string{"SBATCH_GPUS_PER_NODE"}},
	{name: "gpus-per-socket", variables: []string{"SBATCH_GPUS_PER_SOCKET"}},
	{name: "gpus-per-task", variables: []string{"SBATCH_GPUS_PER_TASK"}},
	{name: "gres", variables: []string{"SBATCH_GRES"}},
	{name: "hint", variables: []string{"SBATCH_HINT", "SLURM_HINT"}},
	{name: "job-name", short: "-J"},
	{name: "mem", variables: []string{"SBATCH_MEM_PER_NODE"}},
	{name: "mem-per-cpu", variables: []string{"SBATCH_MEM_PER_CPU"}},
	{name: "mem-per-gpu", variables: []string{"SBATCH_MEM_PER_GPU"}},
	{name: "nodes", short: "-N"},
	{name: "ntasks", short: "-n"},
	{name: "output", short: "-o"},
	{name: "partition", short: "-p", variables: []string{"SBATCH_PARTITION"}},
	{name: "qos", short: "-q", variables: []string{"SBATCH_QOS"}},
	{name: "requeue", isSwitch: true},
	{name: "test-only", isSwitch: true},
	{name: "threads-per-core", variables: []string{"SBATCH_THREADS_PER_CORE"}},
	{name: "time", short: "-t", variables: []string{"SBATCH_TIMELIMIT"}},
	{name: "time-min"},
	{name: "tres-per-task", variables: []string{"SBATCH_TRES_PER_TASK"}},
	{name: "wait", short: "-W", isSwitch: true},
	{name: "wrap"},
}

// values holds options by their long names. A bare switch has the value "".
type values map[string]string

func (v values) has(name string) bool {
	_, has := v[name]
	return has
}

// options is what the user asks of sbatch beyond a trial's resources.
type options struct {
	spec.Slurm
	// written is from the sweep file, and wins over inherited, which is from the environment.
	written, inherited values
}

func readOptions(settings spec.Slurm) options {
	o := options{Slurm: settings, written: parseArgs(settings.Args), inherited: values{}}
	for name, value := range map[string]string{"partition": settings.Partition, "time": settings.Time} {
		if value != "" && !o.written.has(name) {
			o.written[name] = value
		}
	}
	for _, known := range knownOptions {
		for _, variable := range slices.Backward(known.variables) {
			if value := os.Getenv(variable); value != "" {
				o.inherited[known.name] = value
			}
		}
	}
	return o
}

func (o options) get(name string) string { return cmp.Or(o.written[name], o.inherited[name]) }

// parseArgs reads as getopt does: a value may be attached or follow, a long name
// may be cut short, and the last of two counts.
func parseArgs(args []string) values {
	parsed := values{}
	for i := 0; i < len(args); i++ {
		known, value, attached := recognize(args[i])
		if known.name == "" {
			continue
		}
		if !attached && !known.isSwitch && i+1 < len(args) {
			i++
			value = args[i]
		}
		parsed[known.name] = value
	}
	return parsed
}

func recognize(arg string) (known option, value string, attached bool) {
	long, isLong := strings.CutPrefix(arg, "--")
	name, value, attached := strings.Cut(long, "=")
	var candidates []option
	for _, o := range knownOptions {
		switch {
		case !isLong && o.short != "" && strings.HasPrefix(arg, o.short):
			return o, arg[len(o.short):], arg != o.short
		case isLong && o.name == name:
			return o, value, attached
		case isLong && strings.HasPrefix(o.name, name):
			candidates = append(candidates, o)
		}
	}
	if len(candidates) == 1 {
		return candidates[0], value, attached
	}
	return option{}, "", false
}

// check refuses the options under which a sweep could not follow its jobs, and
// warns of those that will have no effect.
func (o options) check() (warnings []string, err error) {
	for _, name := range []string{"array", "test-only", "wait", "wrap"} {
		if o.written.has(name) {
			return nil, fmt.Errorf("slurm.args has --%s, but each trial has to be one ordinary job; remove it", name)
		}
	}
	if clusters := o.get("clusters"); strings.Contains(clusters, ",") || strings.EqualFold(clusters, "all") {
		return nil, fmt.Errorf("--clusters=%s names several clusters, but a sweep runs on one; name it in slurm.args", clusters)
	}
	for _, name := range []string{"cpus-per-task", "nodes", "ntasks", "job-name", "chdir", "output", "requeue"} {
		if value, has := o.written[name]; has && !(value == "1" && (name == "nodes" || name == "ntasks")) {
			warnings = append(warnings, fmt.Sprintf("--%s in slurm.args has no effect: each trial is one task on one node, with the CPUs under [resources], and the sweep names and follows its job", name))
		}
	}
	if _, asks := o.written.gpus(); asks && o.GPUType != "" {
		warnings = append(warnings, "slurm.gpu_type has no effect, since slurm.args asks for GPUs itself; keep one of the two")
	}
	return warnings, nil
}
