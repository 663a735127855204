package local

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/keeper"
)

// listen passes on a keeper's news until it exits, and then ends what it left.
func (b *Backend) listen(s *slot) {
	for decoder := json.NewDecoder(s.socket); ; {
		var news keeper.News
		if decoder.Decode(&news) != nil {
			break
		}
		for _, update := range b.hear(s, news) {
			b.send(update)
		}
	}
	s.socket.Close()
	<-s.exited
	b.mu.Lock()
	left := s.work
	b.slots = slices.DeleteFunc(b.slots, func(other *slot) bool { return other == s })
	b.mu.Unlock()
	if left != nil {
		b.inherit(s, left)
	} else if s.status.Code != 0 {
		keeper.RemoveScratch(s.keeper)
	}
}

// hear brings a slot up to date, and returns what the runner is to be told.
func (b *Backend) hear(s *slot, news keeper.News) (updates []backend.Update) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := s.work
	trial := backend.Of(w.Trial)
	switch {
	case news.Started != nil:
		w.started = true
		return append(updates, backend.Started{Of: trial, Keeper: s.keeper, Root: *news.Started})
	case news.Frozen != nil && w.frozen:
		return append(updates, backend.Frozen{Of: trial, Memory: news.Frozen.Memory, Unstopped: news.Frozen.Unstopped})
	case news.Ended != nil:
		close(w.over)
		s.proven, w.stuck = true, len(news.Ended.Receipt.Stuck) > 0
		if !w.stuck {
			s.work = nil
		}
		// A job too short for any sample is measured by what the kernel says at its exit.
		if elapsed := time.Since(w.began); w.Measured && !w.sampled.Load() {
			usage := resources.Usage{Elapsed: elapsed, WorkedAt: elapsed, CPUTime: news.Ended.CPUTime, Memory: news.Ended.PeakMemory}
			updates = append(updates, backend.Used{Of: trial, Usage: usage})
		}
		return append(updates, backend.Ended{Of: trial, Exit: *news.Ended})
	case news.Cleared:
		s.work = nil
		return append(updates, backend.Cleared{Of: trial, Attempt: w.Attempt})
	}
	return nil
}

// inherit does for a job what its dead keeper no longer can.
func (b *Backend) inherit(s *slot, w *work) {
	if !w.stuck {
		close(w.over)
		ended := s.lastWord(w)
		ended.Receipt = b.endOrphans(w.Grace)
		keeper.RemoveScratch(s.keeper)
		b.send(ended)
		if len(ended.Receipt.Stuck) == 0 {
			return
		}
	}
	for len(b.endOrphans(0).Stuck) > 0 {
	}
	b.send(backend.Cleared{Of: backend.Of(w.Trial), Attempt: w.Attempt})
}

// lastWord says how a job stood when its keeper died.
func (s *slot) lastWord(w *work) backend.Ended {
	trial := backend.Of(w.Trial)
	if exit, finished := recordOf(w.Job).Finished(w.Job.Job); finished {
		return backend.Ended{Of: trial, Exit: exit}
	}
	cause := &backend.Cause{Detail: fmt.Sprintf("its keeper process died (%s)", describe(s.status))}
	// A keeper that was killed while idle is no fault of the job that came next.
	if s.proven && !w.started {
		cause.Kind = backend.Untraced
	}
	return backend.Ended{Of: trial, Exit: keeper.Exit{Stopped: true}, Cause: cause}
}

func describe(status proc.Status) string {
	if status.Signal != 0 {
		return "signal: " + status.Signal.String()
	}
	return fmt.Sprint("exit status ", status.Code)
}
