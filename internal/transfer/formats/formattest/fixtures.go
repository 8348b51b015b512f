package formattest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

func At(second int) time.Time { return time.Unix(Epoch+int64(second), 0).UTC() }

// ZipOf returns an archive of alternating names and contents.
func ZipOf(t testing.TB, method uint16, entries ...string) string {
	t.Helper()
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for entry := range slices.Chunk(entries, 2) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: entry[0], Method: method})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := io.WriteString(w, entry[1]); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

// Epoch is 2025-01-01T00:00:00Z, which the fixtures' times count from.
const Epoch = 1735689600

func Array(records ...string) string { return "[" + strings.Join(records, ",") + "]" }

// GPTChat returns a ChatGPT conversation. An empty tip is no current_node.
func GPTChat(id, tip string, nodes ...string) string {
	return fmt.Sprintf(`{"id":%q,"title":%q,"create_time":%d,"current_node":%q,"mapping":{"root":{"message":null,`+
		`"parent":null},%s}}`,
		id, "About "+id, Epoch, tip, strings.Join(nodes, ","))
}

// GPTNode returns a node whose message has these members.
func GPTNode(id, parent, role, members string) string {
	return fmt.Sprintf(`%q:{"parent":%q,"message":{"author":{"role":%q},%s}}`, id, parent, role, members)
}

// GPTSays returns a node of plain text. A negative second is a null time.
func GPTSays(id, parent, role string, second int, text string) string {
	stamp := "null"
	if second >= 0 {
		stamp = fmt.Sprint(Epoch + second)
	}
	return GPTNode(id, parent, role, `"create_time":`+stamp+`,"content":{"content_type":"text","parts":["`+text+`"]}`)
}

// OneLiner returns a ChatGPT conversation of one message.
func OneLiner(id, text string) string { return GPTChat(id, "u", GPTSays("u", "root", "user", 1, text)) }

func ClaudeChat(id string, messages ...string) string {
	return fmt.Sprintf(`{"uuid":%q,"name":%q,"created_at":"2025-01-01T00:00:00Z","chat_messages":%s}`,
		id, "About "+id, Array(messages...))
}

// ClaudeSays returns a message with these other members.
func ClaudeSays(id, sender string, second int, members string) string {
	return fmt.Sprintf(`{"uuid":%q,"sender":%q,"created_at":"2025-01-01T00:00:%02d.000000Z",%s}`, id, sender, second,
		members)
}

const PNG = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
