package local

import (
	"slices"
	"syscall"
	"time"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend/keeper"
)

// EndSurvivors ends all that a dead runner has left: the recorded processes,
// those with its marker, and their descendants. The receipt counts what its
// keepers did not end themselves.
//
// Keepers that still live go first. One that saw its trial exit on a signal
// from here would note that as the trial's own end.
func EndSurvivors(recorded []proc.ID, marker string, grace time.Duration) proc.Receipt {
	survivors := proc.Survivors(recorded, marker)
	keepers := slices.DeleteFunc(survivors.List(), func(p proc.Process) bool {
		return !slices.Equal(p.Args(), []string{keeper.Name, keeper.Command}) || !p.HasEnv(marker)
	})
	for deadline := time.Now().Add(grace + keeperPatience); len(keepers) > 0; time.Sleep(5 * time.Millisecond) {
		signal := syscall.SIGCONT
		if time.Now().After(deadline) {
			signal = syscall.SIGKILL
		}
		for _, k := range keepers {
			_ = k.Signal(signal)
		}
		keepers = slices.DeleteFunc(keepers, func(p proc.Process) bool { return signal == syscall.SIGKILL || !p.Alive() })
	}
	defer keeper.RemoveScratch(recorded...)
	return survivors.End(grace)
}
