package preflight

import (
	"encoding/json"

	"sweeptui/resources"
	"sweeptui/resources/ledger"
	"sweeptui/sched/space"
)

type shapeJSON struct {
	Params space.Point `json:"params"`
	resources.Size
	Fits    bool                  `json:"fits"`
	AtOnce  int                   `json:"at_once"`
	Short   []resources.Shortfall `json:"short"`
	Fixes   []Fix                 `json:"fixes"`
	Bundles []resources.Bundle    `json:"bundles"`
	Refusal string                `json:"refusal,omitempty"`
}

// MarshalJSON writes the output of "sweeptui check --json".
func (r *Report) MarshalJSON() ([]byte, error) {
	shapes := make([]shapeJSON, len(r.Shapes))
	enough := r.effort + mostEffortInAll
	for i, s := range r.Shapes {
		fixes := []Fix{}
		if r.effort < enough {
			fixes = r.Fixes(s)
		}
		short := append([]resources.Shortfall{}, s.Short...)
		shapes[i] = shapeJSON{s.Params.Nested(r.sweep.Paths), r.Site.Ask(s.Demand).Total(), s.Fits(), s.AtOnce, short, fixes, s.Demand.Bundles, r.refusal(s)}
	}
	return json.Marshal(struct {
		Host    resources.Size   `json:"host"`
		Shapes  []shapeJSON      `json:"shapes"`
		Sampled bool             `json:"sampled"`
		Others  []ledger.Holding `json:"other_sweeps,omitempty"`
	}{r.Site.Largest(), shapes, r.Sampled, r.Site.Others})
}
