package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sweeptui/text"
)

// table reads the keys of one section, in any letter case. It remembers which
// were asked for, so that whatever is left is a mistake.
type table struct {
	at    *node // nil if the file has no such section
	doc   *document
	path  string
	keys  []*node
	asked []string
}

// table opens the node as a section.
func (n *node) table() *table {
	t := &table{at: n, doc: n.doc, path: n.name()}
	if n.isTable() {
		t.keys = n.children()
	} else {
		n.fail("%s must be a table; write [%[1]s] with its keys below", n.name())
		t.at = nil
	}
	n.doc.tables = append(n.doc.tables, t)
	return t
}

// section opens a table within the table. One that is absent reads as empty.
func (t *table) section(key string) *table {
	if n := t.get(key); n != nil {
		return n.table()
	}
	absent := &table{doc: t.doc, path: strings.TrimPrefix(t.path+"."+key, ".")}
	t.doc.tables = append(t.doc.tables, absent)
	return absent
}

func (t *table) present() bool { return t.at != nil }

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// get returns a key's node, or nil.
func (t *table) get(key string) *node {
	if !slices.Contains(t.asked, key) {
		t.asked = append(t.asked, key)
	}
	var found *node
	for _, n := range t.keys {
		if fold(n.key()) != key {
			continue
		}
		if found != nil {
			n.fail("%s and %s are the same key; keep one", found.name(), n.name())
		}
		found = n
	}
	return found
}

// entries returns all keys of a table whose names are the user's own.
func (t *table) entries() []*node {
	keys := t.keys
	t.keys = nil
	return keys
}

func (d *document) refuseUnknownKeys() {
	for _, t := range d.tables {
		for _, n := range t.keys {
			if !slices.Contains(t.asked, fold(n.key())) {
				n.fail("unknown key %q; %s", n.key(), d.remedyFor(fold(n.key()), t))
			}
		}
	}
}

func (d *document) remedyFor(key string, in *table) string {
	if _, near := text.Nearest(key, in.asked); !near {
		for _, t := range d.tables {
			if slices.Contains(t.asked, key) && t.path == "" {
				return "it belongs at the top of the file, above the first [section]"
			} else if slices.Contains(t.asked, key) {
				return fmt.Sprintf("it belongs under [%s]", t.path)
			}
		}
	}
	return text.Suggest(key, in.asked)
}

// says reports whether the node holds this word, in any letter case.
func (n *node) says(word string) bool {
	if n == nil {
		return false
	}
	s, _ := n.raw.(string)
	return fold(s) == word
}

func (n *node) mustBe(what string) {
	n.fail("%s must be %s, not %s", n.name(), what, text.Shorten(n.value().JSON(), 60))
}

func (n *node) mustBeNumber(what string) {
	if _, quoted := n.raw.(string); quoted {
		what += ", without quotes"
	}
	n.mustBe(what)
}

// text returns a key's text without the spaces around it.
func (t *table) text(key, fallback string) string {
	n := t.get(key)
	if n == nil {
		return fallback
	}
	if s, _ := n.raw.(string); strings.TrimSpace(s) != "" {
		return strings.TrimSpace(n.value().String())
	}
	n.mustBe(`some text in "quotes"`)
	return fallback
}

func (t *table) texts(key string) []string {
	n := t.get(key)
	if n == nil {
		return nil
	}
	var texts []string
	items, ok := n.raw.([]any)
	for _, item := range items {
		s, isText := item.(string)
		texts, ok = append(texts, s), ok && isText
	}
	if !ok {
		n.mustBe(`a list of texts, such as ["a", "b"]`)
		return nil
	}
	return texts
}

// oneOf returns the option that a key names, in any letter case.
func oneOf[T ~string](t *table, key string, fallback T, options ...T) T {
	given := t.text(key, string(fallback))
	var names []string
	for _, option := range options {
		if strings.EqualFold(given, string(option)) {
			return option
		}
		names = append(names, string(option))
	}
	if given != string(fallback) {
		remedy := text.Suggest(given, names)
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(fold(given), fold(name)) }); i >= 0 {
			remedy = fmt.Sprintf("did you mean %q?", names[i])
		}
		t.get(key).fail("%s cannot be %q; %s", t.get(key).name(), given, remedy)
	}
	return fallback
}

func (t *table) integer(key string, fallback, least, most int) int {
	n := t.get(key)
	if n == nil {
		return fallback
	}
	if x, ok := n.value().Number(); ok && x == math.Trunc(x) && x >= float64(least) && x <= float64(most) {
		return int(x)
	}
	n.mustBeNumber(fmt.Sprintf("a whole number from %d to %d", least, most))
	return fallback
}

// above returns a key's number, which must be above the bound.
func (t *table) above(key string, fallback, bound float64) float64 {
	n := t.get(key)
	if n == nil {
		return fallback
	}
	if x, ok := n.value().Number(); ok && x > bound && !math.IsInf(x, 0) {
		return x
	}
	n.mustBeNumber(fmt.Sprintf("a number above %v", bound))
	return fallback
}

func (t *table) duration(key string, fallback time.Duration) time.Duration {
	n := t.get(key)
	if n == nil {
		return fallback
	}
	if d, err := time.ParseDuration(strings.ReplaceAll(fold(n.value().String()), " ", "")); err == nil && d >= 0 {
		return d
	}
	n.mustBe(`a time with a unit, such as "90s", "20m" or "1h30m"`)
	return fallback
}
