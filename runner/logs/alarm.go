package logs

import (
	"sync"

	"github.com/fsnotify/fsnotify"
)

// alarm wakes followers when a quiet file is written, so that they need not
// poll it quickly. It is only a shortcut: they still poll slowly, since a watch
// can be refused, and never sees another node's writes on NFS.
type alarm struct {
	watcher *fsnotify.Watcher // nil if the system gave none
	mu      sync.Mutex
	bells   map[string]chan<- struct{}
}

// sharedAlarm is one for the process, since a user gets only 128 watchers.
var sharedAlarm = sync.OnceValue(func() *alarm {
	a := &alarm{bells: map[string]chan<- struct{}{}}
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		a.watcher = watcher
		go a.listen()
	}
	return a
})

// set has the bell rung, if it has room, on each write to the file until clear.
func (a *alarm) set(path string, bell chan<- struct{}) {
	a.mu.Lock()
	a.bells[path] = bell
	a.mu.Unlock()
	if a.watcher != nil {
		_ = a.watcher.Add(path)
	}
}

func (a *alarm) clear(path string) {
	if a.watcher != nil {
		_ = a.watcher.Remove(path)
	}
	a.mu.Lock()
	delete(a.bells, path)
	a.mu.Unlock()
}

func (a *alarm) listen() {
	for {
		select {
		case written := <-a.watcher.Events:
			a.mu.Lock()
			select {
			case a.bells[written.Name] <- struct{}{}:
			default:
			}
			a.mu.Unlock()
		case <-a.watcher.Errors:
		}
	}
}
