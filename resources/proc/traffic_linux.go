package proc

import (
	"encoding/binary"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"

	"sweeptui/resources"
)

// trafficMeter counts what processes exchange over TCP with anyone but each other.
type trafficMeter struct {
	// carried is each connection's total at the last sample, by inode.
	carried map[uint32]resources.Bytes
}

// sample returns the traffic since the sample before.
func (m *trafficMeter) sample(tree, counted []Process) (moved resources.Bytes) {
	ours := socketsOf(counted)
	if len(ours) == 0 {
		return 0
	}
	inTree, connections := socketsOf(tree), append(tcpConnections(unix.AF_INET), tcpConnections(unix.AF_INET6)...)
	// Ports alone identify the two ends, since one may know the other by an IPv6 address.
	internal := map[[2]uint16]bool{}
	for _, c := range connections {
		if inTree[c.Inode] {
			internal[[2]uint16{c.RemotePort, c.LocalPort}] = true
		}
	}
	carried := map[uint32]resources.Bytes{}
	for _, c := range connections {
		if ours[c.Inode] && !internal[[2]uint16{c.LocalPort, c.RemotePort}] {
			carried[c.Inode] = c.carried
			moved += c.carried - m.carried[c.Inode]
		}
	}
	m.carried = carried
	return moved
}

func socketsOf(processes []Process) map[uint32]bool {
	inodes := map[uint32]bool{}
	for _, p := range processes {
		for _, d := range descriptorsOf(p.PID) {
			var inode uint32
			if _, err := fmt.Sscanf(d.target(), "socket:[%d]", &inode); err == nil {
				inodes[inode] = true
			}
		}
	}
	return inodes
}

// diagMessage is the kernel's struct inet_diag_msg.
type diagMessage struct {
	_                     [4]byte
	LocalPort, RemotePort uint16
	_                     [60]byte
	Inode                 uint32
}

type connection struct {
	diagMessage
	carried resources.Bytes
}

// tcpConnections lists the established ones. /proc lacks their byte counts.
func tcpConnections(family uint8) (connections []connection) {
	const established, infoAttribute = 1, 2 // TCP_ESTABLISHED, INET_DIAG_INFO
	request := struct {
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		_                               [48]byte
	}{Family: family, Protocol: unix.IPPROTO_TCP, Extensions: 1 << (infoAttribute - 1), States: 1 << established}
	for _, reply := range askSockDiag(request, unix.NLM_F_DUMP) {
		var c connection
		var info unix.TCPInfo
		n, _ := binary.Decode(reply, binary.NativeEndian, &c.diagMessage)
		// The kernel's struct may be shorter or longer than this one.
		padded := append(attribute(reply[n:], infoAttribute), make([]byte, unix.SizeofTCPInfo)...)
		_, _ = binary.Decode(padded, binary.NativeEndian, &info) // it is long enough
		c.carried = resources.Bytes(info.Bytes_acked + info.Bytes_received)
		connections = append(connections, c)
	}
	return connections
}

// askSockDiag returns the replies to a request as sock_diag(7) describes it, or
// none where the kernel gives none.
func askSockDiag[Request any](request Request, flags uint16) (replies [][]byte) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	header := unix.NlMsghdr{Len: uint32(unix.NLMSG_HDRLEN + binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | flags}
	message, _ := binary.Append(nil, binary.NativeEndian, header)
	message, _ = binary.Append(message, binary.NativeEndian, request)
	_, _ = unix.Write(fd, message) // without a request there is no reply
	for {
		buffer := make([]byte, 32<<10)
		n, _ := unix.Read(fd, buffer)
		messages, _ := syscall.ParseNetlinkMessage(buffer[:max(n, 0)])
		if len(messages) == 0 {
			return replies
		}
		for _, m := range messages {
			if m.Header.Type == unix.SOCK_DIAG_BY_FAMILY {
				replies = append(replies, m.Data)
			}
		}
	}
}

// attribute returns a copy of the netlink attribute of that type, or nil.
func attribute(list []byte, kind uint16) []byte {
	for {
		var header unix.NlAttr
		n, err := binary.Decode(list, binary.NativeEndian, &header)
		if err != nil || int(header.Len) < n || int(header.Len) > len(list) {
			return nil
		}
		if header.Type == kind {
			return append([]byte(nil), list[n:header.Len]...)
		}
		list = list[min(len(list), (int(header.Len)+3)&^3):]
	}
}
