package keys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const busVar = "DBUS_SESSION_BUS_ADDRESS"

var (
	// userRunDir is where systemd puts the user's bus, whatever the environment.
	userRunDir = "/run/user/" + strconv.Itoa(os.Getuid())
	// probeTimeout can be short, since the probe never raises a prompt.
	probeTimeout = 5 * time.Second
)

// sessionBus returns the address of the user's bus, or "" if there is none.
func sessionBus() string {
	if address := os.Getenv(busVar); address != "" && !strings.HasPrefix(address, "autolaunch:") {
		return address
	}
	return cmp.Or(busIn(os.Getenv("XDG_RUNTIME_DIR")), busIn(userRunDir))
}

func busIn(dir string) string {
	path := filepath.Join(dir, "bus")
	if info, err := os.Stat(path); err != nil || !filepath.IsAbs(dir) || info.Mode()&fs.ModeSocket == 0 {
		return ""
	}
	return "unix:path=" + dbus.EscapeBusAddressValue(path)
}

// probeKeychain checks that a Secret Service with lasting storage answers. It
// must pass before go-keyring is called, which runs dbus-launch when it finds
// no bus and so leaves a daemon behind.
func probeKeychain() error {
	address := sessionBus()
	if address == "" {
		return fmt.Errorf("%w: there is no session bus", ErrNoKeychain)
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	conn, err := dbus.Dial(address, dbus.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("%w: %v", ErrNoKeychain, err)
	}
	defer func() { _ = conn.Close() }()

	var collections []dbus.ObjectPath
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err == nil {
		err = conn.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
			StoreProperty("org.freedesktop.Secret.Service.Collections", &collections)
	}
	if e, ok := errors.AsType[dbus.Error](err); ok && e.Name == "org.freedesktop.DBus.Error.ServiceUnknown" {
		return fmt.Errorf("%w: the session bus has no Secret Service", ErrNoKeychain)
	}
	if err != nil {
		return fmt.Errorf("session bus: %w", cmp.Or(ctx.Err(), err))
	}
	// The session collection is lost at logout. A server where nobody has
	// logged in to a desktop has no other.
	lasting := func(p dbus.ObjectPath) bool { return p != "/org/freedesktop/secrets/collection/session" }
	if !slices.ContainsFunc(collections, lasting) {
		return fmt.Errorf("%w: the Secret Service has no keyring", ErrNoKeychain)
	}
	return os.Setenv(busVar, address) // go-keyring can be told in no other way
}

// keychainWarnings warns of a bus that only the environment leads to.
func keychainWarnings() []string {
	address, _, _ := strings.Cut(sessionBus(), ",")
	if address == busIn(userRunDir) {
		return nil
	}
	return []string{"the keychain is on a session bus other than " + userRunDir + "/bus, " +
		"so a client started without " + busVar +
		" cannot reach the key: have the client pass that variable on, " +
		"or use MYCELIUM_KEY_SOURCE=file with `mycelium key restore`"}
}
