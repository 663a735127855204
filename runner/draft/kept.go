package draft

import (
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/logs/vocab"
)

// watchesLoss matches a comparison of a loss with the best so far, and the ways to
// have a library or a helper make it.
var watchesLoss = regexp.MustCompile(`(?im)^[^#\n]*(` +
	`\bif\b.*loss[\w.'"()\[\]]* *<=? *(self\.)?(best|min|lowest|\w*loss_(min|best))|` +
	`(monitor|metric_for_best_model) *= *['"][\w/]*loss|` +
	`\w*early_?stop\w*(\.\w+)?\(\w*loss\b)`)

func isValidationLoss(s logs.Series) bool {
	return vocab.DataOf(s.Name) == vocab.ValidationData && strings.HasSuffix(vocab.Snake(s.Name), "loss") && seriesMerit(s) > goodMerit
}

// rankByKeptEpoch is for a script that keeps the epoch with its lowest validation
// loss. Its best accuracy may be that of another epoch, whose model is gone.
func (p *printed) rankByKeptEpoch() {
	if p.validationLoss != nil {
		p.onTest = slices.Insert(p.onTest, 0, p.metric)
		p.take(*p.validationLoss)
		p.keepsBest = true
	}
}
