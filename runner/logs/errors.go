package logs

import (
	"errors"
	"fmt"
	"io/fs"
)

// AmbiguousError says that the metric can be read in more than one way, most
// often because its name stands for two series. Every trial would meet that.
type AmbiguousError struct{ text string }

func (e *AmbiguousError) Error() string { return e.text }

// UnreadableError says that a log is there but cannot be read.
type UnreadableError struct {
	Path string
	Err  error
}

func (e *UnreadableError) Error() string {
	cause := e.Err
	if pathError, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathError.Err
	}
	return fmt.Sprintf("the log %s cannot be read: %v", e.Path, cause)
}

func (e *UnreadableError) Unwrap() error { return e.Err }

func commaError(name string) error {
	return &AmbiguousError{fmt.Sprintf("%q is printed with a decimal comma, so a value such as 1,234 could be read in two ways; have it printed with a point", name)}
}

// notices collects what was dropped or is doubtful, each thing once.
type notices struct {
	said map[string]bool
	// fresh are those that were not yet taken.
	fresh []string
}

// about is add for a sentence that begins with a name.
func (n *notices) about(name, predicate string) {
	if !n.said[predicate] {
		n.add("%q "+predicate, name)
		n.said[predicate] = true
	}
}

// add says something unless its format has been used. What it says must be the
// same for every trial, since a sweep too says each thing once.
func (n *notices) add(format string, names ...any) {
	if n.said[format] {
		return
	}
	if n.said == nil {
		n.said = map[string]bool{}
	}
	n.said[format], n.fresh = true, append(n.fresh, fmt.Sprintf(format, names...))
}
