package logs

import (
	"regexp"

	"sweeptui/sched/score"
	"sweeptui/text"
)

// What scripts say when they stop by themselves.
var (
	saysSolved   = regexp.MustCompile(`(?i)\bsolved *(!|(in|after|at) +(\d|episode|step|epoch|iter))|\b(task|environment) (is |was )?solved\b|stopping training because .* threshold`)
	saysPatience = regexp.MustCompile(`(?i)\bearly[ -]stop(ping|ped)?\b|\bstop(ping|ped) early\b|signaling trainer to stop|restoring .*\bbest (epoch|iteration)`)
	// saysOtherwise matches a denial, a setting, a countdown, and PPO's limit on one update.
	saysOtherwise = regexp.MustCompile(`(?i)\b(not|never|no|without) (been |yet )?(solved|early)|stop(ping)?['"]? *[=:] *(false|none|null|off|disabled|0\b)|\bcounter\b|kl\b`)
)

// statedEnding returns why a script says that it has stopped, in its last lines.
// One that says so again and again speaks of something else, such as episodes.
func statedEnding(streams []Stream) score.Ending {
	const closingLines = 20
	solved, patience := 0, 0
	for _, stream := range streams {
		for _, line := range text.LastLines(stream.Path, stream.Offset, closingLines) {
			switch {
			case saysSolved.MatchString(line) && !saysOtherwise.MatchString(line):
				solved++
			case saysPatience.MatchString(line) && !saysOtherwise.MatchString(line):
				patience++
			}
		}
	}
	const mostTimes = 2
	switch {
	case solved > 0 && solved <= mostTimes:
		return score.Solved
	case patience > 0 && patience <= mostTimes:
		return score.OutOfPatience
	}
	return ""
}
