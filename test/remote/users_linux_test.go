package remote_test

import (
	"context"
	"net"
	"net/http"
	"os"
	"syscall"
	"testing"

	"mycelium/test/harness"
)

func TestOtherUsersOfTheMachineAreRefused(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can make a socket for another user")
	}
	daemon := newHome(t).Start("serve", "--enrich")
	for uid, want := range map[int]int{0: 200, 4242: 401} {
		dialer := &net.Dialer{ControlContext: func(_ context.Context, _, _ string, raw syscall.RawConn) error {
			return raw.Control(func(fd uintptr) { must(t, syscall.Fchown(int(fd), uid, uid)) })
		}}
		client := &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}}
		for _, url := range []string{
			daemon.URL("Portal"), daemon.URL("REST API") + "/api/v1/tools", daemon.URL("Enrichment") + "/health",
		} {
			response, err := client.Get(url)
			must(t, err)
			if must(t, response.Body.Close()); response.StatusCode != want {
				t.Errorf("user %d got %d from %s", uid, response.StatusCode, url)
			}
		}
	}
	harness.Lacks(t, daemon.Log(), "/sign-in")
}
