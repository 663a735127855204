package command

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// argvFor returns the argument list that runs a script. A shell takes longer to
// start than a short trial takes to run, so a plain command does without one.
func (c *Command) argvFor(script string) []string {
	if c.direct || strings.Contains(script, "|") {
		if file, err := parseShell(script); err == nil {
			// The parser drops a carriage return that the shell would keep.
			if argv := plainWords(file); c.direct && argv != nil && !strings.Contains(script, "\r") {
				return argv
			}
			script = guardPipelines(script, file)
		}
	}
	return []string{shellPath(), "-c", script}
}

// KeepShell makes a script run in a shell however plain it is, as it must when
// its environment changes how programs are found.
func (c *Command) KeepShell() { c.direct = false }

// builtinsOnPath are the shell's own commands that have a program of the same
// name, which may act otherwise.
var builtinsOnPath = strings.Fields("alias bg cd command fc fg getopts hash jobs kill printf pwd read test type ulimit umask unalias wait")

// startsWithoutShell reports whether the kernel would start just what the shell
// would for this name.
func startsWithoutShell(name string) bool {
	if slices.Contains(builtinsOnPath, name) || os.Getenv("BASH_ENV") != "" || os.Getenv("BASH_FUNC_"+name+"%%") != "" {
		return false
	}
	path, err := exec.LookPath(name)
	if err != nil || !strings.HasPrefix(path, "/") {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// Only a shell runs a script that names no interpreter.
	head := make([]byte, 16)
	n, _ := file.Read(head) // a file that cannot be read is left to the shell
	return bytes.HasPrefix(head, []byte("#!")) || bytes.Contains(head[:n], []byte{0})
}

// plainWords returns the words of a script that is one command with nothing to
// expand or redirect, and otherwise nil.
func plainWords(file *syntax.File) []string {
	if len(file.Stmts) != 1 {
		return nil
	}
	s := file.Stmts[0]
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || s.Negated || s.Background || len(s.Redirs) > 0 || len(call.Assigns) > 0 {
		return nil
	}
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		word, plain := plainText(arg.Parts, `\*?[{~`)
		if !plain {
			return nil
		}
		words[i] = word
	}
	// Each echo has options of its own.
	if words[0] == "echo" && len(words) > 1 && strings.HasPrefix(words[1], "-") {
		return nil
	}
	return words
}

// plainText joins the parts of a word, unless one would be expanded.
func plainText(parts []syntax.WordPart, special string) (string, bool) {
	var whole strings.Builder
	for _, part := range parts {
		var text string
		var plain bool
		switch part := part.(type) {
		case *syntax.Lit:
			text, plain = part.Value, !strings.ContainsAny(part.Value, special)
		case *syntax.SglQuoted:
			text, plain = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			text, plain = plainText(part.Parts, `\`)
			plain = plain && !part.Dollar
		}
		if !plain {
			return "", false
		}
		whole.WriteString(text)
	}
	return whole.String(), true
}
