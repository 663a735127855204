package slurm

import (
	"fmt"
	"strconv"
	"strings"

	"sweeptui/resources"
)

// gpuRequest is a number of GPUs of one type, or of any if that is empty.
type gpuRequest struct {
	kind  string
	count int
}

// gpus returns what the options ask for, if they speak of GPUs.
func (v values) gpus() (gpuRequest, bool) {
	for _, name := range []string{"gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket"} {
		if v.has(name) {
			return parseGPUs(strings.Split(v[name], ",")), true
		}
	}
	var entries []string
	for entry := range strings.SplitSeq(v["gres"]+","+strings.ReplaceAll(v["tres-per-task"], "=", ":"), ",") {
		entry = strings.TrimPrefix(strings.TrimPrefix(entry, "gres:"), "gres/")
		switch name, rest, _ := strings.Cut(entry, ":"); name {
		case "gpu":
			entries = append(entries, rest)
		case "shard", "mps": // parts of one device
			return gpuRequest{count: 1}, true
		}
	}
	return parseGPUs(entries), len(entries) > 0
}

// parseGPUs adds up entries such as "a100:2", "a100", "2" and "".
func parseGPUs(entries []string) (r gpuRequest) {
	for _, entry := range entries {
		kind, count := entry, 1
		last := strings.LastIndex(entry, ":")
		if n, err := strconv.Atoi(entry[last+1:]); err == nil {
			kind, count = entry[:max(last, 0)], n
		}
		r.count += count
		if len(entries) == 1 {
			r.kind = kind
		}
	}
	return r
}

// cpus returns what --tres-per-task asks for, or 0.
func (v values) cpus() int {
	for entry := range strings.SplitSeq(v["tres-per-task"], ",") {
		if count, found := strings.CutPrefix(strings.Replace(entry, ":", "=", 1), "cpu="); found {
			return number(count)
		}
	}
	return 0
}

// memory returns what the options ask for a job of the given size, if they speak
// of memory. Slurm takes 0 for all of a node's.
func (v values) memory(size resources.Size) (resources.Bytes, bool) {
	switch {
	case v.has("mem"):
		return parseMemory(v["mem"]), true
	case v.has("mem-per-cpu"):
		return parseMemory(v["mem-per-cpu"]) * resources.Bytes(size.CPU.Ceil()), true
	case v.has("mem-per-gpu"):
		return parseMemory(v["mem-per-gpu"]) * resources.Bytes(size.GPU.Ceil()), true
	}
	return 0, false
}

// parseMemory reads Slurm's sizes, which are binary and in mebibytes unless a
// letter follows. It returns 0 for anything else, such as "UNLIMITED".
func parseMemory(s string) resources.Bytes {
	s = strings.TrimSuffix(strings.ToUpper(s), "B")
	if strings.TrimLeft(s, "0123456789") == "" {
		s += "M"
	}
	size, _ := resources.ParseBytes(s + "iB")
	return size
}

// gpuKind returns the type of GPU that jobs get, or "" for any.
func (o options) gpuKind() string {
	if own, asks := o.written.gpus(); asks {
		return own.kind
	}
	return o.GPUType
}

// grant returns what a job is submitted with, for a trial of the given size. The
// user's own arguments win, and inherited ones fill in for what is not declared.
func (o options) grant(size resources.Size) resources.Size {
	if own := o.written.cpus(); own > 0 {
		size.CPU = resources.AmountOf(float64(own))
	}
	if own, asks := o.written.gpus(); asks {
		size.GPU = resources.AmountOf(float64(own.count))
	} else if own, asks := o.inherited.gpus(); asks && size.GPU == 0 {
		size.GPU = resources.AmountOf(float64(own.count))
	}
	if own, asks := o.written.memory(size); asks {
		size.Memory = own
	} else if own, asks := o.inherited.memory(size); asks && size.Memory == 0 {
		size.Memory = own
	}
	return size
}

// request returns sbatch's arguments for a job of a granted size, and the
// variables to hide from sbatch because they would ask for more.
func (o options) request(size resources.Size) (args, hidden []string) {
	// The last of two options counts. So the user's come after these defaults, and
	// before those that the sweep relies on.
	args = []string{"--export=ALL"}
	for _, option := range [][2]string{{"partition", o.Partition}, {"account", o.Account}, {"time", o.Time}} {
		if option[1] != "" {
			args = append(args, "--"+option[0]+"="+option[1])
		}
	}
	if _, asks := o.written.memory(size); !asks && size.Memory > 0 {
		args = append(args, fmt.Sprintf("--mem=%dM", int64((size.Memory+resources.MiB-1)/resources.MiB)))
	}
	args = append(args, o.Args...)
	_, written := o.written.gpus()
	inherited, isInherited := o.inherited.gpus()
	if written || !isInherited || inherited.count != size.GPU.Ceil() || o.GPUType != "" || o.written.has("gres") {
		hidden = o.gpuVariables()
		if !written && size.GPU > 0 {
			args = append(args, "--gres="+o.gres(size.GPU.Ceil()))
		}
	}
	args = append(args, "--no-requeue", "--nodes=1", "--ntasks=1")
	if o.written.cpus() == 0 { // sbatch refuses to be told twice
		args = append(args, "--cpus-per-task="+strconv.Itoa(size.CPU.Ceil()))
	}
	return args, hidden
}

// gres keeps what else the user asks for, such as a scratch disk, since a job has one --gres.
func (o options) gres(gpus int) string {
	entry := fmt.Sprintf("gpu:%d", gpus)
	if o.GPUType != "" {
		entry = fmt.Sprintf("gpu:%s:%d", o.GPUType, gpus)
	}
	others := o.get("gres")
	if _, hasGPUs := (values{"gres": others}).gpus(); hasGPUs || others == "" || strings.EqualFold(others, "none") {
		return entry
	}
	return others + "," + entry
}

// gpuVariables returns the inherited variables that ask for GPUs.
func (o options) gpuVariables() (names []string) {
	for _, known := range knownOptions {
		if value, has := o.inherited[known.name]; has {
			if _, asks := (values{known.name: value}).gpus(); asks {
				names = append(names, known.variables...)
			}
		}
	}
	return names
}
