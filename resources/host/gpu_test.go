package host

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// install makes the scripts the only programs on PATH, and sets the variables.
func install(t *testing.T, scripts map[string]string, variables ...string) {
	dir := t.TempDir()
	for program, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	for _, name := range []string{cudaVisible, hipVisible, deviceOrder, "ROCR_VISIBLE_DEVICES"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func TestDevicesOfEveryKindAreFound(t *testing.T) {
	const lost = "echo 'Unable to determine the device handle for GPU1: 0000:C1:00.0: Unknown Error'"
	nvidia := func(listing, query string) map[string]string {
		return map[string]string{nvidiaSMI: "if [ $1 = -L ]; then :\n" + listing + "\nelse\n" + query + "\nfi"}
	}
	middleLost := nvidia("", "echo '0, GPU-a, A100, 40960, 0, 0'; "+lost+"; echo '2, GPU-c, A100, 40960, 0, 0'; exit 15")
	partitioned := nvidia(`echo 'GPU 0: NVIDIA A100 (UUID: GPU-a)
  MIG 3g.20gb     Device  0: (UUID: MIG-x)
  MIG 1g.5gb      Device  1: (UUID: MIG-y)
GPU 1: NVIDIA A100 (UUID: GPU-b)'`, "echo '0, GPU-a, A100, 40960, 38, [N/A]\n1, GPU-b, A100, 40960, 0, 0'")
	amd := map[string]string{rocmSMI: `echo 'WARNING: a device is in a low-power state' >&2; echo '{
"card0": {"Card Series": "MI210", "Unique ID": "0xab12", "VRAM Total Memory (B)": "68702699520", "VRAM Total Used Memory (B)": "60000000000"},
"card1": {"Card series": "MI210", "Unique ID": "N/A", "VRAM Total Memory (B)": "68702699520", "VRAM Total Used Memory (B)": "11000000"},
"card2": {"Unique ID": "0x0"}, "system": {"Driver version": "6.7.0"}}'`}
	for _, c := range []struct {
		name          string
		scripts       map[string]string
		variables     []string
		want, warning string
	}{
		{"a card after a lost one goes by its UUID", middleLost, nil, "0 GPU-c", "device handle for GPU1"},
		{"a lost card does not end the user's list", middleLost, []string{cudaVisible + "=1,2"}, "2", "the 2 GPUs"},
		{"a row may say that its card is lost", nvidia("", "echo '0, GPU-a, A100, 40960, 0, 0\n1, GPU-b, A100, [GPU is lost], [GPU is lost], [GPU is lost]'"), nil, "0", ""},
		{"the listing serves when the query is refused", nvidia("echo 'GPU 0: A100 (UUID: GPU-a)'; "+lost, lost+"; exit 15"), nil, "0", "device handle"},
		{"a partitioned card counts as its instances", partitioned, nil, "GPU-b MIG-x MIG-y", ""},
		{"also when it is listed", partitioned, []string{cudaVisible + "=0"}, "MIG-x MIG-y", ""},
		{"one instance may be listed", partitioned, []string{cudaVisible + "=MIG-y"}, "MIG-y", ""},
		{"AMD cards, the free ones first", amd, nil, "1 2 0", ""},
		{"HIP's list narrows them", amd, []string{"HIP_VISIBLE_DEVICES=2"}, "2", ""},
		{"ROCr's list numbers them anew", amd, []string{"ROCR_VISIBLE_DEVICES=GPU-ab12,2"}, "1 0", ""},
		{"no tool is no cause for a warning", nil, nil, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			install(t, c.scripts, c.variables...)
			h, err := Detect(Overrides{})
			if got := strings.Join(h.DeviceIDs(), " "); err != nil || got != c.want || h.GPU.Floor() != len(h.Devices) {
				t.Errorf("got %v GPUs %q (%v), want %q", h.GPU, got, err, c.want)
			}
			if got := strings.Join(h.Warnings, "\n"); !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
				t.Errorf("got warnings %q, want %q", got, c.warning)
			}
		})
	}
}

// withCards is an nvidia-smi that answers each of its queries with the given rows.
func withCards(cards, traits, programs string) map[string]string {
	return map[string]string{nvidiaSMI: "case $1 in *memory.total*) echo '" + cards + "';; *compute_mode*) echo '" + traits + "';; *compute-apps*) echo '" + programs + "';; esac"}
}

func TestTrialsGetTheCardsThatTheyWouldByHand(t *testing.T) {
	const smallFirst = "0, GPU-a, RTX 3060, 12288, 300, 0\n1, GPU-b, A6000, 32768, 0, 0"
	const vram = `"mem_usage": {"total_vram": {"value": 24560, "unit": "MB"}, "used_vram": {"value": 26, "unit": "MB"}}`
	amd := func(first, second string) map[string]string {
		return map[string]string{amdSMI: `case $1 in
static) echo '{"gpu_data": [{"asic": {"market_name": "` + first + `"}}, {"asic": {"market_name": "` + second + `"}}]}';;
list) echo '[{"hip_id": 1}, {"hip_id": 0}]';;
metric) echo '[{` + vram + `, "usage": "N/A"}, {` + vram + `}]';;
esac`}
	}
	for _, c := range []struct {
		name      string
		scripts   map[string]string
		variables []string
		// cards has the name of each, and shown what a trial on the first is told.
		cards, shown string
	}{
		{"the faster card goes first, by its number on the bus", withCards(smallFirst, "", ""), nil,
			"A6000, RTX 3060", "CUDA_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES CUDA_DEVICE_ORDER=PCI_BUS_ID"},
		{"the user's number counts from the fastest", withCards(smallFirst, "", ""), []string{cudaVisible + "=0"},
			"A6000", "CUDA_VISIBLE_DEVICES=0 HIP_VISIBLE_DEVICES"},
		{"unless the user has said otherwise", withCards(smallFirst, "", ""), []string{cudaVisible + "=0", deviceOrder + "=PCI_BUS_ID"},
			"RTX 3060", "CUDA_VISIBLE_DEVICES=0 HIP_VISIBLE_DEVICES"},
		{"a small card that drives the screen is left out", withCards(smallFirst, "GPU-a, Default, Enabled, 8.6", ""), nil,
			"A6000", "CUDA_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES CUDA_DEVICE_ORDER=PCI_BUS_ID"},
		{"so is one that takes no jobs", withCards(smallFirst, "GPU-b, Prohibited, Disabled, 8.6", ""), nil,
			"RTX 3060", "CUDA_VISIBLE_DEVICES=0 HIP_VISIBLE_DEVICES CUDA_DEVICE_ORDER=PCI_BUS_ID"},
		{"amd-smi's cards go by HIP's numbers", amd("MI210", "MI250"), nil, "MI250, MI210", "HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES"},
		{"a GPU in the CPU is left out", amd("RX 7900", "AMD Radeon 780M"), nil, "RX 7900", "HIP_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES"},
	} {
		t.Run(c.name, func(t *testing.T) {
			install(t, c.scripts, c.variables...)
			h, err := Detect(Overrides{})
			var names []string
			for _, gpu := range h.Devices {
				names = append(names, gpu.Name)
			}
			if got := strings.Join(names, ", "); err != nil || got != c.cards {
				t.Fatalf("got %q (%v), want %q", got, err, c.cards)
			}
			if got := strings.Join(h.Show(h.DeviceIDs()[:1]), " "); got != c.shown {
				t.Errorf("a trial is told %q, want %q", got, c.shown)
			}
		})
	}
}

func TestACardThatOthersKeepATrialOutOfIsFull(t *testing.T) {
	const unified = "0, GPU-a, GB10, [N/A], [N/A], 0"
	for name, c := range map[string]struct {
		scripts map[string]string
		full    bool
	}{
		"a little in use":           {withCards("0, GPU-a, A100, 40960, 900, 0", "", ""), false},
		"a little of an exclusive":  {withCards("0, GPU-a, A100, 40960, 900, 0", "GPU-a, Exclusive_Process, Disabled, 8.0", ""), true},
		"unified memory, all free":  {withCards(unified, "", ""), false},
		"unified memory, all taken": {withCards(unified, "", "GPU-a, 7, 99999999"), true},
	} {
		install(t, c.scripts, "CUDA_MPS_PIPE_DIRECTORY="+t.TempDir())
		if h, err := Detect(Overrides{}); err != nil || len(h.Devices) != 1 || h.Devices[0].Full() != c.full {
			t.Errorf("%s: got %+v (%v)", name, h.Devices, err)
		}
	}
}
