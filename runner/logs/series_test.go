package logs

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// epochs repeats a format for epochs 1 to 3. In it, %[1]d is the epoch, %[2]v a
// training value (8, 7, 6) and %[3]v a validation value (5.5, 4.5, 3.5).
func epochs(format string) (text string) {
	for e := 1; e <= 3; e++ {
		text += fmt.Sprintf(format+"%.0[3]s", e, 9-e, fmt.Sprint(6.5-float64(e)))
	}
	return text
}

const (
	heldOutCurve = "1:5.5 2:4.5 3:3.5"
	// refused stands for any refusal of the name as ambiguous.
	refused = "refused"
)

func by(name, step string) Query { return Query{Name: name, Step: step} }

var seriesRules = []struct {
	rule   string
	query  Query
	output string
	want   string
	// notice is a word of the notice that must be given. Without it there is none.
	notice string
}{
	// A name in a context.
	{"a split spreads to the next names", by("val acc", "epoch"), epochs("epoch %[1]d train loss 1 acc %[2]v val loss 2 acc %[3]v\n"), heldOutCurve, ""},
	{"a split in any spelling", by("valid.accuracy", "epoch"), epochs("Epoch %[1]d\n[Training] acc=%[2]v\n[Validation] acc=%[3]v\n"), heldOutCurve, ""},
	{"a slash for an underscore", by("eval/loss", "epoch"), epochs("{'loss': %[2]v, 'epoch': %[1]d}\n{'eval_loss': %[3]v, 'epoch': %[1]d}\n"), heldOutCurve, ""},
	{"a split after the name", by("val loss", "epoch"), epochs("epoch %[1]d Loss/train %[2]v Loss/val %[3]v\n"), heldOutCurve, ""},
	{"a split after the value", by("val loss", "epoch"), epochs("epoch %[1]d: loss %[2]v (train), loss %[3]v (val)\n"), heldOutCurve, ""},
	{"a split after a preposition", by("test accuracy", "epoch"), epochs("Epoch %[1]d\nAccuracy on the training set: %[2]v\nAccuracy of the network on the 10000 test images: %[3]v %%\n"), heldOutCurve, ""},
	{"a split as a value", by("val loss", "epoch"), epochs(`{"mode": "train", "epoch": %[1]d, "loss": %[2]v}` + "\n" + `{"mode": "val", "epoch": %[1]d, "loss": %[3]v}` + "\n"), heldOutCurve, ""},
	{"a split as a pair", by("val loss", "epoch"), epochs("epoch=%[1]d phase=train loss=%[2]v\nepoch=%[1]d phase=val loss=%[3]v\n"), heldOutCurve, ""},
	{"a split as a pair with a colon", by("val loss", "epoch"), epochs("epoch: %[1]d, phase: train, loss: %[2]v\nepoch: %[1]d, phase: val, loss: %[3]v\n"), heldOutCurve, ""},
	{"a split as the logger", by("valid loss", "epoch"), epochs("2026-01-02 10:11:12 | INFO | train | epoch %[1]d | loss %[2]v\n2026-01-02 10:11:12 | INFO | valid | epoch %[1]d | loss %[3]v\n"), heldOutCurve, ""},
	{"a split as a column", by("val loss", "epoch"), "epoch  split  loss\n" + epochs("%[1]d      train  %[2]v\n%[1]d      val    %[3]v\n"), heldOutCurve, ""},
	{"a heading over a run of lines", by("validation loss", "epoch"), epochs("Epoch %[1]d\nTraining\nloss: %[2]v\n--- Validation ---\nacc: 1\nloss: %[3]v\n"), heldOutCurve, ""},
	{"a heading over indented lines", by("val/loss", "epoch"), epochs("Epoch %[1]d\n  train:\n    loss: %[2]v\n  val:\n    loss: %[3]v\n"), heldOutCurve, ""},
	{"a heading over a dict", by("test acc", "epoch"), epochs("Epoch %[1]d\nTrain results:\n{'acc': %[2]v}\nTest results:\n{'acc': %[3]v}\n"), heldOutCurve, ""},
	{"an announcement is no label", by("loss", ""), "Start training...\nloss: 3\n\nloss: 2\nloss: 1\n", "1:3 2:2 3:1", ""},
	{"a unit is no label", by("/iter hr", ""), epochs("Iteration %[1]d [3.1 s]: hr = %[3]v\n"), heldOutCurve, ""},
	{"a logger that changes its level", lossByEpoch, "INFO epoch 1 loss 3\nWARNING epoch 2 loss 2\nINFO epoch 3 loss 1\n", "1:3 2:2 3:1", ""},
	{"a remark after the value", lossByEpoch, "epoch 1 loss 3 (new best, saved)\nepoch 2 loss 4 patience 1/5\nepoch 3 loss 1 *\n", "1:3 2:4 3:1", ""},
	{"a line picks by hand", Query{Name: "loss", Step: "epoch", Line: "[b]"}, epochs("[a] epoch %[1]d loss %[2]v\n[b] epoch %[1]d loss %[3]v\n"), heldOutCurve, ""},
	{"a whole name picks the unlabelled one", by("/epoch loss", "epoch"), epochs("epoch %[1]d | valid | loss %[2]v\nepoch %[1]d | loss %[3]v\n"), heldOutCurve, ""},
	{"a number within a name", by("top 5 acc", "epoch"), epochs("epoch %[1]d, top 1 acc: %[2]v, top 5 acc: %[3]v\n"), heldOutCurve, ""},
	{"a split before a capital", by("val loss", "epoch"), epochs("Epoch %[1]d TrainLoss %[2]v ValLoss %[3]v\n"), heldOutCurve, ""},
	{"splits after their topic", by("val loss", "epoch"), epochs("epoch %[1]d loss: train %[2]v, val %[3]v | acc: train 1, val 2\n"), heldOutCurve, ""},
	{"a split as the name of a record", by("val loss", "epoch"), epochs("epoch=%[1]d train=Metrics(loss=%[2]v) val=Metrics(loss=%[3]v)\n"), heldOutCurve, ""},
	{"a name without its score", by("val f1", "epoch"), epochs("epoch %[1]d val F1 score: %[3]v\n"), heldOutCurve, ""},
	{"the current value beside the highest", by("acc", "epoch"), epochs("epoch %[1]d, current acc: %[3]v, highest acc: 9\n"), heldOutCurve, ""},
	{"a mean beside its extremes", by("test return", "epoch"), epochs("Epoch %[1]d\nMax Test Return %[2]v\nAverage Test Return %[3]v\nStd Test Return 1\n"), heldOutCurve, ""},
	{"a logger that names its function and line", lossByEpoch, epochs("2026-01-02 10:11:12.345 | INFO | pkg.train:fit:41 - epoch %[1]d loss %[3]v\n"), heldOutCurve, ""},

	// Two series under one name.
	{"two tags", lossByEpoch, epochs("[a] epoch %[1]d loss %[2]v\n[b] epoch %[1]d loss %[3]v\n"), refused, ""},
	{"two headings", lossByEpoch, epochs("Epoch %[1]d\nTraining...\nloss: %[2]v\nEvaluating...\nloss: %[3]v\n"), refused, ""},
	{"batches and their epoch", lossByEpoch, epochs("epoch %[1]d step 1 loss %[2]v\nepoch %[1]d step 2 loss 9\nepoch %[1]d loss %[3]v\n"), refused, ""},
	{"two kinds of line with no label", loss, epochs("loss %[2]v lr 0.1\nloss %[3]v acc 0.9\n"), refused, ""},
	{"twice on a line", loss, "loss 1 acc 2 | loss 3 acc 4\n", refused, ""},
	{"two bars", loss, epochs("\rtrain: 100%%|##| 2/2 [00:00<00:00, 9it/s, loss=%[2]v]\n\rval: 100%%|##| 2/2 [00:00<00:00, 9it/s, loss=%[3]v]\n"), refused, ""},
	{"two curves, one after the other", lossByEpoch, epochs("actor: epoch %[1]d loss %[2]v\n") + epochs("critic: epoch %[1]d loss %[3]v\n"), refused, ""},
	{"two short tags", by("acc", ""), epochs("Tr | acc %[2]v\nTe | acc %[3]v\n"), refused, ""},
	{"two words before a pair", by("acc", ""), epochs("source acc=%[2]v\ntarget acc=%[3]v\n"), refused, ""},
	{"two words after the value", by("acc", ""), epochs("acc %[2]v on train set\nacc %[3]v on val set\n"), refused, ""},
	{"two models after the value", by("acc", "epoch"), epochs("epoch %[1]d acc %[2]v\nepoch %[1]d acc %[3]v (EMA)\n"), "1:8 1:5.5 2:7 2:4.5 3:6 3:3.5", "several values"},
	{"two headings that name no split", by("acc", "epoch"), epochs("Epoch %[1]d\nStudent:\n  acc: %[2]v\nTeacher:\n  acc: %[3]v\n"), refused, ""},
	{"two values at each epoch, and no step asked for", by("acc", ""), epochs("Epoch %[1]d\nacc: %[2]v\nacc: %[3]v\n"), "1:8 2:5.5 3:7 4:4.5 5:6 6:3.5", "each epoch"},
	{"two keys of a block", loss, epochs("train:\n  loss: %[2]v\nval:\n  loss: %[3]v\ntime: 3\n"), refused, ""},
	{"one of two by its turn", by("2nd acc", "epoch"), epochs("Epoch %[1]d\nacc: %[2]v\nacc: %[3]v\n"), heldOutCurve, ""},
	{"a setting that has the metric's name", by("reward", ""), "reward: 1\n" + epochs("eval/reward=%[3]v\n"), "1:1", "passed over"},
	{"one of each", by("acc", ""), "Val: acc=1\nTest: acc=2\n", refused, ""},
	{"two numbered tasks", lossByEpoch, epochs("epoch %[1]d task 1 loss %[2]v\nepoch %[1]d task 2 loss %[3]v\n"), refused, ""},
	{"one of two numbered tasks", by("task 2 loss", "epoch"), epochs("epoch %[1]d task 1 loss %[2]v\nepoch %[1]d task 2 loss %[3]v\n"), heldOutCurve, ""},
	{"two lines that nothing tells apart", lossByEpoch, epochs("epoch %[1]d loss %[2]v\nepoch %[1]d loss %[3]v\n"), "1:8 1:5.5 2:7 2:4.5 3:6 3:3.5", "several values"},
	{"a second phase goes on from the first", lossByEpoch, "warmup: epoch 1 loss 4\nwarmup: epoch 2 loss 3\nmain: epoch 3 loss 2\nmain: epoch 4 loss 1\n", "1:4 2:3 3:2 4:1", "another kind"},

	// Values.
	{"values in brackets", loss, "loss: [1.5]\nloss [2.5]\nloss=(3.5,)\nloss: [[4.5]]\nloss=[np.float32(5.5)]\n", "1:1.5 2:2.5 3:3.5 4:4.5 5:5.5", ""},
	{"a spread is no value", loss, "loss: 1.5 ± 0.2\nloss: 2.5 (0.2)\nloss: 3.5+-0.2\n", "1:1.5 2:2.5 3:3.5", ""},
	{"nor is it after the last batch", loss, "Epoch 1 [9/9] loss: 2.5 (0.2)\n", "1:2.5", ""},
	{"a value in a sentence", by("val loss", "step"), epochs("Validation loss at step %[1]d: %[3]v\n"), heldOutCurve, ""},
	{"a verb before the value", by("accuracy", "epoch"), epochs("After epoch %[1]d, accuracy is %[3]v\n"), heldOutCurve, ""},
	{"a value on the next line", by("Test accuracy", ""), "Test accuracy:\n0.75\n", "1:0.75", ""},
	{"a null", loss, `{"loss": 2}` + "\n" + `{"loss": null}`, "1:2", "null"},
	{"a text in a dict", loss, `{"loss": 2}` + "\n" + `{"loss": "n/a"}`, "1:2", "a text"},
	{"a text in a pair", loss, "loss=2\nloss=diverged\n", "1:2", "a text"},
	{"a second number that is too large for a spread", loss, "loss: 2.5 (2.1)\n", "1:2.5", "brackets"},
	{"a count within a name", by("test loss", ""), "Mean test loss of 8 batches: 0.5.\n", "1:0.5", ""},
	{"a warning", loss, "/lib/a.py:21: UserWarning: set loss=9 for speed\nloss.py:8 loss=1\n", "1:1", ""},
	{"a value before a warning", lossByEpoch, "epoch=1 loss=2 /a/b.py:5: FutureWarning: loss=9\nepoch=2 loss=1e-3t.py:5: UserWarning: x\n", "1:2 2:0.001", ""},
	{"a value that is no single number", loss, "loss=[0.3, 0.4]\nloss=2\n", "1:2", `like "loss=[#, #]"`},
	{"a value that cannot be read, from the start", loss, "loss: <Tensor shape 1>\n", "", "no single number"},
	{"the name in a sentence or a setting", loss, "monitor='loss', patience=3\nloss: CrossEntropyLoss()\nloss=2\nloss did not improve from 2\n", "1:2", ""},
	{"decimal commas", loss, "loss=0,93, lr=1\nloss=12,5\n", "1:0.93 2:12.5", ""},
	{"a comma that could be either", loss, "loss=1,234\nloss=0,934\n", refused, ""},
	{"values in the order of their splits", by("val loss", "epoch"), epochs("epoch %[1]d train/val loss: %[2]v/%[3]v\n"), heldOutCurve, ""},
	{"splits in brackets", by("val loss", "epoch"), epochs("epoch %[1]d loss (train/val): %[2]v / %[3]v\n"), heldOutCurve, ""},
	{"values in the order of their names", by("acc", "epoch"), epochs("epoch %[1]d loss/acc = (%[2]v, %[3]v)\n"), heldOutCurve, ""},
	{"a section and a total are no list", by("val/correct", ""), "val/correct: 90/100\n", "1:90", ""},
	{"a second number with no name", loss, "loss: 2.5/2.1\nloss: 1.5 1.1\n", "1:2.5 2:1.5", "second number"},
	{"or after a comma", loss, "loss: 2.5, 2.1\nloss: 1.5, 1.1\n", "1:2.5 2:1.5", "second number"},
	{"arrows", loss, "loss => 1.5\nloss → 2.5\nloss: 2.5 ==> 3.5\n", "1:1.5 2:2.5 3:3.5", ""},
	{"wide punctuation", lossByEpoch, epochs("【Epoch：%[1]d】acc：%[2]v，loss：%[3]v\n"), heldOutCurve, ""},
	{"a name in quotes", by("val_loss", "epoch"), epochs("Epoch[%[1]d] metric 'loss'=%[2]v\nEpoch[%[1]d] metric 'val_loss'=%[3]v\n"), heldOutCurve, ""},
	{"a separator with a gap before it", by("val_loss", "epoch"), epochs("epoch %[1]d \"loss\" = %[2]v, \"val_loss\" = %[3]v\n"), heldOutCurve, ""},
	{"a doubled colon", by("val error", "epoch"), epochs("Epoch[%[1]d of 3] train error :: %[2]v%%\nval error :: %[3]v%%\n"), heldOutCurve, ""},
	{"a value that is starred", lossByEpoch, "epoch 1 loss: *3.5\nepoch 2 loss: 4.5\n", "1:3.5 2:4.5", ""},

	// Steps.
	{"steps in any spelling", lossByEpoch, "Epoch(val) [1] loss 9\n", "1:9", ""},
	{"steps in more spellings", lossByEpoch, "Epoch #1 loss 9\nEpoch[2] loss 8\n[Epoch 3/9] loss 7\nEPOCH: 004 loss 6\nEpoch5 loss 5\nepoch_6: loss 4\nEpoch [ 7/10], loss 3\n", "1:9 2:8 3:7 4:6 5:5 6:4 7:3", ""},
	{"steps in thousands", by("loss", "step"), "step 1.5k loss 9\nstep: 2M loss 8\n", "1500:9 2e+06:8", ""},
	{"a step after its value", by("loss", "frames"), epochs("loss=%[3]v\nsaved\nframes=%[1]d\n"), heldOutCurve, ""},
	{"an epoch that is said to be done", lossByEpoch, epochs("loss=%[3]v\nEpoch %[1]d done\n"), heldOutCurve, ""},
	{"a value before the first step", lossByEpoch, "loss: 9\n" + epochs("Epoch %[1]d/3\nloss: %[3]v\n"), "0:9 " + heldOutCurve, ""},
	{"a heading that follows the last block", lossByEpoch, epochs("Epoch: %[1]d\nlearning...\nloss: %[3]v\n"), heldOutCurve, ""},
	{"a limit or a rate is no step", lossByEpoch, "max epoch: 50\n" + epochs("Epoch %[1]d\ntime per epoch: 12\nbest epoch 1\nloss=%[3]v\n"), heldOutCurve, ""},
	{"the batches of an evaluation are no steps", by("mIoU", "Iter"), epochs("Iter(train) [%[1]d/9000] loss: 1\nIter(val) [50/50] mIoU: %[3]v\n"), heldOutCurve, ""},
	{"the epoch of the best value is no step", by("val acc", "epoch"), epochs("Epoch %[1]d\nval acc %[3]v (best 5.5 at epoch 1)\nBest model: epoch 1\n"), heldOutCurve, ""},
	{"what follows the best epoch is recalled", by("acc", "epoch"), epochs("epoch %[1]d acc %[3]v | best epoch 1 acc 5.5\n"), heldOutCurve, ""},
	{"an epoch in a sentence", lossByEpoch, epochs("Finished epoch %[1]d in 3.2s with loss %[3]v\n"), heldOutCurve, ""},
	{"a limit in the settings", lossByEpoch, "Namespace(epoch=100, lr=0.1)\n" + epochs("Epoch %[1]d\nloss %[3]v\n"), heldOutCurve, ""},
	{"an epoch out of a total in words", lossByEpoch, epochs("Epoch %[1]d of 3: loss %[3]v\n"), heldOutCurve, ""},
	{"batches out of a total in words", by("val loss", "epoch"), epochs("Epoch %[1]d\nVal batch 1 of 2 loss 9\nVal batch 2 of 2 loss %[3]v\n"), heldOutCurve, "batches"},
	{"an epoch between rules", by("test acc", "epoch"), epochs("===== Epoch %[1]d =====\n>> Train loss: 1 | acc: %[2]v\n>> Test  loss: 1 | acc: %[3]v\n"), heldOutCurve, ""},
	{"steps that go back", lossByEpoch, epochs("fold 1 epoch %[1]d loss %[3]v\n") + epochs("fold 2 epoch %[1]d loss %[3]v\n"), heldOutCurve + " " + heldOutCurve, ""},
	{"epochs that go back, and no step asked for", loss, strings.Repeat(epochs("Epoch %[1]d\nloss %[3]v\n"), 2), heldOutCurve + " 4:5.5 5:4.5 6:3.5", "folds"},
	{"rounds that go back", loss, strings.Repeat(epochs("[%[1]d] loss: %[3]v\n"), 2), heldOutCurve + " 4:5.5 5:4.5 6:3.5", "folds"},
	{"a step that follows its number", by("loss", "step"), epochs("After %[1]d training step(s), loss is %[3]v\n"), heldOutCurve, ""},
	{"an ordinal epoch", lossByEpoch, "1st epoch: loss 5.5\n2nd epoch: loss 4.5\n3rd epoch: loss 3.5\n", heldOutCurve, ""},
	{"a plan is no step", lossByEpoch, "Epoch 1\nwill stop after 9 epochs\nloss 5.5\n", "1:5.5", ""},
	{"an epoch that is announced", lossByEpoch, epochs("Start epoch %[1]d\nloss %[3]v\n"), heldOutCurve, ""},
	{"two counters in one", by("loss", "iter"), epochs("epoch/iter: 9/%[1]d loss %[3]v\n"), heldOutCurve, ""},
	{"a time for each step is no step", by("loss", "step"), epochs("step %[1]d\ntime/step 0.25\nloss %[3]v\n"), heldOutCurve, ""},
	{"rounds out of a total", by("val acc", ""), epochs("[%[1]d/3] val acc %[3]v\n"), heldOutCurve, ""},

	// What is no new evaluation.
	{"an echo", by("val_loss", "epoch"), "epoch 1 val_loss=0.51234\nSaving model (val_loss=0.512)\nepoch 2 val_loss=0.6\n", "1:0.51234 2:0.6", ""},
	{"an echo that comes first", by("val_loss", "epoch"), "Epoch 1\ncheckpoint: val_loss=0.512\nloss=1 val_loss=0.512\nEpoch 2\nloss=1 val_loss=0.6\nEpoch 3\ncheckpoint: val_loss=0.412\nloss=1 val_loss=0.412\n", "1:0.512 2:0.6 3:0.412", ""},
	{"a closing test", by("acc", "epoch"), epochs("epoch %[1]d acc %[3]v\n") + "Test: acc 9\n", heldOutCurve, "after training"},
	{"a closing test in the same words", by("eval_loss", "epoch"), epochs("{'eval_loss': %[3]v, 'epoch': %[1]d}\n") + "{'eval_loss': 9, 'epoch': 3}\n", heldOutCurve, "after training"},
	{"a second value at a step, after which training goes on", by("loss", "step"), "step=1 loss=4\nstep=2 loss=3\nstep=2 loss=2\nstep=3 loss=1\n", "1:4 2:3 2:2 3:1", ""},
	{"batches before their summary", by("val loss", "epoch"), epochs("Epoch %[1]d\nVal [1/2] loss 9\nVal [2/2] loss %[2]v\nVal: loss %[3]v\n"), heldOutCurve, ""},
	{"batches without a total", by("val loss", "epoch"), epochs("epoch %[1]d train step 50 loss 1\nval step 0 loss 9\nval step 10 loss %[2]v\nEND val loss %[3]v\n"), heldOutCurve, ""},
	{"evaluations at training's own step", by("val loss", ""), epochs("train step %[1]d0 loss 1\nval step %[1]d0 loss %[3]v\n"), heldOutCurve, ""},
	{"batches with no summary", lossByEpoch, epochs("Epoch %[1]d\nVal [1/2] loss 9\nVal [2/2] loss %[3]v\n"), heldOutCurve, "batches"},
	{"a bar before its summary", lossByEpoch, epochs("\rEpoch %[1]d: 100%%|##| 2/2 [00:00<00:00, 9it/s, loss=%[2]v]\nEpoch %[1]d mean over batches, loss: %[3]v\n"), heldOutCurve, ""},
	{"one line before the bars is not their summary", loss, "Checked: loss=9\n" + epochs("\rEpoch %[1]d: 100%%|##| 2/2 [00:00<00:00, 9it/s, loss=%[3]v]\n"), "1:9 2:5.5 3:4.5 4:3.5", "another kind"},
	{"a line glued to a bar", lossByEpoch, epochs("\r100%%|##| 2/2 [00:00<00:00, 9it/s]Epoch %[1]d loss: %[3]v\n"), heldOutCurve, ""},
	{"a value carried within an epoch", by("val_loss", "iter"), "epoch 1 iter 1 loss 3 val_loss 5\nepoch 1 iter 2 loss 2 val_loss 5\nepoch 2 iter 3 loss 1 val_loss 5\nepoch 2 iter 4 loss 1 val_loss 4\n", "1:5 4:4", "carry"},
	{"equal values that are two evaluations", by("val_acc", "step"), "step 1 loss 3 val_acc 5\nstep 2 loss 2 val_acc 5\n", "1:5 2:5", ""},
	{"equal values with lines between that lack them", by("acc", "epoch"), "epoch 1 loss 3\nepoch 2 loss 3\nepoch 3 loss 2 acc 5\nepoch 4 loss 2\nepoch 5 loss 2 acc 5\n", "3:5 5:5", ""},
	{"a value carried from the first line", by("val_loss", "step"), "step 1 val_loss 5\nstep 2 val_loss 5\nstep 3 val_loss 4\nstep 4 val_loss 4\nstep 5 val_loss 3\n", "1:5 2:5 3:4 4:4 5:3", "carries"},
	{"a repeated NaN", lossByEpoch, "epoch=1 loss=nan\nepoch=1 loss=nan\n", "1:NaN", ""},
	{"one bar for all epochs", by("val_loss", ""), "\rEpochs: 0%|  | 0/3 [00:00<?, ?it/s]" + epochs("\rEpochs: 50%%|# | %[1]d/3 [00:00<00:00, 9it/s, val_loss=%[3]v]") + "\n", heldOutCurve, "one bar"},

	// Tables.
	{"a header long before its first row", lossByEpoch, "epoch  lr   loss\nloading data\ncompiling\nready\n" + epochs("%[1]d      0.1  %[3]v\n"), heldOutCurve, ""},
	{"a split in one column's name", by("val_loss", "epoch"), "Epoch,Loss,Val Loss\n" + epochs("%[1]d,%[2]v,%[3]v\n"), heldOutCurve, ""},
	{"a header with single spaces", lossByEpoch, "epoch lr loss\n" + epochs("%[1]d 0.1 %[3]v\nsaved the model\n"), heldOutCurve, ""},
	{"a column that is sometimes empty", lossByEpoch, "  epoch    cp    loss    dur\n-------  ----  ------  -----\n      1     +     5.5   0.11\n      2           4.5   0.11\n", "1:5.5 2:4.5", ""},
	{"bars without an edge", lossByEpoch, "Epoch | Loss | Time\n------+------+-----\n" + epochs("%[1]d/3 | %[3]v | 12s\n"), heldOutCurve, ""},
	{"rules between the rows", lossByEpoch, "┏━━━━━━━┳━━━━━━┓\n┃ epoch ┃ loss ┃\n" + epochs("├───────┼──────┤\n│ %[1]d     │ %[3]v  │\n"), heldOutCurve, ""},
	{"CSV on stdout", lossByEpoch, "epoch,acc,loss\n" + epochs("%[1]d,,%[3]v\nwarning: slow, very slow, loader\n"), heldOutCurve, ""},
	{"a report by class", by("macro avg f1-score", ""), "              precision    recall  f1-score   support\n\n           0       0.91      0.92      0.93        50\n           1       0.81      0.82      0.83        50\n\n    accuracy                           0.87       100\n   macro avg       0.71      0.72      0.73       100\n", "1:0.73", ""},
	{"indented JSON", by("val.loss", "epoch"), epochs("{\n  \"loss\": %[2]v,\n  \"val\": {\n    \"loss\": %[3]v\n  },\n  \"epoch\": %[1]d\n}\n"), heldOutCurve, ""},
	{"a list of dicts", lossByEpoch, `[{"epoch": 1, "loss": 5.5}, {"epoch": 2, "loss": 4.5}]`, "1:5.5 2:4.5", ""},
}

func TestSeries(t *testing.T) {
	for _, tt := range seriesRules {
		t.Run(tt.rule, func(t *testing.T) {
			s := readText(tt.query, tt.output)
			got, said := spell(s.reports, s.failure()), strings.Join(s.notices.fresh, "; ")
			if _, ambiguous := s.failure().(*AmbiguousError); ambiguous && tt.want == refused {
				return
			}
			if got != tt.want || !strings.Contains(said, tt.notice) || tt.notice == "" && said != "" {
				t.Errorf("got %q with notices %q, want %q", got, said, tt.want)
			}
		})
	}
}

func TestTwoSeriesInTurnsAreADoubtAndNoiseIsNot(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		var noise, turns string
		for i := range 100 {
			noise += fmt.Sprintf("loss=%.4f\n", rng.Float64())
			turns += fmt.Sprintf("loss=%.4f\n", rng.Float64()+float64(i%2))
		}
		if said := readText(loss, noise).notices.fresh; said != nil {
			t.Fatalf("noise gave %q", said)
		}
		if said := readText(loss, turns).notices.fresh; len(said) != 1 || !strings.Contains(said[0], "by turns") {
			t.Fatalf("two series gave %q", said)
		}
	}
}
