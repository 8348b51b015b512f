package hook

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mycelium/internal/memory"
)

// storeFunc is a vault that only stores.
type storeFunc func([]memory.Message) error

func (storeFunc) Briefing(context.Context, string) (string, error) { return "", nil }

func (f storeFunc) Store(_ context.Context, messages []memory.Message) error { return f(messages) }

func submit(t *testing.T, prompt string, store storeFunc) error {
	event := `{"hook_event_name":"UserPromptSubmit","session_id":"s","turn_id":"t","prompt":"` + prompt + `"}`
	_, err := Hook{Client: "codex", Vault: store}.Run(t.Context(), strings.NewReader(event))
	return err
}

func TestAStuckVaultDoesNotHoldUpTheClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, began := make(chan error), time.Now()
		defer close(stuck)
		err := submit(t, "hello", func([]memory.Message) error { return <-stuck })
		if took := time.Since(began); err == nil || took != TimeoutSeconds*time.Second {
			t.Errorf("after %v: %v", took, err)
		}
	})
}

func TestAPanicBecomesAnError(t *testing.T) {
	if submit(t, "hello", func([]memory.Message) error { panic("a fault") }) == nil {
		t.Error("it passed for a success")
	}
}

func TestAPromptOverTheLimitIsStoredInParts(t *testing.T) {
	prompt, parts := "a"+strings.Repeat("é", memory.MaxText/2), map[string]string{}
	var joined string
	err := submit(t, prompt, func(messages []memory.Message) error {
		for _, m := range messages {
			if err := m.Check(); err != nil {
				return err
			}
			parts[m.ID], joined = m.Content, joined+m.Content
		}
		return nil
	})
	if err != nil || len(parts) != 2 || joined != prompt {
		t.Errorf("%d parts of %d bytes: %v", len(parts), len(joined), err)
	}
}
