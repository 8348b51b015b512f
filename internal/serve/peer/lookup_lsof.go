//go:build !linux && !windows

package peer

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// running bounds how many lsof processes a flood of connections can start.
var running = make(chan struct{}, 4)

// lookup has lsof, which macOS ships, list this user's sockets on the client's port.
// It cannot see those of other users, so they stay unknown.
func lookup(client, server netip.AddrPort) User {
	running <- struct{}{}
	defer func() { <-running }()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	uid := strconv.Itoa(os.Geteuid())
	cmd := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nPw", "-Fn", "-a", "-u", uid,
		fmt.Sprint("-iTCP:", client.Port()))
	cmd.Env = []string{}
	out, _ := cmd.Output() // it also fails when it finds nothing
	if strings.Contains(string(out), fmt.Sprintf("\nn%s->%s\n", client, server)) {
		return User{ID: uid, Self: true}
	}
	return User{}
}
