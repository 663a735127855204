package host

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// physicalCores groups the CPUs of this process's affinity mask by the core that
// they are threads of. It returns nothing on a system that has no masks.
func physicalCores(root fs.FS) (cores [][]int) {
	allowed := cpusIn(affinityMask(root))
	seen := map[int]bool{}
	for _, cpu := range allowed {
		if seen[cpu] {
			continue
		}
		threads := []int{cpu}
		for _, sibling := range cpusIn(lines(root, fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu))[0]) {
			if sibling > cpu && slices.Contains(allowed, sibling) {
				threads, seen[sibling] = append(threads, sibling), true
			}
		}
		cores = append(cores, threads)
	}
	return cores
}

func affinityMask(root fs.FS) string {
	for _, line := range lines(root, "proc/self/status") {
		if mask, found := strings.CutPrefix(line, "Cpus_allowed_list:"); found {
			return strings.TrimSpace(mask)
		}
	}
	return ""
}

// cpusIn reads a list such as "0-3,8".
func cpusIn(list string) (cpus []int) {
	for span := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		for cpu := first; err == nil && cpu <= max(first, last); cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}
