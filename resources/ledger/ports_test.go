package ledger

import (
	"fmt"
	"net"
	"testing"
)

func TestAPortIsFreeAndHeldByOneTrial(t *testing.T) {
	usePrivateLedger(t)
	ports := OpenPorts()
	defer ports.Close()
	takeFrom := func(start, lease int) int {
		ports.next = start - firstPort
		port, err := ports.Take(lease)
		if err != nil {
			t.Fatal(err)
		}
		return port
	}
	first := takeFrom(firstPort+ports.next, 1)
	if takeFrom(first, 2) == first {
		t.Errorf("two trials have port %d", first)
	}
	ports.Release(1)
	if got := takeFrom(first, 3); got != first {
		t.Errorf("port %d was released, but the next is %d", first, got)
	}
	ports.Release(3)
	server, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", first))
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if takeFrom(first, 4) == first {
		t.Errorf("port %d has a server on it", first)
	}
}
