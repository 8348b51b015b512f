package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestABundleStartsWithoutItsRunBit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no run bit")
	}
	var m struct {
		Server struct {
			Config struct {
				Command string
				Args    []string
			} `json:"mcp_config"`
		}
	}
	if err := json.Unmarshal(manifest("1.0.0", "darwin", "my server").content, &m); err != nil {
		t.Fatal(err)
	}
	dir, start := t.TempDir(), m.Server.Config
	err := os.WriteFile(filepath.Join(dir, "my server"), []byte("#!/bin/sh\nprintf '%s|' \"$@\""), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	for i, arg := range start.Args {
		start.Args[i] = strings.NewReplacer("${__dirname}", dir,
			"${user_config.key_folder}", "Ana's $keys").Replace(arg)
	}
	output, err := exec.Command(start.Command, start.Args...).CombinedOutput()
	if string(output) != "bundle|Ana's $keys|" {
		t.Errorf("%q: %v", output, err)
	}
}
