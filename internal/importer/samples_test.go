package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
	"mycelium/internal/samples"
)

// tally is the part of a sample's expected result that an import reproduces.
type tally struct {
	Format        string   `json:"format"`
	Conversations int      `json:"conversations"`
	Unusable      int      `json:"unusable_conversations"`
	EmptyOrBad    int      `json:"empty_or_unusable_conversations"`
	User          int      `json:"user_messages"`
	Assistant     int      `json:"assistant_messages"`
	First         string   `json:"first_utc"`
	Last          string   `json:"last_utc"`
	Timeless      int      `json:"messages_without_time"`
	Attachments   []string `json:"attachment_texts"`
}

type expectation struct {
	tally
	Present string `json:"must_find"`
	Absent  string `json:"in_file_but_not_a_counted_message"`
	Each    []struct {
		Title string `json:"title"`
	} `json:"per_conversation"`
}

func TestSamples(t *testing.T) {
	dir := filepath.Join(samples.Dir(t), "formats")
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct {
		Files map[string]map[string]any `json:"files"`
	}
	if err := json.Unmarshal(data, &expected); err != nil || len(expected.Files) == 0 {
		t.Fatalf("no samples to check: %v", err)
	}
	for name, entry := range expected.Files {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(dir, name)
			if entry["format"] == claudeCode {
				mustRead(t, path)
				return
			}
			if f := entry["format"]; f != "chatgpt" && f != "claude-ai" || entry["conversations"] == nil {
				refused(t, path, "Accepted: ")
				return
			}
			var want expectation
			if err := json.Unmarshal([]byte(encode(t, entry)), &want); err != nil {
				t.Fatal(err)
			}
			got := mustRead(t, path)
			if len(want.Attachments) == 0 {
				want.Attachments = nil
			}
			if diff := cmp.Diff(want.tally, got.tally()); diff != "" {
				t.Error(diff)
			}
			text := strings.Join(got.texts(), "\n")
			if !strings.Contains(text, want.Present) {
				t.Errorf("%q is missing", want.Present)
			}
			if want.Absent != "" && strings.Contains(text, want.Absent) {
				t.Errorf("%q was imported", want.Absent)
			}
			if strings.ContainsAny(text, "\ue200\ue201\ue202\ue203\ue204\ue205\ue206") {
				t.Error("citation marks were imported")
			}
			for _, c := range want.Each {
				if !slices.ContainsFunc(got.messages, func(m memory.Message) bool { return m.Title == c.Title }) {
					t.Errorf("no conversation is titled %q", c.Title)
				}
			}
		})
	}
}

func (c *collector) tally() tally {
	file := c.report.Files[0]
	sum := tally{Format: file.Format, Conversations: file.Conversations, Unusable: file.Skipped}
	if file.Format == "claude-ai" {
		sum.Unusable, sum.EmptyOrBad = 0, file.Skipped+file.Empty
	}
	var times []string
	for _, m := range c.messages {
		if m.Role == memory.RoleUser {
			sum.User++
		} else {
			sum.Assistant++
		}
		if strings.Contains(m.Metadata, "timeBorrowed") {
			sum.Timeless++
		} else {
			times = append(times, m.Time.Format(time.RFC3339))
		}
	}
	sum.First, sum.Last = slices.Min(times), slices.Max(times)
	for _, d := range c.documents {
		sum.Attachments = append(sum.Attachments, d.Content)
	}
	return sum
}
