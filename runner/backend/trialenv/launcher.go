package trialenv

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// startsRanks matches the launchers that start a script several times over.
	startsRanks = regexp.MustCompile(`\b(torchrun|torch\.distributed\.(run|launch)|accelerate[ -]launch|accelerate\.commands\.launch|deepspeed |mpirun|mpiexec)`)
	rankCount   = regexp.MustCompile(`(?:--nproc[_-]per[_-]node|--num[_-]processes|--num_gpus| -np?)[= ]+(\d+)\b`)

	portOption     = regexp.MustCompile(`^--(master|main[_-]process)[_-]port$`)
	endpointOption = regexp.MustCompile(`^--rdzv[_-]endpoint$`)
	localEndpoint  = regexp.MustCompile(`^(localhost|127\.0\.0\.1)(:[1-9]\d*)?$`)
	severalNodes   = regexp.MustCompile(`--(nnodes|num[_-]machines)[= ]([2-9]|1[\d:])`)
)

// ThreadsForEachRank divides a trial's threads among the ranks that its command
// starts. torchrun gives each rank one, but only if nobody has set a number.
func ThreadsForEachRank(threads int, command string) int {
	launcher := startsRanks.FindStringIndex(command)
	if launcher == nil {
		return threads
	}
	if match := rankCount.FindStringSubmatch(command[launcher[0]:]); match != nil {
		ranks, _ := strconv.Atoi(match[1])
		return max(threads/max(ranks, 1), 1)
	}
	return 1
}

// AdaptLaunchers returns the command with the options that its launchers need to
// work beside other trials as they do by hand, where no variable can tell them.
func AdaptLaunchers(argv []string, port int) []string {
	if line := strings.Join(argv, " "); !strings.Contains(line, "conda") && !strings.Contains(line, "CONDA_EXE") && !startsRanks.MatchString(line) {
		return argv
	}
	var adapted []string
	for i, words := range adaptWords(argv, port) {
		if i > 0 && slices.Contains([]string{"-c", "-lc"}, argv[i-1]) && strings.HasSuffix(argv[0], "sh") {
			words = []string{adaptScript(argv[i], port)}
		}
		adapted = append(adapted, words...)
	}
	return adapted
}

// adaptScript adapts each command in a line for the shell, and leaves the rest of its text alone.
func adaptScript(script string, port int) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	type edit struct {
		from, to uint
		text     string
	}
	var edits []edit
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			return true
		}
		words := make([]string, len(call.Args))
		for i, arg := range call.Args {
			words[i] = script[arg.Pos().Offset():arg.End().Offset()]
		}
		for i, replacement := range adaptWords(words, port) {
			if text := strings.Join(replacement, " "); text != words[i] {
				edits = append(edits, edit{call.Args[i].Pos().Offset(), call.Args[i].End().Offset(), text})
			}
		}
		return true
	})
	slices.SortFunc(edits, func(a, b edit) int { return int(b.from) - int(a.from) })
	for _, e := range edits {
		script = script[:e.from] + e.text + script[e.to:]
	}
	return script
}

// adaptWords returns what stands in place of each word of one command.
func adaptWords(words []string, port int) [][]string {
	adapted := make([][]string, len(words))
	for i, word := range words {
		adapted[i] = []string{word}
	}
	// What follows the script is the script's own.
	if script := slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(strings.Trim(word, `"'`), ".py") }); script >= 0 {
		words = words[:script]
	}
	line := strings.Join(words, " ")
	needsPort := port != 0 && startsRanks.MatchString(line) && !severalNodes.MatchString(line)
	for i := 1; i < len(words); i++ {
		before := filepath.Base(strings.Trim(words[i-1], `"'${}`))
		option, value, joined := strings.Cut(words[i], "=")
		if !joined {
			option, value = words[i-1], words[i]
		}
		switch {
		// conda keeps all output until the command exits. The option may be repeated.
		case (before == "conda" || before == "CONDA_EXE") && words[i] == "run":
			adapted[i] = append(adapted[i], "--no-capture-output")
		case !needsPort:
		case before == "accelerate" && words[i] == "launch" && !slices.ContainsFunc(words, isPortOption):
			adapted[i] = append(adapted[i], "--main_process_port", strconv.Itoa(port))
		case portOption.MatchString(option) && value != "0" && strings.Trim(value, "0123456789") == "":
			adapted[i][0] = strings.TrimSuffix(words[i], value) + strconv.Itoa(port)
		case endpointOption.MatchString(option) && localEndpoint.MatchString(value):
			adapted[i][0] = strings.TrimSuffix(words[i], value) + "localhost:" + strconv.Itoa(port)
		}
	}
	return adapted
}

func isPortOption(word string) bool {
	option, _, _ := strings.Cut(word, "=")
	return portOption.MatchString(option)
}
