package logs

import (
	"cmp"
	"hash/fnv"
	"path/filepath"
	"strings"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/vocab"
)

// identity is a name in its context. Fields with the same one are one series.
type identity struct {
	name, label string
	// counters are those on the field's line, which tell "epoch 1 loss" from
	// "epoch 1 batch 5 loss".
	counters vocab.Counters
	// drawn is on a progress bar, and tabular in a table for people.
	drawn, tabular bool
	file           *origin // nil for the trial's output
}

// origin is a log file that fields come from.
type origin struct {
	path string
	// label holds the names of the file and its folder.
	label string
	// events means that it is one of TensorBoard's, which go on from one another.
	events bool
	// exact is as in Source.
	exact bool
}

func (o *origin) isExact() bool { return o != nil && o.exact }

// kind is what is known of all the fields with one identity.
type kind struct {
	identity
	// id counts the kinds from 0, and is -1 once there are too many to keep.
	id int
	// words are those of the name, in their usual spelling.
	words []string
	// context is all the words that a user may put before the name.
	context string
	// split is the part of the data that it was measured on, if that is said.
	split   string
	counter vocab.Counters
	// loose means that the last word of the name may stand for all of it.
	loose bool
	// hash is the name's, and bit stands for it in a set of names.
	hash, bit uint64
	// first counts the records before the one that it came in, with firstValue.
	first      int
	firstValue float64
	// seen means that it has counted, and was not only looked at.
	seen bool
	// number is its index in the catalog's numbers, or -1.
	number int
}

func (k *kind) heldOut() bool { return k.split != "" && k.split != vocab.Train }

// saysHeldOut is heldOut, unless only the name of its file says so.
func (k *kind) saysHeldOut() bool {
	return k.heldOut() && (k.file == nil || vocab.SplitOf(k.label+" "+k.name) != "")
}

// sameSplit takes a series that names no split for one of training.
func (k *kind) sameSplit(other *kind) bool {
	return k.split == other.split || !k.heldOut() && !other.heldOut()
}

func (k *kind) fromEvents() bool { return k.file != nil && k.file.events }

func (k *kind) beside(other *kind) bool {
	return k.file != nil && other.file != nil && k.file != other.file && filepath.Dir(k.file.path) == filepath.Dir(other.file.path)
}

// continues reports whether two kinds are one series in TensorBoard's files,
// which starts a new one for each writer.
func (k *kind) continues(other *kind) bool {
	return k.name == other.name && k.fromEvents() && other.fromEvents() && k.beside(other)
}

// copies reports whether two kinds are one series that is stored in two formats.
func (k *kind) copies(other *kind) bool {
	return k.beside(other) && !k.continues(other) && k.split == other.split && filepath.Ext(k.file.path) != filepath.Ext(other.file.path)
}

// supersedes reports whether the other kind is only an interim form of this one.
func (k *kind) supersedes(other *kind) bool {
	batches := other.counters&vocab.Batch != 0 && k.counters&vocab.Batch == 0 && other.heldOut()
	return !k.drawn && other.drawn && k.sameSplit(other) || batches && k.split == other.split || (k.copies(other) || k.continues(other)) && k.first <= other.first
}

// catalog gives each field its kind, and keeps the last value of each name.
type catalog struct {
	kinds map[identity]*kind
	// all are the kinds in the order of their ids.
	all []*kind
	// current holds the kind of each field of the last record.
	current []*kind
	records int
	numbers numbers
}

// mostKinds bounds the memory that a trial's names take.
const mostKinds = 5000

// classify returns the kinds of a record's fields, valid until the next call.
func (c *catalog) classify(r *fields.Record, file *origin) []*kind {
	before := c.current
	c.current = c.current[:0]
	for i := range r.Fields {
		f := &r.Fields[i]
		id := identity{f.Name, f.Label, r.Counters, r.Frame != nil, r.Form == fields.Row, file}
		if file.isExact() {
			id = identity{name: f.Name, file: file}
		}
		// One line is most often like the last, which saves the hashing.
		if i < len(before) && before[i].identity == id {
			c.current = append(c.current, before[i])
		} else {
			c.current = append(c.current, c.kindOf(id, f, r.Heading))
		}
	}
	return c.current
}

// note takes a record that counts.
func (c *catalog) note(r *fields.Record, kinds []*kind) {
	for i, k := range kinds {
		if !k.seen {
			k.seen, k.first, k.firstValue = true, c.records, r.Fields[i].Value
		}
		if k.number >= 0 {
			c.numbers.set(k.number, r.Fields[i].Value)
		}
	}
	c.records++
}

func (c *catalog) kindOf(id identity, f *fields.Field, heading string) *kind {
	if k, known := c.kinds[id]; known {
		return k
	}
	id.name, id.label = strings.Clone(id.name), strings.Clone(id.label)
	k := &kind{identity: id, id: -1, loose: f.Loose, split: cmp.Or(vocab.SplitOf(id.name), vocab.SplitOf(id.label))}
	if vocab.Find(id.label, vocab.Aside) == "" {
		k.counter, _ = vocab.CounterOf(id.name)
	}
	k.words = vocab.UsualWords(id.name)
	k.context = id.label + " " + id.counters.String()
	if k.split == "" && vocab.SplitOf(heading) == vocab.Train {
		k.split = vocab.Train
	}
	k.number = c.numbers.slot(k, f.Section)
	if id.file != nil {
		k.context, k.split = id.file.label+" "+k.context, cmp.Or(k.split, vocab.SplitOf(id.file.label))
	}
	hash := fnv.New64a()
	hash.Write([]byte(strings.ToLower(id.name)))
	k.hash, k.bit = hash.Sum64(), 1<<(hash.Sum64()%61)
	if len(c.all) < mostKinds {
		if c.kinds == nil {
			c.kinds = map[identity]*kind{}
		}
		k.id, c.kinds[id] = len(c.all), k
		c.all = append(c.all, k)
	}
	return k
}
