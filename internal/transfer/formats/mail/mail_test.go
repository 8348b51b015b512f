package mail_test

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/mail"
	"mycelium/internal/transfer/importer"
	"mycelium/test/documents"
	"mycelium/test/samples"
)

const (
	separator = "From 17@xxx Tue Jan 02 08:00:00 +0000 2024\n"
	fromAda   = "From: Ada <ada@example.com>\nDate: Mon, 1 Jan 2024 12:00:00 +0100\n"
)

// letter returns a mail from Ada. Its own fields come first, and so count over hers.
func letter(fields, body string) string {
	return strings.TrimPrefix(fields+"\n", "\n") + fromAda + "\n" + body + "\n"
}

func mailbox(mails ...string) string { return separator + strings.Join(mails, "\n"+separator) }

func multipart(kind string, parts ...string) (fields, body string) {
	mark := "\n--" + kind + "\n"
	return "Content-Type: multipart/" + kind + "; boundary=" + kind,
		mark + strings.Join(parts, mark) + "\n--" + kind + "--"
}

func wantEach(t *testing.T, got *Result, field func(memory.Message) string, want ...string) {
	t.Helper()
	var values []string
	for _, m := range got.Messages {
		values = append(values, field(m))
	}
	if !slices.Equal(values, want) {
		t.Errorf("got %q, want %q; report %s", values, want, Encode(t, got.Report))
	}
}

func outline(m memory.Message) string {
	return fmt.Sprintf("%s %s %s %s: %s", m.Source, m.Role, m.Author, m.Time.Format(time.RFC3339), m.Title)
}

func role(m memory.Message) string {
	if m.Outside != (m.Role == memory.RoleOther) {
		return "wrongly marked as from outside, or not"
	}
	return m.Role
}

func TestSamples(t *testing.T) {
	dir := filepath.Join(samples.Dir(t), "more-formats")
	got := MustRead(t, filepath.Join(dir, "mbox"))
	got.WantTexts(t, "Hey Bob, happy new year!", "Someone wants to be your friend.", "Votre releve est disponible.")
	wantEach(t, got, outline, "mail other Alice 2024-01-01T11:00:00Z: Hello Bob",
		"mail other Facebook 2024-01-02T07:00:00Z: You have a new friend request",
		"mail other Boursorama 2024-01-03T09:00:00Z: Votre releve de compte")
	got = MustRead(t, filepath.Join(dir, "eml"))
	wantEach(t, got, outline, "mail other sender@example.com 2024-10-01T17:34:56Z: Example MIME Email")
	if text := got.Messages[0].Content; strings.Count(text, "Tomlinson") != 1 || !strings.Contains(text, "text/plain") {
		t.Errorf("got %q", text)
	}
}

func TestMailboxSplitsOnlyAtSeparators(t *testing.T) {
	prose := "From Monday 1 Jan, 10:30 on\nwe meet.\n\nFrom here\nnote: on foot"
	long := strings.Repeat("x", 64<<10) + strings.TrimSpace(separator) + "\nA: b"
	text := mailbox(letter("", prose+"\n>From afar"), letter("", long)) + "From \n" + letter("", "Last")
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		ReadText(t, strings.ReplaceAll(letter("", prose), "\n", lineEnd)).WantTexts(t, prose)
		ReadText(t, strings.ReplaceAll(text, "\n", lineEnd)).WantTexts(t, prose+"\nFrom afar", long, "Last")
	}
}

func TestOnlySentMailIsTheOwners(t *testing.T) {
	text := mailbox(
		letter("X-Gmail-Labels: Inbox", "received"),
		letter("X-Gmail-Labels: Opened,Sent", "sent"),
		letter("X-Gmail-Labels: =?UTF-8?Q?Envoy=C3=A9?=", "envoyé"),
		letter("Received: by mx\nX-Gmail-Labels: Sent", "forged"),
		letter("From: Bo <BO@example.com>", "Bo's"),
		letter("X-Gmail-Labels: Spam", "a"), letter("X-Gmail-Labels: Sent,Trash", "b"),
		letter("X-Gmail-Labels: Drafts", "c"),
	)
	dir := t.TempDir()
	inbox := Write(t, dir, "All.mbox", text)
	wantEach(t, MustRead(t, inbox), role, "other", "user", "user", "other", "other")
	for _, me := range []string{"bo@example.com", "Bo"} {
		wantEach(t, ReadWith(t, importer.Options{Me: me}, inbox), role, "other", "user", "user", "other", "user")
	}
	wantEach(t, MustRead(t, Write(t, dir, "Sent Messages.mbox/mbox", mailbox(letter("", "a")))), role, "user")
	wantEach(t, MustRead(t, Write(t, dir, ".Sent/cur/1", letter("", "a"))), role, "user")
	wantEach(t, MustRead(t, Write(t, dir, "Sent/Inbox/sent", letter("", "a"))), role, "other")
}

func TestThreadsAndIDs(t *testing.T) {
	reply := letter("Message-ID: <2@x>\nIn-Reply-To: <1@x>\nSubject: RE: AW: Trip", "two")
	got := ReadText(t, mailbox(
		reply,
		letter("Message-ID: <1@x>\nSubject: Trip", "one"),
		letter("Message-ID: <3@x>\nIn-Reply-To: <2@x>", "three"),
		letter("Message-ID: <4@x>\nReferences: <1@x>\n <3@x>", "four"),
		letter("Message-ID: <5@x>\nX-GM-THRID: 9", "five"),
		letter("Message-ID: <5@x>\nX-GM-THRID: 9\nDate: 2 Jan 2024 10:00 +0000", "six"),
	))
	first := map[string]string{}
	wantEach(t, got, func(m memory.Message) string {
		if first[m.Conversation] == "" {
			first[m.Conversation] = m.Content
		}
		return first[m.Conversation]
	}, "two", "two", "two", "two", "five", "five")
	if ids := slices.Compact(slices.Sorted(slices.Values(got.IDs()))); len(ids) != 6 {
		t.Errorf("got ids %q", ids)
	}
	if alone := ReadText(t, reply).Messages[0]; alone != got.Messages[0] || alone.Title != "Trip" {
		t.Errorf("the mail alone is %+v, and in a mailbox %+v", alone, got.Messages[0])
	}
}

func TestQuotedMailIsRemoved(t *testing.T) {
	for body, want := range map[string]string{
		"Yes.\n\nOn Mon, 1 Jan 2024 at 10:00, Bo <\nbo@x.org> wrote:\n\n> Coming?\n>": "Yes.",
		"Bo schrieb:\n> One?\nYes.\n\n> Two?\n\nNo.\n-- \nAda, CEO":                   "Yes.\n\nNo.",
		"On Monday 2 it is.\nOn 1 Jan 2024, Bo wrote:\n> When?":                       "On Monday 2 it is.",
		"Yes.\n2024年1月1日 10:00 Bo <bo@x.org>:\n> Coming?":                             "Yes.",
		"Yes.\nOn 1 Jan 2024, Bo wrote:\nComing?":                                     "Yes.",
		"Yes.\n-----Original Message-----\nComing?":                                   "Yes.",
		"Yes.\n______\nVon: Bo\nGesendet: Montag\nAn: Ada\nBetreff: Trip\n\nComing?":  "Yes.",

		"From: Oslo\nDate: 3 May\nAs Bo wrote:\nbe early": "From: Oslo\nDate: 3 May\nAs Bo wrote:\nbe early",
	} {
		ReadText(t, letter("Subject: Re: Trip", body)).WantTexts(t, want)
	}
	ReadText(t, letter("Subject: Sums", "Run\n> 1 + 1")).WantTexts(t, "Run\n> 1 + 1")
	for _, quote := range []string{"<div>On Monday Bo wrote:</div><blockquote>Coming?</blockquote>", "Coming?"} {
		ReadText(t, letter("Subject: Re: Trip\nContent-Type: text/html",
			`<p>Yes.</p><div class="gmail_quote">`+quote+"</div>")).WantTexts(t, "Yes.")
	}
}

func TestEncodings(t *testing.T) {
	const text = "Content-Type: text/plain; "
	for fields, body := range map[string]string{
		text + "charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable": "Gr=FC=\n=DFe",
		text + "charset=utf-8\nContent-Transfer-Encoding: BASE64":                "R3LDvMOf\nZQ==",
		text + "charset=iso-8859-1":                                              "Grüße",
		text + "charset=utf-8":                                                   "Gr\xfc\xdfe",
		text + "charset=unknown-8bit":                                            "Gr\xfc\xdfe",
		text + "format=flowed; delsp=yes":                                        "Grü \nße",
		"Subject: =?windows-1252?Q?Gr=FC?= =?UTF-8?B?w59l?=":                     "",
	} {
		ReadText(t, letter(fields, body)).WantTexts(t, "Grüße")
	}
	ReadText(t, letter(text+"charset=ISO-2022-JP", "\x1b$BF|K\\\x1b(B")).WantTexts(t, "日本")
	got := ReadText(t, letter("From: M\xfcller, Bo <bo@x.org>", "a"))
	wantEach(t, got, func(m memory.Message) string { return m.Author }, "Müller, Bo")
}

func TestDates(t *testing.T) {
	zone := importer.Options{Zone: time.FixedZone("", 3*3600)}
	for date, want := range map[string]string{
		"Mon, 1 Jan 2024 12:00:00 -0500 (EST)": "01 17:00",
		"1 Jan 24 12:00 EST":                   "01 17:00",
		"Monday, 01 JAN 2024 12:00:00":         "01 09:00",
		"2024-01-01T12:00:00+01:00":            "01 11:00",
		"soon":                                 "02 08:00",
	} {
		got := ReadWith(t, zone, Write(t, t.TempDir(), "box", mailbox(letter("Date: "+date, "a"))))
		wantEach(t, got, func(m memory.Message) string { return m.Time.Format("2006-01-02 15:04") }, "2024-01-"+want)
	}
	Refused(t, Write(t, t.TempDir(), "a.eml", letter("Date: soon", "a")), "has no date")
}

func withAttachments() string {
	fields, body := multipart("alternative", "Content-Type: text/html\n\n<p>Rich", "Content-Type: text/plain\n\nPlain")
	lease := base64.StdEncoding.EncodeToString(documents.DOCX(documents.Paragraph("Rent is 900.")))
	return letter(multipart("mixed", fields+"\n"+body,
		"Content-Type: application/octet-stream; name=lease.docx\nContent-Transfer-Encoding: base64\n\n"+lease,
		"Content-Type: image/png\nContent-Disposition: inline; filename=cat.png\n\nPNG",
		"Content-Disposition: attachment; filename*=UTF-8''%C3%A5.txt\n\nA list",
		"Content-Type: message/rfc822\n\n"+letter("Subject: Old", "Earlier words")))
}

func TestAttachmentsAndForwardsAreNotSpeech(t *testing.T) {
	got := ReadText(t, withAttachments())
	got.WantTexts(t, "Plain")
	got.WantDocuments(t, "lease.docx: Rent is 900.", "å.txt: A list",
		"Forwarded mail: "+fromAda+"Subject: Old\n\nEarlier words")
	if want := "mail/attachments/" + got.Messages[0].ID + "/lease.docx"; got.Documents[0].Path != want {
		t.Errorf("got path %q", got.Documents[0].Path)
	}
	const forward = "---------- Forwarded message ---------\nFrom: Bo\n\nHis words"
	got = ReadText(t, letter("Subject: Fwd: Trip", "See this.\n\n"+forward))
	got.WantTexts(t, "See this.")
	got.WantDocuments(t, "Forwarded mail: "+forward)
}

func TestADamagedMailCostsOnlyItself(t *testing.T) {
	fields, body := multipart("mixed", "\nCut short")
	cut := letter(fields, strings.TrimSuffix(body, "--mixed--"))
	got := ReadText(t, mailbox("A: b\nno colon\n\nlost", cut, letter("", "ok")))
	got.WantTexts(t, "Cut short", "ok")
	got.WantDamage(t, "mail 1")
}

func TestANoteThatLooksLikeAMailStaysANote(t *testing.T) {
	got := MustRead(t, Write(t, t.TempDir(), "memo.md", letter("", "a")))
	got.WantDocuments(t, "memo: "+letter("", "a"))
}

func FuzzMailbox(f *testing.F) {
	Fuzz(f, mail.Formats[0], mailbox(withAttachments(), letter("Subject: Re: =?utf-8?Q?a?=", "b\nOn 1, c wrote:\n> d")))
}
