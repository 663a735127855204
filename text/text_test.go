package text

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestNumbers(t *testing.T) {
	for x, want := range map[float64]string{0: "0", 212.44: "212.4", 20480: "20480", 1e-6: "1e-6", -3.14e-4: "-3.14e-4", 1e-10: "1e-10", 1e12: "1e+12"} {
		if got := Number(x); got != want {
			t.Errorf("%v is written %s, want %s", x, got, want)
		}
	}
}

func TestALogReadsAsATerminalWouldHaveLeftIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	_ = os.WriteFile(path, []byte("earlier attempt\n\x1b[32mgreen\x1b[0m\r\n 10%\r 50%\r100%\r\nhalf"), 0o666)
	if got := Tail(path, 16, 1000); !slices.Equal(got, []string{"green", "100%", "half"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"\x1b]52;c;AAAA\a", "\x1b\x1b[m[31m", "\x9b31m", "\u009b31m", "\u202eevil", "a\x1b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if clean := Clean(s); strings.ContainsFunc(clean, unicode.IsControl) || !utf8.ValidString(clean) {
			t.Errorf("%q is cleaned to %q", s, clean)
		}
	})
}
