package logs

import (
	"math"
	"slices"

	"sweeptui/runner/logs/fields"
)

// fingerprint sums up a row by the values that matter, since a rewrite may add
// columns or move them.
func fingerprint(r *fields.Record, kinds []*kind, s *series) (sum uint64) {
	for i, k := range kinds {
		if role := s.roleOf(k); k.counter != 0 || role.metric != noMatch || role.step != noMatch || role.goals != nil {
			// A row that passed through a data frame may differ in its last digit.
			mixed := (uint64(math.Float32bits(float32(r.Fields[i].Value))) + 1) * (k.hash | 1)
			sum += mixed ^ mixed>>29
		}
	}
	return sum
}

// rows remembers a file's rows, since one that is written anew often starts
// with some or all of those that it had.
type rows struct {
	known []uint64
	// matched counts the known rows that were found again since the last rewrite,
	// and next is where the search for another starts.
	matched, next int
	// earlier is set while the rows are an earlier run's, and partly if not all
	// of those were seen.
	earlier, partly bool
}

func (r *rows) reread() {
	r.known = slices.Delete(r.known, r.matched, r.next)
	r.matched, r.next = 0, 0
}

func (r *rows) isNew(row uint64) bool {
	if i := slices.Index(r.known[r.next:], row); i >= 0 {
		r.known[r.matched] = row
		r.matched, r.next = r.matched+1, r.next+i+1
		return false
	}
	r.known = append(r.known[:r.matched], row)
	r.matched, r.next = len(r.known), len(r.known)
	return !r.earlier
}
