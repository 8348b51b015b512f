package peer

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// rowLayout gives the sizes and offsets of MIB_TCPROW_OWNER_PID, or of its IPv6 twin.
type rowLayout struct{ family, size, addrSize, addr, port, remoteAddr, remotePort, pid int }

var rowLayouts = []rowLayout{
	{family: windows.AF_INET, size: 24, addrSize: 4, addr: 4, port: 8, remoteAddr: 12, remotePort: 16, pid: 20},
	{family: windows.AF_INET6, size: 56, addrSize: 16, addr: 0, port: 20, remoteAddr: 24, remotePort: 44, pid: 52},
}

// lookup finds the process that holds the client's socket, and then its user.
func lookup(client, server netip.AddrPort) User {
	for _, l := range rowLayouts {
		for row := range slices.Chunk(connectionRows(l), l.size) {
			end := func(addr, port int) netip.AddrPort {
				ip, _ := netip.AddrFromSlice(row[addr : addr+l.addrSize])
				return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(row[port:]))
			}
			if end(l.addr, l.port) == client && end(l.remoteAddr, l.remotePort) == server {
				return userOf(binary.LittleEndian.Uint32(row[l.pid:]))
			}
		}
	}
	return User{}
}

func connectionRows(l rowLayout) []byte {
	const ownerPIDAll = 5 // TCP_TABLE_OWNER_PID_ALL
	for size := uint32(16 << 10); ; size *= 2 {
		table := make([]byte, size)
		status, _, _ := getExtendedTCPTable.Call(
			uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, uintptr(l.family), ownerPIDAll, 0)
		if status == 0 {
			return table[4:][:int(binary.LittleEndian.Uint32(table))*l.size]
		}
		if windows.Errno(status) != windows.ERROR_INSUFFICIENT_BUFFER {
			return nil
		}
	}
}

func userOf(pid uint32) User {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return User{}
	}
	defer func() { _ = windows.CloseHandle(process) }() // it was only read
	var token windows.Token
	if windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token) != nil {
		return User{}
	}
	defer func() { _ = token.Close() }() // it was only read
	theirs, theirErr := token.GetTokenUser()
	ours, ourErr := windows.GetCurrentProcessToken().GetTokenUser()
	if theirErr != nil || ourErr != nil {
		return User{}
	}
	return User{ID: theirs.User.Sid.String(), Self: theirs.User.Sid.Equals(ours.User.Sid)}
}
