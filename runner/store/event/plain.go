package event

import (
	"bytes"
	"strconv"
	"time"

	"sweeptui/sched"
)

// Nearly all lines of a long journal are reports with no verdict and no ruling.
// Those are written and read by hand: with a million of them, "results" takes
// 0.7 seconds of CPU this way, and 4.6 with reflection.
const plainReport = `{"event":"reported","time":"`

func (r *Reported) isPlain() bool { return r.Verdict == sched.Continue && r.Ruling == nil }

func (r *Reported) appendPlain(line []byte, at time.Time) []byte {
	line = appendTime(append(line, plainReport...), at)
	line = strconv.AppendInt(append(line, `","trial":`...), int64(r.Trial), 10)
	line = Float(r.Step).appendTo(append(line, `,"step":`...))
	line = r.Value.appendTo(append(line, `,"value":`...))
	if r.Score != nil {
		line = r.Score.appendTo(append(line, `,"score":`...))
	}
	return append(line, "}\n"...)
}

// Parser reads one line of a journal after another. The zero value is ready.
type Parser struct {
	// second is the last time that was read, without its decimals, and stamp its text.
	second time.Time
	stamp  [len("2006-01-02T15:04:05.")]byte
	// spare holds the reports to come, which are allocated in bunches.
	spare []scoredReport
	// bunch is the size of the last bunch.
	bunch int
}

type scoredReport struct {
	Reported
	score Float
}

// parsePlainReport reports false for any line that appendPlain did not write.
func (p *Parser) parsePlainReport(line []byte) (Record, bool) {
	in := cursor{rest: line}
	if !in.skip(plainReport) {
		return Record{}, false
	}
	at, e := p.readTime(&in), p.newReport()
	in.expect(`Z","trial":`)
	trial, digits := in.digits(0)
	in.expect(`,"step":`)
	e.Trial, e.Step = int(trial), float64(in.number())
	in.expect(`,"value":`)
	e.Value = in.number()
	if in.skip(`,"score":`) {
		e.score, e.Score = in.number(), &e.score
	}
	return Record{at, &e.Reported}, !in.failed && digits > 0 && digits < 10 && string(in.rest) == "}\n"
}

func (p *Parser) newReport() *scoredReport {
	if len(p.spare) == 0 {
		p.bunch = min(2*p.bunch+1, 128)
		p.spare = make([]scoredReport, p.bunch)
	}
	report := &p.spare[0]
	p.spare = p.spare[1:]
	return report
}

func (p *Parser) readTime(in *cursor) time.Time {
	if len(in.rest) < len(p.stamp) {
		in.failed = true
		return time.Time{}
	}
	if stamp := in.rest[:len(p.stamp)]; p.second.IsZero() || !bytes.Equal(stamp, p.stamp[:]) {
		second, err := time.Parse(time.RFC3339, string(stamp)+"0Z")
		copy(p.stamp[:], stamp)
		p.second, in.failed = second, err != nil
	}
	in.rest = in.rest[len(p.stamp):]
	ms, digits := in.digits(0)
	in.failed = in.failed || digits != 3
	return p.second.Add(time.Duration(ms) * time.Millisecond)
}

// cursor goes through a line. Once it has failed, what it returns means nothing.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) skip(text string) bool {
	found := len(c.rest) >= len(text) && string(c.rest[:len(text)]) == text
	if found {
		c.rest = c.rest[len(text):]
	}
	return found
}

func (c *cursor) expect(text string) { c.failed = !c.skip(text) || c.failed }

// digits appends the digits that come next to n, and counts them.
func (c *cursor) digits(n uint64) (_ uint64, count int) {
	for _, char := range c.rest {
		if char < '0' || char > '9' {
			break
		}
		n, count = 10*n+uint64(char-'0'), count+1
	}
	c.rest = c.rest[count:]
	return n, count
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

func (c *cursor) number() (x Float) {
	start := c.rest
	sign := 1.0
	if c.skip("-") {
		sign = -1
	}
	n, whole := c.digits(0)
	decimals := 0
	if c.skip(".") {
		n, decimals = c.digits(n)
	}
	// Two numbers that a float holds exactly have a correctly rounded quotient.
	ends := len(c.rest) > 0 && (c.rest[0] == ',' || c.rest[0] == '}')
	if ends && whole > 0 && whole+decimals <= len(powersOfTen) && n < 1<<53 {
		return Float(sign * float64(n) / powersOfTen[decimals])
	}
	if !ends {
		c.rest = c.rest[max(bytes.IndexAny(c.rest, ",}"), 0):]
	}
	c.failed = x.UnmarshalJSON(start[:len(start)-len(c.rest)]) != nil || c.failed
	return x
}
