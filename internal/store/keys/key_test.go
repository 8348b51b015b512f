package keys

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

func TestSystemKeyMatchesOpenSSL(t *testing.T) {
	equal(t, master.System().Hex(), systemHex)
}

func TestParse(t *testing.T) {
	for _, text := range []string{
		masterHex, strings.ToUpper(masterHex), "\ufeff " + masterHex[:31] + "\r\n\t\u00a0" + masterHex[31:] + "\n",
	} {
		k, err := Parse(text)
		must(t, err)
		equal(t, k.Hex(), masterHex)
	}
	for text, words := range map[string]string{
		"": "0 digits", masterHex[1:]: "63 digits", masterHex + "00": "66 digits",
		masterHex[:30] + "g" + masterHex[31:]: "not a hex digit",
	} {
		_, err := Parse(text)
		wantFailure(t, err, memory.BadKey, words)
	}
}

// Output that is the same for two keys can show neither, in any notation.
func TestKeysDoNotPrint(t *testing.T) {
	render := func(k Key) string {
		var out bytes.Buffer
		timeless := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		}}
		for _, v := range []any{k, &k, []Key{k}, Result{Key: k}, Options{UserMasterKey: Secret(k.Hex())}} {
			for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%X", "%d"} {
				fmt.Fprintf(&out, verb, v)
			}
			slog.New(slog.NewTextHandler(&out, timeless)).Info("", "v", v)
			slog.New(slog.NewJSONHandler(&out, timeless)).Info("", "v", v)
		}
		return out.String()
	}
	a, b := Generate(), Generate()
	equal(t, a == b, false)
	equal(t, render(a), render(b))
}

func TestEnvSource(t *testing.T) {
	o := scratch(t, holding("user", Generate().Hex()))
	o.UserMasterKey, o.SystemKey = masterHex, systemHex
	wantLoads(t, o, master, SourceEnv)
	_, err := Restore(t.Context(), o, master)
	must(t, err)

	o.SystemKey = masterHex
	_, err = Load(t.Context(), o)
	wantFailure(t, err, memory.BadKey, "remove it")

	o.SystemKey = ""
	_, err = Restore(t.Context(), o, Generate())
	wantFailure(t, err, memory.Invalid, "set USER_MASTER_KEY")

	o.UserMasterKey = Secret(masterHex[2:])
	_, err = Provision(t.Context(), o)
	wantFailure(t, err, memory.BadKey, "USER_MASTER_KEY has 62 digits")

	o.Source, o.UserMasterKey = SourceEnv, ""
	_, err = Provision(t.Context(), o)
	wantNoKey(t, err)
}

func TestScrubEnv(t *testing.T) {
	t.Setenv(masterVar, masterHex)
	t.Setenv(systemVar, systemHex)
	ScrubEnv()
	equal(t, os.Getenv(masterVar)+os.Getenv(systemVar), "")
}
