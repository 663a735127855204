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
	for _, name := range []string{cudaVisible, "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"} {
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
