package spec

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"sweeptui/runner/spec/command"
)

// WindowsLineEnds speaks of a script among a command's words that cannot run
// because its lines end in CRLF, or returns "". The errors of the kernel and the
// shells do not say so.
func WindowsLineEnds(dir string, words []string) string {
	for i, word := range words {
		isShellScript, isProgram := filepath.Ext(word) == ".sh", i == 0 && filepath.Base(word) != word
		if (isShellScript || isProgram) && firstLineEndsInCRLF(resolvePath(dir, word)) {
			return fmt.Sprintf(`%s has Windows line ends (CRLF), with which it cannot run; convert it with: perl -pi -e 's/\r$//' %s`, word, command.Quote(word))
		}
	}
	return ""
}

func firstLineEndsInCRLF(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadSlice('\n') // a longer line is no script's
	return bytes.HasSuffix(line, []byte("\r\n")) && !bytes.Contains(line, []byte{0})
}

func (l *loader) warnOfLineEnds() {
	if l.Command == nil {
		return
	}
	if warning := WindowsLineEnds(l.Dir, l.Command.Words()); warning != "" {
		l.at("command").warn("%s", warning)
	}
}
