package fields

import (
	"strings"
)

// mostGathered bounds the fields of one record.
const mostGathered = 2000

// block gathers lines that hold one field each into one record, since the step
// may come last.
type block struct {
	sink   Sink
	record Record
	names  map[string]*keyName
	// count counts the blocks so far, this one included.
	count int
	// section is the last row, such as "rollout/", that names the rows below it.
	section string
	// boxed means that the block is drawn with bars, and so ends at a rule.
	boxed bool
	// wanted means that the sink wants a field of the record.
	wanted bool
}

// keyName is what is known of a name in blocks.
type keyName struct {
	// opens means that it opened a block when it first came. Then it always does:
	// it heads what follows, and does not close what came before.
	opens bool
	// block is the count of the last block that had it.
	block int
}

// add takes the record of a line with one field.
func (b *block) add(single *Record) {
	f, heading := single.Fields[0], single.Heading
	name := b.names[f.Name]
	if name == nil {
		name = &keyName{opens: len(b.record.Fields) == 0}
		if len(b.names) < mostGathered {
			b.names[strings.Clone(f.Name)] = name
		}
	}
	opens := !b.boxed && (name.opens || f.Titled && single.Counters != 0)
	if opens || name.block == b.count || heading != b.record.Heading || len(b.record.Fields) >= mostGathered {
		b.flush()
	}
	name.block = b.count
	b.record.Fields, b.record.Heading = append(b.record.Fields, f), heading
	b.wanted = b.wanted || b.sink.Wants(single)
	if b.wanted && b.sink.Enough(&b.record) {
		b.flush()
	}
}

func (b *block) flush() {
	if len(b.record.Fields) > 0 {
		b.sink.Record(&b.record)
		b.record.Fields, b.wanted, b.count = b.record.Fields[:0], false, b.count+1
	}
}

// boxedRow reads "| name | value |". ok is false for any other line.
func (b *block) boxedRow(body string) (f Field, ok bool) {
	body = strings.TrimSpace(body)
	if len(body) < 2 || body[0] != '|' || body[len(body)-1] != '|' || strings.Contains(body, "=") {
		return f, false
	}
	cells := splitCells(body, '|')
	if len(cells) == 1 {
		cells = splitGaps(cells[0].text, 2)
	}
	if len(cells) != 2 {
		return f, false
	}
	name := cells[0].text
	if strings.HasSuffix(name, "/") {
		b.section = name
		return f, true
	}
	f, isValue := parseCell(cells[1].text)
	if _, numbered := parseCell(name); numbered || !isValue {
		return Field{}, false
	}
	if !strings.HasPrefix(body, "|  ") {
		b.section = ""
	}
	f.Name = b.section + name
	return f, true
}

// keyOf returns the key of a line as YAML or indented JSON has them, and what
// follows its colon.
func keyOf(body string) (key, rest string, ok bool) {
	key, rest, ok = strings.Cut(strings.TrimSpace(body), ":")
	key = strings.Trim(key, `"'`)
	ok = ok && key != "" && !strings.ContainsAny(key, " \t=[{(") && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
	return key, strings.TrimSpace(rest), ok
}

// continuesBlock reports whether a line without fields may stand inside a
// block: a key with a text, an item of a list, or a bracket.
func continuesBlock(body string) bool {
	_, _, isKey := keyOf(body)
	body = strings.TrimSpace(body)
	return isKey || strings.HasPrefix(body, "- ") || body != "}" && strings.Trim(body, "[]},") == "" || strings.HasPrefix(body, "|")
}
