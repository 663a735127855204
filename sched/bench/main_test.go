package main

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"
)

func TestHarnessReproducesThePublishedBaseline(t *testing.T) {
	const curves = "../../../shared/curves"
	if _, err := os.Stat(curves); err != nil {
		t.Skip("needs the recorded curves")
	}
	var out strings.Builder
	if err := bench(&out, []string{curves}, methods["random_asha"], 25, 0); err != nil {
		t.Fatal(err)
	}
	var got struct{ All float64 }
	_, last, _ := strings.Cut(out.String(), "{")
	if err := json.Unmarshal([]byte("{"+last), &got); err != nil {
		t.Fatal(err)
	}
	// Twice the standard error of the difference.
	if published := 0.200; math.Abs(got.All-published) > 0.035 {
		t.Errorf("random_asha should be near %v:\n%s", published, &out)
	}
}
