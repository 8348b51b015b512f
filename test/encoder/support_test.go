// Package encoder_test compares the encoder, on real weights, with Hugging
// Face's libraries, and runs its kernels on emulated processors.
package encoder_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"testing"

	"mycelium/internal/encoder/hub"
	"mycelium/test/harness"
)

func eachModel(t *testing.T, test func(t *testing.T, known hub.Known, folder string)) {
	t.Helper()
	dir := harness.Models(t)
	for _, known := range hub.Catalog() {
		t.Run(path.Base(known.Name), func(t *testing.T) { test(t, known, must(hub.Locate(dir, known.Name))(t)) })
	}
}

// reference asks reference.py about inputs, each one text or two.
func reference[T any](t *testing.T, question, model string, inputs [][]string, limit int) (answers []T) {
	t.Helper()
	python := os.Getenv("MYCELIUM_TEST_PYTHON")
	if python == "" {
		python = harness.Root(t, ".venv/bin/python")
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), python, "reference.py", question, model)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(map[string]any{"inputs": inputs, "limit": limit}))(t)),
		&stderr
	output, err := cmd.Output()
	if err != nil || json.Unmarshal(output, &answers) != nil || len(answers) != len(inputs) {
		t.Fatalf("reference.py gave %d answers for %d: %v\n%s", len(answers), len(inputs), err, &stderr)
	}
	return answers
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
