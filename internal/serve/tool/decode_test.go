package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mycelium/internal/memory"
)

// everything has one argument of each kind. Its tool replies with those set.
type everything struct {
	Text    string   `arg:"text" json:",omitzero"`
	Maybe   *string  `arg:"maybe" json:",omitzero"`
	ID      string   `arg:"id" limit:"name" json:",omitzero"`
	Query   string   `arg:"query" limit:"query" json:",omitzero"`
	Related string   `arg:"relatedTo" limit:"relatedTo" json:",omitzero"`
	Role    string   `arg:"role" enum:"user,assistant" json:",omitzero"`
	Count   int      `arg:"count" json:",omitzero"`
	Rank    *int     `arg:"rank" range:"1,5" json:",omitzero"`
	Limit   int      `arg:"limit" clamp:"1,50" json:",omitzero"`
	Flag    *bool    `arg:"flag" json:",omitzero"`
	Tags    []string `arg:"tags" json:",omitempty"`
	Parts   []string `arg:"parts" enum:"facts,people" json:",omitempty"`
	Meta    Object   `arg:"meta" json:",omitzero"`
	Items   []item   `arg:"items" json:",omitempty"`
}

type item struct {
	Skippable
	Content string `arg:"content,required"`
	Role    string `arg:"role" enum:"user,assistant" default:"user"`
}

func (i item) MarshalText() ([]byte, error) {
	if i.Problem != nil {
		return []byte("skipped: " + i.Problem.Error()), nil
	}
	return []byte(i.Role + ": " + i.Content), nil
}

type needs struct {
	Name   string `arg:"name,required"`
	Body   string `arg:"body,present"`
	Source string `arg:"source" default:"mcp"`
	Limit  int    `arg:"limit" default:"5" clamp:"1,50"`
}

// decode returns, as JSON, the arguments that a tool receives.
func decode[A any](arguments string) (string, error) {
	registry, err := NewRegistry(slog.New(slog.DiscardHandler),
		New(Spec{Name: "t", Effect: Effect{ReadOnly: true}}, func(_ context.Context, a A) (string, error) {
			text, err := json.Marshal(a)
			return string(text), err
		}))
	if err != nil {
		return "", err
	}
	return registry.Call(context.Background(), "t", []byte(arguments))
}

var coercions = []struct{ arguments, want string }{
	{``, `{}`},
	{" null\n", `{}`},
	{"\ufeff{\"count\":1}", `{"Count":1}`},
	{`"{\"count\":1}"`, `{"Count":1}`},
	{`{"unknown":{"a":[1]},"Text":"x","text":null,"tags":null,"flag":null,"rank":null}`, `{}`},
	{`{"count":1,"count":2}`, `{"Count":2}`},

	{`{"text":"  as it is\n"}`, `{"Text":"  as it is\n"}`},
	{`{"text":"null"}`, `{"Text":"null"}`},
	{`{"maybe":""}`, `{"Maybe":""}`},
	{`{"text":true}`, `{"Text":"true"}`},
	{`{"text":3.0,"id":12345678901234567890}`, `{"Text":"3","ID":"12345678901234567890"}`},
	{`{"text":2026.10}`, `{"Text":"2026.10"}`},
	{`{"text":"cut \ud83d"}`, "{\"Text\":\"cut \ufffd\"}"},
	{`{"role":" ASSISTANT "}`, `{"Role":"assistant"}`},

	{`{"count":"3"}`, `{"Count":3}`},
	{`{"count":3.0}`, `{"Count":3}`},
	{`{"count":" 3.0 "}`, `{"Count":3}`},
	{`{"count":1e2}`, `{"Count":100}`},
	{`{"rank":5}`, `{"Rank":5}`},
	{`{"limit":1000000}`, `{"Limit":50}`},
	{`{"limit":1e999}`, `{"Limit":50}`},
	{`{"limit":-4}`, `{"Limit":1}`},
	{`{"limit":2.9}`, `{"Limit":2}`},

	{`{"flag":false}`, `{"Flag":false}`},
	{`{"flag":"TRUE"}`, `{"Flag":true}`},
	{`{"flag":1}`, `{"Flag":true}`},
	{`{"role":"","rank":" ","flag":"null","tags":"","meta":""}`, `{}`},

	{`{"tags":["a",null,2]}`, `{"Tags":["a","2"]}`},
	{`{"tags":"[\"a\",\"b\"]"}`, `{"Tags":["a","b"]}`},
	{`{"tags":"Smith, Jo"}`, `{"Tags":["Smith, Jo"]}`},
	{`{"parts":"Facts, people"}`, `{"Parts":["facts","people"]}`},
	{`{"meta":{"a": [1]}}`, `{"Meta":"{\"a\": [1]}"}`},
	{`{"meta":"{\"a\":1}"}`, `{"Meta":"{\"a\":1}"}`},

	{`{"items":[{"content":"a"},"{\"content\":\"b\",\"role\":\"Assistant\"}"]}`,
		`{"Items":["user: a","assistant: b"]}`},
	{`{"items":[null,7,{"role":"x","content":"a"},{},{"content":"b"}]}`, `{"Items":["skipped: the item is empty",` +
		`"skipped: each item of items has the wrong type; give it as a JSON object","skipped: role must be one of: user, assistant",` +
		`"skipped: content is required, and is missing or empty; give it as a JSON string","user: b"]}`},
}

func TestCoercion(t *testing.T) {
	for _, test := range coercions {
		if got, err := decode[everything](test.arguments); got != test.want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", test.arguments, got, err, test.want)
		}
	}
}

var refusals = []struct{ arguments, want string }{
	{`{"text":"secret"`, "arguments is not valid JSON"},
	{`{"text":secret}`, "arguments is not valid JSON"},
	{`{"tags":["secret"}}`, "arguments is not valid JSON"},
	{`{} secret`, "arguments is not valid JSON"},
	{"{\"text\":\"secret\xff\"}", "not valid UTF-8"},
	{`["secret"]`, "arguments has the wrong type"},
	{`"secret"`, "arguments has the wrong type"},
	{`{"text":{"secret":1}}`, "text has the wrong type"},
	{`{"id":"secret\n"}`, "id holds a control character"},
	{`{"role":"secret"}`, "role must be one of: user, assistant"},
	{`{"count":"secret"}`, "count must be a number"},
	{`{"limit":"NaN"}`, "limit must be a number"},
	{`{"count":1.5}`, "count must be a whole number"},
	{`{"count":-1}`, "count must be a whole number"},
	{`{"count":1e30}`, "count must be a whole number"},
	{`{"rank":6}`, "rank must be a whole number from 1 to 5"},
	{`{"rank":0}`, "rank must be a whole number from 1 to 5"},
	{`{"flag":"secret"}`, "flag must be true or false"},
	{`{"tags":"[secret"}`, "tags is not valid JSON"},
	{`{"tags":[["secret"]]}`, "each item of tags has the wrong type"},
	{`{"parts":["secret"]}`, "each item of parts must be one of"},
	{`{"meta":["secret"]}`, "meta has the wrong type"},
	{`{"meta":"{secret"}`, "meta is not valid JSON"},
	{`{"items":"secret"}`, "items has the wrong type"},
}

func TestRefusalsNameTheArgumentAndNotItsValue(t *testing.T) {
	for _, test := range refusals {
		_, err := decode[everything](test.arguments)
		if memory.CodeOf(err) != memory.Invalid || !strings.Contains(err.Error(), test.want) ||
			strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %s", test.arguments, err, test.want)
		}
	}
}

func TestRequiredAndDefaults(t *testing.T) {
	const defaults = `{"Name":"a","Body":"","Source":"mcp","Limit":5}`
	for _, test := range []struct{ arguments, want string }{
		{`{"name":"a","body":""}`, defaults},
		{`{"name":"a","body":"","source":" ","limit":null}`, defaults},
		{`{"name":"a","body":"b","source":"c","limit":0}`, `{"Name":"a","Body":"b","Source":"c","Limit":1}`},
		{`{"name":"a"}`, "body is required"},
		{`{"name":"a","body":null}`, "body is required"},
		{`{"name":" \n","body":""}`, "name is required"},
		{``, "name is required"},
		{`null`, "name is required"},
		{`""`, "name is required"},
		{`"null"`, "name is required"},
	} {
		got, err := decode[needs](test.arguments)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %s, want %s", test.arguments, got, test.want)
		}
	}
}

func TestLimits(t *testing.T) {
	field := func(format, unit string) func(int) string {
		return func(n int) string { return fmt.Sprintf(format, strings.Repeat(unit, n)) }
	}
	nested := func(format string) func(int) string {
		return func(n int) string { return fmt.Sprintf(format, strings.Repeat("[", n-1)+strings.Repeat("]", n-1)) }
	}
	for _, test := range []struct {
		build func(int) string
		most  int
		code  memory.Code
		want  string
	}{
		{field(`{"text":"%s"}`, "x"), memory.MaxText, memory.TooLarge,
			"text is 8388609 bytes, over the limit of 8 MiB"},
		{field(`{"query":"%s"}`, "é"), memory.MaxQuery / 2, memory.TooLarge, "limit of 8 KiB"},
		{field(`{"relatedTo":"%s"}`, "x"), memory.MaxRelatedTo, memory.TooLarge, "limit of 256 KiB"},
		{field(`{"id":"%s"}`, "語"), memory.MaxName, memory.Invalid, "id is over the limit of 255 characters"},
		{field(`{"meta":{"":"%s"}}`, "x"), memory.MaxText - len(`{"":""}`), memory.TooLarge, "meta is"},
		{field(`{"items":[{}%s]}`, ",{}"), memory.MaxBatch - 1, memory.TooLarge,
			"items is over the limit of 10,000 items"},
		{field(`{"items":[{},{"role":"bad","content":"%s"}]}`, "x"), memory.MaxText, memory.TooLarge,
			"items[1]: content is"},
		{field(`{}%s`, " "), memory.MaxRequest - 2, memory.TooLarge, "limit of 40 MiB"},
		{nested(`{"unknown":%s}`), memory.MaxDepth, memory.Invalid, "limit of 100 levels"},
		{nested(`{"meta":"{\"a\":%s}"}`), memory.MaxDepth, memory.Invalid, "limit of 100 levels"},
	} {
		if _, err := decode[everything](test.build(test.most)); err != nil {
			t.Errorf("%s: refused at the limit: %v", test.want, err)
		}
		if _, err := decode[everything](test.build(test.most + 1)); memory.CodeOf(err) != test.code ||
			!strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func TestCheckDepthSkipsStrings(t *testing.T) {
	brackets := strings.Repeat("[", memory.MaxDepth+1)
	for text, tooDeep := range map[string]bool{
		`"` + brackets + `"`:        false,
		`"\"` + brackets + `"`:      false,
		`"\\\"` + brackets + `"`:    false,
		`"\\"` + brackets:           true,
		`""` + brackets:             true,
		`"\`:                        false,
		strings.Repeat("[],", 1000): false,
	} {
		if err := CheckDepth([]byte(text)); (err != nil) != tooDeep {
			t.Errorf("%.12s: got %v", text, err)
		}
	}
}

// Any input is either refused as the caller's fault, or is JSON whose values
// reach the tool within their bounds.
func FuzzArguments(f *testing.F) {
	for _, test := range slices.Concat(coercions, refusals) {
		f.Add(test.arguments)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		text, err := decode[everything](arguments)
		if err != nil {
			if code := memory.CodeOf(err); code != memory.Invalid && code != memory.TooLarge {
				t.Fatalf("%s: %v", code, err)
			}
			return
		}
		if bare := strings.TrimSpace(strings.TrimPrefix(arguments, "\ufeff")); bare != "" &&
			(!json.Valid([]byte(bare)) || !utf8.ValidString(bare)) {
			t.Fatal("accepted invalid JSON")
		}
		got := struct {
			ID, Role           string
			Count, Rank, Limit int
		}{Role: "user", Rank: 1, Limit: 1}
		if err := json.Unmarshal([]byte(text), &got); err != nil {
			t.Fatal(err)
		}
		if memory.CheckName("id", got.ID) != nil || got.Role != "user" && got.Role != "assistant" ||
			got.Count < 0 || got.Rank < 1 || got.Rank > 5 || got.Limit < 1 || got.Limit > 50 {
			t.Fatalf("the tool received %s", text)
		}
	})
}
