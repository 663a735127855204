package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"sweeptui/resources"
)

// GPU is one device. A reading that the driver does not give is nil.
type GPU struct {
	ID          string // as CUDA_VISIBLE_DEVICES names it
	UUID, Name  string
	Memory      *resources.Bytes
	MemoryUsed  *resources.Bytes
	Utilization *float64 // percent
}

// Busy reports whether some program holds more of the device's memory than an
// idle driver or a desktop does.
func (g GPU) Busy() bool { return g.MemoryUsed != nil && *g.MemoryUsed > 500*resources.MiB }

// Is reports whether id, an entry of CUDA_VISIBLE_DEVICES, names this device.
func (g GPU) Is(id string) bool {
	return id == g.ID || strings.HasPrefix(id, "GPU-") && strings.HasPrefix(g.UUID, id)
}

var (
	queryDeadline = 5 * time.Second
	querying      atomic.Bool
)

// QueryGPUs asks nvidia-smi for every device. A stuck driver can block that
// program beyond SIGKILL, so it is left behind at a deadline, and no other is
// started until it ends.
func QueryGPUs() ([]GPU, error) {
	if !querying.CompareAndSwap(false, true) {
		return nil, errors.New("nvidia-smi is still stuck")
	}
	var out strings.Builder
	cmd := exec.Command("nvidia-smi", "--query-gpu=index,uuid,name,memory.total,memory.used,utilization.gpu", "--format=csv,noheader,nounits")
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &out, time.Second
	if err := cmd.Start(); err != nil {
		querying.Store(false)
		return nil, err
	}
	done := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		querying.Store(false)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			first, _, _ := strings.Cut(strings.TrimSpace(out.String()), "\n")
			return nil, fmt.Errorf("nvidia-smi failed (%w): %s", err, first)
		}
		return parseGPUs(out.String()), nil
	case <-time.After(queryDeadline):
		_ = cmd.Process.Kill()
		return nil, fmt.Errorf("nvidia-smi did not answer in %v", queryDeadline)
	}
}

func parseGPUs(csv string) []GPU {
	var gpus []GPU
	for line := range strings.Lines(csv) {
		cells := strings.Split(strings.TrimSpace(line), ", ")
		if _, err := strconv.Atoi(cells[0]); err != nil || len(cells) < 6 {
			continue
		}
		readings := cells[len(cells)-3:]
		gpu := GPU{ID: cells[0], UUID: cells[1], Name: strings.Join(cells[2:len(cells)-3], ", ")}
		gpu.Memory, gpu.MemoryUsed = mebibytes(readings[0]), mebibytes(readings[1])
		if percent, err := strconv.ParseFloat(readings[2], 64); err == nil {
			gpu.Utilization = &percent
		}
		gpus = append(gpus, gpu)
	}
	return gpus
}

func mebibytes(cell string) *resources.Bytes {
	n, err := strconv.Atoi(cell)
	if err != nil {
		return nil
	}
	return new(resources.Bytes(n) * resources.MiB)
}

func (h *Host) findGPUs() {
	gpus, err := QueryGPUs()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		h.GPUSource = "no nvidia-smi"
		return
	case err != nil:
		h.GPUSource = "nvidia-smi gave no answer"
		h.Warnings = append(h.Warnings, fmt.Sprintf("%v; planning with no GPU unless --gpus says otherwise", err))
		return
	}
	h.GPUSource = "nvidia-smi"
	if ids, set := visibleDevices(); set {
		h.GPUSource = fmt.Sprintf("CUDA_VISIBLE_DEVICES, of %d in nvidia-smi", len(gpus))
		gpus = narrow(gpus, ids)
	}
	held := func(g GPU) resources.Bytes {
		if g.Busy() {
			return *g.MemoryUsed
		}
		return 0
	}
	slices.SortStableFunc(gpus, func(a, b GPU) int { return cmp.Compare(held(a), held(b)) })
	h.Devices, h.GPU = gpus, resources.AmountOf(float64(len(gpus)))
}

func visibleDevices() (ids []string, set bool) {
	list, set := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }), set
}

// narrow keeps the listed devices under the identifiers given. Like CUDA, it
// ignores the list from the first invalid entry on.
func narrow(all []GPU, ids []string) []GPU {
	var kept []GPU
	for _, id := range ids {
		gpu := GPU{UUID: id, Name: "MIG device"}
		if i := slices.IndexFunc(all, func(g GPU) bool { return g.Is(id) }); i >= 0 {
			gpu = all[i]
		} else if !strings.HasPrefix(id, "MIG-") {
			break
		}
		if slices.ContainsFunc(kept, func(g GPU) bool { return g.UUID == gpu.UUID }) {
			break
		}
		gpu.ID = id
		kept = append(kept, gpu)
	}
	return kept
}
