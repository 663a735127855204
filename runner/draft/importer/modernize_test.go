package importer

import (
	"cmp"
	"strings"
	"testing"

	"sweeptui/runner/spec"
)

func TestOldSettingsAreCarriedOverOrNamed(t *testing.T) {
	for _, c := range []struct {
		name, run, ray, config string
		want                   string
		gpus                   float64
		quiet                  bool
	}{
		{name: "the model", config: "model: {fcnet_hiddens: {grid_search: [[7], [512, 512]]}}", want: "model_config.fcnet_hiddens = [[7], [512, 512]]"},
		{name: "a part of it that was renamed", config: "model: {post_fcnet_hiddens: [9]}", want: "model_config.head_fcnet_hiddens ="},
		{name: "a part that is gone", config: "model: {use_attention: true}", want: "model.use_attention has no effect"},
		{name: "a key that moved twice", config: "vf_share_layers: true", want: "model_config.vf_share_layers = true"},
		{name: "a GPU", config: "num_gpus: 0.5", want: "num_gpus_per_learner = 0.5", gpus: 0.5},
		{name: "several GPUs", config: "num_gpus: 2", want: "num_learners = 2", gpus: 2},
		{name: "GPUs that cannot be carried over", config: "num_gpus: {grid_search: [0, 2]}", want: "ignores num_gpus"},
		{name: "the new key wins", config: "num_sgd_iter: 3, num_epochs: 5", want: "num_sgd_iter has no effect"},
		{name: "a renamed key", config: "sgd_minibatch_size: 64, num_cpus_per_worker: 2", want: "num_cpus_per_env_runner = 2"},
		{name: "a key of another algorithm", config: "n_step: 3", want: "n_step has no effect on PPO"},
		{name: "an algorithm that is gone", run: "DDPPO", config: "num_gpus_per_worker: 0", want: "RLlib has no DDPPO"},
		{name: "one that is yet to come", run: "DreamerV3", ray: "1.13", want: "RLlib has no DreamerV3"},
		{name: "current keys", config: "lr: 0.1, lambda: 0.9, num_workers: 2, env_config: {a: 1}, num_gpus: 0", want: "lambda = 0.9", quiet: true},
		{name: "the old stack keeps its keys", config: "enable_rl_module_and_learner: false, num_gpus: 1, model: {dim: 42}", want: "model.dim = 42", gpus: 1, quiet: true},
		{name: "so does an old Ray", ray: "1.13", config: "num_gpus: 1, num_sgd_iter: 3", want: "num_sgd_iter = 3", gpus: 1, quiet: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := "a: {run: " + cmp.Or(c.run, "PPO") + ", env: E, stop: {training_iteration: 1}, config: {" + c.config + "}}"
			file, warnings, err := Convert("in.yaml", []byte(source), Options{Ray: c.ray})
			if err != nil {
				t.Fatal(err)
			}
			sweep, err := spec.Parse("out.toml", file, ".")
			if err != nil {
				t.Fatal(err)
			}
			warnings = append(warnings, sweep.Warnings...)
			demand, _ := sweep.Resources.Demand(sweep.Search.Space.GridPoint(0))
			got := string(file) + warnings.Error()
			if !strings.Contains(got, c.want) || demand.Total().GPU.Float() != c.gpus || c.quiet != (len(warnings) == 0) {
				t.Errorf("want %q and %v GPUs, got %v:\n%s", c.want, c.gpus, demand.Total(), got)
			}
		})
	}
}
