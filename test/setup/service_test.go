package setup

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/harness"
)

// fakeSystemctl logs its calls, and starts and stops the service as a child with only HOME set.
const fakeSystemctl = `#!/bin/sh
echo "$@" >> "$HOME/calls"
[ ! -e "$HOME/no-bus" ] || { echo "Failed to connect to bus" >&2; exit 1; }
case $1 in
start) /usr/bin/env -i "HOME=$HOME" "%s" service run "$HOME/.config/mycelium/service" >/dev/null 2>&1 &
	echo $! > "$HOME/pid" ;;
stop) [ ! -s "$HOME/pid" ] || { read -r pid < "$HOME/pid"; : > "$HOME/pid"; kill "$pid"; } ;;
esac
`

// withFakeSystemd returns a home whose PATH leads to no real service manager, and the path of its unit.
func withFakeSystemd(t *testing.T) (*harness.Home, string) {
	home, bin := newcomer(t), t.TempDir()
	// The library takes rpm-ostree on the PATH as a sign of systemd.
	for _, name := range []string{"systemctl", "rpm-ostree"} {
		harness.Check(t, os.Chmod(write(t, filepath.Join(bin, name), fmt.Sprintf(fakeSystemctl, harness.Binary)),
			0o700))
	}
	home.Dir = filepath.Join(home.Dir, "100% $sure")
	harness.Check(t, os.Mkdir(home.Dir, 0o700))
	home = home.With("PATH="+bin, "HOME="+home.Dir)
	t.Cleanup(func() { home.Run("", "service", "uninstall") })
	return home, filepath.Join(home.Dir, ".config/systemd/user/mycelium.service")
}

func TestTheServiceServesFollowsAndBacksUp(t *testing.T) {
	home, unit := withFakeSystemd(t)
	mustHold(t, home.Run("", "service", "status").Stderr, "not installed")
	write(t, filepath.Join(home.Dir, "notes/quince.md"), "Prune the quince in February.")
	mustHold(t, home.Must("service", "install", "--follow", "notes", "--backup", "backups"),
		"is running, with its portal at http://127.0.0.1:", filepath.Join(home.Dir, "notes"))
	mustHold(t, read(t, unit), `ExecStart="`+harness.Binary+`" service run "`,
		`/100%% $$sure/.config/mycelium/service"`, "WantedBy=default.target")
	mustHold(t, read(t, home.Dir, "calls"), "enable --user mycelium.service", "start --user mycelium.service")

	harness.Eventually(t, "the note and a backup", func() bool {
		backups, _ := os.ReadDir(filepath.Join(home.Dir, "backups"))
		return len(backups) > 0 && strings.Contains(home.Must("search", "quince"), "February")
	})
	mustHold(t, home.Must("doctor"), "The service is running", "The service uses this vault")

	harness.Expect(t, home.Must("service", "install"), "is running", "Backups:   none", "!Following")
	home.Must("service", "stop")
	harness.Eventually(t, "the service to stop", func() bool { return home.Run("", "service", "status").Status == 1 })
	diagnose(t, home, 1, "installed, but not running")
	home.Must("service", "uninstall")
	if _, err := os.Stat(unit); err == nil {
		t.Error("the unit is still there")
	}
	mustHold(t, home.Must("service", "uninstall"), "was not installed")
}

func TestAServiceThatCannotWorkSaysWhy(t *testing.T) {
	home, unit := withFakeSystemd(t)
	refuses := func(home *harness.Home, why string, args ...string) {
		t.Helper()
		result := home.Run("", append([]string{"service", "install"}, args...)...)
		if result.Status != 1 || !strings.Contains(result.Stdout+result.Stderr, why) {
			t.Errorf("want %q, got %+v", why, result)
		}
	}
	refuses(home, "no such folder", "--follow", "absent")
	refuses(home, "connect its disk", "--backup", "absent/backups")
	refuses(home.With("MYCELIUM_REST_TOKEN=a-token-of-some-length"), "MYCELIUM_REST_TOKEN is only in this shell")
	refuses(home.With("MYCELIUM_KEY_SOURCE=", "USER_MASTER_KEY="+harness.Key, "MYCELIUM_DATA_DIR="+t.TempDir()),
		"will not find the key")

	write(t, unit, "the person's own unit")
	refuses(home, "not ours to replace")
	mustHold(t, read(t, unit), "the person's own unit")
	harness.Check(t, os.Rename(unit, filepath.Join(home.Dir, "no-bus")))
	refuses(home, "your own login")
	harness.Check(t, os.Remove(filepath.Join(home.Dir, "no-bus")))

	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	refuses(home.With("MYCELIUM_REST_PORT="+portOf(other.URL)), "is in use")
	diagnose(t, home, 1, "The service failed")
	write(t, filepath.Join(home.Dir, "pid"), "") // that process has ended
}
