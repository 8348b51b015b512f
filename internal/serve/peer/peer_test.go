package peer

import (
	"net"
	"testing"
)

// connect returns both ends of a connection over that loopback address.
func connect(t *testing.T, address string) (client, server net.Conn) {
	l, err := net.Listen("tcp", address)
	if err != nil {
		t.Skip("this machine lacks the address: ", err)
	}
	defer func() { _ = l.Close() }()
	if client, err = net.Dial("tcp", l.Addr().String()); err == nil {
		server, err = l.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func TestOnlyAnOpenSocketOfOursIsSelf(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			client, server := connect(t, address)
			if user := Of(WithConn(t.Context(), server)); !user.Self || user.ID == "" {
				t.Errorf("our own connection is %+v", user)
			}
			_ = client.Close()
			if user := Of(WithConn(t.Context(), server)); user != (User{}) {
				t.Errorf("a closed socket is %+v", user)
			}
		})
	}
}
