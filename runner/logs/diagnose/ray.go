package diagnose

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/resources"
	"sweeptui/text"
)

// Unschedulable explains Ray's warning that it lacks resources inside the
// trial, if the logs end with one.
func Unschedulable(logs Logs, has resources.Size) (string, bool) {
	i := slices.IndexFunc(logs.recent(), func(line string) bool {
		return strings.Contains(line, "cannot be scheduled") || strings.Contains(line, "No available node types can fulfill")
	})
	return fmt.Sprintf(`Ray says that a request "cannot be scheduled": the trial's ray.init() sees only its share (%v) and may wait forever; raise it in [resources], or ask Ray for fewer workers`, has), i >= 0
}

// shortage is a resource for which a trial's own Ray has requests waiting.
type shortage struct {
	resource           string // as Ray spells it
	used, total, asked float64
	// lasting means that waiting cannot help.
	lasting bool
}

func (s shortage) String() string {
	return fmt.Sprintf("Ray is waiting for %ss: it has %g, uses %g and is asked for %g more", s.resource, s.total, s.used, s.asked)
}

func (s shortage) shortfall() *resources.Shortfall {
	return &resources.Shortfall{Resource: resources.Resource(strings.ToLower(s.resource)), Need: s.used + s.asked, Have: s.total}
}

// explain gives the arithmetic of a lasting shortage, and its fix.
func (s shortage) explain(subject Subject) string {
	short := s.shortfall()
	r, need := short.Resource, math.Ceil(short.Need)
	fix := "ask Ray for fewer workers, or give ray.init() more"
	switch onHost := resources.Amount(subject.Capacity.Of(r)).Float(); {
	case subject.Capacity.CPU > 0 && need > onHost:
		fix = fmt.Sprintf("this host has only %g, so ask Ray for fewer workers", onHost)
		if subject.RayShare != nil {
			fix += fmt.Sprintf(", or set %s = %g in [resources] on a larger one", r, need)
		}
	case subject.RayShare != nil:
		fix = fmt.Sprintf(`a trial's Ray gets only what is declared, so raise %s in [resources] to at least %g, or set it to "auto"`, r, need)
	}
	return fmt.Sprintf("its Ray would wait for ever: it needs %s (%g in use, %g more asked for) and has %g; %s", r.Quantity(short.Need), s.used, s.asked, s.total, fix)
}

// rayShortage reads the logs of a Ray in the tree. Ray 2.54 tells a script
// nothing of requests that wait, but its monitor lists them every five seconds.
func rayShortage(t tree) (shortage, bool) {
	logs := t.rayLogs()
	if logs == "" {
		return shortage{}, false
	}
	return shortageAt(logs, t)
}

func shortageAt(logs string, t tree) (shortage, bool) {
	monitor := strings.Join(text.Tail(filepath.Join(logs, "monitor.log"), 0, 32<<10), "\n")
	statuses := strings.Split(monitor, "Autoscaler status")[1:]
	if len(statuses) == 0 {
		return shortage{}, false
	}
	// The trial is ended over this, so a script must have had time to let an actor go.
	const patience = 4
	latest := statuses[max(len(statuses)-patience, 0):]
	s, found := shortageIn(latest[len(latest)-1])
	differs := func(status string) bool {
		earlier, _ := shortageIn(status)
		return earlier != s
	}
	deadlock := found && len(latest) == patience && !slices.ContainsFunc(latest, differs) && t.onlyIdleActorsHold(logs)
	s.lasting = deadlock || s.lasting && !slices.ContainsFunc(t, member.busy)
	return s, found
}

func (t tree) rayLogs() string {
	for _, m := range t {
		if m.Name != "raylet" {
			continue
		}
		for _, arg := range m.Args() {
			if folder, found := strings.CutPrefix(arg, "--log_dir="); found {
				return folder
			}
		}
	}
	return ""
}

var (
	// " 1.0/2.0 CPU"
	rayUsage = regexp.MustCompile(`(?m)^ ([\d.]+)/([\d.]+) (CPU|GPU)\b`)
	// " {'CPU': 1.0}: 2+ pending tasks/actors" or " {'CPU': 1.0} * 3 (PACK): 1+ pending placement groups"
	rayDemand = regexp.MustCompile(`(?m)^ (\{.*): (\d+)\+ pending`)
	rayBundle = regexp.MustCompile(`\{([^}]*)\}(?: \* (\d+))?`)
	rayAmount = regexp.MustCompile(`'(CPU|GPU)': ([\d.]+)`)
	// "(language=PYTHON actor_or_task=Runner.__init__ pid=7 ...): {CPU: 1}"
	rayHolder = regexp.MustCompile(`actor_or_task=?(\S+) pid=.*[CG]PU`)
)

// shortageIn reads one status. A request for more than all there is will never be met.
func shortageIn(status string) (shortage, bool) {
	for _, resource := range []string{"GPU", "CPU"} {
		s := shortage{resource: resource}
		for _, usage := range rayUsage.FindAllStringSubmatch(status, -1) {
			if usage[3] == resource {
				s.used, s.total = number(usage[1]), number(usage[2])
			}
		}
		for _, demand := range rayDemand.FindAllStringSubmatch(status, -1) {
			each := amountIn(demand[1], resource)
			s.asked += each * number(demand[2])
			s.lasting = s.lasting || each > s.total
		}
		if s.asked > s.total-s.used {
			return s, true
		}
	}
	return shortage{}, false
}

func amountIn(request, resource string) (sum float64) {
	for _, bundle := range rayBundle.FindAllStringSubmatch(request, -1) {
		for _, amount := range rayAmount.FindAllStringSubmatch(bundle[1], -1) {
			if amount[1] == resource {
				sum += number(amount[2]) * max(number(bundle[2]), 1)
			}
		}
	}
	return sum
}

// number takes what a pattern above has matched, which may be nothing.
func number(digits string) float64 {
	x, _ := strconv.ParseFloat(digits, 64)
	return x
}

// onlyIdleActorsHold tells a deadlock from a queue. A task gives back its share
// when it ends, but an actor keeps its own for life.
func (t tree) onlyIdleActorsHold(logs string) bool {
	state, _ := os.ReadFile(filepath.Join(logs, "debug_state.txt"))
	holders := rayHolder.FindAllStringSubmatch(string(state), -1)
	isTask := func(holder []string) bool { return !strings.HasSuffix(holder[1], ".__init__") }
	// An actor's title is "ray::Class" when idle, and "ray::Class.method" at work.
	atWork := func(m member) bool {
		return m.busy() || strings.HasPrefix(m.Command, "ray::") && strings.Contains(m.Command, ".")
	}
	return len(holders) > 0 && !slices.ContainsFunc(holders, isTask) && !slices.ContainsFunc(t, atWork)
}
