package sched

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

func judge(r *Referee, c *Trial, step, value float64) Decision {
	d := r.Judge(c, score.Report{Step: step, Value: value})
	r.Record(c, d)
	return d
}

func asha(grace, reduction, maxT float64) *Referee {
	return NewReferee(Rules{Mode: Max, Window: 1, ASHA: &ASHA{grace, reduction, maxT, 1}}, Scoring{}, Schedule{})
}

type rayReport struct {
	trial       int
	step, value float64
	verdict     string
}

func (r *rayReport) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&r.trial, &r.step, &r.value, &r.verdict})
}

func TestVerdictsAreRayTunes(t *testing.T) {
	file, err := os.Open("testdata/ray-2.54.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	compared := 0
	for decoder := json.NewDecoder(file); decoder.More(); {
		var scenario struct {
			ASHA
			Kind    string
			Mode    Mode
			Reports []rayReport
		}
		if err := decoder.Decode(&scenario); err != nil {
			t.Fatal(err)
		}
		scenario.Brackets = 1
		referee, curves := NewReferee(Rules{scenario.Mode, 1, &scenario.ASHA}, Scoring{}, Schedule{}), map[int]*Trial{}
		for _, r := range scenario.Reports {
			if curves[r.trial] == nil {
				curves[r.trial] = &Trial{}
			}
			want := map[string]Verdict{"continue": Continue, "prune": Prune, "complete": Complete}[r.verdict]
			if got := judge(referee, curves[r.trial], r.step, r.value).Verdict; got != want {
				t.Fatalf("%s: %+v got %q", scenario.Kind, r, got)
			}
			compared++
		}
	}
	if compared != 6283 {
		t.Errorf("compared %d reports", compared)
	}
}

func TestArrivalsAtARung(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		values []float64
		want   []Verdict
	}{
		"the first goes on, however poor":     {[]float64{-1e9}, []Verdict{Continue}},
		"a tie goes on":                       {[]float64{1, 1}, []Verdict{Continue, Continue}},
		"NaN goes on only at an empty rung":   {[]float64{nan, 1, nan}, []Verdict{Continue, Continue, Prune}},
		"NaN leaves the cutoff sound":         {[]float64{5, nan, 4, 6}, []Verdict{Continue, Prune, Prune, Continue}},
		"infinity counts as having diverged":  {[]float64{5, math.Inf(1), 6}, []Verdict{Continue, Prune, Continue}},
		"a pruned entry still lowers the bar": {[]float64{10, 0, 6}, []Verdict{Continue, Prune, Continue}},
	} {
		r := asha(1, 2, 8)
		var got []Verdict
		for _, value := range c.values {
			got = append(got, judge(r, &Trial{}, 1, value).Verdict)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRulingGivesTheReason(t *testing.T) {
	r := asha(2, 2, 8)
	judge(r, &Trial{}, 2, 10)
	judge(r, &Trial{}, 2, 20)
	if got := judge(r, &Trial{}, 3, 12).Ruling; got.Rung != 2 || *got.Cutoff != 15 || got.Rank != 2 || got.Rivals != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestSecondAttemptDoesNotCountTwice(t *testing.T) {
	r, c := asha(1, 2, 8), &Trial{}
	judge(r, c, 1, 10)
	c.Restart()
	if d := judge(r, c, 1, 3); d.Ruling != nil || r.Brackets[0][0].Reached != 1 {
		t.Errorf("entered again: %+v", r.Brackets[0][0])
	}
}

func TestBracketsDropRungsAndAreDrawnByTheirNumber(t *testing.T) {
	settings := ASHA{1, 4, 64, 3}
	if r := NewReferee(Rules{ASHA: &settings}, Scoring{}, Schedule{}); r.Brackets[1][0].Step != 4 || len(r.Brackets[2]) != 1 {
		t.Errorf("rungs: %+v", r.Brackets)
	}
	rng, drawn := rand.New(rand.NewPCG(1, 1)), make([]float64, 3)
	for range 20_000 {
		drawn[settings.DrawBracket(rng)]++
	}
	for s := range 2 {
		if ratio := drawn[s] / drawn[s+1]; math.Abs(ratio-math.E) > 0.2 {
			t.Errorf("bracket %d was drawn %.2f times as often as the next", s, ratio)
		}
	}
}

func TestWindow(t *testing.T) {
	smooth := func(step float64) float64 { return math.Sqrt(step) }
	zigzag := func(step float64) float64 { return step/10 + 5*math.Mod(step, 2) }
	settled := func(step float64) float64 { return min(step, 2) + math.Mod(step, 2)/100 }
	for name, c := range map[string]struct {
		window int
		curve  func(float64) float64
		want   float64
	}{
		"a set window is a plain mean":   {2, zigzag, (zigzag(11) + zigzag(12)) / 2},
		"one is the last value":          {1, zigzag, zigzag(12)},
		"unset, smooth: the last value":  {0, smooth, smooth(12)},
		"a slight wobble is no noise":    {0, settled, settled(12)},
		"unset, noisy: the last quarter": {0, zigzag, (zigzag(10) + zigzag(11) + zigzag(12)) / 3},
	} {
		r := NewReferee(Rules{Mode: Max, Window: c.window}, Scoring{}, Schedule{})
		var curve *Trial
		for range 3 {
			curve = &Trial{}
			for step := 1.0; step <= 12; step++ {
				judge(r, curve, step, c.curve(step))
			}
		}
		if math.Abs(curve.Last.Value-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, curve.Last.Value, c.want)
		}
	}
}

func TestATrialNearTheFrontGoesOn(t *testing.T) {
	models := []struct {
		accuracy, latency float64
		goesOn            bool
	}{{9, 30, true}, {8, 20, true}, {6, 5, true}, {4, 51, false}, {5, 25, false}, {1, 1, true}, {1, math.NaN(), true}}
	for kind, pause := range map[Type]Pause{Stopping: NoPause, Auto: NoPause, Promoting: Freezing} {
		r := NewReferee(Rules{Mode: Max, Window: 1, ASHA: &ASHA{1, 2, 2, 1}}, Scoring{Objectives: []Objective{{"latency", Min}}}, Schedule{Type: kind})
		r.SetLadder([]float64{1})
		scheduler := NewScheduler(Schedule{Type: kind}, r, Breeding{})
		for i, m := range models {
			trial := &Trial{}
			r.Show(trial, []float64{m.latency})
			d := scheduler.Judge(trial, score.Report{Step: 1, Value: m.accuracy}, pause)
			// The first waits under promote, having no rival yet.
			if r.Record(trial, d); i > 0 && (d.Verdict == Continue) != m.goesOn {
				t.Errorf("%s: %+v got %q", kind, m, d.Verdict)
			}
		}
	}
}

func TestPBTReplacesNoMemberUntilAllHaveTrained(t *testing.T) {
	schedule := Schedule{Type: PBT, Population: 2, Interval: 10}
	r := NewReferee(Rules{Mode: Max, Window: 1, ASHA: DefaultASHA(200)}, Scoring{}, schedule)
	pbt := NewScheduler(schedule, r, Breeding{Allowed: func(space.Point) bool { return true }})
	parent, fork := &Trial{ID: 1, WaitsAt: 20}, &Trial{ID: 2, WaitsAt: 20}
	judge(r, parent, 64, 5)
	r.Inherit(fork, parent)
	both := Situation{Waiting: []*Trial{parent, fork}}
	if got := pbt.Decide(both); !slices.Equal(got, []Action{Promote{Trial: parent}, Promote{Trial: fork}}) {
		t.Errorf("with the fork untrained, got %v", got)
	}
	judge(r, parent, 128, 7)
	judge(r, fork, 128, 6)
	if drop, _ := pbt.Decide(both)[0].(Drop); drop.Trial != fork {
		t.Errorf("dropped %v", drop.Trial)
	}
}
