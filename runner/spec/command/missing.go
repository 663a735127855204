package command

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// firstWords returns the plain words that a script starts with, or nothing if
// the script may do without that command or changes how it is found.
func firstWords(file *syntax.File) []string {
	if len(file.Stmts) != 1 {
		return nil
	}
	command := file.Stmts[0].Cmd
	for {
		binary, ok := command.(*syntax.BinaryCmd)
		if !ok || binary.Op == syntax.OrStmt {
			break
		}
		command = binary.X.Cmd
	}
	call, ok := command.(*syntax.CallExpr)
	if !ok || slices.ContainsFunc(call.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "PATH" }) {
		return nil
	}
	var words []string
	for _, arg := range call.Args {
		if !isInert(arg.Lit()) {
			break
		}
		words = append(words, arg.Lit())
	}
	return words
}

var (
	interpreter = regexp.MustCompile(`^(python[0-9.]*|bash|sh|Rscript|julia|node|perl|ruby)$`)
	scriptName  = regexp.MustCompile(`^[^-].*\.(py|sh|R|jl|js|pl|rb)$`)
)

// Missing returns an error if the command's program or script is certainly not
// there when it runs in dir.
func (c *Command) Missing(dir string) error {
	words := c.firstWords
	if len(words) == 0 {
		return nil
	}
	within := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	if strings.Contains(words[0], "/") {
		if _, err := exec.LookPath(within(words[0])); err != nil {
			return fmt.Errorf("%s is missing or not executable in %s; check the path, dir and chmod +x", words[0], dir)
		}
	} else if _, err := exec.LookPath(words[0]); err != nil && !c.shellKnows(words[0], dir) {
		return fmt.Errorf("the program %q was not found on PATH; install it, activate its environment, or give its path", words[0])
	}
	if i := slices.IndexFunc(words[1:], func(w string) bool { return w != "-u" }); i >= 0 && interpreter.MatchString(filepath.Base(words[0])) {
		if script := words[1+i]; scriptName.MatchString(script) {
			if _, err := os.Stat(within(script)); err != nil {
				return fmt.Errorf("the script %s was not found in %s; check its path, or set dir", script, dir)
			}
		}
	}
	return nil
}

// shellKnows reports whether the name is a builtin or an exported function.
func (c *Command) shellKnows(name, dir string) bool {
	ask := exec.Command(shellPath(), "-c", `command -v "$0"`, name)
	ask.Dir = dir
	return c.script != nil && ask.Run() == nil
}
