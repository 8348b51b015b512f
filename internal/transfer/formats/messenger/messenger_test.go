package messenger_test

import (
	"archive/zip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/messenger"
	"mycelium/internal/transfer/importer"
	"mycelium/test/samples"
)

const pair = `{"participants":[{"name":"Zo\u00c3\u00ab"},{"name":"Ana Reis"}],"messages":[
{"sender_name":"Ana Reis","timestamp_ms":1735689607000,"content":"ok"},
{"sender_name":"Ana Reis","timestamp_ms":1735689607000,"content":"ok"},
{"sender_name":"Ana Reis","timestamp_ms":1735689606000,"content":"gone","is_unsent":true},
{"sender_name":"Ana Reis","timestamp_ms":1735689605000,"share":{"share_text":"not hers"}},
{"sender_name":"Ana Reis","timestamp_ms":1735689604000,"content":"Anruf beendet","call_duration":0},
{"sender_name":"Ana Reis","timestamp_ms":1735689603000,"content":"Reacted \u00e2\u009d\u00a4 to your message "},
{"sender_name":"Ana Reis","timestamp_ms":1735689602000,"content":"d\u00e9j\u00e0 vu"},
{"sender_name":"Zo\u00c3\u00ab","timestamp_ms":1735689601000,"content":"caf\u00c3\u00a9?"}],
"title":"Zo\u00c3\u00ab","thread_path":"inbox/zoe_101"}`

func TestThread(t *testing.T) {
	got := ReadText(t, pair)
	got.WantTranscript(t, "other (Zoë): café?", "user (Ana Reis): déjà vu", "user (Ana Reis): ok",
		"user (Ana Reis): ok")
	got.WantCounted(t, map[string]int{"notices": 2, "unsent messages": 1, "messages without text": 1})
	if m := got.Messages[0]; m.Title != "Zoë" || m.Source != "messenger" || !m.Time.Equal(At(1)) {
		t.Errorf("got %+v", m)
	}
	renamed := strings.NewReplacer(`Zo\u00c3\u00ab`, "Zed", "inbox/zoe", "archived_threads/zed").Replace(pair)
	again := ReadText(t, renamed)
	if again.WantSameIDs(t, got); again.Messages[0].Conversation != got.Messages[0].Conversation {
		t.Error("a renamed chat is another conversation")
	}
}

func TestRequestsAreFromOutside(t *testing.T) {
	got := ReadText(t, strings.Replace(pair, "inbox/", "message_requests/", 1))
	if !got.Messages[0].Outside || got.Messages[1].Outside || ReadText(t, pair).Messages[0].Outside {
		t.Errorf("got %+v", got.Messages)
	}
}

func group(texts ...string) string {
	var messages []string
	for i, text := range texts {
		messages = append(messages, fmt.Sprintf(`{"sender_name":"Ana Reis","timestamp_ms":%d,"content":%q}`,
			At(i).UnixMilli(), text))
	}
	return `{"participants":[{"name":"Bo"},{"name":"Cy"},{"name":"Ana Reis"}],"title":"Potters","messages":` +
		Array(messages...) + `}`
}

func TestOwnerOfAGroup(t *testing.T) {
	ReadText(t, group("hi")).WantTranscript(t, "other (Ana Reis): hi")
	ReadWith(t, importer.Options{Me: "ana reis"}, Write(t, t.TempDir(), "a", group("hi"))).
		WantTranscript(t, "user (Ana Reis): hi")
	const chat = "your_instagram_activity/messages/inbox/potters_5/"
	got := ReadText(t, ZipOf(t, zip.Deflate, chat+"message_1.json", group("hi"), chat+"message_2.json", group("ho"),
		"personal_information/personal_information/personal_information.json",
		`{"profile_user":[{"string_map_data":{"Name":{"value":"Ana Reis"}}}]}`))
	got.WantTranscript(t, "user (Ana Reis): hi", "user (Ana Reis): ho")
	if got.Messages[0].Source != "instagram" || got.Report.Total().Conversations != 1 {
		t.Errorf("got %+v, %+v", got.Messages, got.Report)
	}
}

func TestOwnerIsInEveryChat(t *testing.T) {
	const first, second = "messages/inbox/potters_5/message_1.json", "messages/archived_threads/zoe_101/message_1.json"
	dir := t.TempDir()
	Write(t, dir, second, pair)
	MustRead(t, Write(t, dir, first, group("hi"))).WantTranscript(t, "user (Ana Reis): hi")
	if got := ReadText(t, ZipOf(t, zip.Deflate, first, group("hi"), second, pair)); got.Messages[0].Role != "user" {
		t.Errorf("got %+v", got.Messages[0])
	}
	// Two groups of the same people do not show who the owner is.
	ReadText(t, ZipOf(t, zip.Deflate, first, group("hi"), second, group("ho"))).
		WantTranscript(t, "other (Ana Reis): hi", "other (Ana Reis): ho")
}

func TestNoticesAreNotSpeech(t *testing.T) {
	speech := []string{
		"Bo left the group.", "I liked a message", "You sent a photo yesterday.", "she reacted badly to your message",
		"You missed a call", "Ana created a poll and nobody voted",
	}
	ReadText(t, group(append([]string{
		"Liked a message", "Ana liked a message", "You sent an attachment.", "Ana Reis left the group.",
		"Ana reacted 😂 to your message", `Ana voted for "Friday" in the poll.`, "Ana created a poll: When?",
		"You missed a video chat with Bo.", "The video chat ended.", "Ana added Bo to the group.",
		"Hat mit 👍 auf deine Nachricht reagiert.",
	}, speech...)...)).WantTexts(t, speech...)
}

const encrypted = `{"participants":["Ana Reis","Bo"],"threadName":"Bo_3","messages":[
{"senderName":"Bo","text":"Ã© is how it looks","timestamp":1735689601000,"type":"text","isUnsent":false},
{"senderName":"Ana Reis","text":"é","timestamp":1735689602000,"type":"text","media":[{"uri":"./media/a.jpeg"}]},
{"senderName":"Bo","text":"User unsent a message","timestamp":1735689603000,"type":"placeholder","isUnsent":true}]}`

func TestEncryptedChat(t *testing.T) {
	got := ReadText(t, encrypted)
	got.WantTranscript(t, "other (Bo): Ã© is how it looks", "user (Ana Reis): é")
	ReadText(t, strings.Replace(encrypted, "Bo_3", "Bo_4", 1)).WantSameIDs(t, got)
}

func TestSamples(t *testing.T) {
	read := func(path string) *Result { return MustRead(t, filepath.Join(samples.Dir(t), filepath.FromSlash(path))) }
	read("more-formats/messenger").WantTranscript(t,
		"user (Test User): Hello", "other (Alice Example): café time?", "user (Test User): See you soon")
	read("reports/messenger").WantTranscript(t,
		"other (Łucja Żerań): Jutro piekę chleb z żurawiną 🍞", "user (Tobin Marsh): I’ll bring the crème fraîche")
	got := read("more-formats/instagram")
	got.WantTranscript(t, "other (Jane Doe): Hello John!", "other (John Doe): Hello Jane!")
	if got.Messages[0].Source != "instagram" {
		t.Errorf("got %+v", got.Messages[0])
	}
}

func FuzzMessenger(f *testing.F) { Fuzz(f, messenger.Formats[0], pair, encrypted) }
