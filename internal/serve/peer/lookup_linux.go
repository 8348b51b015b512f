package peer

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// lookup finds the client's socket. A socket that its program has closed has no
// inode and is listed as root's, so it counts as nobody's.
func lookup(client, server netip.AddrPort) User {
	uid, ok := askKernel(client, server)
	if !ok { // Sandboxes may lack sock_diag. The tables hold the same, but take milliseconds to read.
		uid = searchTables(client, server)
	}
	return User{ID: uid, Self: uid == strconv.Itoa(os.Geteuid())}
}

// socketID is struct inet_diag_sockid of sock_diag(7). Ports and addresses are big-endian.
type socketID struct {
	Port, RemotePort [2]byte
	Addr, RemoteAddr [16]byte
	Interface        uint32
	Cookie           [2]uint32
}

// diagRequest is a netlink message that holds a struct inet_diag_req_v2.
type diagRequest struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                [2]byte
	States           uint32
	ID               socketID
}

// diagReply is a netlink message that holds a struct inet_diag_msg.
type diagReply struct {
	Header     unix.NlMsghdr
	_          [4]byte
	ID         socketID
	_          [3]uint32
	UID, Inode uint32
}

func askKernel(client, server netip.AddrPort) (uid string, ok bool) {
	const any32 = ^uint32(0)
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: any32}
	if client.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	request.Header = unix.NlMsghdr{
		Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST,
	}
	request.ID.Cookie = [2]uint32{any32, any32}
	binary.BigEndian.PutUint16(request.ID.Port[:], client.Port())
	binary.BigEndian.PutUint16(request.ID.RemotePort[:], server.Port())
	copy(request.ID.Addr[:], client.Addr().AsSlice())
	copy(request.ID.RemoteAddr[:], server.Addr().AsSlice())

	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return "", false
	}
	socket := os.NewFile(uintptr(fd), "sock_diag")
	defer func() { _ = socket.Close() }() // nothing is buffered
	var reply diagReply
	if binary.Write(socket, binary.NativeEndian, request) != nil {
		return "", false
	}
	// The kernel has answered by the time the write returns, so this never waits.
	buffer := make([]byte, 4096)
	n, err := unix.Read(fd, buffer)
	if err != nil {
		return "", false
	}
	if _, err := binary.Decode(buffer[:n], binary.NativeEndian, &reply); err != nil ||
		reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
		return "", false
	}
	// If the connection is gone, the kernel describes whatever listens on the client's port.
	if reply.Inode == 0 || reply.ID.RemotePort != request.ID.RemotePort {
		return "", true
	}
	return fmt.Sprint(reply.UID), true
}

// searchTables reads proc_net(5). An IPv6 socket may hold an IPv4 connection.
func searchTables(client, server netip.AddrPort) (uid string) {
	for table, size := range map[string]int{"/proc/net/tcp": 4, "/proc/net/tcp6": 16} {
		spell := func(a netip.AddrPort) (text string) {
			addr := a.Addr().As16()
			for word := range slices.Chunk(addr[16-size:], 4) {
				text += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(word))
			}
			return fmt.Sprintf("%s:%04X", text, a.Port())
		}
		data, _ := os.ReadFile(table) // a table that cannot be read names nobody
		_, row, _ := strings.Cut(string(data), " "+spell(client)+" "+spell(server)+" ")
		row, _, _ = strings.Cut(row, "\n")
		// The columns that follow are the state, the queues, the timer, retransmits, uid, timeout and inode.
		if columns := strings.Fields(row); len(columns) > 6 && columns[6] != "0" {
			return columns[4]
		}
	}
	return ""
}
