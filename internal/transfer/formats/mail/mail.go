// Package mail imports mailboxes (mbox) and single mails (eml).
//
// Each mail becomes a message of what its sender wrote, without the earlier
// mail that it quotes. Attached documents and forwarded mail become documents.
package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/emersion/go-message"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

const source = "mail"

// Formats reads a mailbox and a single mail.
var Formats = importer.Formats{
	{Name: "mbox", About: "mail as mbox or eml", Recognise: isMailbox, Read: readMailbox},
	{Name: "eml", Recognise: isSingleMail, Read: readSingleMail},
}

// isSingleMail reports whether the file opens with the header of a mail.
func isSingleMail(s *importer.Sample) bool {
	if _, ok := headerName(s.Opening); !ok {
		return false
	}
	has := map[string]bool{}
	// The sample is in memory, so reading it cannot fail.
	head, _ := io.ReadAll(textfile.WithLF(bytes.NewReader(s.Opening[:min(len(s.Opening), 4<<10)])))
	for line := range bytes.Lines(head) {
		name, ok := headerName(line)
		if ok {
			has[strings.ToLower(name)] = true
		} else if line[0] != ' ' && line[0] != '\t' {
			break
		}
	}
	// A note can open with "From:" and "Date:" too, but not with what servers and mail programs add.
	return has["received"] && len(has) > 2 && !s.IsNote() || has["received"] && has["return-path"] ||
		has["from"] && (has["message-id"] || has["mime-version"] || !s.IsNote() && (has["date"] || has["subject"])) ||
		len(has) > 1 && s.HasExtension(".eml")
}

// headerName returns the name of the header field that line begins.
func headerName(line []byte) (string, bool) {
	name, _, found := bytes.Cut(line[:min(len(line), 100)], []byte(":"))
	return string(name), found && len(name) > 0 && !bytes.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`{["<,`, r)
	})
}

func readSingleMail(in *importer.Input, out *importer.Output) error {
	r := bufio.NewReader(textfile.WithLF(in.Text()))
	skipBlankLines(r)
	return newReader(in, out, false).read("", r, "")
}

// A reader stores the mails of one file.
type reader struct {
	in      *importer.Input
	out     *importer.Output
	allSent bool // The file is the folder of sent mail, or lies in it.
	threads threads
}

func newReader(in *importer.Input, out *importer.Output, isMailbox bool) *reader {
	return &reader{in: in, out: out, allSent: inSentFolder(in.Name, isMailbox), threads: newThreads()}
}

// read stores one mail. The delivery date is that of its separator in a mailbox.
// It returns only an error that ends the import.
func (r *reader) read(place string, raw io.Reader, delivered string) error {
	entity, err := message.Read(raw)
	if entity == nil {
		r.out.Lose(place, "has a damaged header")
		return r.out.Err()
	} else if message.IsUnknownEncoding(err) {
		r.out.Note(place, "is in an unknown transfer encoding, and is kept as it is")
	}
	h := readHeader(entity.Header)
	if h.leftOutAs != "" {
		r.out.LeaveOut(h.leftOutAs)
		return nil
	}
	at := r.firstDate(h.date, delivered, h.received)
	if at.IsZero() {
		r.out.Skip(place, "has no date that can be read")
		return nil
	}
	parts := contents{ctx: r.in.Context(), out: r.out, place: place, isReply: h.isReply()}
	text := parts.text(entity, 0)
	if parts.tooLong {
		r.out.Lose(place, importer.OverTextLimit)
		return nil
	}
	own, forwarded := ownWords(text, &h)
	if forwarded != "" {
		parts.attached = append(parts.attached, attachment{forwardedName, forwarded})
	}
	m := memory.Message{
		ID: h.stableID(text), Role: r.role(&h), Author: words.ShortName(cmp.Or(h.name, h.address)), Source: source,
		Title: words.ShortName(h.topic()), Time: at, Metadata: h.metadata(parts.files),
		Content: cmp.Or(own, h.subject, strings.Join(parts.files, "\n")),
	}
	m.Outside = m.Role != memory.RoleUser
	// The attachments go first, so that they take the sensitive mark when the mail gets it from its thread.
	if err := r.storeAttachments(place, &m, parts.attached); err != nil {
		return err
	}
	if m.Content == "" {
		r.out.LeaveOut("mails without words")
		return nil
	}
	var first bool
	if m.Conversation, first = r.threads.place(&h, m.ID); first {
		r.out.Report.Conversations++
	}
	_, err = r.out.Message(place, m)
	return err
}

func (r *reader) storeAttachments(place string, m *memory.Message, attached []attachment) error {
	taken := map[string]int{}
	for _, a := range attached {
		name := chat.FileName(a.name, taken)
		_, err := r.out.Document(place, memory.Document{
			Path: source + "/attachments/" + m.ID + "/" + name, Title: name,
			Content: a.text, Created: m.Time, Updated: m.Time,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// role tells the owner's mail from everyone else's.
func (r *reader) role(h *header) string {
	if r.out.RoleOf(h.address, h.name) == memory.RoleUser || h.labelledSent || r.allSent {
		return memory.RoleUser
	}
	return memory.RoleOther
}

// firstDate returns the first of the dates that can be read, or the zero time.
func (r *reader) firstDate(dates ...string) time.Time {
	for i, date := range dates {
		zone := time.UTC // Mailboxes give the time of delivery in UTC.
		if i == 0 {
			zone = r.out.Zone()
		}
		if at, ok := parseDate(date, zone); ok {
			return at.UTC()
		}
	}
	return time.Time{}
}

func (h *header) metadata(files []string) string {
	const mostFiles = 50
	encoded, _ := json.Marshal(struct { // Strings and booleans always encode.
		From  string   `json:"from,omitzero"`
		To    string   `json:"to,omitzero"`
		Cc    string   `json:"cc,omitzero"`
		Files []string `json:"files,omitzero"`
		Bulk  bool     `json:"bulk,omitzero"`
	}{h.address, h.to, h.cc, files[:min(len(files), mostFiles)], h.bulk})
	return string(encoded)
}
