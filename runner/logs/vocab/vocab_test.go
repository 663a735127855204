package vocab

import (
	"strings"
	"testing"

	"sweeptui/sched"
)

// spellings returns a name, given as words, in the ways that programs write it.
func spellings(name string) []string {
	words := strings.Fields(name)
	camel := ""
	for _, word := range words {
		camel += strings.ToUpper(word[:1]) + word[1:]
	}
	return []string{name, camel, strings.Join(words, "_"), "--" + strings.Join(words, "-"), strings.ToUpper(strings.Join(words, "/"))}
}

func judges[T comparable](t *testing.T, judge func(string) T, cases map[T]string) {
	t.Helper()
	for want, names := range cases {
		for name := range strings.SplitSeq(names, ",") {
			for _, spelled := range spellings(name) {
				if got := judge(spelled); got != want {
					t.Errorf("%s: got %v, want %v", spelled, got, want)
				}
			}
		}
	}
}

func TestCapitalsPartWordsButNotAbbreviations(t *testing.T) {
	for name, want := range map[string]string{
		"ValLoss": "val_loss", "FIDScore": "fid_score", "ValWER": "val_wer", "valF1": "val_f1", "ValR": "val_r", "nEpochs": "n_epochs", "top1Acc": "top1_acc",
		"mAP50-95": "map50_95", "val/mIoU": "val_miou", "GPUs": "gpus", "AverageEpRet": "average_ep_ret", "--": "", "größe": "größe",
	} {
		if got := Snake(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestANameTellsItsDirectionOrNone(t *testing.T) {
	told := func(name string) sched.Mode {
		if mode, known := Direction(name); known {
			return mode
		}
		return ""
	}
	judges(t, told, map[sched.Mode]string{
		sched.Min: "loss,val MSE,val RMSE,MAE,val WER,FID score,BPC,NLL,language perplexity,top1 err,mean squared error,cross entropy,negative log likelihood,brier score,regret",
		sched.Max: "accuracy,mAP,mIoU,val F1,reward,log likelihood,neg mean squared error,neg log loss",
		"":        "power,answer rate,fidelity,survived timesteps,val epe",
	})
}

func TestANameTellsItsData(t *testing.T) {
	judges(t, DataOf, map[Data]string{
		TrainingData:   "train loss,training acc,train eval loss",
		ValidationData: "validate loss,dev f1,eval loss,CV score,cross validation test score",
		TestData:       "test acc,eval test acc,test eval acc",
		UnknownData:    "loss,value loss,interval",
	})
	judges(t, IsPlainLoss, map[bool]string{true: "loss,validate loss", false: "neg loss,val neg loss"})
}

func TestSettingsAreKnownByName(t *testing.T) {
	judges(t, IsTrainingSeed, map[bool]string{
		true:  "seed,random state,rng seed,manualseed,seed everything",
		false: "n seeds,num seed,split seed,data seed,seed steps,state",
	})
	judges(t, IsTask, map[bool]string{true: "fold,env id,dataset name", false: "n fold,steps per env,lr"})
	judges(t, IsOutput, map[bool]string{true: "out,output dir,logdir,save path,work dir", false: "data dir,output dim,out features,log interval"})
	judges(t, LengthUnit, map[string]string{
		"epoch": "epochs,num train epochs,max epoch,nepochs,epoch num",
		"step":  "total timesteps,max steps",
		"iter":  "max iter,iterations",
		"round": "num boost rounds",
		"":      "warmup epochs,steps per epoch,update epochs,eval iters,num frames,max episode steps",
	})
}
