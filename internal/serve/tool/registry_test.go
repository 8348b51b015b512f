package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

func toolThat(name string, do func() error) *Tool {
	return New(Spec{Name: name}, func(context.Context, struct{}) (string, error) { return "partial secret", do() })
}

func TestDuplicateNamesAreRefused(t *testing.T) {
	_, err := NewRegistry(slog.New(slog.DiscardHandler), toolThat("a", nil), toolThat("twin", nil),
		toolThat("twin", nil))
	if err == nil || !strings.Contains(err.Error(), "twin") {
		t.Errorf("got %v", err)
	}
}

func TestToolsKeepTheirOrderAndUnknownOnesAreNamed(t *testing.T) {
	registry, err := NewRegistry(slog.New(slog.DiscardHandler), toolThat("b", nil), toolThat("a", nil))
	if err != nil {
		t.Fatal(err)
	}
	clear(registry.Tools())
	if tools := registry.Tools(); tools[0].Name != "b" || tools[1].Name != "a" {
		t.Errorf("got %s, %s", tools[0].Name, tools[1].Name)
	}
	_, err = registry.Call(t.Context(), "nope\n"+strings.Repeat("x", 1e4), nil)
	if memory.CodeOf(err) != memory.NotFound || !strings.Contains(err.Error(), `"nope\n`) || len(err.Error()) > 200 {
		t.Errorf("got %.300v", err)
	}
}

func TestRedaction(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, test := range map[string]struct {
		ctx      context.Context
		do       func() error
		code     memory.Code
		message  string
		debugLog string
	}{
		"coded": {t.Context(), func() error {
			return fmt.Errorf("secret: %w",
				memory.Errorf(memory.Busy, "try again"))
		}, memory.Busy, "try again", ""},
		"plain":     {t.Context(), func() error { return errors.New("secret") }, memory.Internal, Unexpected, "secret"},
		"panic":     {t.Context(), func() error { panic("secret") }, memory.Internal, Unexpected, "registry_test.go"},
		"nil panic": {t.Context(), func() error { panic(nil) }, memory.Internal, Unexpected, "registry_test.go"},
		"cancelled": {cancelled, func() error { return errors.New("secret") }, memory.Unavailable,
			"The call was cancelled", ""},
	} {
		for _, level := range []slog.Level{slog.LevelInfo, slog.LevelDebug} {
			var log strings.Builder
			registry, err := NewRegistry(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: level})),
				toolThat("t", test.do))
			if err != nil {
				t.Fatal(err)
			}
			reply, err := registry.Call(test.ctx, "t", nil)
			if reply != "" || memory.CodeOf(err) != test.code || !strings.HasPrefix(err.Error(), test.message) {
				t.Errorf("%s: got %q, %v", name, reply, err)
			}
			if level == slog.LevelInfo && strings.Contains(log.String(), "secret") ||
				level == slog.LevelDebug && !strings.Contains(log.String(), test.debugLog) ||
				test.code == memory.Internal && !strings.Contains(log.String(), "level=ERROR") {
				t.Errorf("%s: at %v, logged %q", name, level, log.String())
			}
		}
	}
}

func declare[A any]() *Tool {
	return New(Spec{}, func(context.Context, A) (string, error) { return "", nil })
}

func TestInputSchema(t *testing.T) {
	type args struct {
		Limit  *int     `arg:"limit" doc:"How many." default:"5" clamp:"1,50"`
		Flag   bool     `arg:"flag,required"`
		Parts  []string `arg:"parts" enum:"a,b"`
		Meta   Object   `arg:"meta"`
		Items  []item   `arg:"items"`
		Hidden string
	}
	for want, tool := range map[string]*Tool{
		`{"properties":{},"type":"object"}`: declare[struct{}](),
		`{"properties":{"flag":{"type":"boolean"},` +
			`"items":{"items":{"properties":{"content":{"type":"string"},"role":{"description":"Default: user.","enum":["user","assistant"],"type":"string"}},"required":["content"],"type":"object"},"type":"array"},` +
			`"limit":{"description":"How many. From 1 to 50. Default: 5.","type":"number"},"meta":{"type":"object"},` +
			`"parts":{"items":{"enum":["a","b"],"type":"string"},"type":"array"}},"required":["flag"],"type":"object"}`: declare[args](),
	} {
		if got, err := json.Marshal(tool.InputSchema()); string(got) != want || err != nil {
			t.Errorf(" got %s, %v\nwant %s", got, err, want)
		}
	}
}

func TestMalformedDeclarationsPanic(t *testing.T) {
	type badType struct {
		A float64 `arg:"a"`
	}
	type badLimit struct {
		A string `arg:"a" limit:"nope"`
	}
	type badBounds struct {
		A int `arg:"a" range:"1-5"`
	}
	for want, build := range map[string]func() *Tool{"float64": declare[badType], "nope": declare[badLimit],
		"1-5": declare[badBounds]} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if cause := recover(); !strings.Contains(fmt.Sprint(cause), want) {
					t.Errorf("recovered %v", cause)
				}
			}()
			build()
		})
	}
}
