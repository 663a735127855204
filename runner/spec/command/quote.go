package command

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"unicode"
)

// shellPath is bash, or sh where there is none.
var shellPath = sync.OnceValue(func() string {
	if path, err := exec.LookPath("bash"); err == nil {
		return path
	}
	return "/bin/sh"
})

func inBash() bool { return strings.HasSuffix(shellPath(), "bash") }

// Quote writes a text as one word of a shell.
func Quote(s string) string {
	if isInert(s) {
		return s
	}
	return quoteAlways(s)
}

// isInert reports whether no character of s means anything to a shell.
func isInert(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+./=:", r)
	})
}

// quoteAlways never uses double quotes, in which a pasted "!" would expand,
// and in bash escapes what would act on a terminal.
func quoteAlways(s string) string {
	if !strings.ContainsFunc(s, unprintable) || !inBash() {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case unprintable(r), strings.ContainsRune(`'\!`, r):
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&out, `\x%02x`, b)
			}
		default:
			out.WriteRune(r)
		}
	}
	return "$'" + out.String() + "'"
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) }
