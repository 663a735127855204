package proc

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func (in *Inspector) describeSocket(pid int, target string) string {
	inode := strings.Trim(target, "socket:[]")
	peer := func(inode string) string {
		return in.heldBy(atOtherEnd, "socket:["+inode+"]", func(descriptor) bool { return true })
	}
	sockets := internetSockets(pid)
	i := slices.IndexFunc(sockets, func(s internetSocket) bool { return s.inode == inode })
	if i < 0 {
		return "a socket" + peer(unixPeer(inode))
	}
	s := sockets[i]
	if s.remote.Port() == 0 {
		return fmt.Sprintf("%s port %d, where it listens", s.protocol, s.local.Port())
	}
	description := fmt.Sprintf("a %s connection to %v", s.protocol, s.remote)
	for _, other := range sockets {
		if other.protocol == s.protocol && other.local == s.remote && other.remote == s.local {
			return description + peer(other.inode)
		}
	}
	return description
}

type internetSocket struct {
	protocol, inode string
	local, remote   netip.AddrPort
}

// internetSockets returns all sockets in the process's network.
func internetSockets(pid int) (sockets []internetSocket) {
	for _, name := range []string{"tcp", "tcp6", "udp", "udp6"} {
		table, _ := readFile(pid, "net/"+name)
		for line := range strings.Lines(table) {
			if fields := strings.Fields(line); len(fields) > 9 {
				sockets = append(sockets, internetSocket{strings.ToUpper(name[:3]), fields[9], parseAddress(fields[1]), parseAddress(fields[2])})
			}
		}
	}
	return sockets
}

// parseAddress reads the kernel's notation, in which each 32 bits of an address
// are a hexadecimal number in the machine's byte order.
func parseAddress(field string) netip.AddrPort {
	host, portText, _ := strings.Cut(field, ":")
	words, _ := hex.DecodeString(host)
	for i := 0; i+4 <= len(words); i += 4 {
		binary.NativeEndian.PutUint32(words[i:], binary.BigEndian.Uint32(words[i:]))
	}
	address, _ := netip.AddrFromSlice(words)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}

// unixPeer returns the inode at the other end of a Unix socket, or nothing.
func unixPeer(inode string) string {
	const showPeer, peerAttribute, headerSize = 4, 2, 16 // UDIAG_SHOW_PEER, UNIX_DIAG_PEER, struct unix_diag_msg
	number, _ := strconv.ParseUint(inode, 10, 32)
	request := struct {
		Family              uint8
		_                   [3]uint8
		States, Inode, Show uint32
		Cookie              uint64
	}{Family: unix.AF_UNIX, Inode: uint32(number), Show: showPeer, Cookie: ^uint64(0)}
	for _, reply := range askSockDiag(request, 0) {
		if peer := attribute(reply[min(headerSize, len(reply)):], peerAttribute); len(peer) == 4 {
			return fmt.Sprint(binary.NativeEndian.Uint32(peer))
		}
	}
	return ""
}
