package main

import (
	"errors"
	"io"
	"log"
	"net/rpc"
	"os"
	"os/exec"
	"strconv"
)

// Identity is a worker's first message.
type Identity struct {
	Settings
	Index int
}

type service interface {
	Init(Identity, *struct{}) error
}

var workerRoles = map[string]func() service{
	"actor":  func() service { return &Actor{} },
	"replay": func() service { return &Shard{} },
}

// pipes are the two ends over which a worker and its learner talk.
type pipes struct {
	io.Reader
	io.WriteCloser
}

// serve answers the learner until it hangs up.
func serve(s service) {
	if err := rpc.RegisterName("Worker", s); err != nil {
		log.Fatal(err)
	}
	rpc.ServeConn(pipes{os.Stdin, os.Stdout})
}

// worker is the learner's handle on an actor or a shard.
type worker struct {
	client *rpc.Client
	cmd    *exec.Cmd
}

func startWorker(role string, id Identity) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, role, strconv.Itoa(id.Index))
	cmd.Stderr = os.Stderr
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	w := &worker{rpc.NewClient(pipes{replies, requests}), cmd}
	return w, w.client.Call("Worker.Init", id, &struct{}{})
}

func (w *worker) close() {
	w.client.Close()
	_ = w.cmd.Wait() // a failure that matters has shown in a call
}

// answer is a reply as it passes through a pool.
type answer[R any] struct {
	reply R
	err   error
}

// ask returns the request that calls a worker's method.
func ask[R, A any](method string, argument A) func(*worker) answer[R] {
	return func(w *worker) (a answer[R]) {
		a.err = w.client.Call("Worker."+method, argument, &a.reply)
		return a
	}
}
