package discord_test

import (
	"archive/zip"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/transfer/formats/discord"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/importer"
	"mycelium/test/samples"
)

const (
	exported = `{"guild":{"id":"9","name":"Potters"},"channel":{"id":"7","name":"kiln"},"messages":[
{"id":"1324000000000000001","type":"Default","timestamp":"2025-01-01T01:00:01.25+01:00","content":"hot <:fire:12>",
 "author":{"id":"1","name":"ana","nickname":"Ana R"}},
{"id":"2","type":"ChannelPinnedMessage","timestamp":"2025-01-01T00:00:02Z","content":"Pinned a message.",
 "author":{"id":"1","name":"ana"}},
{"id":"3","type":"46","timestamp":"2025-01-01T00:00:03Z","content":"Poll closed","author":{"id":"1","name":"ana"}},
{"id":"4","type":"Reply","timestamp":"2025-01-01T00:00:04Z","content":"<@!1> yes","author":{"id":"2","name":"bo"},
 "mentions":[{"id":"1","name":"ana"}],"embeds":[{"description":"a preview"}]},
{"id":"5","type":"Default","timestamp":"2025-01-01T00:00:05Z","content":"beep","author":{"name":"ana","isBot":true}},
{"id":"6","type":"Default","timestamp":"2025-01-01T00:00:06Z","content":"","author":{"id":"1","name":"ana"},
 "forwardedMessage":{"content":"not hers"}}]}`
	sentJSON = `[{"ID":1324000000000000002,"Timestamp":"2025-01-01 00:00:01","Contents":"two\nlines","Attachments":""},
{"ID":1324000000000000001,"Timestamp":"2025-01-01 00:00:01","Contents":"hot <:fire:12>",
 "Attachments":"https://cdn.example.com/1/pot.png?ex=1"},
{"ID":3,"Timestamp":"2025-01-01 00:00:00","Contents":"","Attachments":"https://cdn.example.com/a.png"}]`
	sentCSV = "ID,Timestamp,Contents,Attachments\n" +
		"1324000000000000002,2025-01-01 00:00:01.500000+00:00,\"two\nlines\",\n" +
		"1324000000000000001,2025-01-01 00:00:01.250000+00:00,hot <:fire:12>,\n"
)

func TestExporter(t *testing.T) {
	got := ReadWith(t, importer.Options{Me: "ana"}, Write(t, t.TempDir(), "a.json", exported))
	got.WantTranscript(t, "user (Ana R): hot :fire:", "other (bo): @ana yes", "other (ana): beep")
	got.WantCounted(t, map[string]int{"notices": 2, "forwarded messages": 1})
	if m := got.Messages[0]; m.Title != "#kiln in Potters" || m.Source != "discord" || m.Outside ||
		!got.Messages[1].Outside {
		t.Errorf("got %+v", m)
	}
}

func TestDataPackage(t *testing.T) {
	got := ReadText(t, ZipOf(t, zip.Deflate,
		"README.txt", "Welcome to your Discord data package",
		"Account/user.json", `{"id":"1","username":"ana","email":"ana@example.com"}`,
		"Activity/tns/events.json",
		`{"event_type":"a","event_id":"b","user_id":"1","domain":"c","text":"x","timestamp":1}`,
		"Messages/index.json", `{"7":"Direct Message with bo","8":null}`,
		"Messages/c7/channel.json", `{"id":"7","type":"DM"}`,
		"Messages/c7/messages.json", sentJSON))
	got.WantTranscript(t, "user (ana): two\nlines", "user (ana): hot :fire:")
	got.WantDocuments(t)
	got.WantCounted(t, map[string]int{"messages without text": 1, "account and activity files": 2})
	fromExporter := ReadText(t, exported).Messages[0]
	if m := got.Messages[1]; got.Messages[0].Title != "Direct Message with bo" || !m.Time.Equal(At(1)) ||
		m.Metadata != `{"files":["pot.png"]}` || m.ID != fromExporter.ID ||
		m.Conversation != fromExporter.Conversation {
		t.Errorf("got %+v", got.Messages)
	}

	older := MustRead(t, Write(t, t.TempDir(), "messages/7/messages.csv", sentCSV))
	older.WantTranscript(t, "user: two\nlines", "user: hot :fire:")
	if older.WantSameIDs(t, got); older.Messages[0].Conversation != fromExporter.Conversation {
		t.Errorf("got %+v", older.Messages)
	}
}

func TestRewrittenFiles(t *testing.T) {
	ReadText(t, "sep=;\r\ntimestamp;contents;id;attachments\r\n01.01.2025 00:00:01;hot;1324000000000000001;\r\n"+
		"01.01.2025 00:00:01;two;1324000000000000002;\r\n").WantSameIDs(t, ReadText(t, sentCSV))
	names, messages, _ := strings.Cut(strings.Trim(exported, "{}"), `,"messages"`)
	got, want := ReadText(t, `{"messages"`+messages+","+names+"}"), ReadText(t, exported)
	if !slices.Equal(got.Messages, want.Messages) {
		t.Errorf("got %+v, want %+v", got.Messages, want.Messages)
	}
}

func TestCutCSV(t *testing.T) {
	got := ReadText(t, sentCSV+`4,2025-01-01 00:00:02,"never closed`)
	if got.WantDamage(t, "line 5"); len(got.Messages) != 2 {
		t.Errorf("got %+v", got.Messages)
	}
}

func TestSample(t *testing.T) {
	ReadWith(t, importer.Options{Me: "alice.reads"}, filepath.Join(samples.Dir(t), "more-formats", "discord")).
		WantTranscript(t, "other (carol): Next meetup: Saturday, café on Elm St. ☕",
			"user (Alice): Count me in, @carol!")
}

func FuzzExporter(f *testing.F)    { Fuzz(f, discord.Formats[0], exported) }
func FuzzPackageJSON(f *testing.F) { Fuzz(f, discord.Formats[1], sentJSON) }
func FuzzPackageCSV(f *testing.F)  { Fuzz(f, discord.Formats[2], sentCSV) }
