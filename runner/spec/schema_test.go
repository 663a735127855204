package spec

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/jsonschema-go/jsonschema"

	"sweeptui/runner/spec/command"
)

func readSchema(t *testing.T) *jsonschema.Schema {
	var schema jsonschema.Schema
	if err := json.Unmarshal(Schema, &schema); err != nil {
		t.Fatal(err)
	}
	return &schema
}

// parserKeys returns the keys that the parser looks for in each section.
func parserKeys(t *testing.T) map[string][]string {
	_, doc, err := parse("sweep.toml", []byte("command = 'true'\nresources.bundles.part = {}"), ".")
	if err != nil {
		t.Fatal(err)
	}
	keys := map[string][]string{}
	for _, table := range doc.tables {
		keys[table.path] = slices.Sorted(slices.Values(table.asked))
	}
	return keys
}

func TestTheSchemaHasTheParsersKeys(t *testing.T) {
	root := readSchema(t)
	for path, want := range parserKeys(t) {
		schema := root
		for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
			if inner := schema.Properties[key]; inner != nil {
				schema = inner
			} else {
				schema = schema.AdditionalProperties
			}
		}
		if got := slices.Sorted(maps.Keys(schema.Properties)); !slices.Equal(got, want) {
			t.Errorf("[%s] has %v in the schema, and %v in the parser", path, got, want)
		}
	}
	for _, kind := range rangeKinds {
		if root.Definitions["range"].Properties[kind] == nil {
			t.Errorf("the schema lacks the range %s", kind)
		}
	}
	if got := root.Properties["arg_style"].Enum; len(got) != len(command.ArgStyles()) {
		t.Errorf("the schema's arg_style has %v, and the parser's %v", got, command.ArgStyles())
	}
}

func TestTheReferenceHasEveryKeyAndPlaceholder(t *testing.T) {
	page, _ := os.ReadFile("../../docs/sweep-file.md")
	var words []string
	for keys := range maps.Values(parserKeys(t)) {
		words = append(words, keys...)
	}
	for _, word := range slices.Concat(words, rangeKinds, command.Builtins()) {
		word = strings.TrimPrefix(word, "args:")
		if !regexp.MustCompile("`(\\{ |[^` ]*)\\b" + word + "\\b").Match(page) {
			t.Errorf("docs/sweep-file.md lacks %s", word)
		}
	}
}

func TestTheSweepFilesOfDocsAndExamplesAreRight(t *testing.T) {
	schema, err := readSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	files := documentedFiles()
	if len(files) < 10 {
		t.Fatalf("found only %d sweep files", len(files))
	}
	for _, source := range files {
		var document map[string]any
		if sweep, err := Parse("sweep.toml", []byte(source), "."); err != nil {
			t.Errorf("%v\n%s", err, source)
		} else if len(sweep.Warnings) > 0 {
			t.Errorf("%v\n%s", sweep.Warnings, source)
		} else if _, err := toml.Decode(source, &document); err != nil || schema.Validate(document) != nil {
			t.Errorf("%v\n%s", schema.Validate(document), source)
		}
	}
}

// documentedFiles gives a block that shows only a part the rest that it needs.
func documentedFiles() (files []string) {
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*.toml", "examples/*/*.toml"} {
		paths, _ := filepath.Glob("../../" + pattern)
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			if filepath.Ext(path) == ".toml" {
				files = append(files, string(content))
			}
			for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(content), -1) {
				if !regexp.MustCompile(`(?m)^command `).MatchString(block[1]) {
					block[1] = "command = 'train {args}'\n" + block[1]
				}
				files = append(files, block[1])
			}
		}
	}
	return files
}
