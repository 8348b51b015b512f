package sink

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
)

// chat writes a WhatsApp chat between Tom and a friend, whose name stands for "X".
func (r *rig) chat(friend string, more ...string) string {
	lines := append([]string{
		"01/02/2025, 09:12 - X: glaze evening?", "01/02/2025, 09:14 - Tom: with blue bowls",
		"01/02/2025, 09:15 - X: the code is 7741", "02/02/2025, 09:20 - X: see you there",
	}, more...)
	return r.write("WhatsApp Chat with "+friend+".txt", strings.ReplaceAll(strings.Join(lines, "\n"), "X:", friend+":"))
}

const kilnLine = "03/02/2025, 10:00 - X: kiln is mended"

func TestFlagsCorrectAndAreRemembered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.chat("Ilse")
	r.imports(file, "order=mdy", "tz=Asia/Tokyo", "me=Ilse")
	r.forget("7741")
	r.mark("blue bowls")
	r.holds("01-02 00:12 user: glaze evening?", "01-02 00:14 other: with blue bowls*",
		"02-02 00:20 user: see you there")

	r.same("without flags", r.imports(file).Messages, memory.Tally{Duplicate: 3, Forgotten: 1})
	r.same("the order", r.imports(file, "order=dmy").Messages, memory.Tally{Updated: 2, Duplicate: 1, Forgotten: 1})
	r.holds("02-01 00:12 user: glaze evening?", "02-01 00:14 other: with blue bowls*",
		"02-02 00:20 user: see you there")
	before := r.snapshot()
	zone, me := r.imports(file, "tz=Europe/Berlin"), r.imports(file, "me=tom")
	r.holds("02-01 08:12 other: glaze evening?", "02-01 08:14 user: with blue bowls*",
		"02-02 08:20 other: see you there")

	later := r.imports(r.chat("Ilse", kilnLine, "03/02/2025, 10:01 - Tom: good"))
	r.holds("02-01 08:12 other: glaze evening?", "02-01 08:14 user: with blue bowls*",
		"02-02 08:20 other: see you there",
		"02-03 09:00 other: kiln is mended", "02-03 09:01 user: good")
	for _, report := range []Report{zone, later, me} {
		r.undo(report)
	}
	r.same("after undoing the corrections", r.snapshot(), before)
}

func TestAMistypedNameCorrectsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.imports(r.chat("Ilse"), "order=dmy", "me=Tom")
	r.same("messages", r.imports(r.chat("Ilse"), "me=Tmo").Messages, memory.Tally{Duplicate: 4})
}

func TestRowsAreCorrected(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	rows := []string{"time,author,text", "01/02/2025 09:00,Ana,ok", "01/02/2025 10:00,Ana,ok",
		"01/02/2025 10:30,Bo,the code",
		"01/02/2025 10:40,Bo,wedge the clay", "01/07/2025 11:00,Ana,summer firing", "01/07/2025 11:05,Bo,bring shade"}
	r.imports(r.write("a.csv", rows...), "order=mdy")
	r.forget("the code")
	r.imports("a.csv", "order=dmy", "tz=Europe/Berlin", "me=Ana")
	r.imports(r.write("b.csv", append(rows, "02/07/2025 08:00,Ana,ok")...))
	r.holds("02-01 08:00 user: ok", "02-01 09:00 user: ok", "02-01 09:40 other: wedge the clay",
		"07-01 09:00 user: summer firing", "07-01 09:05 other: bring shade", "07-02 06:00 user: ok")

	r.forgetAll(vault.Selection{Source: "import"})
	r.same("all forgotten", r.imports("a.csv", "order=mdy", "tz=Asia/Tokyo").Messages, memory.Tally{Forgotten: 6})
}

func TestRowsThatOnlyRecurAreNew(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.imports(r.write("a.csv", "time,text", "2025-02-01 09:00,water the ferns"))
	r.same("an hour on",
		r.imports(r.write("b.csv", "time,text", "2025-02-01 10:00,water the ferns")).Messages, memory.Tally{New: 1})
}

func TestARenamedContact(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		forget func(*rig)
		want   memory.Tally
	}{
		"nothing": {func(*rig) {}, memory.Tally{New: 1, Updated: 1, Duplicate: 3}},
		"one message": {func(r *rig) { r.forget("7741") }, memory.Tally{
			New: 1, Updated: 1, Duplicate: 2, Forgotten: 1,
		}},
		"her messages": {func(r *rig) { r.forgetAll(vault.Selection{Author: "Ilse"}) },
			memory.Tally{New: 1, Duplicate: 1, Forgotten: 3}},
		"all messages": {func(r *rig) { r.forgetAll(vault.Selection{Source: "whatsapp"}) },
			memory.Tally{New: 1, Forgotten: 4}},
		"the conversation": {func(r *rig) { r.forgetAll(vault.Selection{Conversation: r.conversations()[0].ID}) },
			memory.Tally{Forgotten: 5}},
	} {
		t.Run("forgetting "+name, func(t *testing.T) {
			r := newRig(t)
			r.imports(r.chat("Ilse"), "order=dmy")
			c.forget(r)
			file := r.chat("Potter", kilnLine)
			r.same("renamed", r.imports(file, "order=dmy").Messages, c.want)
			r.same("again", r.imports(file, "order=dmy").Messages,
				memory.Tally{Duplicate: 5 - c.want.Forgotten, Forgotten: c.want.Forgotten})
			r.same("conversations", len(r.conversations()), min(1, c.want.New))
		})
	}
}

func TestChatsThatShareAGreetingStayApart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	greeting := func(friend, own string) string {
		return r.write("WhatsApp Chat with "+friend+".txt", "20/12/2024, 10:00 - "+friend+": "+own,
			"21/12/2024, 10:00 - Tom: "+own+"?",
			"31/12/2024, 23:59 - Tom: Happy new year", "31/12/2024, 23:59 - "+friend+": Thanks",
			"14/01/2025, 10:00 - "+friend+": "+own+" again")
	}
	r.imports(greeting("Ilse", "bowls"))
	r.forget("Thanks")
	r.same("new", r.imports(greeting("Oren", "ladder")).Messages.Forgotten, 0)
	r.same("conversations", len(r.conversations()), 2)
}

func TestTheSourceRenamesAndSupersedes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	at := time.Date(2025, 2, 1, 9, 0, 0, 0, time.UTC)
	export := func(title, metadata string, turns int) Report {
		report, err := From(r.Context(), r.vault, memory.ViaCommand, nil, Options{},
			func(s importer.Sink, _ importer.Options) (_ importer.Report, err error) {
				for i := 0; i < turns && err == nil; i++ {
					err = s.Message(memory.Message{
						ID: fmt.Sprint("m", i), Role: memory.RoleUser, Source: "chatgpt", Conversation: "c",
						Title: title,
						Time:  at.Add(time.Duration(i) * time.Hour), Content: fmt.Sprint("turn ", i),
						Metadata: metadata,
					})
					title, metadata = "", ""
				}
				return importer.Report{}, err
			})
		r.ok(err)
		return report
	}
	state := func() string {
		return fmt.Sprint(r.conversations()[0].Title, " ", r.records()[0].(*memory.Message).Superseded())
	}
	export("Draft", "", 1)
	renamed := export("Lisbon", `{"superseded":true}`, 2)
	r.same("a later export", state(), "Lisbon true")
	older := export("Draft", "", 1)
	r.same("an older export", state(), "Lisbon true")
	r.undo(renamed)
	r.undo(older)
	r.same("undone", state(), "Draft false")
}

func TestALiveTurnIsStoredOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const long = "the bisque firing needs a slow climb to nine hundred degrees"
	at := time.Date(2025, 2, 1, 9, 1, 0, 0, time.UTC)
	r.change(func(w *vault.Writer) (err error) {
		for _, text := range []string{"yes", long, "my pin is 7741"} {
			_, err = w.AddMessages([]memory.Message{
				{ID: memory.NewID(), Role: memory.RoleUser, Source: "mcp", Time: at, Content: text, Captured: true},
			})
		}
		return err
	})
	r.forget("7741")
	file := r.write("a.csv", "time,role,text", "2025-02-01 07:00,user,"+long, "2025-02-01 09:00,user,yes",
		"2025-02-01 09:00,user,my pin is 7741", "2025-02-01 09:02,user,yes", "2025-02-01 09:03,assistant,yes")
	first := r.imports(file)
	r.same("first", first.Messages, memory.Tally{New: 2, Duplicate: 2, Forgotten: 1})
	second := r.imports(file)
	r.same("again", second.Messages, memory.Tally{Duplicate: 4, Forgotten: 1})
	r.undo(first)
	r.undo(second)
	r.holds("02-01 09:01 user: "+long, "02-01 09:01 user: yes")
}

func TestALiveTurnGoesWithTheConversationThatItCameAgainIn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.change(func(w *vault.Writer) (err error) {
		for _, text := range []string{"my pin is 7741", "unrelated"} {
			_, err = w.AddMessages([]memory.Message{{
				ID: memory.NewID(), Role: memory.RoleUser, Source: "mcp", Content: text, Captured: true,
				Time: time.Date(2025, 2, 1, 9, 1, 0, 0, time.UTC),
			}})
		}
		return err
	})
	file := r.write("conversations.json", `[{"uuid":"a","created_at":"2025-02-01T09:00:00Z","chat_messages":[
		{"uuid":"1","sender":"human","text":"my pin is 7741"},{"uuid":"2","sender":"assistant","text":"noted"}]}]`)
	r.imports(file)
	r.markAll(vault.Selection{Conversation: "a"})
	r.holds("02-01 09:00 assistant: noted*", "02-01 09:01 user: my pin is 7741*", "02-01 09:01 user: unrelated")
	r.forgetAll(vault.Selection{Conversation: "a"})
	r.imports(file)
	r.holds("02-01 09:01 user: unrelated")
}

func TestWhatWasReadAsGenericRowsIsReadAgain(t *testing.T) {
	t.Parallel()
	const long = "120000000000000010"
	for name, c := range map[string]struct{ open, record, end, role string }{
		"messenger": {
			`{"participants":[{"name":"Zo\u00c3\u00ab"}],"title":"Kiln","thread_path":"inbox/zoe_1","messages":[`,
			`{"sender_name":"Zo\u00c3\u00ab","timestamp_ms":1738400N00000,"content":"TEXT"}`, "]}", "other",
		},
		"slack": {"[", `{"type":"message","user":"U1","ts":"1738400N00.000200","text":"TEXT"}`, "]", "other"},
		"discord": {
			`{"guild":{"id":"0"},"channel":{"id":"7","name":"Kiln"},"messages":[`,
			`{"id":"` + long + `N","timestamp":"2025-02-01T09:0N:00Z","content":"TEXT","author":{"name":"zoe"}}`,
			"]}", "other",
		},
		"open-webui": {
			`{"title":"Kiln","models":["m"],"messages":[`,
			`{"id":"` + long + `N","role":"assistant","timestamp":1738400N00,"content":"TEXT"}`, "]}", "assistant",
		},
		"gemini-cli": {
			`{"sessionId":"s","projectHash":"p","messages":[`,
			`{"id":"gN","timestamp":"2025-02-01T09:0N:00Z","type":"gemini","content":"TEXT"}`, "]}", "assistant",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			var records []string
			for i, text := range []string{"glaze evening", "the code is 7741", "blue bowls", "kiln is mended"} {
				records = append(records, strings.NewReplacer("N", fmt.Sprint(i), "TEXT", text).Replace(c.record))
			}
			// Without what tells the product, the file is read as release 0.1.0 read it.
			plain := regexp.MustCompile(`"type":"\w+",`).ReplaceAllString(strings.Join(records[:3], "\n"), "")
			r.same("as rows", r.imports(r.write("rows.jsonl", plain)).Files[0].Format, "jsonl")
			r.forget("7741")
			r.mark("bowls")
			before := r.snapshot()

			file := r.write("chat/2025-02-01.json", c.open, strings.Join(records, ","), c.end)
			first := r.imports(file)
			r.same("first", first.Messages, memory.Tally{New: 1, Updated: 2, Forgotten: 1})
			second := r.imports(file)
			r.same("again", second.Messages, memory.Tally{Duplicate: 3, Forgotten: 1})
			r.same("conversation", r.conversations()[0].Messages, 3)
			for _, record := range r.records() {
				if m, ok := record.(*memory.Message); ok {
					r.same(m.Content, []any{m.Source, m.Role, m.Sensitive},
						[]any{name, c.role, m.Content == "blue bowls"})
				}
			}
			r.undo(first)
			r.undo(second)
			r.same("undone", r.snapshot(), before)
		})
	}
}
