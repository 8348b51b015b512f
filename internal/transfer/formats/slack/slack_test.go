package slack_test

import (
	"archive/zip"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/slack"
	"mycelium/internal/transfer/importer"
	"mycelium/test/samples"
)

const firstDay = `[
{"type":"message","subtype":"channel_join","user":"U1","text":"<@U1> has joined","ts":"1735689600.000100"},
{"type":"message","user":"U1","ts":"1735689601.999901",
 "text":"<@U2> see <https://example.com/?a=1&amp;b|this> in <#C1> &lt;now&gt; &amp;lt; <!here>"},
{"type":"message","user":"U2","text":"ok","ts":"1735689601.999902","thread_ts":"1735689601.999901"},
{"type":"message","user":"U1","bot_id":"B1","text":"Build passed","ts":"1735689603.000000"},
{"type":"message","subtype":"bot_message","bot_id":"B1","text":"","ts":"1735689604.000000",
 "attachments":[{"text":"x"}]},
{"type":"message","subtype":"thread_broadcast","user":"W9","text":"hello","ts":"1735689605.000000",
 "user_profile":{"display_name":"","real_name":"Guest"}}]`

var export = []string{
	"users.json", `[{"id":"U1","team_id":"T","name":"ana","profile":{"real_name":"Ana Reis","display_name":""}},
		{"id":"U2","team_id":"T","name":"bo","profile":{"real_name":"","display_name":"Bo"}}]`,
	"channels.json", `[{"id":"C1","name":"kiln","created":"1735689600","members":["U1"]}]`,
	"dms.json", `[{"id":"D1","created":1735689600,"members":["U1","U2"]}]`,
	"kiln/2025-01-01.json", firstDay,
	"kiln/2025-01-02.json", `[{"type":"message","user":"U2","text":"later","ts":"1735776000.000000"}]`,
	"D1/2025-01-01.json", `[{"type":"message","user":"U2","text":"ok","ts":"1735689601.999902"}]`,
}

func readZip(t *testing.T, entries ...string) *Result {
	t.Helper()
	return ReadWith(t, importer.Options{Me: "ana"}, Write(t, t.TempDir(), "a.zip", ZipOf(t, zip.Deflate, entries...)))
}

func TestExport(t *testing.T) {
	got := readZip(t, export...)
	got.WantTranscript(t, "user (Ana Reis): @Bo see this (https://example.com/?a=1&b) in #kiln <now> &lt; @here",
		"other (Bo): ok", "other (Ana Reis): Build passed", "other (Guest): hello", "other (Bo): later",
		"other (Bo): ok")
	got.WantCounted(t, map[string]int{"notices": 1, "messages without text": 1,
		"lists of members, channels and apps": 3})
	if first := got.Messages[0]; first.Title != "#kiln" || got.Messages[5].Title != "Ana Reis, Bo" ||
		first.Time.UnixMilli() != 1735689601999 || got.Report.Total().Conversations != 2 {
		t.Errorf("got %+v, %+v", got.Messages, got.Report.Total())
	}
	if got.Messages[1].Outside || !got.Messages[2].Outside {
		t.Error("an app's message must be marked as from outside, and a member's must not")
	}

	// The same export, unpacked, after a channel and a member were renamed.
	dir, rename := t.TempDir(), strings.NewReplacer("kiln", "oven", `"Bo"`, `"Bob"`)
	for entry := range slices.Chunk(export, 2) {
		Write(t, dir, rename.Replace(entry[0]), rename.Replace(entry[1]))
	}
	MustRead(t, dir).WantSameIDs(t, got)
}

func TestNamesakeIsNotTheOwner(t *testing.T) {
	path := Write(t, t.TempDir(), "a.zip", ZipOf(t, zip.Deflate,
		"a/2025-01-01.json", `[{"type":"message","user":"U1","text":"one","ts":"1735689601.000000"}]`,
		"a/2025-01-02.json", `[{"type":"message","user":"U2","text":"two","ts":"1735776000.000000"}]`,
		"users.json", `[{"id":"U1","profile":{"real_name":"Ana","email":"a@example.com"}},{"id":"U2",
 "real_name":"Ana"}]`))
	got := ReadWith(t, importer.Options{Me: "Ana"}, path)
	got.WantTranscript(t, "other (Ana): one", "other (Ana): two")
	got.WantNotes(t, "is from a workspace where several members have the name given as --me; give your email address")
	got = ReadWith(t, importer.Options{Me: "a@example.com"}, path)
	if got.WantTranscript(t, "user (Ana): one", "other (Ana): two"); len(got.Report.Total().Notes) > 0 {
		t.Errorf("a day on which the owner was silent has a note: %+v", got.Report)
	}
}

const edits = `[
{"type":"message","user":"U1","text":"at five","ts":"1735689601.000000"},
{"type":"message","subtype":"message_changed","user":"U1","text":"at six","ts":"1735689602.000000",
 "original":{"user":"U1","text":"at five","ts":"1735689601.000000"}},
{"type":"message","user":"U1","text":"new","ts":"1735689603.000000"},
{"type":"message","subtype":"message_changed","ts":"1735689604.000000",
 "message":{"user":"U1","text":"new","ts":"1735689603.000000"},"previous_message":{"text":"old"}},
{"type":"message","subtype":"message_deleted","ts":"1735689606.000000",
 "original":{"user":"U1","text":"oops","ts":"1735689605.000000"}}]`

func TestEdits(t *testing.T) {
	got := readZip(t, "a/2025-01-01.json", edits, "a/2025-01-02.json", `[{"type":"message","subtype":"message_changed",
		"ts":"1735776000.000000","message":{"user":"U1","text":"newer","ts":"1735689603.000000"}}]`)
	got.WantTranscript(t, "~other (U1): at five", "other (U1): at six", "other (U1): new", "~other (U1): old",
		"~other (U1): oops", "other (U1): newer")
	got.WantSameIDs(t, got)
}

func TestSample(t *testing.T) {
	got := ReadWith(t, importer.Options{Me: "Example User"}, filepath.Join(samples.Dir(t), "more-formats", "slack"))
	const me = "user (Example User): "
	got.WantTranscript(t, me+"Example message", me+"Hello, world!", me+"Example in general", me+
		"Example random message")
	if total := got.Report.Total(); total.Conversations != 3 || len(got.Report.Ignored) > 0 {
		t.Errorf("got %+v", got.Report)
	}
}

func FuzzSlack(f *testing.F) { Fuzz(f, slack.Formats[0], firstDay, edits) }
