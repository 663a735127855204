package workspace

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/resources/ledger"
)

// This file holds all that is guessed from a path, which is relative to the project.

var (
	programName  = regexp.MustCompile(`(?i)\.(py|pyx|sh|bash|r|jl|js|ts|lua|pl|rb|m|go|rs|c|cc|cpp|cu|cuh|h|hpp|java|scala)$|(^|/)Makefile$`)
	settingsName = regexp.MustCompile(`(?i)\.(ya?ml|toml|ini|cfg|conf|gin|jsonnet)$`)
	configWord   = regexp.MustCompile(`(?i)(^|[/_.-])(conf|configs?|cfgs?|settings|hparams)([/_.-]|$)`)
	dataName     = regexp.MustCompile(`(?i)(^|[_.-])(data|datasets?|caches?|cached|downloads?)([_.-]|$)|^(\w*mnist|cifar[\w-]*|imagenet\w*)$`)
	outputName   = regexp.MustCompile(`(?i)^(out|outputs?|multirun|runs?|logs?|logdir|\w+_logs|wandb|mlruns|tensorboard|checkpoints?|ckpts?|results?|ray_results|models?|weights|saved?|saved_models|exps?|experiments?|artifacts|work_dirs?)$`)
	cacheName    = regexp.MustCompile(`(?i)(^|[/_.-])(features|vocab|tokens|tokenized|(pre)?processed)([_-]\w+)?\.(npy|npz|bin|dat|json|pkl|pt)$`)
	modelEnding  = regexp.MustCompile(`(?i)\.(pth?|ckpt|safetensors|h5|keras|onnx|pkl|pickle|joblib|msgpack|pdparams|cbm|ubj|pth\.tar)$`)
	// wholeEnding is that of a format which is not appended to.
	wholeEnding    = regexp.MustCompile(`(?i)\.(npy|npz|bin|dat|zip|mat|rds|gguf|json|ya?ml|png|jpe?g|svg|pdf)$`)
	modelName      = regexp.MustCompile(`(?i)(model|weights|checkpoint|ckpt)|(^|[^a-z])(state|snapshot|resume|progress|best|last|latest|epoch|agent|policy|saved?)([^a-z]|$)`)
	checkpointWord = regexp.MustCompile(`(?i)(^|[^a-z])(ckpt|checkpoint|epoch|step|best|last|latest)([^a-z]|$)`)
	recordName     = regexp.MustCompile(`(?i)\.(log|out|err|csv|tsv|jsonl|png|jpe?g|svg|gif|mp4|html|pdf|md)$|\.tfevents`)
	documentName   = regexp.MustCompile(`(?i)\.(md|rst|org|tex|bib|pdf|html|ipynb|docx|xlsx)$|(^|/)(README|NOTES|TODO)[^/]*$`)
	bookkeeping    = regexp.MustCompile(`(?i)(\.(lock|pid|pyc|db|sqlite3?|sw[a-p])|-(journal|wal|shm)|~|#)$|(^|/)(wandb|mlruns)/`)
	secretName     = regexp.MustCompile(`(?i)(^|[/_.-])(secrets?|credentials?|passwords?)([/_.-]|$)`)
	secretDataName = regexp.MustCompile(`(?i)(^|/)(\.env[^/]*|id_(rsa|dsa|ecdsa|ed25519)[^/]*|\.(netrc|pgpass|npmrc|pypirc|boto|s3cfg)|kaggle\.json)$|` +
		`\.(env|pem|key|p12|pfx|jks|ppk|keytab)$|(^|[/_.-])(token|(api)?keys?|creds|auth|service.account)([/_.-]|$)`)
	secretContent = regexp.MustCompile(`(?i)-----BEGIN [A-Z ]*PRIVATE KEY|"(private_key|client_secret|refresh_token)"\s*:\s*"|aws_secret_access_key\s*[=:]\s*"?[\w/+]{20}`)
	commandKey    = regexp.MustCompile(`(?im)^\x{feff}?\s*command\s*=`)
)

// isSource reports whether a path names a program or its settings. JSON and text
// are as often results, so they count only under a name such as configs.
func isSource(path string) bool {
	ending := filepath.Ext(path)
	return programName.MatchString(path) || settingsName.MatchString(path) || (ending == ".json" || ending == ".txt") && configWord.MatchString(path)
}

// isData reports whether a path is, or lies in, data or a cache.
func isData(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), dataName.MatchString) || cacheName.MatchString(path)
}

// isModel reports whether a file may be a saved model, or something else that
// training goes on from.
func isModel(path string) bool {
	if name := filepath.Base(path); isData(path) {
		return checkpointWord.MatchString(name) && modelEnding.MatchString(name)
	}
	return (modelEnding.MatchString(path) || modelName.MatchString(path)) && !recordName.MatchString(path) && !isSource(path)
}

// isSecret reports whether a file looks like credentials. A program such as
// keys.py is less suspect than a keys.txt.
func isSecret(path string, content []byte) bool {
	return secretName.MatchString(path) || secretDataName.MatchString(path) && !programName.MatchString(path) || secretContent.Match(content)
}

// isSweepFile reports whether a file describes a sweep, and so is no part of the
// code that any sweep runs.
func isSweepFile(path string, content []byte) bool {
	top, _, _ := strings.Cut("\n"+string(content), "\n[")
	return filepath.Ext(path) == ".toml" && commandKey.MatchString(top)
}

// isForeign reports whether a folder belongs to a tool: it is hidden, an
// environment, a sweep's own, or the ledger. It takes an absolute path.
func isForeign(dir string) bool {
	if book := ledger.Dir(); filepath.Base(book) == filepath.Base(dir) && resolve(book) == dir {
		return true
	}
	name := filepath.Base(dir)
	if strings.HasPrefix(name, ".") && !outputName.MatchString(name[1:]) && !lockName.MatchString(name) && (!isModel(name) || name == ".ipynb_checkpoints") || slices.Contains([]string{"__pycache__", "node_modules", "site-packages"}, name) {
		return true
	}
	if journal := filepath.Join(dir, "events.jsonl"); stat(journal) != nil {
		return strings.HasPrefix(`{"event":"opened"`, string(head(journal, 17)))
	}
	return stat(filepath.Join(dir, "pyvenv.cfg")) != nil || stat(filepath.Join(dir, "conda-meta")) != nil
}

// within reports whether a path is dir or lies below it.
func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// upward yields a relative path and the folders above it, short of the project's.
func upward(path string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for at := path; at != "." && filepath.Base(at) != ".." && yield(at); at = filepath.Dir(at) {
		}
	}
}
