package keys

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"mycelium/internal/memory"
)

// isolateBus hides the developer's session bus, and returns the folder that
// takes the place of /run/user/UID.
func isolateBus(t *testing.T) string {
	dir, err := os.MkdirTemp("", "bus") // short, to fit a socket's address
	must(t, err)
	oldDir, oldTimeout := userRunDir, probeTimeout
	t.Cleanup(func() {
		userRunDir, probeTimeout = oldDir, oldTimeout
		must(t, os.RemoveAll(dir))
	})
	userRunDir = dir
	t.Setenv(busVar, "")
	t.Setenv("XDG_RUNTIME_DIR", "")
	return dir
}

func TestHeadlessProbeLaunchesNothing(t *testing.T) {
	dir := isolateBus(t)
	launched := filepath.Join(dir, "launched")
	write(t, filepath.Join(dir, "dbus-launch"), "#!/bin/sh\n: >"+launched+"\n", 0o700)
	t.Setenv("PATH", dir)
	for _, address := range []string{"", "autolaunch:", "disabled:", "unix:path=" + dir + "/gone"} {
		t.Setenv(busVar, address)
		r, err := Provision(t.Context(), optionsIn(t.TempDir()))
		must(t, err)
		equal(t, r.Source, SourceFile)
	}
	_, err := os.Stat(launched)
	equal(t, os.IsNotExist(err), true)
}

func TestSilentBusIsAFailure(t *testing.T) {
	listener, err := net.Listen("unix", filepath.Join(isolateBus(t), "bus"))
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	probeTimeout = 20 * time.Millisecond
	_, err = Provision(t.Context(), optionsIn(t.TempDir()))
	wantFailure(t, err, memory.Unavailable, "deadline")
}

// daemon returns a command that sees only dir, and that the test's end kills.
func daemon(t *testing.T, dir, name string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath(name); err != nil {
		if os.Getenv("MYCELIUM_TEST_EXTERNAL") == "1" {
			t.Fatalf("%s is missing: install dbus and gnome-keyring", name)
		}
		t.Skipf("needs %s, from the dbus and gnome-keyring packages", name)
	}
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = []string{
		"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir,
		busVar + "=unix:path=" + dir + "/bus", "DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + dir + "/none",
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it reports the kill
	return cmd
}

func TestRealSecretService(t *testing.T) {
	dir := isolateBus(t)
	address := "unix:path=" + dir + "/bus"
	write(t, dir+"/bus.conf", `<busconfig><type>session</type><listen>`+address+`</listen><policy context="default">
		<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`, 0o600)
	bus := daemon(t, dir, "dbus-daemon", "--nofork", "--print-address", "--config-file="+dir+"/bus.conf")
	service := daemon(t, dir, "gnome-keyring-daemon", "--foreground", "--components=secrets", "--unlock")
	ready, err := bus.StdoutPipe()
	must(t, err)
	must(t, bus.Start())
	_, err = bufio.NewReader(ready).ReadString('\n')
	must(t, err)
	if err := probeKeychain(); !errors.Is(err, ErrNoKeychain) {
		t.Fatalf("a bus with no Secret Service gave %v", err)
	}

	service.Stdin = strings.NewReader("password")
	must(t, service.Start())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for err := probeKeychain(); err != nil; err = probeKeychain() {
		if ctx.Err() != nil {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Millisecond)
	}

	root := t.TempDir()
	o := optionsIn(root)
	t.Setenv(busVar, address) // the children know no other way to this bus
	first, err := Parse(raceProcesses(t, root, "system"))
	must(t, err)
	t.Setenv(busVar, "") // as a client would start it
	wantLoads(t, o, first, SourceKeychain)

	r, err := Restore(t.Context(), o, master)
	must(t, err)
	equal(t, len(r.Warnings), 2)
	wantLoads(t, o, master, SourceKeychain)

	conn, err := dbus.Connect(address)
	must(t, err)
	defer func() { must(t, conn.Close()) }()
	must(t, conn.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
		Call("org.freedesktop.Secret.Service.Lock", 0,
			[]dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}).Err)
	locked := optionsIn(t.TempDir())
	locked.Timeout = 2 * time.Second
	_, err = Provision(t.Context(), locked)
	wantFailure(t, err, memory.Unavailable, "unlock it")
	equal(t, locked.file().exists(), false)
}
