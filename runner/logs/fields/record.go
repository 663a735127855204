// Package fields is the second stage of reading a log. It finds the numbers in
// lines, tables and event files, each with its name and the words that label
// it. Which of them form a series is up to package logs.
package fields

import "sweeptui/runner/logs/vocab"

// Field is a number with the name that it was printed under.
type Field struct {
	Name string
	// Label holds the words that give the name its context, such as "valid".
	Label string
	// Section is the single word, as in "Val: loss=1", that heads the field.
	Section string
	// Line is the whole line that held it.
	Line  string
	Value float64
	// Total is the 10 of 3/10, or else 0.
	Total float64
	// Mean is the running mean in "0.41 (0.38)", if HasMean.
	Mean    float64
	HasMean bool
	// Second means that another number follows which has no name, as in "0.41/0.38".
	Second bool
	Comma  Comma
	// Loose means that the last word of the name may stand for all of it, as in
	// "finished val_loss=0.3", where the rest is likely prose.
	Loose bool
	// Titled means that it reads like a title: "Epoch 3", not "epoch=3".
	Titled bool
	// at is where the value starts in its line, or 0 if that is not known.
	at int
}

// Comma says what a comma in a number was taken for.
type Comma uint8

const (
	// CommaDecimal is as in 0,93, where it can be nothing else.
	CommaDecimal Comma = 1 << iota
	// CommaThousands is as in 1,234, where it might have been a decimal mark.
	CommaThousands
)

// Form is how a record was laid out.
type Form uint8

const (
	// Pairs is one line of names and values.
	Pairs Form = iota
	// Object is a line that holds one dict and nothing else.
	Object
	// Block is a run of lines with one field each.
	Block
	// Row is a row of a table that was drawn for people.
	Row
	// Stored is a row of CSV, or of MLflow's file store.
	Stored
	// Scalars is those of one step, each of which was written by itself.
	Scalars
)

// Record is the fields that were printed together. It and its fields are valid
// only during the call that passes them on.
type Record struct {
	Fields []Field
	// Null are the names that had no number for a value, but null, None or a text.
	Null []string
	Form Form
	// Heading is the line that the record stands under, if any.
	Heading string
	// Counters are those that the line shows.
	Counters vocab.Counters
	// Done of Total says how far a pass over the data has come, if Total is not 0.
	Done, Total float64
	// Frame is set if the record is one drawing of a line that is drawn again
	// and again.
	Frame *Frame
	// Overdrawn means that a plain line took the place of a frame.
	Overdrawn bool
}

// Frame is how a progress bar was drawn.
type Frame struct {
	// Nested bars stand below another, and move the cursor back up.
	Nested bool
	// Kept means that a line break followed, leaving the frame on the screen.
	Kept bool
	// Finished means that the bar shows nothing left to do.
	Finished bool
}

// Sink takes records.
type Sink interface {
	Record(*Record)
	// Enough reports whether a block has all that is wanted of it, so that it
	// need not wait for more lines.
	Enough(*Record) bool
	// Wants reports whether each record with these names matters, and not only
	// the latest.
	Wants(*Record) bool
	// Scanned is shown each line of pairs or words that is read in full, with what
	// was found in it.
	Scanned(line string, r *Record)
	// Waiting reports whether the next record matters, whatever its names.
	Waiting() bool
}
