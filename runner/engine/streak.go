package engine

import "sweeptui/runner/store/event"

// streak finds a run of failures among a runner's trials. It goes by the order
// in which they started, since failures tend to end sooner than the rest.
type streak struct {
	position map[int]int
	failed   []bool
	// length and last are those of a run that is too long, if there is one.
	length, last int
}

func (s *streak) launched(trial int) {
	if s.position == nil {
		s.position = map[int]int{}
	}
	if _, retried := s.position[trial]; !retried {
		s.position[trial], s.failed = len(s.failed), append(s.failed, false)
	}
}

// ended takes a trial's last status. The first failFast trials failing is too
// many; later on, where the command is known to work, twice as many in a row.
func (s *streak) ended(trial int, status event.Status, failFast int) {
	at := s.position[trial]
	delete(s.position, trial)
	if status != event.StatusFailed {
		if status != event.StatusKilled && at > s.last {
			s.length = 0
		}
		return
	}
	s.failed[at] = true
	if failFast == 0 {
		return
	}
	first, last := at, at
	for first > 0 && s.failed[first-1] {
		first--
	}
	for last+1 < len(s.failed) && s.failed[last+1] {
		last++
	}
	if length := last - first + 1; length >= 2*failFast || length >= failFast && first == 0 {
		s.length, s.last = length, last
	}
}

// broken reports whether launching should stop.
func (s *streak) broken() bool { return s.length > 0 }
