package rerun

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// file is the rerun's sweep file, as it is made from the search's.
type file struct {
	*spec.Rewrite
	old    *spec.Sweep
	search *state.View
}

func (f file) stopSearching() {
	f.Remove("trials", "keep", "limits.budget", "limits.patience", "scheduler", "search.baseline", "search.constraints", "search.learn_from")
	f.Set("name", space.Text(strings.TrimSuffix(f.search.Name, suffix)+suffix))
	f.Set("search.algorithm", space.Text("grid"))
	f.Set("search.confirm", space.Int(0))
	if f.old.Metric.Name == "" {
		return
	}
	if f.search.Scoring.Statistic != score.Reach {
		f.Remove("metric.target")
	}
	f.Set("scheduler.type", space.Text("none"))
	if asha := f.old.Rules.ASHA; asha != nil && asha.MaxT > 0 {
		f.SetAsWritten("scheduler.max_t", fmt.Sprint(asha.MaxT))
	}
}

// keepRule writes out what the search's curves had settled, since those of one
// configuration might settle it otherwise.
func (f file) keepRule() {
	rule := f.search.Referee.Rule
	if f.old.Metric.Name == "" || rule.Race {
		return
	}
	f.Set("metric.score", space.Text(string(rule.Statistic)))
	switch {
	case rule.Window > 0 || rule.Share > 0 || rule.Statistic != score.Last:
	case rule.Smooth:
		f.Set("metric.window", space.Text(fmt.Sprint(100*score.AdaptiveShare, "%")))
	default:
		f.Set("metric.window", space.Int(1))
	}
	var scales []space.Value
	for _, scale := range f.search.Scales(f.search.Standings()) {
		scales = append(scales, space.List(space.Float(scale[0]), space.Float(scale[1])))
	}
	if scales != nil {
		f.Set("search.scales", space.List(scales...))
	}
}

var seedPlaceholder = regexp.MustCompile(`([^{$])\{seed\}`)

func pairSeeds(source []byte) []byte {
	return seedPlaceholder.ReplaceAll(source, []byte("${1}{repeat}"))
}

// drawSeeds goes on beyond all that the search has used. Where the seed was a
// parameter, it returns the assignment that gives it the first fresh value.
func (f file) drawSeeds(seeds int, paired bool) (assignments []string) {
	var lastSeed, lastUsed int64
	var lastRepeat int
	for _, t := range f.search.Trials {
		lastSeed, lastUsed, lastRepeat = max(lastSeed, t.Seed), max(lastUsed, f.search.SeedOf(t)), max(lastRepeat, t.Repeat)
	}
	if lastSeed > math.MaxInt32-spec.MaxTrials {
		lastSeed = 0 // far below all that were used
	}
	firstRepeat := int64(f.old.FirstRepeat + lastRepeat)
	if paired && f.search.Seeding.ByTrial {
		firstRepeat = lastSeed + 1
	}
	f.Set("seed", space.Int(lastSeed))
	f.Set("search.first_repeat", space.Int(firstRepeat))
	f.Set("search.repeats", space.Int(int64(seeds)))
	switch name := f.search.Seeding.Param; {
	case slices.Contains(f.search.Scoring.Across, name):
		f.listSeeds(name, lastUsed+1, seeds)
	case name != "":
		return []string{fmt.Sprintf("%s=%d", name, lastUsed+1)}
	}
	return nil
}

// listSeeds is for a search that ran each configuration on a list of seeds, as its tasks.
func (f file) listSeeds(param string, first int64, seeds int) {
	fresh := make([]space.Value, seeds)
	for i := range fresh {
		fresh[i] = space.Int(first + int64(i))
	}
	f.Set("params."+param, space.List(fresh...))
	f.Set("search.repeats", space.Int(1))
	if f.search.Scoring.Aggregate == sched.Normalized {
		f.Remove("search.scales", "search.aggregate")
	}
}

// repeatSeed gives the rerun's trial on the same task the seed that this one had.
func (f file) repeatSeed(t *state.Trial) {
	f.Set("seed", space.Int(max(t.Seed-int64(t.Task)-1, 0)))
	f.Set("search.first_repeat", space.Int(int64(f.old.FirstRepeat+t.Repeat-1)))
	f.Set("search.repeats", space.Int(1))
}

// assign fixes the trials' values, with the user's changes. It takes a name for
// a parameter's if it can.
func (f file) assign(trials []*state.Trial, assignments []string) error {
	var ofParams, ofKeys []string
	for _, assignment := range assignments {
		name, written, _ := strings.Cut(assignment, "=")
		name, written = strings.TrimSpace(name), strings.TrimSpace(written)
		param, prefixed := strings.CutPrefix(name, "params.")
		switch {
		case slices.Contains(f.old.Search.Space.Names(), name), !spec.IsKey(name), written == "", name == "params":
			ofParams = append(ofParams, assignment)
			f.follow(name, written)
		case prefixed:
			ofParams = append(ofParams, param+"="+written)
			f.follow(param, written)
		default:
			ofKeys = append(ofKeys, name+"="+written)
		}
	}
	points := make([]space.Point, len(trials))
	for i, t := range trials {
		var err error
		points[i], err = f.old.Assign(t.Point, ofParams)
		if err != nil {
			return fmt.Errorf("--set: %w", err)
		}
	}
	err := f.Fix(points)
	for _, assignment := range ofKeys {
		key, written, _ := strings.Cut(assignment, "=")
		f.SetAsWritten(key, written)
	}
	return err
}

// follow fits the file to a parameter that the user sets: a seed is the first to be
// used, and the search's last step must not cut a longer training short.
func (f file) follow(param, written string) {
	switch {
	case vocab.IsTrainingSeed(param):
		f.Remove("search.first_repeat")
	case vocab.LengthUnit(param) == "":
	case f.old.InSegments():
		f.SetAsWritten("scheduler.max_t", written)
	default:
		f.Remove("scheduler.max_t")
	}
}
