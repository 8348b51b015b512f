package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/extract"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

const (
	maxAttachment = 32 << 20 // Bytes of one attachment that are read. Mail servers seldom carry more.
	maxAttached   = 32 << 20 // Bytes of text from all the attachments of a mail.
	maxNesting    = 20       // Levels of parts within parts.

	forwardedName = "Forwarded mail"
)

// An attachment is text that came with a mail but is not its sender's speech.
type attachment struct{ name, text string }

// contents walks the parts of one mail.
type contents struct {
	ctx     context.Context
	out     *importer.Output
	place   string
	isReply bool

	files        []string // The names of all attached files.
	attached     []attachment
	attachedSize int
	textSize     int
	tooLong      bool
}

// text returns the words of a part, and gathers the attachments within it.
func (c *contents) text(part *message.Entity, depth int) string {
	if depth > maxNesting {
		c.out.Note(c.place, "has parts that are nested too deeply to be read")
		return ""
	}
	mediaType, parameters, _ := part.Header.ContentType() // A malformed field is returned as it stands.
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	disposition, file, _ := part.Header.ContentDisposition()
	name := words.ShortName(decodeField(cmp.Or(file["filename"], parameters["name"])))
	if parts := part.MultipartReader(); parts != nil {
		return c.multipart(parts, mediaType == "multipart/alternative", depth)
	}
	switch isBody := disposition != "attachment" && (name == "" || depth == 0); {
	case mediaType == "message/rfc822":
		c.forwarded(part.Body, depth)
	case isBody && isOneOf(mediaType, "|text|text/plain"):
		text := decodeText(c.load(part.Body), parameters["charset"])
		if strings.EqualFold(parameters["format"], "flowed") {
			text = unflow(text, strings.EqualFold(parameters["delsp"], "yes"))
		}
		return text
	case isBody && mediaType == "text/html":
		markup := decodeText(c.load(part.Body), parameters["charset"])
		if c.isReply && !strings.Contains(markup, "<blockquote") {
			const quote = `<div class="gmail_quote`
			markup = strings.Replace(markup, quote, "<blockquote>"+quote, 1)
		}
		return extract.HTMLText(markup)
	default:
		c.attachment(name, mediaType, parameters["charset"], part.Body)
	}
	return ""
}

// multipart joins the words of the parts. Of alternatives it takes one, and plain text if it can.
func (c *contents) multipart(parts message.MultipartReader, alternatives bool, depth int) string {
	var texts []string
	for !c.tooLong {
		part, err := parts.NextPart()
		if part == nil {
			if err != io.EOF { //nolint:errorlint // A mail that is cut short gives an error that wraps io.EOF.
				c.out.Note(c.place, "is cut short or has a damaged part; what could be read is kept")
			}
			break
		}
		mediaType, _, _ := part.Header.ContentType()
		if alternatives && len(texts) > 0 && mediaType == "text/html" {
			continue
		}
		switch text := strings.TrimSpace(c.text(part, depth+1)); {
		case text == "":
		case alternatives && mediaType == "text/plain":
			texts = []string{text}
		case !alternatives || len(texts) == 0:
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// load reads a part of the body.
func (c *contents) load(body io.Reader) []byte {
	const most = 2 * memory.MaxText // Markup and quotations are yet to be removed.
	data, err := io.ReadAll(io.LimitReader(body, int64(most-c.textSize+1)))
	if c.textSize += len(data); c.textSize > most {
		c.tooLong = true
		return nil
	}
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) { // The walk over the parts reports a mail that is cut short.
		c.out.Note(c.place, "has damaged text; what could be read is kept")
	}
	return data
}

// forwarded keeps a mail that is attached to another.
func (c *contents) forwarded(raw io.Reader, depth int) {
	inner, _ := message.Read(raw) // With an unknown charset there is still a mail.
	if inner == nil {
		c.out.Note(c.place, "forwards a mail with a damaged header")
		return
	}
	var text strings.Builder
	for _, field := range []string{"From", "Date", "Subject"} {
		text.WriteString(field + ": " + decodeField(inner.Header.Get(field)) + "\n")
	}
	c.keep(forwardedName, text.String()+"\n"+strings.TrimSpace(c.text(inner, depth+1)))
}

// attachment keeps the words of an attached document. Any other file is passed over without being decoded.
func (c *contents) attachment(name, mediaType, label string, body io.Reader) {
	if name != "" {
		c.files = append(c.files, name)
	}
	buffered := bufio.NewReader(body)
	head, _ := buffered.Peek(512) // An error comes again with the next read.
	plain := isOneOf(mediaType, "text/plain|text/markdown")
	mayBeDocument := extract.IsPDF(head) || extract.IsHTML(head) || bytes.HasPrefix(head, []byte("PK"))
	if !plain && !mayBeDocument {
		c.out.LeaveOut("attachments that are not documents")
		return
	}
	data, err := io.ReadAll(io.LimitReader(buffered, maxAttachment+1))
	switch kind := extract.KindOf(data); {
	case err != nil:
		c.out.Skip(c.place, "has an attachment that is cut short or damaged")
	case len(data) > maxAttachment:
		c.out.Skip(c.place, "has an attachment over the limit of "+memory.Size(maxAttachment)+"; import it by itself")
	case kind != "":
		if d, err := extract.Read(c.ctx, kind, data); err != nil {
			c.out.Skip(c.place, "has an attachment that "+importer.Explain(err))
		} else {
			c.keep(name, d.Text)
		}
	case plain:
		c.keep(name, decodeText(data, label))
	default:
		c.out.LeaveOut("attachments that are not documents")
	}
}

func (c *contents) keep(name, text string) {
	if c.attachedSize += len(text); c.attachedSize > maxAttached {
		c.out.Skip(c.place, "has attachments with over "+memory.Size(maxAttached)+" of text; import them by themselves")
	} else if !words.IsBlank(text) {
		c.attached = append(c.attached, attachment{name, text})
	}
}

// decodeText returns data as UTF-8 with LF line ends. Senders often declare
// the wrong charset, so the label is believed only where the bytes allow it.
func decodeText(data []byte, label string) string {
	encoding, name := charset.Lookup(label)
	// These two spell other alphabets in bytes that would also pass for UTF-8.
	looksLikeASCII := name == "iso-2022-jp" || strings.HasPrefix(name, "utf-16")
	if isUTF8 := utf8.Valid(data) || name == "utf-8" && importer.CheckUTF8(data); !isUTF8 || looksLikeASCII {
		if encoding == nil || name == "utf-8" {
			encoding = charmap.Windows1252
		}
		if decoded, err := encoding.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	text := strings.TrimPrefix(strings.ToValidUTF8(string(data), "\ufffd"), "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\x00", "")
}

// unflow joins the lines that a mail program broke to fit a width (RFC 3676).
func unflow(text string, dropSpace bool) string {
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ">") || line == signatureMark || !strings.HasSuffix(line, " ") {
			out.WriteString(strings.TrimPrefix(line, " ") + "\n")
			continue
		}
		if dropSpace {
			line = strings.TrimSuffix(line, " ")
		}
		out.WriteString(strings.TrimPrefix(line, " "))
	}
	return out.String()
}
