package mindscape

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
	"mycelium/test/mindscape/planted"
)

// tryRename renames the territory that a name resolves to.
func (h home) tryRename(viewer memory.Viewer, territory, name string) error {
	h.T.Helper()
	id, _ := strconv.Atoi(idsIn(h.call("mindscape", args{"view": "territory", "territory": territory}))[0])
	key, _ := keys.Parse(harness.Key)
	v, err := vault.Open(h.T.Context(), filepath.Join(h.Data, "mycelium.db"),
		vault.Options{Keys: sealedfs.Keys{Master: key, System: key.System()}})
	harness.Check(h.T, err)
	defer func() { harness.Check(h.T, v.Close()) }()
	_, err = (&service.Service{Vault: v}).RenameTopic(memory.WithViewer(h.T.Context(), viewer),
		service.RenameTopicArgs{Level: "territory", ID: id, Name: name})
	return err
}

func (h home) rename(territory, name string) {
	h.T.Helper()
	harness.Check(h.T, h.tryRename(memory.Owner, territory, name))
}

// withTitle is [withSecret], with the eight messages of its last topic in a titled conversation.
func withTitle(title string) []planted.Message {
	messages := withSecret()
	trip := messages[len(messages)-8:]
	for i := range trip {
		trip[i].Conversation = "trip"
	}
	trip[0].Title = title
	return messages
}

func TestVagueWordsNameNothing(t *testing.T) {
	t.Parallel()
	messages := withSecret()
	for i := range 8 {
		messages[len(messages)-1-i].Content = "I updated my belief, with your support" +
			[]string{", on the sourdough starter", ", on rye flour"}[i%2]
	}
	expect(t, mapped(t, messages).territories(), "**sourdough starter, rye flour**")
}

func TestATitleNamesItsTopicUntilItIsWithdrawn(t *testing.T) {
	for name, withdraw := range map[string]func(home, []planted.Message){
		"the conversation is marked": func(h home, _ []planted.Message) {
			h.call("mark", args{"type": "conversation", "id": "trip", "sensitive": true})
		},
		"the conversation is forgotten": func(h home, _ []planted.Message) {
			h.call("forget", args{"type": "conversation", "id": "trip"})
		},
		"one of its messages is marked": func(h home, messages []planted.Message) {
			h.call("mark", args{"type": "message", "id": messages[len(messages)-1].ID, "sensitive": true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			messages := withTitle("Island honeymoon")
			h := mapped(t, messages)
			expect(t, h.territories(), "**island honeymoon")
			withdraw(h, messages)
			expect(t, h.everything(), "!honeymoon")
			h.Must("enrich")
			expect(t, h.everything(), "!honeymoon")
		})
	}
}

func TestAGivenNameLastsAsLongAsItsTopic(t *testing.T) {
	t.Parallel()
	const name, shown = "Our Crossing", "**Our Crossing** (territory"
	messages := withTitle("")
	h := mapped(t, messages)
	h.rename("ferry", "a first try")
	h.rename("first try", "  Our\nCrossing ")
	expect(t, h.territories(), shown)
	expect(t, h.call("searchMindscape", args{"scope": "territories", "query": "crossing"}), shown)

	others := planted.New(2, 16, 10, 10).History(100, monday, now)
	for i := range others {
		others[i].ID += "new"
	}
	h.add(others)
	expect(t, h.call("mindscape", args{"view": "territory", "territory": name}), "ferry", "The owner gave it this name")

	export, backup := filepath.Join(t.TempDir(), "export"), filepath.Join(t.TempDir(), "backup.db")
	h.Must("export", export)
	h.Must("backup", backup)
	imported, restored := harness.NewHome(t), harness.NewHome(t)
	imported.Must("import", export)
	imported.Must("enrich") // by words, as an export holds no vectors
	restored.Must("restore", backup)
	for _, other := range []*harness.Home{imported, restored} {
		expect(t, other.Stdio().Call("mindscape", args{"view": "territory", "territory": name}), "harbour")
	}

	h.call("mark", args{"type": "conversation", "id": "trip", "sensitive": true})
	expect(t, h.everything(), "!"+name)
	h.call("mark", args{"type": "conversation", "id": "trip", "sensitive": false})
	expect(t, h.territories(), shown)
	h.call("forget", args{"type": "conversation", "id": "trip"})
	if expect(t, h.everything(), "!"+name); h.pagesWith(name)+h.pagesWith("first try") > 0 {
		t.Error("the vault still holds a name")
	}
	h.Must("check")
}

func TestAGivenNameGoesWithTheWordsThatItHolds(t *testing.T) {
	for _, tool := range []string{"forget", "mark"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			messages := withSecret()
			h := mapped(t, messages)
			h.rename("ferry", "Off to "+secret)
			for _, m := range messages[len(messages)-3:] {
				expect(t, h.territories(), "Off to")
				h.withdraw(tool, m)
			}
			if expect(t, h.everything(), "!"+secret); tool == "forget" && h.pagesWith(secret) > 0 {
				t.Error("the vault still holds the word")
			}
		})
	}
}

func TestRenamingRefusesAndUndoes(t *testing.T) {
	t.Parallel()
	h := mapped(t, withSecret())
	before := h.territories()
	if err := h.tryRename(memory.Assistant, "ferry", "Mine"); memory.CodeOf(err) != memory.Forbidden {
		t.Error("an assistant:", err)
	}
	for _, name := range []string{strings.Repeat("x", memory.MaxTopicName+1), "a\x00b"} {
		if err := h.tryRename(memory.Owner, "ferry", name); memory.CodeOf(err) != memory.Invalid {
			t.Errorf("%q: %v", name, err)
		}
	}
	h.rename("ferry", "Mine")
	if h.rename("Mine", ""); h.territories() != before {
		t.Error(h.territories())
	}
}

func TestAClientWithNothingSensitiveCountsNoneOfIt(t *testing.T) {
	t.Parallel()
	messages := withTitle("")
	for i := range 8 {
		messages[len(messages)-1-i].Time = monday.AddDate(0, 0, -40)
	}
	h := mapped(t, messages)
	id := idsIn(h.call("mindscape", args{"view": "territory", "territory": "ferry"}))[0]
	h.Must("clients", "set", "--new", "limited", "--sensitive=false")
	limited := home{h.Home, h.With("MYCELIUM_CLIENT=limited").Stdio()}
	all, open := "from "+strconv.Itoa(len(messages))+" messages", "from "+strconv.Itoa(len(messages)-8)+" messages"
	expect(t, limited.territories(), all)

	h.call("mark", args{"type": "conversation", "id": "trip", "sensitive": true})
	for range 2 {
		if expect(t, h.territories(), all); slices.Contains(idsIn(limited.territories()), id) {
			t.Error("a territory of sensitive messages is listed")
		}
		expect(t, limited.call("mindscape", args{"view": "time", "range": "all"}), open, "!omits")
		h.Must("enrich")
	}
	expect(t, limited.everything(), "!"+all, "!"+monday.AddDate(0, 0, -40).Format("2006-01-02"),
		"!no longer on the map")

	// What it writes must not take the hidden messages off the map.
	limited.call("forget", args{"type": "message", "id": messages[0].ID})
	expect(t, h.call("mindscape", args{"view": "territory", "territory": id}), "; 8 messages")
	h.call("mark", args{"type": "conversation", "id": "trip", "sensitive": false})
	expect(t, limited.call("mindscape", args{"view": "territory", "territory": id}), "; 8 messages")

	h.Must("clients", "set", "limited", "--except", "source:mail")
	expect(t, limited.everything(), "only a part of the vault", "!Mapped", "!"+planted.Word(0, 0))
}
