package proc

import (
	"os"
	"slices"
)

// Survivors returns the tree of processes that nobody keeps any more: the
// recorded ones, those with the marker in their environment, and all below
// them. The IDs must be of this boot.
func Survivors(recorded []ID, marker string) Tree {
	known := map[ID]bool{}
	for _, id := range recorded {
		known[id] = true
	}
	return Tree{List: func() []Process {
		roots := slices.DeleteFunc(all(), func(p Process) bool { return !known[p.ID] && !p.HasEnv(marker) })
		tree := slices.DeleteFunc(WithDescendants(roots), func(p Process) bool { return p.PID == os.Getpid() })
		// Once its parent dies, nothing else would tell that a child belongs.
		for _, p := range tree {
			known[p.ID] = true
		}
		return tree
	}}
}
