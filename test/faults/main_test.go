// Package faults kills, damages and wears the whole program. Each test has a
// short seeded form, and a long one under `make long`.
package faults

import (
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/test/harness"
)

var check = harness.Check

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// prose returns n words, most of them new, so that the index's tail soon merges.
func prose(random *rand.Rand, n int) string {
	words := make([]string, n)
	for i := range words {
		word := make([]byte, 3+random.IntN(5))
		for j := range word {
			word[j] = byte('a' + random.IntN(12))
		}
		words[i] = string(word)
	}
	return strings.Join(words, " ")
}

// inProcess opens a home's vault in the test's own process.
func inProcess(h *harness.Home, log slog.Handler) *app.App {
	cfg, err := config.Load(nil, func(name string) string {
		for _, setting := range slices.Backward(h.Env) {
			if value, ok := strings.CutPrefix(setting, name+"="); ok {
				return value
			}
		}
		return ""
	})
	check(h.T, err)
	a, err := (&app.Host{Config: cfg, Log: slog.New(log)}).Open(h.T.Context())
	check(h.T, err)
	h.T.Cleanup(func() { check(h.T, a.Close()) })
	return a
}
