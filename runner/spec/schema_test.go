package spec

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/jsonschema-go/jsonschema"
)

func readSchema(t *testing.T) *jsonschema.Resolved {
	var schema jsonschema.Schema
	if err := json.Unmarshal(JSONSchema(), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestTheSchemaRefusesWhatTheReaderDoes(t *testing.T) {
	schema := readSchema(t)
	for _, source := range []string{
		"", head + "trails = 1", head + "trials = 0", head + "metric.mode = 'max'", head + "limits.retries = 'two'", head + "search.algorithm = 'luck'",
		head + "resources.bundles.a.cpus = 1", head + "metric.name = 'a'\n[[objective]]\nmode = 'min'", head + "resources.rllib.version = '2.9'",
	} {
		var document map[string]any
		if _, err := toml.Decode(source, &document); err != nil {
			t.Fatal(err)
		}
		if _, err := Parse("sweep.toml", []byte(source), "."); err == nil || schema.Validate(document) == nil {
			t.Errorf("%s\nThe reader says %v, and the schema %v", source, err, schema.Validate(document))
		}
	}
}

func TestTheSweepFilesOfDocsAndExamplesAreRight(t *testing.T) {
	schema, files := readSchema(t), documentedFiles()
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

// documentedFiles gives a block that shows only a part the rest that it needs, unless
// it quotes an example.
func documentedFiles() (files []string) {
	for _, pattern := range []string{"examples/*.toml", "examples/*/*.toml", "README.md", "docs/*.md"} {
		paths, _ := filepath.Glob("../../" + pattern)
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			if filepath.Ext(path) == ".toml" {
				files = append(files, string(content))
			}
			for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(content), -1) {
				if slices.ContainsFunc(files, func(file string) bool { return quotes(block[1], file) }) {
					continue
				}
				if !regexp.MustCompile(`(?m)^command `).MatchString(block[1]) {
					block[1] = "command = 'train {args}'\n" + block[1]
				}
				files = append(files, block[1])
			}
		}
	}
	return files
}

var commentOrSpace = regexp.MustCompile(`#.*| `)

// quotes reports whether a file has each line of a block.
func quotes(block, file string) bool {
	lines := strings.Fields(commentOrSpace.ReplaceAllString(file, ""))
	return !slices.ContainsFunc(strings.Fields(commentOrSpace.ReplaceAllString(block, "")), func(line string) bool { return !slices.Contains(lines, line) })
}
