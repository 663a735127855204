package spec

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sweeptui/runner/spec/command"
	"sweeptui/sched"
)

var update = flag.Bool("update", false, "rewrite the keys in the reference page")

const (
	referencePage = "../../docs/sweep-file.md"
	keysBegin     = "<!-- From runner/spec/keys.go, by: go generate ./runner/spec -->\n"
	keysEnd       = "<!-- End of the generated part. -->\n"
)

func readReference(t *testing.T) string {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestTheReferenceListsTheKeys(t *testing.T) {
	page := readReference(t)
	before, rest, _ := strings.Cut(page, keysBegin)
	_, after, _ := strings.Cut(rest, keysEnd)
	want := before + keysBegin + referenceOf(unboundKeys()) + "\n" + keysEnd + after
	if *update {
		if err := os.WriteFile(referencePage, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if page != want {
		t.Error("docs/sweep-file.md differs from the table of keys; run: go generate ./runner/spec")
	}
}

// referenceOf returns one table, in which a bold row starts each section.
func referenceOf(keys []key) string {
	table := "\n| key | default | meaning |\n|---|---|---|\n"
	for _, k := range keys {
		switch {
		case k.keys != nil:
			table += fmt.Sprintf("| **`[%s]`** | | **%s** |\n%s", k.name, k.doc, rowsOf(k.keys, ""))
		case k.each != nil:
			table += fmt.Sprintf("| **`[[%s]]`** | | **%s** |\n%s", k.name, k.doc, rowsOf(k.each, ""))
		default:
			table += rowsOf([]key{k}, "")
		}
	}
	return table
}

func rowsOf(keys []key, prefix string) (rows string) {
	for _, k := range keys {
		if k.keys != nil {
			rows += rowsOf(k.keys, k.name+".")
			continue
		}
		byDefault, doc := k.unset, k.doc
		if k.byDefault != "" {
			byDefault = "`" + k.byDefault + "`"
		} else if k.required != "" {
			byDefault = "required"
		}
		if options := k.schema.Enum; options != nil {
			doc = strings.ReplaceAll("`"+strings.Trim(fmt.Sprintf("%q", options), "[]")+"`", " ", "`, `") + ". " + doc
		}
		rows += fmt.Sprintf("| `%s%s` | %s | %s |\n", prefix, k.name, cmp.Or(byDefault, "none"), doc)
	}
	return rows
}

func TestTheReferenceHasEveryRangeAndPlaceholder(t *testing.T) {
	page := readReference(t)
	for _, word := range slices.Concat(namesOf(domainKeys(new(domain))), command.Builtins()) {
		word = strings.TrimPrefix(word, "args:")
		if !regexp.MustCompile("`(\\{ |[^` ]*)\\b" + word + "\\b").MatchString(page) {
			t.Errorf("docs/sweep-file.md lacks %s", word)
		}
	}
}

func TestTheTableHasTheKeysOfEveryScheduler(t *testing.T) {
	keys := find(unboundKeys(), "scheduler").keys
	for _, kind := range sched.Types() {
		for _, name := range kind.Traits().Keys {
			if find(keys, name) == nil {
				t.Errorf("%s takes %s, which is not in the table of keys", kind, name)
			}
		}
	}
}
