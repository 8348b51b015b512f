package tool

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

type messageFields struct {
	Content      string `arg:"content"`
	Author       string `arg:"author"`
	Source       string `arg:"source"`
	Conversation string `arg:"conversationId"`
	ID           string `arg:"id"`
	Timestamp    string `arg:"timestamp"`
	Sensitive    bool   `arg:"sensitive"`
}

type publishFields struct {
	Path       string `arg:"path"`
	Slug       string `arg:"slug"`
	Visibility string `arg:"visibility" enum:"public,link,private"`
	Expires    string `arg:"expires"`
}

type importFields struct {
	Messages []struct {
		Skippable
		messageFields
	} `arg:"messages"`
}

type taskFields struct {
	Content  string `arg:"content"`
	Deadline string `arg:"deadline"`
}

type factFields struct {
	Sources []string `arg:"sources"`
}

func write[A any](arguments string) error {
	_, err := New(Spec{}, func(context.Context, A) (string, error) { return "", nil }).
		run(context.Background(), []byte(arguments))
	return err
}

func TestWritesRefuseMisnamedArguments(t *testing.T) {
	publish, capture, batch, task := write[publishFields], write[messageFields], write[importFields], write[taskFields]
	for _, c := range []struct {
		call            func(string) error
		arguments, want string
	}{
		{publish, `{"public":false}`, "use visibility (one of: public, link, private)"},
		{publish, `{"isPublic":false}`, "use visibility"},
		{publish, `{"private":true,"visibility":"public"}`, "use visibility"},
		{publish, `{"visiblity":"link"}`, "use visibility"},
		{publish, `{"VISIBILITY":"link"}`, "use visibility"},
		{publish, `{"link_only":true}`, "use visibility"},
		{publish, `{"expiresAt":"2030-01-01"}`, "use expires"},
		{publish, `{"expiry_date":"2030-01-01"}`, "use expires"},
		{publish, `{"expiresInDays":3}`, "use expires"},
		{publish, `{"ttl":60}`, "use expires"},
		{publish, `{"password":"x"}`, "cannot do"},
		{publish, `{"revision":1}`, "cannot do"},
		{write[factFields], `{"ref":"[message:m]"}`, "use sources"},
		{capture, `{"isSensitive":true}`, "use sensitive"},
		{capture, `{"options":{"sensitive":true}}`, "use sensitive beside"},
		{capture, `{"senstive":true}`, "use sensitive"},
		{capture, `{"confidential":true}`, "use sensitive"},
		{capture, `{"conversation_id":"c"}`, "use conversationId"},
		{capture, `{"createdAt":"2020-01-01"}`, "use timestamp"},
		{capture, `{"message_id":"m"}`, "use id"},
		{batch, `{"messages":[{"content":"a"},{"content":"b","is_sensitive":true}]}`, "use sensitive"},
		{batch, `{"messages":"[{\"content\":\"b\",\"is_sensitive\":true}]"}`, "use sensitive"},
		{batch, `{"messages":[],"sensitive":true}`, "use sensitive in each item of messages"},
		{task, `{"dueDate":"2030-01-01"}`, "use deadline"},
		{task, `{"sensitive":true}`, "cannot do"},
		{task, `{"dry_run":true}`, "cannot do"},
	} {
		if err := c.call(c.arguments); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", c.arguments, err, c.want)
		}
	}
}

func TestWritesDropClientsOwnKeys(t *testing.T) {
	const extra = `{"toolCallId":"1","tool_name":"t","sessionId":"s","action":"a","chatInput":"c","_meta":{},"context":"c",
		"requestId":1,"idempotencyKey":"k","explanation":"e","reason":"r","wait_for_previous":true,"user":"u",
		"isSensitive":null,"dryRun":false}`
	for _, call := range []func(string) error{write[publishFields], write[messageFields], write[importFields]} {
		if err := call(extra); err != nil {
			t.Error(err)
		}
	}
	if err := write[messageFields](`{"created_at":"2020","timestamp":"2020-01-01"}`); err != nil {
		t.Errorf("a synonym beside the real argument: %v", err)
	}
	if _, err := decode[publishFields](`{"visiblity":"link"}`); err != nil {
		t.Errorf("a read: %v", err)
	}
}

func TestUnknownKeysAreBounded(t *testing.T) {
	var keys []string
	for i := range maxUnknownKeys + 1 {
		keys = append(keys, fmt.Sprintf(`"q%d":1`, i))
	}
	if err := write[taskFields]("{" + strings.Join(keys, ",") + "}"); err == nil {
		t.Error("accepted")
	}
}
