package draft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sweeptui/runner/logs"
)

// seenPrinting is what init knows of a command that has printed the output and ended.
func seenPrinting(t *testing.T, command, output string) *observation {
	path := filepath.Join(t.TempDir(), "stdout")
	if err := os.WriteFile(path, []byte(output), 0o666); err != nil {
		t.Fatal(err)
	}
	seen := newObservation(strings.Fields(command))
	seen.printed = readPrinted(logs.Source{Streams: []logs.Stream{{Path: path}}}, seen.options)
	seen.ran, seen.whole = true, true
	return seen
}

func draftFrom(t *testing.T, command, output string) string {
	d, _ := seenPrinting(t, command, output).draft() // one that searches nothing has its metric too
	return string(d.File)
}

func TestADraftFollowsWhatWasPrinted(t *testing.T) {
	const curve = "epoch 1 val_loss 3\nepoch 2 val_loss 2\nepoch 3 val_loss 1\n"
	for _, tt := range []struct{ rule, command, output, want, unwanted string }{
		{"a constant is no metric", "t.py", "IoU=0.5 loss=2\nIoU=0.5 loss=1\n", `name = "loss"`, ""},
		{"nor is a speed", "t.py", "eval_samples_per_second=9\neval_samples_per_second=8\n", "Choose the metric", "\nname = \"e"},
		{"nor is a parameter", "t.py --loss_margin 0.2", "loss_margin=0.2\n", "Choose the metric", ""},
		{"validation comes first", "t.py", "Train: acc=1\nVal: acc=2\nTrain: acc=3\nVal: acc=4\n", `name = "Val acc"`, "Unsure"},
		{"a mean comes before its parts", "t.py", "fold 0: accuracy=0.9\nfold 1: accuracy=0.7\nmean accuracy=0.8\n", `name = "mean accuracy"`, ""},
		{"a sentence is no metric", "t.py", "val_loss improved from None to 3\n" + curve, `name = "val_loss"`, ""},
		{"a training loss is a doubt", "t.py", "loss=2\nloss=1\n", "Unsure", ""},
		{"a metric that turns back is judged by its best", "t.py", curve + "epoch 4 val_loss 2\n", `score = "best"`, ""},
		{"a return is too noisy for that", "t.py", "eval_return=1\neval_return=9\neval_return=4\n", `name = "eval_return"`, "score"},
		{"one that does not is judged by its last", "t.py", curve, `step = "epoch"`, "score"},
		{"the length is a parameter, and no max_t", "t.py --lr 0.1 --epochs 30", curve, "\nepochs = 30\n", "max_t"},
		{"any spelling of a split counts", "t.py", "train acc 0.1\nvalidate loss 3\ntrain acc 0.2\nvalidate loss 2\n", `name = "validate loss"`, ""},
		{"an unknown name that falls is minimized", "t.py", "train_loss=3 val_epe=8.5\ntrain_loss=2 val_epe=7.5\ntrain_loss=1 val_epe=7.1\n", "name = \"val_epe\"\nmode = \"min\"", ""},
		{"one that rises is maximized", "t.py", "val_qwk=0.1\nval_qwk=0.4\nval_qwk=0.3\nval_qwk=0.5\n", "\nmode = \"max\"", ""},
		{"one that wanders is left to the user", "t.py", "val_q=0.3\nval_q=0.1\nval_q=0.4\nval_q=0.2\n", `# name = "val_q"`, "\nmode"},
		{"so is one that comes once", "t.py", "result=0.3\n", `# name = "result"`, "\nmode"},
		{"a count is no metric", "t.py", "eval_games=10 loss=3\neval_games=20 loss=2\neval_games=30 loss=1\n", `name = "loss"`, ""},
		{"validation that stands still beats training", "t.py", "acc=0.1 val_acc=0.5\nacc=0.2 val_acc=0.5\nacc=0.3 val_acc=0.5\n", `name = "val_acc"`, ""},
		{"a test is shown", "t.py", curve + "test_acc=0.9\n", `show = ["test_acc"]`, `name = "test`},
		{"and never ranks beside validation", "t.py", "val_epe=3.5 mean_test_acc=0.1\nval_epe=2.5 mean_test_acc=0.2\nval_epe=2.1 mean_test_acc=0.3\n", `name = "val_epe"`, ""},
		{"without validation it is a doubt", "t.py", "loss=2 test_acc=0.1\nloss=1 test_acc=0.2\n", "test set", "show"},
		{"folds keep their step", "t.py --lr 0.1 --epochs 3", curve + curve + curve, `step = "epoch"`, "[scheduler]"},
		{"and are a doubt", "t.py", curve + curve, "search.across", ""},
		{"even before the second has begun", "t.py --lr 0.1 --epochs 3", "Fold 1/5\n" + curve, "search.across", "max_t"},
		{"unless the command picks one", "t.py --fold 2", "Fold 2\n" + curve, `step = "epoch"`, "Unsure"},
		{"batches that start again are no folds", "t.py", "epoch 1 step 1 loss 9\nepoch 1 step 2 loss 8\nepoch 1 step 3 loss 7\nepoch 2 step 1 loss 6\nepoch 2 step 2 loss 5\nepoch 3 step 1 loss 4\n", `name = "loss"`, "across"},
		{"a closing result beats a training loss", "t.py", "loss=3\nloss=2\nloss=1\nMAE: 0.4\n", `name = "MAE"`, ""},
		{"a score may be an error", "t.py", "val_score=0.5\nval_score=0.4\nval_score=0.3\n", `mode = "min"`, ""},
		{"of two equal lines in an epoch, the second evaluates", "t.py", "Epoch 1\nacc=0.5\nacc=0.4\nEpoch 2\nacc=0.7\nacc=0.6\nEpoch 3\nacc=0.9\nacc=0.8\nEpoch 4\nacc=1\nacc=0.9\n", `name = "2nd acc"`, ""},
		{"runs are judged by their mean", "t.py", curve + "val_acc=0.5\n" + curve + "val_acc=0.7\nval_acc=0.6\n", "name = \"val_acc\"\nmode = \"max\"  # going by its name\nwindow = 1", "Unsure"},
		{"a loss cannot rank its own terms", "t.py --lr 0.1 --label_smoothing 0.1", curve, "\nlabel_smoothing = 0.1\n", ""},
		{"validation on one closing frame counts", "t.py", "\rEpoch 0: 50%|# | 1/2 [00:00<00:00, 9it/s, loss=3]\rEpoch 0: 100%|##| 2/2 [00:00<00:00, 9it/s, loss=2, val_loss=2.5]" +
			"\rEpoch 1: 0%|  | 0/2 [00:00<?, ?it/s, loss=2, val_loss=2.5]\rEpoch 1: 100%|##| 2/2 [00:00<00:00, 9it/s, loss=1, val_loss=2.5]", `name = "val_loss"`, ""},
		{"Hydra's choices", "t.py -m optimizer=sgd,adam", "", `optimizer = ["sgd", "adam"]`, " -m "},
		{"Hydra's range", "t.py depth=range(1,4)", "", "depth = [1, 2, 3]", "trials ="},
		{"Hydra's interval", "t.py x=interval(0,1)", "", "x = { uniform = [0, 1] }", ""},
		{"a list is one value", "t.py sizes=[1,2] --ids=1,2", "", `sizes = "[1,2]"`, "ids = ["},
	} {
		t.Run(tt.rule, func(t *testing.T) {
			file := draftFrom(t, "python "+tt.command, tt.output)
			if !strings.Contains(file, tt.want) || tt.unwanted != "" && strings.Contains(file, tt.unwanted) {
				t.Errorf("want %q and no %q in\n%s", tt.want, tt.unwanted, file)
			}
		})
	}
}

func TestCrossValidationIsJudgedByItsSummary(t *testing.T) {
	for _, folds := range []string{
		"fold=0 val_acc=0.7\nfold=1 val_acc=0.9\nfold=2 val_acc=0.75\n",
		"Fold 1 accuracy: 0.7\nFold 2 accuracy: 0.9\nFold 3 accuracy: 0.75\n",
		"Fold 1/2: val_acc 0.9\nFold 2/2: val_acc 0.75\n",
		"epoch 1 val_acc 0.6\nepoch 2 val_acc 0.7\nepoch 3 val_acc 0.9\nepoch 1 val_acc 0.5\nepoch 2 val_acc 0.8\nepoch 3 val_acc 0.75\n",
	} {
		for summary, name := range map[string]string{
			"cv_val_acc=0.78": "cv_val_acc", "CV accuracy: 0.78 +/- 0.02": "CV accuracy", "OOF AUC: 0.78": "OOF AUC", "Overall val_acc: 0.78": "Overall val_acc",
			"Final val_acc=0.78": "Final val_acc", "mean_acc 0.78\nstd_acc 0.02": "mean_acc", "Final test acc: 0.6\n3-fold CV score: 0.78": "CV score",
			"": "", "Final val_acc=0.75": "", "mean train loss: 0.1": "",
		} {
			file := draftFrom(t, "python t.py --lr 0.1", folds+summary+"\n")
			picked := name == "" || strings.Contains(file, name+"\"\nmode") && !strings.Contains(file, "step =")
			if !picked || strings.Contains(file, "search.across") != (name == "") || strings.Contains(file, "score =") || strings.Contains(file, "[scheduler]") {
				t.Errorf("want the metric %q, or else a doubt, for\n%s%s\n%s", name, folds, summary, file)
			}
		}
	}
}

func TestTheMetricOfARealShapeIsDrafted(t *testing.T) {
	for file, want := range map[string]string{
		"ultralytics": "mAP50", "detectron2": "Evaluation AP", "fairseq": "valid loss", "flair": "DEV f-score", "nanogpt": "val loss",
		"acme": "Evaluator Episode Return", "rsl_rl": "Mean reward", "spinningup": "AverageEpRet", "timm": "Test Acc@1", "catboost": "test",
	} {
		got := readPrinted(logs.Source{Streams: []logs.Stream{{Path: "../logs/testdata/shapes/" + file + ".txt"}}}, nil)
		if !strings.HasSuffix(got.metric, want) || len(got.steps) != 4 {
			t.Errorf("%s: got %q with %d reports, want %q", file, got.metric, len(got.steps), want)
		}
	}
}

func TestTheLikeliestMetricHasTheMostMerit(t *testing.T) {
	for _, pair := range [][2]string{{"val_acc", "val_loss"}, {"val_loss", "accuracy"}, {"rollout/ep_rew_mean", "train/loss"}, {"loss", "lr"}, {"val_acc", "best_val_acc"}} {
		if merit(pair[0]) <= merit(pair[1]) {
			t.Errorf("%s is not preferred to %s", pair[0], pair[1])
		}
	}
}

func TestATrainingLossWillNotDoWhileTheScriptPromisesBetter(t *testing.T) {
	seen := seenPrinting(t, "t.py", "loss=3\nloss=2\nloss=1\n")
	for source, promises := range map[string]bool{
		`print(f"val loss {x}")`:              true,
		`logger.info('Test accuracy: %f', a)`: true,
		`model.fit(x, validation_data=y)`:     true,
		`print(f"loss {val}"); model.eval()`:  false,
	} {
		var p promised
		p.read([]byte(source))
		if waits, leftOpen := !seen.isEnough(p, 1), seen.unsettled(p, false) != ""; waits != promises || leftOpen != promises {
			t.Errorf("%s: waits %v, and leaves the metric open %v", source, waits, leftOpen)
		}
		if reason := seen.unsettled(p, true); reason != "" {
			t.Errorf("%s: a whole run has shown all, and yet %s", source, reason)
		}
	}
}

func TestATestThatIsYetToComeIsNamedFromTheSource(t *testing.T) {
	for source, want := range map[string]string{
		`print(f"\nTest accuracy: {acc:.2%}")`:                      "Test accuracy",
		`log.info('test: loss %.3f | f1 %.3f' % (loss, f1))`:        "test f1, test loss",
		`print("test_auc:", auc)`:                                   "test_auc",
		`print("Testing on {} images, test size: {}".format(n, m))`: "",
	} {
		var p promised
		p.read([]byte(source + "\n" + source))
		if got := strings.Join(p.testMetrics(t.TempDir()), ", "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
