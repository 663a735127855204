// Package draft writes a first sweep file from a command that already works. It
// runs the command briefly, in a copy of the project, to learn which settings the
// script has and what it prints, and chooses what to tune and what to rank by.
package draft

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sweeptui/text"
)

// Patience says for how long the command may run.
type Patience struct {
	// Usual is the limit once a metric has been seen, and Longest the limit in any
	// case. If that is 0, the command is not run.
	Usual, Longest time.Duration
}

// Draft is a commented sweep file, and what its user should know.
type Draft struct {
	File  []byte
	Notes []string
}

// observation is all that is known of a command.
type observation struct {
	argv []string
	// options are those that the command gives, and then those that it leaves out.
	options []setting
	// unreachable are options that the script has, but did not receive when given them.
	unreachable []setting
	// ignored names those that it accepts, and then does not use.
	ignored []string
	// fileNotes say what cannot be tuned in settings files, and why.
	fileNotes []string
	asked
	printed
	adapted
	// written are the files in the project that the command wrote.
	written []string
	// ran means that the command was run, and whole that it ran to its end.
	ran, whole bool
	// resumed means that it went on from a checkpoint, although it was not asked to.
	resumed bool
}

// FromCommand drafts a sweep for a command that runs in the working folder. The end
// of ctx ends the run early. With an error, it may still return a file to start from.
func FromCommand(ctx context.Context, argv []string, patience Patience) (Draft, error) {
	seen := newObservation(argv)
	if patience.Longest > 0 {
		if err := seen.observe(ctx, patience); err != nil {
			return Draft{}, err
		}
	}
	return seen.draft()
}

func newObservation(argv []string) *observation {
	argv, options := oneRun(argv)
	// By its absolute path, a script would be found outside any trial's copy of the project.
	if program := &argv[programAt(argv)]; filepath.IsAbs(*program) && scriptName.MatchString(*program) {
		here, _ := os.Getwd() // without it, no path is local
		if local, err := filepath.Rel(here, *program); err == nil && filepath.IsLocal(local) {
			*program = "./" + local
		}
	}
	return &observation{argv: argv, options: append(options, positionalsOf(argv, options)...)}
}

func (o *observation) draft() (Draft, error) {
	if o.searchFile != nil {
		return Draft{o.searchFile, o.adapterNotes}, nil
	}
	chosen := o.choose()
	d := write(o, chosen)
	if len(chosen.tuned) > 0 {
		return d, nil
	}
	// Only a Python script can be looked into. Of another, the user may know more.
	if !isPython(o.program()) && len(o.asked.options)+len(o.files) == 0 {
		d.Notes = append(d.Notes, "as it stands, the draft runs the command once: "+o.nothingToTune(chosen))
		return d, nil
	}
	return d, fmt.Errorf("the draft searches nothing: %s", o.nothingToTune(chosen))
}

// program returns the script that the command runs, also where -m names it as a module.
func (o *observation) program() string {
	at := programAt(o.argv)
	if at > 0 && o.argv[at-1] == "-m" {
		if path := strings.ReplaceAll(o.argv[at], ".", "/") + ".py"; readSource(path) != nil {
			return path
		}
	}
	return o.argv[at]
}

// nothingToTune says what was looked for, where, and what to do.
func (o *observation) nothingToTune(chosen selection) string {
	places := []string{"the command"}
	if o.ran {
		places = append(places, "the script's own options", "the variables that it reads")
	}
	for _, path := range slices.Concat([]string{o.program()}, o.files) {
		if isPython(path) && !slices.Contains(places, "the top level of "+path) {
			places = append(places, "the top level of "+path)
		}
	}
	remedy := "Make what you want to tune an option, or a constant at the top of the script, and run init again"
	switch {
	case len(chosen.fixed)+len(chosen.others) > 0:
		remedy = "Give a range under [params] to what you want to tune, among " + text.List(namesOf(slices.Concat(chosen.fixed, chosen.others)), 8)
	case !o.ran:
		remedy = "Without --probe 0, init also asks the running script"
	}
	return fmt.Sprintf("no learning rate, batch size or other well-known hyperparameter was found in %s. %s", strings.Join(places[:min(len(places), 6)], ", ")+" or a settings file", remedy)
}

func namesOf(settings []setting) (names []string) {
	for _, s := range settings {
		names = append(names, s.name)
	}
	return names
}
