package draft

import (
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/diagnose"
	"sweeptui/runner/metric"
)

// printed is what a command's output has to offer as a metric.
type printed struct {
	metric, step string
	// steps are those at which the metric was reported.
	steps  []float64
	others []string
}

var (
	quality  = regexp.MustCompile(`acc|auc|(^|[^a-z])(f1|map|iou|miou|r2)([^a-z]|$)|dice|bleu|rouge|score|reward|rew_|return|success|precision|recall|psnr|objective|fitness`)
	fault    = regexp.MustCompile(`loss|err|mse|mae|nll|ppl|perplexity|(^|[^a-z])(wer|cer|fid)([^a-z]|$)`)
	heldOut  = regexp.MustCompile(`(^|[^a-z])(val|valid|validation|eval|dev)([^a-z]|$)`)
	episodic = regexp.MustCompile(`reward|rew_|return`)
	sideline = regexp.MustCompile(`best|(^|[^a-z])(min|max|std|var|len|fps|lr|rate|time|elapsed|eta|seed|pid)([^a-z]|$)|runtime|per_second`)
	// counters are in order of preference: the first are the least changed by a parameter.
	counters = []string{"epoch", "training_iteration", "total_timesteps", "timesteps", "global_step", "step", "steps", "iteration", "iterations", "iter", "round", "episode"}
)

// goodMerit is that of a metric which no later one is likely to beat.
const goodMerit = 5

// merit says how likely a name is the one to judge trials by.
func merit(name string) (points int) {
	name = strings.ToLower(name)
	switch {
	case counterRank(name) >= 0:
		return 0
	case sideline.MatchString(name) && !strings.Contains(name, "success"):
		return 1
	case quality.MatchString(name):
		points = 4
	case fault.MatchString(name):
		points = 3
	default:
		return 2
	}
	for _, bonus := range []struct {
		applies bool
		points  int
	}{{heldOut.MatchString(name), 4}, {strings.Contains(name, "test"), 2}, {episodic.MatchString(name), 1}} {
		if bonus.applies {
			points += bonus.points
		}
	}
	return points
}

func counterRank(name string) int {
	return slices.Index(counters, strings.ToLower(name[strings.LastIndexAny(name, "/. ")+1:]))
}

// readPrinted takes the likeliest name, preferring one that comes more than once.
func readPrinted(logs diagnose.Logs) (p printed) {
	var names, stepNames []string
	for _, n := range replay(logs, metric.Query{}).Numbers {
		if counterRank(n.Name) >= 0 {
			stepNames = append(stepNames, n.Name)
		} else {
			names = append(names, n.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return merit(b) - merit(a) })
	slices.SortStableFunc(stepNames, func(a, b string) int { return counterRank(a) - counterRank(b) })
	const mostTried = 8
	for _, name := range names[:min(len(names), mostTried)] {
		steps := stepsOf(replay(logs, metric.Query{Name: name}))
		// What is held out may come seldom, and is worth the wait.
		settled := len(p.steps) > 1 || len(p.steps) == 1 && heldOut.MatchString(strings.ToLower(p.metric))
		if !settled && len(steps) > len(p.steps) && (p.metric == "" || merit(name) > 1) {
			p.metric, p.steps = name, steps
		}
	}
	for _, name := range stepNames {
		found := replay(logs, metric.Query{Name: p.metric, Step: name})
		if steps := stepsOf(found); !found.Stepless && len(steps) > 0 && slices.IsSorted(steps) && len(slices.Compact(slices.Clone(steps))) == len(p.steps) {
			p.step, p.steps = name, steps
			break
		}
	}
	p.others = slices.DeleteFunc(names, func(name string) bool { return name == p.metric })
	return p
}

// replay reads the logs as a trial's would be.
func replay(logs diagnose.Logs, q metric.Query) (all metric.Batch) {
	follower := metric.NewFollower(q, metric.Source{Streams: []metric.Stream{{Path: logs.Paths[0]}, {Path: logs.Paths[1]}}})
	follower.End(true)
	follower.Run(func(b metric.Batch) {
		b.Reports = append(all.Reports, b.Reports...)
		all = b
	})
	return all
}

func stepsOf(b metric.Batch) (steps []float64) {
	for _, report := range b.Reports {
		if b.Err == nil {
			steps = append(steps, report.Step)
		}
	}
	return steps
}
