package configfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"sweeptui/sched/space"
)

func edit(t *testing.T, name, source, settings string) string {
	t.Helper()
	var point space.Point
	if err := json.Unmarshal([]byte(settings), &point); err != nil {
		t.Fatal(err)
	}
	f, err := Parse(name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	edited, err := f.With(point)
	if err != nil {
		t.Fatal(err)
	}
	text, err := edited.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestOnlyWhatIsSetChanges(t *testing.T) {
	const settings = `{"a.lr": 1e-30, "a.name": "no", "list.1": 4.0, "x.y": [1, {"z": "\"\n"}], "new.deep": true}`
	for _, c := range []struct {
		name         string
		decode       func([]byte, any) error
		source, want string
	}{
		{"c.yaml", yaml.Unmarshal, `
base: &base {lr: 0.1, name: x, none: , inner: {k: 1}}  # shared
a:
  <<: *base
  name: y
b: *base
list: [1, 2]
x.y: 0
text: >
  folded

   and indented
block: |+
    kept

quoted: "1"
day: 2024-01-02
`, `
base: {lr: 0.1, name: x, none: null, inner: {k: 1}}
a: {lr: 1.0e-30, name: "no", none: null, inner: {k: 1}}
b: {lr: 0.1, name: x, none: null, inner: {k: 1}}
list: [1, 4.0]
x.y: [1, {z: "\"\n"}]
text: "folded\n\n and indented\n"
block: "kept\n\n"
quoted: "1"
day: 2024-01-02
new: {deep: true}`},
		{"c.JSON", json.Unmarshal,
			`{"a": {"lr": 1, "keep": null}, "list": [1, 2], "x.y": {}, "s": "<é\u0000\/>", "new": null}`,
			`{"a": {"lr": 1e-30, "keep": null, "name": "no"}, "list": [1, 4.0], "x.y": [1, {"z": "\"\n"}], "s": "<é\u0000/>", "new": {"deep": true}}`},
		{"c.toml", toml.Unmarshal,
			"list = [1, 2]\n'x.y' = 0\nf = 1.0\ni = -inf\nd = 2024-01-02\nat = 07:30:00\ns = \"\\u007f\"\n[a]\nlr = 1\n[e]\n[[t]]\nk = 1\n[[t]]",
			"list = [1, 4.0]\n'x.y' = [1, {z = \"\\\"\\n\"}]\nf = 1.0\ni = -inf\nd = 2024-01-02\nat = 07:30:00\ns = \"\\u007f\"\na = {lr = 1e-30, name = 'no'}\ne = {}\nt = [{k = 1}, {}]\nnew.deep = true"},
	} {
		edited := edit(t, c.name, c.source, settings)
		var got, want map[string]any
		if err := c.decode([]byte(c.want), &want); err != nil {
			t.Fatal(err)
		}
		// TOML's arrays of tables decode to a type of their own.
		if err := c.decode([]byte(edited), &got); err != nil || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) && !reflect.DeepEqual(got, want) {
			t.Errorf("%s became (%v)\n%s", c.name, err, edited)
		}
	}
}

// Python's YAML reads these otherwise than Go's, so they must not be respelled.
func TestSpellingsAndOrderSurvive(t *testing.T) {
	const kept = "z: 1e-3\nflag: yes\non: 010\nbig: 123456789012345678901234567890\ntime: 1:30\nref: ${a.b}\nobj: !ref <x>\n"
	got := edit(t, "c.yml", kept+"pair: !!python/tuple [1, 2]\nlr: 1\n", `{"pair": [3], "lr": 1e999}`)
	if want := kept + "pair: !!python/tuple\n  - 3\nlr: .inf\n"; got != want {
		t.Errorf("got\n%s", got)
	}
	got = strings.Join(strings.Fields(edit(t, "c.json", `{"z": 1.0, "big": 123456789012345678901234567890, "e": [1E3, NaN, -Infinity, "NaN"], "a": 0}`, `{"a": 2}`)), "")
	if want := `{"z":1.0,"big":123456789012345678901234567890,"e":[1E3,NaN,-Infinity,"NaN"],"a":2}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][3]string{
		{"c.txt", "", "must end in"}, {"c.yaml", "- 1", "keys with values"}, {"c.yaml", "a: 1\n---\nb: 2", "several YAML documents"},
		{"c.yaml", "a: [", "line 1"}, {"c.yaml", laughs, "more than"}, {"c.yaml", "a: &a [*a]", "more than"},
		{"c.yaml", "a: &a " + strings.Repeat("x", 90_000) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]", "8 MiB"}, {"c.py", "a = 1\nb = (", "line 2"},
		{"c.json", "{\n\"a\": 1,\n}", "line 3"}, {"c.json", "", "line 1"}, {"c.toml", "a = " + strings.Repeat("[", 100_000), "nests"},
	} {
		if _, err := Parse(c[0], []byte(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.40q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestINIKeepsAllButTheValuesThatAreSet(t *testing.T) {
	const source = "; lr = 9\r\nmain.out = 'runs'\r\n[Train]\r\nlr: 0.1  # fast\r\nout = runs\r\nnote = a\r\n  lr = 7\r\n"
	got := edit(t, "c.conf", source, `{"Train.lr": 0.5, "Train.out": "/a b", "main.out": "/a b"}`)
	if want := strings.NewReplacer("0.1", "0.5", "'runs'", "'/a b'", "= runs", "= /a b").Replace(source); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := edit(t, "c.conf", ` {"lr": 0.1}`, `{"lr": 0.5}`); got != "{\n  \"lr\": 0.5\n}\n" {
		t.Errorf("JSON under that ending became %q", got)
	}
}
