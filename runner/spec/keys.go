package spec

import (
	"math"
	"slices"

	"sweeptui/resources"
	"sweeptui/runner/spec/command"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/search"
)

//go:generate go test -run TestTheReferenceListsTheKeys -update

// key is a row in the table of keys. The reader's checks, the JSON Schema, the
// reference page and the rules for edits all come from that table.
type key struct {
	name string
	// form says what the key may hold, and which field gets it.
	form
	// byDefault is the value, in JSON, that is read if the file has none.
	byDefault string
	// unset says in words what holds without the key, where no value does.
	unset string
	// required is an example of the value, for a key that must be there.
	required string
	// edit is the effect of changing the key in a sweep that has begun. The keys
	// of a section have at least the section's.
	edit Effect
	// doc is Markdown, with links that are relative to the reference page.
	doc string
}

// keys returns the table, bound to the loader's fields.
func (l *loader) keys() []key {
	return []key{
		{name: "command", form: ofType("string", "array"), required: `"python train.py {args}"`, edit: ChangesTraining,
			doc: "What a trial runs: [a shell command or a list of arguments](#commands), with [placeholders](#placeholders)."},
		{name: "name", form: someText(&l.Name), unset: "the file's name", doc: "Names the sweep and its folder."},
		{name: "dir", form: someText(&l.Dir), byDefault: `"."`, edit: ChangesTraining, doc: "The project's folder, relative to this file. Commands run there."},
		{name: "trials", form: integer(&l.Trials, 1, MaxTrials), unset: "the whole grid, or 20 × `repeats`",
			doc: "How many runs there are in all, counting re-runs. With only `limits.budget`, a sampled search goes on until that is spent."},
		{name: "seed", form: integer(&l.Search.Seed, 0, math.MaxUint32), byDefault: "0", doc: "Seeds the search. A trial's seed is this plus its number."},
		{name: "isolate", form: custom(l.readIsolate, "boolean", "array"), unset: "once it is needed",
			doc: "Whether each trial runs in [a folder of its own](files.md). A list of paths means `true`, and that those start empty."},
		{name: "keep", form: integer(&l.Keep, 1, MaxTrials), unset: "all", doc: "Deletes the files of all but so many of the best configurations as the sweep goes."},
		{name: "adapter", form: oneOf(&l.Adapter, Optuna, Ray, WandB, MLflow, TensorBoard), edit: ChangesTraining,
			doc: "Runs [a script written for another tool](coming-from.md) unchanged."},
		{name: "setup", form: ofType("string", "array"), doc: "A command that runs once, before the first trial. It may use `{sweep_dir}` and constant parameters."},
		{name: "on_finish", form: ofType("string", "array"), doc: "Such a command that runs [when the sweep ends](unattended.md#being-told)."},
		{name: "arg_style", form: oneOf(&l.Style.Args, command.ArgStyles()...), byDefault: `"equals"`, edit: ChangesTraining,
			doc: "[How `{args}` writes parameters](#placeholders)."},
		{name: "value_style", form: oneOf(&l.valueStyle, "json", "python"), byDefault: `"json"`, edit: ChangesTraining,
			doc: "Python's style is W&B's: `True`, `None`, `1e-05`."},
		{name: "params", form: parameters(), doc: "The [parameters](#parameters)."},
		{name: "env", form: tableOf("string", "number", "boolean"), edit: ChangesTraining, doc: "Variables for each trial's [environment](#a-trials-environment)."},
		{name: "stop", form: tableOf("number", "object"), edit: ChangesTraining,
			doc: "A trial is complete once any of these reported numbers reaches its value, as in `stop.timesteps_total = 1e7`. The metric goes in its own direction, and others count up."},
		{name: "metric", form: section(l.metricKeys()), doc: "The number that judges a trial. See [metrics](metrics.md) and [scores](scores.md)."},
		{name: "objective", form: listOf(objectiveKeys(new(sched.Objective))), edit: ChangesRanking,
			doc: "A further number to optimize. The search then looks for the Pareto front."},
		{name: "search", form: section(l.searchKeys()), doc: "What to try next. [Search](search.md) explains the methods."},
		{name: "scheduler", form: section(l.schedulerKeys()), edit: ChangesRanking,
			doc: "Ends trials that fall behind; without it, each runs to its end. [Search](search.md) explains the types."},
		{name: "config", form: section(l.configKeys()), edit: ChangesTraining, doc: "For a script that takes its settings [from a file](#settings-files)."},
		{name: "resources", form: section(l.resourceKeys()),
			doc: "What a trial [reserves](resources.md): amounts for the whole trial, or `bundles`, or `rllib`. An amount may be an [expression](#expressions)."},
		{name: "limits", form: section(l.limitKeys()), doc: "Bounds on the sweep and its trials. Times are written as `\"90s\"`, `\"20m\"` or `\"2h30m\"`."},
		{name: "slurm", form: section(l.slurmKeys()), doc: "What to ask `sbatch` for on [Slurm](slurm.md)."},
	}
}

func (l *loader) metricKeys() []key {
	m, s := &l.Metric, &l.Search.Scoring
	return []key{
		{name: "name", form: someText(&m.Name), required: `"val_loss"`, edit: ChangesReading, doc: "The metric, [as the script prints it](metrics.md#names)."},
		{name: "mode", form: oneOf(&l.Rules.Mode, sched.Max, sched.Min), unset: "guessed, with a warning", edit: ChangesRanking, doc: "Whether more or less is better."},
		{name: "step", form: someText(&m.Step), unset: "reports are counted", edit: ChangesReading,
			doc: "The number that measures progress, or `\"@seconds\"` for the trial's running time. Rungs and `max_t` are in its units."},
		{name: "score", form: oneOf(&s.Statistic, score.Last, score.Best, score.Mean, score.Reach, score.Rate), unset: "the value that the script ends with", edit: ChangesRanking,
			doc: "Judges a curve by its last value, its best, its mean over the steps, the step at which it reaches `target`, or its steps a second."},
		{name: "window", form: custom(l.readWindow, "integer", "string"), unset: "adapts to the noise", edit: ChangesRanking,
			doc: "Judges by the mean of the last n values, or of a share of the steps so far, such as `\"10%\"`."},
		{name: "target", form: optionalNumber(&s.Target), doc: "Unless `score = \"reach\"`, the sweep ends once a configuration holds this score."},
		{name: "show", form: texts(&s.Show), edit: ChangesRanking, doc: "Numbers to give beside the score, such as `[\"test_acc\"]`. They never rank."},
		{name: "require", form: custom(l.readRequirements, "array"), edit: ChangesRanking, doc: "Limits that a winner must keep, such as `[\"latency_ms < 10\"]`."},
		{name: "from", form: ofType("string"), unset: "the trial's output", edit: ChangesTraining, doc: "A file, glob or folder to read instead, relative to where the trial runs."},
		{name: "line", form: someText(&m.Line), edit: ChangesReading, doc: "Reads the metric only from lines that hold this text."},
		{name: "pattern", form: custom(l.readPattern, "string"), edit: ChangesReading, doc: "A regular expression whose group is the value."},
	}
}

func objectiveKeys(o *sched.Objective) []key {
	return []key{
		{name: "name", form: someText(&o.Name), required: `"latency_ms"`, doc: "The number, as the script prints it, or `\"@seconds\"`."},
		{name: "mode", form: oneOf(&o.Mode, sched.Max, sched.Min), unset: "guessed, with a warning", doc: "Whether more or less is better."},
	}
}

func (l *loader) searchKeys() []key {
	s := &l.Search
	return []key{
		{name: "algorithm", form: oneOf(&s.Algorithm, search.Grid, search.Random, search.TPE, search.GP), unset: "a grid for lists alone, unless `trials` is set; else `\"gp\"`",
			doc: "The method."},
		{name: "constraints", form: texts(&l.constraintSources), doc: "[Expressions](#expressions) that every configuration must meet."},
		{name: "zip", form: custom(l.readZip, "array"), doc: "Lists of one length that move together, as in `[[\"model\", \"batch_size\"]]`."},
		{name: "baseline", form: ofType("object", "array"),
			doc: "Values to try first: one table, or a list of them. A parameter that is left out takes its first choice, or the middle of its range."},
		{name: "repeats", form: integer(&s.Repeats, 1, MaxTrials), byDefault: "1", doc: "How many seeds each configuration runs on."},
		{name: "first_repeat", form: integer(&l.FirstRepeat, 1, math.MaxInt32), byDefault: "1", doc: "The number at which `{repeat}` starts."},
		{name: "confirm", form: integer(&s.Confirm, 0, MaxTrials), unset: "adapts to the noise", doc: "How many finalists run again on fresh seeds; 0 for none."},
		{name: "across", form: texts(&s.Scoring.Across), edit: ChangesRanking,
			doc: "Parameters that are not tuned, such as a fold. Each configuration runs on all their values, which are called its tasks."},
		{name: "aggregate", form: oneOf(&s.Scoring.Aggregate, sched.Mean, sched.Worst, sched.Normalized, sched.IQM), byDefault: `"mean"`, edit: ChangesRanking,
			doc: "How the scores on tasks become one. `\"normalized\"` first scales each task from 0 to 1, and `\"iqm\"` is the interquartile mean over seeds and tasks."},
		{name: "scales", form: custom(l.readScales, "array"), unset: "the lowest and highest scores", edit: ChangesRanking,
			doc: "For `\"normalized\"`: a pair for each task, of the scores that become 0 and 1. `rerun` writes those of its search."},
		{name: "compare", form: someText(&s.Scoring.Compare), edit: ChangesRanking, doc: "A parameter whose values each get a search of their own and an equal share of the budget."},
		{name: "learn_from", form: texts(&l.LearnFrom),
			doc: "Folders of earlier sweeps with the same metric and mode, relative to this file. Their trials inform `gp` and `tpe`, but never count or win. Parameters may differ, and trials outside today's ranges are left out."},
	}
}

func (l *loader) schedulerKeys() []key {
	const mostMembers = 1000
	rungs, s := &l.rungs, &l.schedule
	return []key{
		{name: "type", form: oneOf(&s.Type, append(sched.Types(), noScheduler)...), byDefault: `"asha"`, doc: "With `\"none\"`, only `max_t` acts."},
		{name: "max_t", form: above(&rungs.MaxT, 0), doc: "The step at which a trial is complete. It may not cut a length that is tuned, such as `epochs`."},
		{name: "grace_period", form: above(&rungs.GracePeriod, 0), byDefault: "1", doc: "The step of the first rung, which is where trials are first compared."},
		{name: "reduction_factor", form: above(&rungs.ReductionFactor, 1), byDefault: "4",
			doc: "One in this many trials goes on from a rung, and each rung lies this many times further than the last."},
		{name: "brackets", form: integer(&rungs.Brackets, 1, sched.MaxRungs), byDefault: "1", doc: "Each further bracket skips one more of the lowest rungs."},
		{name: "population", form: integer(&s.Population, 2, mostMembers), byDefault: "8", doc: "For PBT: how many members train. `trials` is then unused."},
		{name: "interval", form: above(&s.Interval, 0), byDefault: "10", doc: "For PBT: the steps between two comparisons."},
		{name: "mutate", form: texts(&s.Mutate), unset: "every range", doc: "For PBT: the parameters that a copy may change."},
	}
}

func (l *loader) configKeys() []key {
	return []key{
		{name: "base", form: someText(&l.configBase), required: `"config.yaml"`, doc: "A YAML, JSON, TOML, INI, gin or Python file, relative to `dir`."},
		{name: "set", form: ofType("object"), doc: "Further values to set, by path. A placeholder that stands alone keeps its type: `\"{seed}\"` is a number."},
	}
}

func (l *loader) resourceKeys() []key {
	return slices.Concat(amountKeys, []key{
		{name: "pin", form: boolean(&l.pin), byDefault: "true", doc: "Whether a trial that declares whole CPUs is pinned to cores of its own."},
		{name: "bundles", form: tablesOf(bundleKeys), doc: "The parts of a trial, by name. Each has a `count` (1), `cpu` (1), `gpu` (0) and `memory`."},
		{name: "strategy", form: oneOf(&l.Resources.strategy, resources.Pack, resources.Spread, resources.StrictPack, resources.StrictSpread), byDefault: `"PACK"`,
			doc: "How bundles are placed."},
		{name: "rllib", doc: "Reserves what RLlib would.", form: section([]key{
			{name: "algorithm", form: someText(&l.rllibAlgorithm), required: `"PPO"`, doc: "Reserves what RLlib would for this algorithm."},
			{name: "version", form: custom(l.readRayVersion, "string"), unset: "the newest known", doc: "The version of Ray."},
			{name: "config", form: ofType("object"), doc: "RLlib's own keys, under their old or their new names."},
		})},
	})
}

var (
	amountKeys = []key{
		{name: "cpu", form: ofType("number", "string"), unset: "1", doc: "CPUs, which may be a fraction, or `\"auto\"` to have them measured."},
		{name: "gpu", form: ofType("number", "string"), unset: "`\"auto\"`", doc: "A share of one GPU, a whole number of them, or `\"auto\"`. With 0, the trial sees none."},
		{name: "memory", form: ofType("number", "string"), doc: "A size such as `\"8GiB\"`. A trial whose processes stay above it is stopped."},
	}
	bundleKeys = append([]key{{name: "count", form: ofType("number", "string"), unset: "1", doc: "How many of them there are."}}, amountKeys...)
)

func (l *loader) limitKeys() []key {
	s := &l.Limits
	return []key{
		{name: "max_concurrent", form: integer(&s.MaxConcurrent, 1, MaxTrials), unset: "as many as fit", doc: "How many trials run at once."},
		{name: "budget", form: duration(&s.Budget), doc: "How long the sweep may run. `resume` starts this clock anew."},
		{name: "patience", form: integer(&s.Patience, 1, MaxTrials), doc: "Ends the sweep after so many configurations without a gain beyond noise."},
		{name: "timeout", form: duration(&s.Timeout), doc: "How long one trial may run."},
		{name: "stall", form: custom(l.readStall, "string"), unset: "until it is plainly hung", doc: "How long a trial may go without a report, or `\"none\"`."},
		{name: "finish", form: duration(&s.Finish), unset: "until it trains on or hangs", doc: "How long a trial that has reached `max_t` or `stop` has to save its model and exit."},
		{name: "kill_grace", form: duration(&s.KillGrace), byDefault: `"5s"`, doc: "The time from SIGTERM to SIGKILL."},
		{name: "retries", form: integer(&s.Retries, 0, 1000), byDefault: "0", doc: "How often a failed trial is tried again, unless it failed with `no_metric`."},
		{name: "fail_fast", form: integer(&s.FailFast, 0, MaxTrials), byDefault: "5", doc: "The sweep gives up when its first n trials fail, or later 2n in a row. With 0 it never does."},
	}
}

func (l *loader) slurmKeys() []key {
	s := &l.Slurm
	return []key{
		{name: "partition", form: someText(&s.Partition), unset: "the cluster's", doc: "The partition."},
		{name: "account", form: someText(&s.Account), doc: "The account to charge."},
		{name: "time", form: someText(&s.Time), doc: "Each job's time limit, such as `\"4:00:00\"`."},
		{name: "gpu_type", form: custom(l.readGPUType, "string"), unset: "any", doc: "The kind of GPU, such as `\"a100\"`."},
		{name: "args", form: texts(&s.Args), doc: "Further options for `sbatch`."},
	}
}
