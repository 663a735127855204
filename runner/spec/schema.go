package spec

import (
	"encoding/json"
	"regexp"

	"github.com/google/jsonschema-go/jsonschema"
)

// JSONSchema returns the schema of a sweep file, for editors.
func JSONSchema() []byte {
	root := tableSchema(unboundKeys())
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "sweeptui sweep file"
	root.Definitions = map[string]*jsonschema.Schema{"param": {AnyOf: []*jsonschema.Schema{
		tableSchema(domainKeys(new(domain))),
		new(parameters().schema),
		{Types: []string{"string", "number", "boolean", "array"}},
	}}}
	schema, _ := json.MarshalIndent(root, "", "  ") // a test reads it
	return append(schema, '\n')
}

// parameters is the form of [params], and of a group within it.
func parameters() form {
	return form{schema: jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Ref: "#/definitions/param"}}}
}

func tableSchema(keys []key) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, PropertyOrder: namesOf(keys), AdditionalProperties: nothing}
	for _, k := range keys {
		s.Properties[k.name] = keySchema(k)
		if k.required != "" {
			s.Required = append(s.Required, k.name)
		}
	}
	return s
}

var markdownLink = regexp.MustCompile(`\[([^][]+)\]\([^)]+\)`)

func keySchema(k key) *jsonschema.Schema {
	s := &k.schema
	switch {
	case k.keys != nil:
		s = tableSchema(k.keys)
	case k.each != nil && s.Type == "array":
		s.Items = tableSchema(k.each)
	case k.each != nil:
		s.AdditionalProperties = tableSchema(k.each)
	}
	s.Description, s.Default = markdownLink.ReplaceAllString(k.doc, "$1"), json.RawMessage(k.byDefault)
	if k.unset != "" {
		s.Description += " Default: " + k.unset + "."
	}
	return s
}
