package compare

import (
	"fmt"
	"regexp"
	"strings"
)

var markdownSign = regexp.MustCompile("[\\\\`*_<>|&~$]|\\]\\(")

// Markdown returns the table, and its caption under it.
func (c *Comparison) Markdown() string {
	escape := func(s string) string { return markdownSign.ReplaceAllString(s, `\$0`) }
	var out strings.Builder
	for i, cells := range c.Cells() {
		for _, cell := range cells {
			fmt.Fprintf(&out, "| %s ", escape(cell))
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString("|:--|" + strings.Repeat("--:|", len(cells)-1) + "\n")
		}
	}
	return out.String() + "\n" + escape(c.Caption()) + "\n"
}

var (
	latexSigns = []string{`\`, `\textbackslash{}`, `~`, `\textasciitilde{}`, `^`, `\textasciicircum{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
		`&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`, `{`, `\{`, `}`, `\}`, `±`, `$\pm$`, `…`, `\ldots{}`}
	minusSign = regexp.MustCompile(`(^|[ \[])-(\d)`)
)

// LaTeX returns a table with its caption, for the package booktabs.
func (c *Comparison) LaTeX() string {
	signs := strings.NewReplacer(latexSigns...)
	escape := func(s string) string { return minusSign.ReplaceAllString(signs.Replace(s), `$1$$-$$$2`) }
	table := c.Cells()
	var out strings.Builder
	fmt.Fprintf(&out, "%% needs \\usepackage{booktabs}\n\\begin{table}\n\\centering\\footnotesize\\setlength{\\tabcolsep}{4pt}\n\\caption{%s}\n\\begin{tabular}{l%s}\n\\toprule\n",
		escape(c.Caption()), strings.Repeat("r", len(table[0])-1))
	for i, cells := range table {
		for j := range cells {
			cells[j] = escape(cells[j])
		}
		// The braces keep a name such as "[64, 64]" from being read as an option of the line before.
		fmt.Fprintf(&out, "{%s} & %s \\\\\n", cells[0], strings.Join(cells[1:], " & "))
		if i == 0 {
			out.WriteString("\\midrule\n")
		}
	}
	return out.String() + "\\bottomrule\n\\end{tabular}\n\\end{table}\n"
}
