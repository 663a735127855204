package logs

import (
	"strings"
	"testing"

	"sweeptui/sched"
)

func TestTheModeIsGuessedInAnySpelling(t *testing.T) {
	for want, names := range map[sched.Mode][]string{
		sched.Min: {
			"loss", "MSE", "RMSE", "MAE", "WER", "FID", "FID score", "BPC", "NLL", "language perplexity", "top1 err",
			"mean squared error", "cross entropy", "negative log likelihood", "brier score", "regret",
		},
		sched.Max: {
			"accuracy", "mAP", "mIoU", "F1", "reward", "power", "answer rate", "fidelity", "survived timesteps",
			"log likelihood", "neg mean squared error", "neg log loss",
		},
	} {
		for _, name := range names {
			words := strings.Fields("val " + name)
			camel := ""
			for _, word := range words {
				camel += strings.ToUpper(word[:1]) + word[1:]
			}
			for _, spelled := range []string{name, camel, strings.Join(words, "_"), strings.ToUpper(strings.Join(words, "/"))} {
				if got := LikelyMode(spelled); got != want {
					t.Errorf("%s: got %s, want %s", spelled, got, want)
				}
			}
		}
	}
}
