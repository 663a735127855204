package logs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestLogFiles(t *testing.T) {
	type change struct {
		file    string
		mode    int
		content string
	}
	const grow, anew, touch = os.O_APPEND, os.O_TRUNC, 0
	tests := []struct {
		name    string
		earlier []change // before the trial starts
		changes []change
		want    string
	}{
		{"a CSV rewritten when a column appears", nil, []change{
			{"m.csv", grow, "epoch,loss\n1,5\n2,4\n"}, {"m.csv", anew, "acc,epoch,loss\n,1,5\n"}, {"m.csv", grow, ",2,4\n9,3,3\n"},
		}, "1:5 2:4 3:3"},
		{"semicolons, a BOM and decimal commas", nil, []change{{"m.csv", grow, "\uFEFFEpoch; Loss\r\n1;0,5\r\n\r\n2;\r\n"}}, "1:0.5"},
		{"quoted cells", nil, []change{{"m.csv", grow, "note,epoch,loss\n\"a,\nb\",1,\"5\"\n"}}, "1:5"},
		{"half a row", nil, []change{{"m.csv", grow, "epoch,loss,acc\n1,5,9\n2,4"}}, "1:5"},
		{"half an object", nil, []change{{"m.jsonl", grow, "{\"epoch\":1,\"loss\":5}\n{\"epoch\":2,\"loss\":4"}}, "1:5"},
		{"a file that holds only the latest", nil, []change{{"m.json", anew, "{\"epoch\":1,\"loss\":50}\n"}, {"m.json", anew, "{\"epoch\":2,\"loss\":4}\n"}}, "1:50 2:4"},
		{"an earlier run's file is left alone", []change{{"v0/m.csv", grow, "epoch,loss\n1,9\n"}}, []change{{"v1/m.csv", grow, "epoch,loss\n1,5\n"}}, "1:5"},
		{"an earlier run's file is appended to", []change{{"m.csv", grow, "epoch,loss\n1,9\n"}}, []change{{"m.csv", grow, "1,5\n"}}, "1:5"},
		{"an earlier run's file is overwritten", []change{{"m.csv", grow, "epoch,loss\n1,9\n"}}, []change{{"m.csv", anew, "epoch,loss\n1,5\n2,4\n"}}, "1:5 2:4"},
		{"an earlier run's file is rewritten with a column more", []change{{"m.csv", grow, "epoch,loss\n1,9\n2,8\n"}}, []change{{"m.csv", anew, ""}, {"m.csv", grow, "epoch,lr,loss\n1,0,9\n2,0,8\n3,1,5\n"}}, "3:5"},
		{"an earlier run's file is cut back to a checkpoint", []change{{"m.csv", grow, "epoch,loss\n1,9\n2,8\n"}}, []change{{"m.csv", anew, "epoch,loss\n1,9\n"}, {"m.csv", grow, "2,5\n"}}, "2:5"},
		{"an earlier run's file is touched", []change{{"m.csv", grow, "epoch,loss\n1,9\n"}}, []change{{"m.csv", touch, ""}, {"m.csv", grow, "1,5\n"}}, "1:5"},
		{"an earlier run's first row is met again", []change{{"m.csv", grow, "epoch,loss\n1,9\n"}}, []change{{"m.csv", grow, "1,9\n"}}, "1:9"},
		{"a file is touched", nil, []change{{"m.csv", grow, "loss\n5\n"}, {"m.csv", touch, ""}, {"m.csv", grow, "4\n"}}, "1:5 2:4"},
		{"a file loses its first rows", nil, []change{{"m.csv", grow, "epoch,loss\n1,5\n2,4\n"}, {"m.csv", anew, "epoch,loss\n2,4\n3,3\n"}}, "1:5 2:4 3:3"},
		{"a file is emptied and goes on", nil, []change{{"m.jsonl", grow, `{"epoch":1,"loss":5}` + "\n"}, {"m.jsonl", anew, ""}, {"m.jsonl", grow, `{"epoch":2,"loss":5}` + "\n"}}, "1:5 2:5"},
		{"CSV is emptied and goes on without its header", nil, []change{{"m.csv", grow, "epoch,loss\n1,5\n"}, {"m.csv", anew, ""}, {"m.csv", grow, "2,4\n"}}, "1:5 2:4"},
		{"the latest has no line break", nil, []change{{"m.json", anew, `{"epoch":1,"loss":5}`}, {"m.json", anew, `{"epoch":2,"loss":4}`}}, "1:5 2:4"},
		{"CSV under another ending", nil, []change{{"training.log", grow, "epoch,loss\r\n1,5\r\n"}}, "1:5"},
		{"a title and a second header", nil, []change{{"m.csv", grow, "Run 7\nepoch,acc,loss\n1,9,5\nepoch,loss,acc\n2,4,9\n"}}, "1:5 2:4"},
		{"a stray quote", nil, []change{{"m.csv", grow, "epoch,loss,note\n1,5,a 5\" disk\n2,4,\"never closed\n3,3,ok\n"}}, "1:5 2:4 3:3"},
		{"thousands between tabs", nil, []change{{"m.tsv", grow, "epoch\tloss\n500\t5\n1,000\t4\n"}}, "500:5 1000:4"},
		{"thousands as spreadsheets write them", nil, []change{{"m.csv", grow, "epoch;loss\n1.000;0,5\n2 000;1.234,5\n"}}, "1000:0.5 2000:1234.5"},
		{"a row of units", nil, []change{{"m.csv", grow, "epoch,loss\n-,nats\n1,5\n"}}, "1:5"},
		{"a NUL in a cell", nil, []change{{"m.csv", grow, "epoch,loss,note\n1,5,a\n2,4,b\x00\n"}}, "1:5 2:4"},
		{"UTF-16", nil, []change{{"m.csv", grow, "\xff\xfe" + strings.Join(strings.Split("epoch,loss\n1,5\n", ""), "\x00") + "\x00"}}, "1:5"},
		{"a time in the first column", nil, []change{{"m.csv", grow, "time,epoch,loss\n2026-01-02 10:11:12,1,5\n"}}, "1:5"},
		{"a row for each value", nil, []change{{"m.csv", grow, "epoch,tag,value\n1,acc,9\n1,loss,5\n2,acc,9\n2,loss,4\n"}}, "1:5 2:4"},
		{"an epoch that follows on a line of its own", nil, []change{{"m.jsonl", grow, `{"step":1,"epoch":0}` + "\n" + `{"step":7,"loss":5}` + "\n" + `{"step":7,"epoch":1}` + "\n"}}, "1:5"},
		{"what is no table is passed over in a folder", nil, []change{{"notes.txt", grow, "loss: 9\n"}, {"model.pt", grow, "PK\x03\x04\x00\x00\x00\x00\x00\x00\x00\x00\nloss=8\n"}, {"m.csv", grow, "epoch,loss\n1,5\n"}}, "1:5"},
		{"a closing value in a folder below", nil, []change{{"m.csv", grow, "epoch,loss\n1,5\n2,4\n"}, {"17.25/m.csv", grow, "epoch,loss\n0,3\n"}}, "1:5 2:4"},
		{"one series in two formats", nil, []change{{"p.csv", grow, "epoch,loss\n1,5\n"}, {"r.json", grow, "{\"epoch\":1,\"loss\":5.01}\n"}}, "1:5"},
		{"one name in two folders", nil, []change{{"train/m.csv", grow, "loss\n5\n"}, {"val/m.csv", grow, "loss\n6\n"}},
			`"loss" could mean "train loss" (first 5) or "val loss" (first 6); set metric.name to one of them, or metric.from to one file`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), `lo\gs [1]`)
			for _, c := range tt.earlier {
				write(t, filepath.Join(dir, c.file), c.mode, c.content)
			}
			f := follow(lossByEpoch, Source{From: EscapeGlob(dir)})
			for i, c := range tt.changes {
				write(t, filepath.Join(dir, c.file), c.mode, c.content)
				// Each change has a time of its own, however coarse the file system's clock.
				if err := os.Chtimes(filepath.Join(dir, c.file), time.Time{}, time.Now().Add(time.Duration(i+1)*time.Second)); err != nil {
					t.Fatal(err)
				}
				f.look()
			}
			f.finish(true, f.take)
			if got := spell(f.reports, f.err); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAFolderNameTellsTwoSeriesApart(t *testing.T) {
	f := &testFollower{Follower: NewFollower(Query{Name: "validation/epoch_loss", Step: "step"}, Source{From: "testdata/logs/keras-verbose2/files/logs"})}
	f.finish(true, f.take)
	if got := spell(f.reports, f.err); !strings.HasPrefix(got, "0:0.7612") || len(f.reports) != 6 {
		t.Errorf("got %s", got)
	}
}

func TestAnEpochThatFollowsInTensorBoardIsTheValuesOwn(t *testing.T) {
	s := Read(Query{Name: "val_loss", Step: "epoch"}, Source{From: "testdata/events/lightning.tfevents"})
	if got := spell(s.Reports, s.Err); got != "0:10 1:9 2:8 3:7" {
		t.Errorf("got %s", got)
	}
}

func TestHyperparametersInTensorBoardAreNoSecondSeries(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/events.0", os.O_APPEND, string(readFile(t, "testdata/events/scalars.tfevents")))
	write(t, dir+"/17.25/events.1", os.O_APPEND, string(readFile(t, "testdata/events/hparams.tfevents")))
	s := Read(Query{Name: "val_loss", Step: "step"}, Source{From: dir})
	if s.Err != nil || len(s.Reports) != 5 || s.Reports[4].Step != 5 {
		t.Errorf("got %s", spell(s.Reports, s.Err))
	}
}

func TestALogThatCannotBeReadSaysWhy(t *testing.T) {
	loop := filepath.Join(t.TempDir(), "loop")
	if err := os.Symlink(loop, loop); err != nil {
		t.Fatal(err)
	}
	for _, source := range []Source{{From: loop}, {Streams: []Stream{{Path: loop}}}, {Streams: []Stream{{Path: t.TempDir()}}}} {
		if _, unreadable := errors.AsType[*UnreadableError](Read(loss, source).Err); !unreadable {
			t.Errorf("%+v gave %v", source, Read(loss, source).Err)
		}
	}
}

// On NFS an open file may not show another node's last writes. So it is here
// with a file that was replaced.
func TestTheLastReadOpensTheFileAnew(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stdout")
	f := follow(loss, Source{Streams: []Stream{{Path: path}}})
	write(t, path, os.O_APPEND, "loss=2\n")
	f.look()
	write(t, path+".new", os.O_APPEND, "loss=2\nloss=1\n")
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
	f.finish(true, f.take)
	if got := spell(f.reports, f.err); got != "1:2 2:1" {
		t.Errorf("got %s", got)
	}
}

func TestAPreferredFileTakesThePlaceOfTheOutput(t *testing.T) {
	dir := t.TempDir()
	f := follow(loss, Source{Streams: []Stream{{Path: dir + "/stdout"}}, Preferred: dir + "/reports.jsonl"})
	write(t, dir+"/stdout", os.O_APPEND, "loss=3\n")
	f.look()
	write(t, dir+"/reports.jsonl", os.O_APPEND, `{"loss": 2.25}`+"\n")
	write(t, dir+"/stdout", os.O_APPEND, "loss=2.2\n")
	f.finish(true, f.take)
	if got := spell(f.reports, f.err); got != "1:3 2:2.25" {
		t.Errorf("got %s", got)
	}
}

func TestEachLineOfAnExactFileIsAReport(t *testing.T) {
	path := filepath.Join(t.TempDir(), "reports.jsonl")
	write(t, path, os.O_APPEND, `{"loss":1,"epoch":0}
{"loss":0.9,"acc":0.5,"phase":"val"}
{"train/loss":7,"step":7}
{"loss":0.9}
{"other":3,"loss":12,"step":1.5}
`)
	source := Source{From: path, Exact: true}
	all, err := Survey(source)
	if s := Read(loss, source); spell(s.Reports, s.Err) != "1:1 2:0.9 3:0.9 4:12" || err != nil || all[0].Name != "loss" {
		t.Errorf("got %s, and the survey %v, %v", spell(s.Reports, s.Err), all, err)
	}
}

func TestEndlessChatterDoesNotKeepAFollowerBehind(t *testing.T) {
	path, chatter := filepath.Join(t.TempDir(), "stdout"), strings.Repeat("debug a=1\n", 20_000)
	f := NewFollower(loss, Source{Streams: []Stream{{Path: path}}})
	write(t, path, os.O_APPEND, chatter)
	rounds := 0
	f.logs.readAll(false, func(more bool) {
		f.keepPace(more)
		rounds++
		if f.Behind() && rounds < 100 {
			write(t, path, os.O_APPEND, chatter) // faster than it is read
		}
	})
	if rounds > 50 {
		t.Errorf("it took %d rounds", rounds)
	}
}

func TestAFollowerIsBehindWhileOutputWaits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stdout")
	f := NewFollower(loss, Source{Streams: []Stream{{Path: path}}})
	write(t, path, os.O_APPEND, strings.Repeat("loss=1\n"+strings.Repeat("debug a=1\n", 7000), 4))
	behind := false
	f.poll(func(Batch) { behind = behind || f.Behind() }, false)
	if !behind || f.Behind() {
		t.Errorf("behind while reading: %v, and after: %v", behind, f.Behind())
	}
}

func FuzzFormatsReadTheSameHoweverTheyAreSplit(f *testing.F) {
	events, _ := filepath.Glob("testdata/logs/*/files/*/*/*tfevents*")
	for _, path := range events {
		data, _ := os.ReadFile(path)
		f.Add(data, uint(100))
	}
	f.Add([]byte("step,loss\n\"1\n\",2\n3,4"), uint(12))
	f.Add([]byte(`{"step": {"a": [1, {"}": 2}]}, "loss": NaN}`), uint(5))
	f.Fuzz(func(t *testing.T, data []byte, cut uint) {
		cut %= uint(len(data) + 1)
		read := func(pieces ...[]byte) string {
			r := newReading(Query{Name: "step"})
			c := content{source: r.newSource(&origin{path: "log"})}
			for _, piece := range pieces {
				c.write(piece)
			}
			c.close(true)
			r.series[0].close()
			return spell(r.series[0].reports, r.series[0].err)
		}
		if whole, split := read(data), read(data[:cut], data[cut:]); whole != split {
			t.Errorf("whole %q, split %q", whole, split)
		}
	})
}
