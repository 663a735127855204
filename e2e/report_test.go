package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const awkwardSweep = `
name = "<img src=x onerror=document.title='owned'>"
command = '''[ {x} != 4 ] || { echo "KeyError: '<b>four</b>'" >&2; exit 1; }; for i in 1 2 3 4; do echo "{\"<i>score</i>\": $((i * {x}))}"; done # {args}'''
metric = { name = "<i>score</i>", mode = "max" }
scheduler.max_t = 4
limits.max_concurrent = 1
[params]
"</text><script>document.title='owned'</script>" = ["</svg><script>document.title='owned'</script>", "plain"]
x = [9, 100, 1, 2, 4, 20, 30, 40]
`

// probe sorts by x, from the largest, points at the winner, switches the scale, and writes down what the page then holds.
const probe = `<script>
const heading = [...document.querySelectorAll("#trials th")].find(th => th.textContent === "x");
heading.click(); heading.click();
const column = [...document.querySelectorAll("#trials tbody tr")].map(row => row.cells[heading.cellIndex].textContent);
const plots = () => [...document.querySelectorAll("svg")].filter(svg => svg.checkVisibility());
const shown = () => plots().length, switched = () => { const before = plots()[0]; logarithmic.click(); return plots()[0] !== before; };
// The winner is the last dot of the best so far, and the pointer must find its tip there.
const dot = [...plots()[1].querySelectorAll("path[style='fill:#D55E00']")].at(-1);
dot.scrollIntoView({ block: "center" });
const box = dot.getBoundingClientRect(), tip = /x=100$/.test(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).textContent);
document.body.dataset.probe = [[...new Set(column)].join(), shown(), switched(), tip,
	document.querySelectorAll("img, i, svg script").length, document.title === "owned"].join(" ");
</script>`

func TestTheReportWorksInABrowserAndKeepsTextAsText(t *testing.T) {
	b := newBench(t, awkwardSweep)
	b.awaitExit(b.startSweep(), 0)
	b.contains(b.run(0, "report", "out"), "out/report.html")
	page := b.read("out/report.html")
	b.contains(page, "Best: #2 with &lt;i&gt;score&lt;/i&gt; 400", "Early stopping ended", "KeyError: &#39;&lt;b&gt;four")
	if strings.Count(page, "<script") != 1 || regexp.MustCompile(`(src|href)="`).MatchString(page) {
		t.Error("the page has a script that is not its own, or loads another file")
	}

	needs(t, "chromium")
	b.write("probed.html", page+probe)
	flags := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	dom, err := b.command("chromium", append(flags, "--user-data-dir="+b.path("profile"), "file://"+b.path("probed.html"))...).Output()
	if got := regexp.MustCompile(`data-probe="([^"]*)"`).FindSubmatch(dom); got == nil || string(got[1]) != "100,40,30,20,9,4,2,1 6 true true 0 false" {
		t.Errorf("the browser found %q (%v)", got, err)
	}
}
