package report

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"strings"
	"testing"

	"sweeptui/runner/store/state"
	"sweeptui/runner/store/state/statetest"
)

func TestEachFormatIsWhatItsEndingSaysAtTheSizeAskedFor(t *testing.T) {
	v := statetest.Sweep(t, 14, 3)
	plot := func(name string) []byte {
		file, _, err := Plot(Request{Kind: "params", File: name, Width: 4, Height: 2}, v)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	var svg struct {
		Width string `xml:"width,attr"`
	}
	if err := xml.Unmarshal(plot("a.svg"), &svg); err != nil || svg.Width != "288pt" {
		t.Errorf("the SVG is %q wide (%v)", svg.Width, err)
	}
	if size, err := png.DecodeConfig(bytes.NewReader(plot("a.PNG"))); err != nil || size.Width != 1200 || size.Height != 600 {
		t.Errorf("the PNG is %+v (%v)", size, err)
	}
	if pdf := plot("a.pdf"); !bytes.HasPrefix(pdf, []byte("%PDF")) || !bytes.Contains(pdf, []byte("[0 0 288.00 144.00]")) || !bytes.Contains(pdf, []byte("/FontFile2")) {
		t.Error("the PDF has another size, or no font of its own")
	}
}

func TestAFigureThatCannotBeDrawnSaysWhy(t *testing.T) {
	one, other := statetest.Sweep(t, 14, 3), statetest.Sweep(t, 14, 3)
	for want, c := range map[string]struct {
		Request
		views []*state.View
	}{
		`did you mean "curves"`:        {Request{Kind: "curve", File: "a.svg"}, []*state.View{one}},
		"end it in .svg, .pdf or .png": {Request{Kind: "curves", File: "a.jpg"}, []*state.View{one}},
		"[[objective]]":                {Request{Kind: "front", File: "a.svg"}, []*state.View{one}},
		`called "lr"`:                  {Request{Kind: "params", File: "a.svg", Params: []string{"lr"}}, []*state.View{one}},
		"draws one sweep":              {Request{Kind: "timeline", File: "a.svg"}, []*state.View{one, other}},
	} {
		if _, _, err := Plot(c.Request, c.views...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSeveralSweepsEachGetALineWithTheirName(t *testing.T) {
	adam, sgd := statetest.Sweep(t, 14, 3), statetest.Sweep(t, 20, 3)
	adam.Name, sgd.Name = "adam", "<sgd>"
	for _, kind := range []string{"curves", "progress"} {
		file, _, err := Plot(Request{Kind: kind, File: "a.svg"}, adam, sgd)
		for _, want := range []string{">adam<", ">&lt;sgd&gt;<", "stroke:#D55E00", "stroke:#0072B2"} {
			if !bytes.Contains(file, []byte(want)) {
				t.Errorf("%s lacks %s (%v)", kind, want, err)
			}
		}
	}
}
