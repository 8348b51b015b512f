package imports

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mycelium/test/harness"
	"mycelium/test/samples"
)

// reportedCase rebuilds a fault that was reported against a similar tool.
type reportedCase struct {
	Name, Folder string
	Steps        []step
	Expect       []outcome
}

type step struct {
	Import, Move, To, Forget, Call string
	Flags                          []string
	MarkSensitive                  string `json:"mark_sensitive"`
	Arguments                      args
}

type outcome struct {
	Messages, Documents, Conversations, Times *int
	Stored, Absent, Role, Author              string
	Sensitive                                 *bool
	Search, Finds, Not                        string
	Health, Day                               string
	Equals                                    *float64
	AtLeast                                   float64 `json:"at_least"`
	AtMost                                    float64 `json:"at_most"`
}

func TestReportedFaults(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(samples.Dir(t), "reports")
	for _, c := range harness.Decode[[]reportedCase](t, harness.ReadFile(t, dir, "cases.json")) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			home, folder := harness.NewHome(t), t.TempDir()
			harness.Check(t, os.CopyFS(folder, os.DirFS(filepath.Join(dir, c.Folder))))
			for _, s := range c.Steps {
				s.run(t, home, folder)
			}
			vault := exportOf(t, home)
			for _, want := range c.Expect {
				want.check(t, home, vault)
			}
		})
	}
}

func (s step) run(t *testing.T, home *harness.Home, folder string) {
	only := func(text string) args {
		found := exportOf(t, home).holding(text, "")
		if len(found) != 1 {
			t.Fatalf("%d items hold %q", len(found), text)
		}
		if found[0].Path != "" {
			return args{"type": "document", "id": found[0].Path}
		}
		return args{"type": "message", "id": found[0].ID}
	}
	switch {
	case s.Import != "":
		for range 2 {
			imported(home, append(s.Flags, filepath.Join(folder, s.Import))...)
		}
	case s.Move != "":
		to := filepath.Join(folder, s.To)
		harness.Check(t, os.MkdirAll(filepath.Dir(to), 0o700))
		harness.Check(t, os.Rename(filepath.Join(folder, s.Move), to))
	case s.Forget != "":
		home.Stdio().Call("forget", only(s.Forget))
	case s.MarkSensitive != "":
		item := only(s.MarkSensitive)
		item["sensitive"] = true
		home.Stdio().Call("mark", item)
	case s.Call != "":
		home.Stdio().Call(s.Call, s.Arguments)
	default:
		t.Fatalf("unknown step %+v", s)
	}
}

func (o outcome) check(t *testing.T, home *harness.Home, vault exported) {
	switch {
	case o.Messages != nil:
		equal(t, "messages", len(vault.messages), *o.Messages)
	case o.Documents != nil:
		equal(t, "documents", len(vault.documents), *o.Documents)
	case o.Conversations != nil:
		ids := map[string]bool{}
		for _, m := range vault.messages {
			ids[m.ConversationID] = true
		}
		equal(t, "conversations", len(ids), *o.Conversations)
	case o.Absent != "":
		equal(t, "items that hold "+o.Absent, len(vault.holding(o.Absent, o.Role)), 0)
	case o.Stored != "":
		found, times := vault.holding(o.Stored, ""), 1
		if o.Times != nil {
			times = *o.Times
		}
		equal(t, "items that hold "+o.Stored, len(found), times)
		for _, item := range found {
			if o.Role != "" && item.Role != o.Role || o.Author != "" && item.Author != o.Author ||
				o.Sensitive != nil && item.Sensitive != *o.Sensitive {
				t.Errorf("got %+v, want %+v", item, o)
			}
		}
	case o.Search != "":
		reply := home.Stdio().Call("searchMindscape", args{"query": o.Search, "mode": "keyword"})
		if has(t, reply, o.Finds); o.Not != "" {
			harness.Lacks(t, reply, o.Not)
		}
	case o.Health != "":
		if o.Equals != nil {
			o.AtLeast, o.AtMost = *o.Equals, *o.Equals
		}
		if got := vault.figure(t, o.Day, o.Health); got < o.AtLeast || got > o.AtMost {
			t.Errorf("%s: got %v, want %v to %v", o.Health, got, o.AtLeast, o.AtMost)
		}
	default:
		t.Fatalf("unknown expectation %+v", o)
	}
}

// exportedItem is a message or a document, as the export command writes it.
type exportedItem struct {
	ID, Role, Author, ConversationID, Content, Path, File string
	Sensitive                                             bool
}

type exported struct {
	dir                 string
	messages, documents []exportedItem
}

func exportOf(t *testing.T, home *harness.Home) exported {
	e := exported{dir: filepath.Join(t.TempDir(), "export")}
	home.Must("export", e.dir)
	for line := range strings.Lines(harness.ReadFile(t, e.dir, "messages.jsonl")) {
		e.messages = append(e.messages, harness.Decode[exportedItem](t, line))
	}
	for line := range strings.Lines(harness.ReadFile(t, e.dir, "documents.jsonl")) {
		d := harness.Decode[exportedItem](t, line)
		d.Content = harness.ReadFile(t, e.dir, d.File)
		e.documents = append(e.documents, d)
	}
	return e
}

// holding returns the items that hold text and, if it is given, have this role.
func (e exported) holding(text, role string) []exportedItem {
	return slices.DeleteFunc(slices.Concat(e.messages, e.documents), func(item exportedItem) bool {
		return !strings.Contains(item.Content, text) || role != "" && item.Role != role
	})
}

func (e exported) figure(t *testing.T, day, metric string) float64 {
	rows, err := csv.NewReader(strings.NewReader(harness.ReadFile(t, e.dir, "health.csv"))).ReadAll()
	harness.Check(t, err)
	for _, row := range rows {
		if column := slices.Index(rows[0], metric); column > 0 && row[0] == day {
			value, err := strconv.ParseFloat(row[column], 64)
			harness.Check(t, err)
			return value
		}
	}
	t.Fatalf("the export has no %s for %s", metric, day)
	return 0
}
