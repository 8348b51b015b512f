package vault

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/harness"
)

func TestRepairSaysWhatItDid(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Must("call", "captureMessage", `{"content":"The spare key is under the geranium."}`)
	path := filepath.Join(h.Data, "mycelium.db")
	if out := h.Must("check", "--repair"); !strings.HasPrefix(out, "OK") {
		t.Fatalf("a sound vault: %s", out)
	}
	sound, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	damage := func(block int) {
		data := append([]byte{}, sound...)
		data[block*4096+100] ^= 1
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	damage(0) // one copy of the header
	if r := h.Run("", "check"); r.Status != 1 || !strings.Contains(r.Stderr, "check --repair") {
		t.Errorf("check: %+v", r)
	}
	client := h.Stdio()
	if r := h.Run("", "check", "--repair"); r.Status != 1 || !strings.Contains(r.Stderr, "another process") {
		t.Errorf("while in use: %+v", r)
	}
	if err := client.Session.Close(); err != nil {
		t.Fatal(err)
	}
	out := h.Must("check", "--repair")
	aside, _ := filepath.Glob(path + ".before-repair-*")
	if len(aside) == 0 || !strings.Contains(out, "Nothing was lost") ||
		!strings.Contains(out, filepath.Base(aside[0])) {
		t.Errorf("kept %v, and said %s", aside, out)
	}
	if found := h.Must("search", "geranium"); !strings.Contains(found, "spare key") ||
		!strings.HasPrefix(h.Must("check"), "OK") {
		t.Errorf("afterwards: %s", found)
	}
	forget := func(id string) string {
		h.Must("call", "captureMessage", `{"content":"quince","id":"`+id+`"}`)
		return h.Must("call", "forget", `{"type":"message","id":"`+id+`"}`)
	}
	beside := forget("first")
	for _, copied := range aside {
		if !strings.Contains(beside, filepath.Base(copied)) {
			t.Errorf("beside %s, forget said: %s", copied, beside)
		}
		if err := os.Remove(copied); err != nil {
			t.Fatal(err)
		}
	}
	if said := forget("last"); said != "Forgot [message:last].\n" {
		t.Errorf("with no copy left, forget said: %s", said)
	}

	damage(2) // the first page, which lists the tables
	damaged, _ := os.ReadFile(path)
	r := h.Run("", "check", "--repair")
	if now, _ := os.ReadFile(path); r.Status != 1 || !strings.Contains(r.Stderr, "mycelium restore") ||
		!bytes.Equal(now, damaged) {
		t.Errorf("beyond repair: %+v", r)
	}
}
