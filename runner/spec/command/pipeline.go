package command

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shell gives a pipeline the status of its last command, so "train | tee log"
// succeeds when train crashes. Bash's pipefail errs the other way, and fails
// "yes | train" and "train | head". So each pipeline is rewritten to fail if any
// of its commands does, unless that command's reader had already left.
//
// A pipe without a reader counts as ready, which is what read -t 0 tests. All is
// on one line, so that the shell's messages keep their line numbers.
const (
	pipelineFunctions = `sweeptui_fed() { local s=$?; if ((s == 141)) || read -t 0 <&1; then s=0; fi; exit $s; }; ` +
		`sweeptui_piped() { local s; for s; do ((s == 0)) || return $s; done; }; `
	beforePipeline, afterPipeline = `{ `, `; sweeptui_piped "${PIPESTATUS[@]}"; }`
	beforeFeeder, afterFeeder     = `{ trap sweeptui_fed EXIT; `, `; }`
	// Finding nothing is no failure.
	afterFilter = ` || (($? == 1)); }`
)

var filters = []string{"grep", "egrep", "fgrep", "rg"}

type insertion struct {
	offset uint
	text   string
}

// guardPipelines returns the script with its pipelines rewritten. One that
// speaks of their status itself is left as it is.
func guardPipelines(script string, file *syntax.File) string {
	if strings.Contains(script, "pipefail") || strings.Contains(script, "PIPESTATUS") || !inBash() {
		return script
	}
	var insertions []insertion
	var visit func(node syntax.Node) bool
	visitAll := func(statements []*syntax.Stmt) {
		for _, s := range statements {
			syntax.Walk(s, visit)
		}
	}
	// Conditions and substitutions ask a question, and keep the shell's rule.
	visit = func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Word:
		case *syntax.IfClause:
			for ; n != nil; n = n.Else {
				visitAll(n.Then)
			}
		case *syntax.WhileClause:
			visitAll(n.Do)
		case *syntax.Stmt:
			stages, pipes := stagesOf(n)
			if n.Negated || len(pipes) == 0 {
				return !n.Negated
			}
			insertions = append(insertions, guard(stages, pipes)...)
			visitAll(stages)
		default:
			return true
		}
		return false
	}
	visitAll(file.Stmts)
	if len(insertions) == 0 {
		return script
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var guarded strings.Builder
	guarded.WriteString(pipelineFunctions)
	done := uint(0)
	for _, i := range insertions {
		guarded.WriteString(script[done:i.offset] + i.text)
		done = i.offset
	}
	return guarded.String() + script[done:]
}

// stagesOf returns the commands of a pipeline, and the offsets of the pipes
// between them. Any other statement is one stage.
func stagesOf(s *syntax.Stmt) (stages []*syntax.Stmt, pipes []uint) {
	binary, ok := s.Cmd.(*syntax.BinaryCmd)
	if !ok || binary.Op != syntax.Pipe && binary.Op != syntax.PipeAll {
		return []*syntax.Stmt{s}, nil
	}
	stages, pipes = stagesOf(binary.X)
	later, laterPipes := stagesOf(binary.Y)
	return append(stages, later...), append(append(pipes, binary.OpPos.Offset()), laterPipes...)
}

func guard(stages []*syntax.Stmt, pipes []uint) []insertion {
	insertions := []insertion{{stages[0].Pos().Offset(), beforePipeline}}
	for i, pipe := range pipes {
		after := afterFeeder
		if call, ok := stages[i].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && slices.Contains(filters, filepath.Base(call.Args[0].Lit())) {
			after = afterFilter
		}
		insertions = append(insertions, insertion{stages[i].Pos().Offset(), beforeFeeder}, insertion{pipe, after})
	}
	return append(insertions, insertion{endOnItsLine(stages[len(pipes)]), afterPipeline})
}

// endOnItsLine returns where a statement ends, not counting its here-documents.
func endOnItsLine(s *syntax.Stmt) (end uint) {
	if s.Cmd != nil {
		end = s.Cmd.End().Offset()
	}
	for _, redirect := range s.Redirs {
		end = max(end, redirect.Word.End().Offset())
	}
	return end
}
