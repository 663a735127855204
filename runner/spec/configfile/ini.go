package configfile

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"

	"sweeptui/sched/space"
)

var (
	iniSection = regexp.MustCompile(`^\[([^\]]+)\]`)
	// iniEntry leaves out a line that is indented, which goes on from the one before.
	iniEntry = regexp.MustCompile(`^([\pL_][\pL\d_./-]*)[\t\p{Zs}]*[=:][\t\p{Zs}]*(.*?)(?:[ \t]+[#;].*)?\s*$`)
)

// readINI reads lines of key = value under [sections], as configparser and gin do.
func readINI(source []byte) (*Node, error) {
	root := newTable()
	table, start := root, 0
	for line := range bytes.Lines(source) {
		if section := iniSection.FindSubmatch(line); section != nil {
			table = &Node{Key: string(section[1]), Kind: space.KindTable}
			root.Children = append(root.Children, table)
		} else if at := iniEntry.FindSubmatchIndex(line); at != nil {
			written := string(line[at[4]:at[5]])
			n := NewNode(string(line[at[2]:at[3]]), iniValue(written))
			n.spans = []span{{start + at[4], start + at[5]}}
			table.Children = append(table.Children, n)
		}
		start += len(line)
	}
	if len(root.Children) == 0 {
		return nil, errors.New("it has no line of key = value")
	}
	return root, nil
}

func iniValue(written string) space.Value {
	if n, err := strconv.ParseInt(written, 10, 64); err == nil {
		return space.Int(n)
	}
	if x, err := strconv.ParseFloat(written, 64); err == nil {
		return space.Float(x)
	}
	if match := pythonText.FindStringSubmatch(written); match != nil {
		return space.Text(match[1] + match[2])
	}
	return space.Text(written)
}

// writeINI puts a text in quotes only where the file had one in quotes.
func writeINI(root *Node, source []byte) ([]byte, error) {
	return replaceChanged(root, source, func(n *Node, old []byte) string {
		if n.Kind == space.KindText && !pythonText.Match(old) && !bytes.ContainsAny([]byte(n.Scalar.String()), "\r\n") {
			return n.Scalar.String()
		}
		return n.pythonLiteral()
	}), nil
}
