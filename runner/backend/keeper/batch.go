package keeper

import (
	"encoding/json"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Under Slurm a keeper has no socket. It answers to these signals, and leaves
// its news in files beside the job file.
const (
	StopSignal = syscall.SIGUSR1 // end the job, with its grace
	KillSignal = syscall.SIGUSR2 // and without

	StartedSuffix = ".started" // holds the node's name
	ExitSuffix    = ".exit"    // holds an Exit
)

// slurmGrace is for when Slurm itself ends the job. It kills the keeper after
// KillWait, seldom under five seconds, and the tree has to be gone by then.
const slurmGrace = 3 * time.Second

func (k *keeper) runBatch(jobFile string) error {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, StopSignal, KillSignal, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	var job Job
	data, err := os.ReadFile(jobFile)
	if err == nil {
		err = json.Unmarshal(data, &job)
	}
	if err != nil {
		return err
	}
	node, _ := os.Hostname()
	if err := os.WriteFile(jobFile+StartedSuffix, []byte(node), 0o666); err != nil {
		return err
	}
	a := newAssignment(job)
	go func() {
		for s := range signals {
			switch s {
			case StopSignal:
				a.askToStop(job.Grace)
			case KillSignal:
				a.askToStop(0)
			default:
				a.askToStop(slurmGrace)
				time.AfterFunc(slurmGrace, func() { a.askToStop(0) })
			}
		}
	}()
	var exit Exit
	if t, err := k.start(job); err != nil {
		exit = unstarted(err)
	} else {
		exit = t.keep(a, func(News) {})
	}
	data, err = json.Marshal(exit)
	if err != nil {
		return err
	}
	return os.WriteFile(jobFile+ExitSuffix, data, 0o666)
}
