package telegram_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/transfer/formats"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/telegram"
	"mycelium/internal/transfer/importer"
)

const telegramAccount = `{"about":"x","contacts":{"list":[{"first_name":"a"}]},"chats":{"about":"x","list":[
 {"id":7,"messages":[
  {"id":1,"type":"service","date":"2025-01-01T00:00:00","actor":"Ana","action":"create_group","text":""},
  {"id":2,"type":"message","date":"2025-01-01T09:00:01","date_unixtime":"1735689601","from":"Ana",
   "text":["see ",{"type":"text_link","text":"this","href":"https://example.com"}]},
  {"id":3,"type":"message","date":"2025-01-01T00:00:02","from":null,"from_id":42,"text":"gone"},
  {"id":4,"type":"message","date":"2025-01-01T00:00:03","from":"Ana","photo":"a.jpg","text":""}],"name":"Kiln"}]},
 "left_chats":{"list":[{"name":"Old","id":8,"messages":[
  {"id":2,"type":"message","date_unixtime":1735689605,"from":"Bo","text":"bye"}]}]}}`

func TestTelegram(t *testing.T) {
	got := ReadWith(t, importer.Options{Zone: time.FixedZone("", -3600)}, Write(t, t.TempDir(), "a", telegramAccount))
	got.WantTexts(t, "see this\nhttps://example.com", "gone", "bye")
	var facts []string
	for _, m := range got.Messages {
		facts = append(facts, fmt.Sprintf("%s %s %d", m.Title, m.Author, m.Time.Unix()-Epoch))
	}
	if want := []string{"Kiln Ana 1", " 42 3602", "Old Bo 5"}; !slices.Equal(facts, want) ||
		got.IDs()[0] == got.IDs()[2] || got.Report.Files[0].Conversations != 2 {
		t.Errorf("got %q, %q", facts, got.IDs())
	}
}

func TestTelegramFaults(t *testing.T) {
	got := ReadText(t, strings.Replace(telegramAccount, `"gone"`, "gone", 1))
	got.WantTexts(t, "see this\nhttps://example.com", "bye")
	got.WantDamage(t, "chat 1, message 3 is not valid JSON")
	for n := strings.Index(telegramAccount, `{"id":3`); n < len(telegramAccount); n++ {
		if got, report := ReadBytes(t, formats.All, []byte(telegramAccount[:n])); len(got.Messages) == 0 ||
			report.Damage == nil {
			t.Fatalf("cut at %d: got %+v", n, report)
		}
	}
}

const wordsOutsideText = `{"personal_information":{"user_id":5},"chats":{"list":[{"id":7,"messages":[
 {"id":1,"date_unixtime":"9","from":"Ana","from_id":"user5","text":"",
  "poll":{"question":["Which ",{"type":"bold","text":"glaze"}],"answers":[{"text":"ash"},{"text":"tin"}]}},
 {"id":2,"date_unixtime":"9","from":"Bo","from_id":"user6","todo_list":{"title":"Buy","answers":[{"text":"clay"}]}},
 {"id":3,"date_unixtime":"9","from":"Bo","place_name":"The Kiln","address":"1 Quay"},
 {"id":4,"date_unixtime":"9","from":"Bo","contact_information":{"first_name":"Cy","phone_number":"+1 555"}},
 {"id":5,"type":"unsupported"},
 {"id":6,"date_unixtime":"9","from":"Bo","rich_message":{"blocks":[
  {"type":"thinking","text":{"type":"plain","text":"hm"}},
  {"type":"paragraph","text":{"type":"concat","text":[{"type":"plain","text":"fire "},
   {"type":"text_link","href":"https://example.com","text":{"type":"plain","text":"slowly"}}]}},
  {"type":"details","title":{"type":"plain","text":"Cones"},"blocks":[{"type":"table","rows":[
   {"cells":[{"text":{"type":"plain","text":"six"}},{"text":{"type":"math","source":"1222"}}]}]}]},
  {"type":"photo","caption":{"text":{"type":"plain","text":"a pot"},"credit":{"type":"plain","text":"Di"}}}]}}]}]}}`

func TestTelegramWordsOutsideText(t *testing.T) {
	got := ReadText(t, wordsOutsideText)
	got.WantTexts(t, "Which glaze\n- ash\n- tin", "Buy\n- clay", "The Kiln\n1 Quay", "Cy +1 555",
		"fire slowly\nCones\nsix | 1222\na pot\nDi\nhttps://example.com")
	if m := got.Messages; m[0].Role != "user" || m[1].Role != "other" || got.Report.Files[0].Omitted != 1 {
		t.Errorf("got %+v, %+v", m, got.Report)
	}
}

func FuzzTelegram(f *testing.F) {
	Fuzz(f, telegram.Formats[0], telegramAccount, wordsOutsideText)
}
