package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sweeptui/resources"
)

func TestCgroupLimitsWin(t *testing.T) {
	const v2 = "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
	tests := []struct {
		name   string
		files  map[string]string
		cpu    float64
		memory resources.Bytes
		source string
	}{
		{"no cgroups", nil, 12, 64 * resources.GiB, "online"},
		{"v2, with the quota on an ancestor", map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "proc/self/mountinfo": v2,
			"sys/fs/cgroup/a/b/cpu.max": "max 100000\n", "sys/fs/cgroup/a/cpu.max": "250000 100000\n",
			"sys/fs/cgroup/a/b/memory.max": "1073741824\n", "sys/fs/cgroup/a/memory.max": "max\n",
		}, 2.5, resources.GiB, "/sys/fs/cgroup/a/cpu.max"},
		{"v1 in a container", map[string]string{
			"proc/self/cgroup": "4:memory:/docker/x\n2:cpu,cpuacct:/docker/x\n",
			"proc/self/mountinfo": "31 1 0:27 /docker/x /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n" +
				"32 1 0:28 /docker/x /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "400000\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, 4, 64 * resources.GiB, "cpu.cfs_quota_us"},
		{"a quota above the machine", map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": v2, "sys/fs/cgroup/cpu.max": "6400000 100000\n",
		}, 12, 64 * resources.GiB, "online"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			root := fstest.MapFS{}
			for name, text := range tt.files {
				root[name] = &fstest.MapFile{Data: []byte(text)}
			}
			h := Host{Size: resources.Size{CPU: 12 * resources.One, Memory: 64 * resources.GiB}, CPUSource: "online"}
			h.narrowToCgroups(root)
			if h.CPU.Float() != tt.cpu || h.Memory != tt.memory || !strings.Contains(h.CPUSource, tt.source) {
				t.Errorf("got %v from %q", h.Size, h.CPUSource)
			}
		})
	}
}

func fakeNvidiaSMI(t *testing.T, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	os.Unsetenv("CUDA_VISIBLE_DEVICES")
}

func TestGPUs(t *testing.T) {
	tests := map[string][]string{
		"unset":         {"1", "2", "0"}, // another program holds the first
		"":              {},
		"2,1":           {"2", "1"},
		"GPU-cc, 1":     {"GPU-cc", "1"},
		"1,7,2":         {"1"},
		"MIG-abc,MIG-d": {"MIG-abc", "MIG-d"},
	}
	for visible, want := range tests {
		t.Run(visible, func(t *testing.T) {
			fakeNvidiaSMI(t, `echo "0, GPU-aaa, A100, 40960, 30000, 97
1, GPU-bbb, A100, 40960, 4, 0
2, GPU-ccc, A100, [N/A], [Insufficient Permissions], [N/A]"`)
			if visible != "unset" {
				t.Setenv("CUDA_VISIBLE_DEVICES", visible)
			}
			h, err := Detect(Overrides{})
			if err != nil || !slices.Equal(h.DeviceIDs(), want) || h.GPU.Floor() != len(want) {
				t.Errorf("got %v, %v; want %v", h.DeviceIDs(), err, want)
			}
		})
	}
}

func TestBrokenNvidiaSMIMeansNoGPUAndAWarning(t *testing.T) {
	for _, tt := range []struct {
		script, warning string
		deadline        time.Duration
	}{
		{"echo 'Driver/library version mismatch'; exit 18", "version mismatch", time.Minute},
		{"exec sleep 60", "did not answer", 50 * time.Millisecond},
	} {
		fakeNvidiaSMI(t, tt.script)
		defer func(d time.Duration) { queryDeadline = d }(queryDeadline)
		queryDeadline = tt.deadline
		h, err := Detect(Overrides{})
		if err != nil || h.GPU != 0 || !strings.Contains(strings.Join(h.Warnings, ""), tt.warning) {
			t.Errorf("got %v GPUs, %v, warnings %q", h.GPU, err, h.Warnings)
		}
		for stuck.Load() > 0 {
			time.Sleep(time.Millisecond)
		}
	}
}

func TestOverridesWarnWhenTheyExceedTheHost(t *testing.T) {
	fakeNvidiaSMI(t, "true")
	t.Setenv("CUDA_VISIBLE_DEVICES", "5")
	h, err := Detect(Overrides{CPU: new(5000 * resources.One), GPUs: new(2), Memory: new(resources.MiB)})
	if err != nil || h.CPU.Floor() != 5000 || h.Memory != resources.MiB || len(h.Warnings) != 2 {
		t.Errorf("got %+v, %v", h, err)
	}
	if !slices.Equal(h.DeviceIDs(), []string{"5", "0"}) {
		t.Errorf("devices %v", h.DeviceIDs())
	}
}
