package ledger

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"syscall"
)

// Trials' ports lie above those of Ray's workers, and below both PyTorch's
// default and those that the kernel gives to outgoing connections, one of which
// could take a port before its trial has bound it.
const (
	firstPort = 20_000
	portCount = 9_000
)

// Ports gives each running trial a TCP port of its own. It is safe for
// concurrent use.
type Ports struct {
	// locks has a byte for each port, which the sweep that holds the port has
	// locked. Without it, ports are unique only within the sweep.
	locks *os.File

	mu      sync.Mutex
	next    int
	byLease map[int]int
	taken   map[int]bool
}

// OpenPorts returns a source of ports, which has to be closed.
func OpenPorts() *Ports {
	locks, _ := openFile("ports") // Open reports a ledger that cannot be used
	return &Ports{locks: locks, next: rand.IntN(portCount), byLease: map[int]int{}, taken: map[int]bool{}}
}

// Take returns a port that is free on this machine and that no other trial has.
// It goes round the range, so a port rests long before it is used again.
func (p *Ports) Take(lease int) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for range portCount {
		port := firstPort + p.next
		p.next = (p.next + 1) % portCount
		if !p.taken[port] && !inUse(port) && p.setLock(port, syscall.F_WRLCK) {
			p.byLease[lease], p.taken[port] = port, true
			return port, nil
		}
	}
	return 0, fmt.Errorf("no TCP port from %d to %d is free", firstPort, firstPort+portCount-1)
}

// Release frees the port of a lease, if it has one.
func (p *Ports) Release(lease int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if port, held := p.byLease[lease]; held {
		p.setLock(port, syscall.F_UNLCK)
		delete(p.byLease, lease)
		delete(p.taken, port)
	}
}

// Close frees all ports.
func (p *Ports) Close() {
	if p.locks != nil {
		p.locks.Close()
	}
}

// setLock reports false only if another process holds the port.
func (p *Ports) setLock(port int, kind int16) bool {
	if p.locks == nil {
		return true
	}
	err := syscall.FcntlFlock(p.locks.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: kind, Start: int64(port), Len: 1})
	return !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EACCES)
}

// inUse binds without SO_REUSEADDR, which net.Listen would set, since a trial
// may not set it either.
func inUse(port int) bool {
	// A child that was started meanwhile would inherit the socket, and the port.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket)
	return errors.Is(syscall.Bind(socket, &syscall.SockaddrInet4{Port: port}), syscall.EADDRINUSE)
}
