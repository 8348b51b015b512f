package hass

import (
	"bytes"
	"net"
	"slices"
	"testing"
)

func TestLocalNamesResolve(t *testing.T) {
	var sockets [2]*net.UDPConn // a group's answer comes from another address
	for i := range sockets {
		socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = socket.Close() })
		sockets[i] = socket
	}
	go func() {
		query := make([]byte, 512)
		n, from, _ := sockets[0].ReadFromUDP(query)
		question := []byte("\x07kitchen\x05local\x00\x00\x01\x00\x01")
		if bytes.Contains(query[:n], question) {
			header := []byte{query[0], query[1], 0x84, 0, 0, 1, 0, 1, 0, 0, 0, 0}
			answer := []byte{0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 10, 0, 4, 127, 0, 0, 7}
			_, _ = sockets[1].WriteToUDP(slices.Concat(header, question, answer), from)
		}
	}()
	if ip := lookupLocal(t.Context(), "kitchen.local",
		sockets[0].LocalAddr().(*net.UDPAddr)); ip.String() != "127.0.0.7" {
		t.Errorf("got %v", ip)
	}
}
