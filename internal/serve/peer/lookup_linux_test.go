package peer

import (
	"net"
	"os"
	"strconv"
	"testing"
)

func TestTheTablesNameTheSameUser(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			client, _ := connect(t, address)
			from, to := client.LocalAddr().(*net.TCPAddr).AddrPort(), client.RemoteAddr().(*net.TCPAddr).AddrPort()
			self := strconv.Itoa(os.Geteuid())
			// A table that changes while it is read may skip a row.
			if first, second := searchTables(from, to), searchTables(from, to); first != self && second != self {
				t.Error("our own connection was not found")
			}
			if uid, ok := askKernel(from, to); ok && uid != self {
				t.Errorf("the kernel says %q", uid)
			}
			_ = client.Close()
			if uid := searchTables(from, to); uid != "" {
				t.Errorf("a closed socket is %q's", uid)
			}
		})
	}
}
