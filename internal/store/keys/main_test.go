package keys

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"mycelium/internal/memory"
)

const (
	masterHex = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
	// From: openssl kdf -keylen 32 -kdfopt digest:SHA256 -kdfopt hexkey:MASTER
	// -kdfopt info:mycelium:system-key:v1 HKDF
	systemHex = "e8331b363cc5a8543da7369de3c3c1d40b295f82e0717f48b0c83734f36bb920"
)

var master, _ = Parse(masterHex)

// TestMain lets the test binary stand in for op, and for a racing process.
func TestMain(m *testing.M) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "op" {
		os.Exit(fakeOp())
	}
	if len(os.Args) == 4 && os.Args[1] == "provision" {
		o := optionsIn(os.Args[2])
		if os.Args[3] == "headless" {
			o.Keychain = headless()
		}
		r, err := Provision(context.Background(), o)
		fmt.Println(r.Key.Hex(), r.New, err)
		return
	}
	opPrograms = opPrograms[:1] // never an installed op
	os.Exit(m.Run())
}

func optionsIn(root string) Options {
	return Options{
		KeyDir: filepath.Join(root, "key"), DataDir: filepath.Join(root, "data"),
		KCAccount: "account", KCUser: "user", KCSystem: "system",
	}
}

// scratch returns options that reach only a new folder and kc.
func scratch(t *testing.T, kc *fakeKeychain) Options {
	o := optionsIn(t.TempDir())
	o.Keychain = kc
	return o
}

// fakeKeychain holds entries by service. A hook's error fails the call.
type fakeKeychain struct {
	entries      sync.Map
	onGet, onSet func(service string) error
	forgetful    bool
}

func holding(pairs ...string) *fakeKeychain {
	kc := new(fakeKeychain)
	for i := 0; i < len(pairs); i += 2 {
		kc.entries.Store(pairs[i], pairs[i+1])
	}
	return kc
}

func failWith(err error) func(string) error { return func(string) error { return err } }

func headless() *fakeKeychain {
	return &fakeKeychain{onGet: failWith(ErrNoKeychain), onSet: failWith(ErrNoKeychain)}
}

func (kc *fakeKeychain) entry(service string) string {
	value, _ := kc.entries.Load(service)
	text, _ := value.(string)
	return text
}

func (kc *fakeKeychain) Get(service, _ string) (string, error) {
	if kc.onGet != nil {
		if err := kc.onGet(service); err != nil {
			return "", err
		}
	}
	return kc.entry(service), nil
}

func (kc *fakeKeychain) Set(service, _, secret string) error {
	if kc.onSet != nil {
		if err := kc.onSet(service); err != nil {
			return fmt.Errorf("storing %s: %w", secret, err)
		}
	}
	if !kc.forgetful {
		kc.entries.Store(service, secret)
	}
	return nil
}

// raceProcesses provisions root from several processes, and returns the one
// key that they must agree on.
func raceProcesses(t *testing.T, root, keychain string) string {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	outputs := make([]string, 6)
	var wg sync.WaitGroup
	for i := range outputs {
		wg.Go(func() {
			out, err := exec.Command(self, "provision", root, keychain).Output()
			equal(t, err, nil)
			outputs[i] = string(out)
		})
	}
	wg.Wait()
	key, _, _ := strings.Cut(outputs[0], " ")
	all := strings.Join(outputs, "")
	if strings.Count(all, key+" true <nil>") != 1 || strings.Count(all, key+" false <nil>") != len(outputs)-1 {
		t.Fatalf("want one key, new once:\n%s", all)
	}
	return key
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

var keyLike = regexp.MustCompile(`(?i)[0-9a-f]{24}`)

// wantFailure checks for an error that is not ErrNoKey and shows no key.
func wantFailure(t *testing.T, err error, code memory.Code, words string) {
	t.Helper()
	if memory.CodeOf(err) != code || errors.Is(err, ErrNoKey) || !strings.Contains(err.Error(), words) ||
		keyLike.MatchString(err.Error()) {
		t.Fatalf("got %v (%s), want %s about %q and no key shown", err, memory.CodeOf(err), code, words)
	}
}

func wantNoKey(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ErrNoKey) || memory.CodeOf(err) != memory.BadKey {
		t.Fatalf("got %v, want ErrNoKey", err)
	}
}

func wantLoads(t *testing.T, o Options, k Key, source Source) {
	t.Helper()
	r, err := Load(t.Context(), o)
	must(t, err)
	equal(t, r.Key.Hex(), k.Hex())
	equal(t, r.Source, source)
}

func (kc *fakeKeychain) Delete(service, _ string) error {
	kc.entries.Delete(service)
	return nil
}
