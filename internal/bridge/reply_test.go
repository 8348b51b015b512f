package bridge

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"mycelium/internal/bridge/household"
	"mycelium/internal/serve/tool"
)

// failing is a backend whose to-dos are whatever the function does.
type failing struct {
	household.Missing
	run func() error
}

func (f failing) Todos(context.Context) ([]household.Todo, error) {
	return []household.Todo{{Title: "/private/half a list"}}, f.run()
}

func TestEveryFailureBecomesTheHint(t *testing.T) {
	for name, run := range map[string]func() error{
		"an error": func() error { return errors.New("open /private/file") },
		"a panic":  func() error { panic("/private/file") },
		"a hang that ignores its deadline": func() error {
			<-t.Context().Done()
			return nil
		},
	} {
		log := slog.New(slog.DiscardHandler)
		registry, err := tool.NewRegistry(log,
			New(Options{Household: failing{run: run}, Timeout: 50 * time.Millisecond, Log: log}).Tools()...)
		if err != nil {
			t.Fatal(err)
		}
		text, err := registry.Call(t.Context(), "household_todos", nil)
		if err != nil || !strings.HasPrefix(text, `{"error":`) || !strings.Contains(text, "ask_muse") ||
			strings.Contains(text, "/private") {
			t.Errorf("%s: %s, %v", name, text, err)
		}
	}
}
