package mail

import (
	"mime"
	netmail "net/mail"
	"strings"

	"github.com/emersion/go-message"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/unicode/norm"

	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// A header is what is needed of a mail's header, decoded.
type header struct {
	id, root, gmailThread string // Its Message-ID, that of the earliest mail it refers to, and Gmail's thread.
	name, address         string // The sender's.
	to, cc, subject       string
	date, received        string // When it was written and when it arrived, as the header spells them.
	bulk, labelledSent    bool
	leftOutAs             string // Why it is not imported, as the report counts it.
}

var wordDecoder = &mime.WordDecoder{CharsetReader: charset.NewReaderLabel}

// decodeField returns the value of a header field as one line of UTF-8.
func decodeField(value string) string {
	value = decodeText([]byte(value), "")
	if decoded, err := wordDecoder.DecodeHeader(value); err == nil {
		value = decoded
	}
	return words.OneLine(strings.ToValidUTF8(value, "\ufffd"))
}

func readHeader(fields message.Header) header {
	received := fields.Get("Received")
	h := header{
		id:          firstID(fields.Get("Message-Id")),
		root:        firstID(fields.Get("References") + " " + fields.Get("In-Reply-To")),
		gmailThread: strings.TrimSpace(fields.Get("X-Gm-Thrid")),
		to:          decodeField(fields.Get("To")),
		cc:          decodeField(fields.Get("Cc")),
		subject:     decodeField(fields.Get("Subject")),
		date:        fields.Get("Date"),
		received:    received[strings.LastIndexByte(received, ';')+1:],
		bulk:        fields.Has("List-Unsubscribe"),
	}
	h.name, h.address = sender(fields.Get("From"))
	// Gmail puts its labels at the top. Any below a Received field were written by the sender.
	for field := fields.Fields(); field.Next() && !strings.EqualFold(field.Key(), "Received"); {
		if strings.EqualFold(field.Key(), "X-Gmail-Labels") {
			h.readLabels(decodeField(field.Value()))
			break
		}
	}
	return h
}

// firstID returns the first message id in a field, without its angle brackets.
func firstID(field string) string {
	if _, rest, found := strings.Cut(field, "<"); found {
		field, _, _ = strings.Cut(rest, ">")
	}
	id, _, _ := strings.Cut(strings.TrimSpace(field), " ")
	return id
}

func sender(field string) (name, address string) {
	parser := netmail.AddressParser{WordDecoder: wordDecoder}
	if list, err := parser.ParseList(decodeText([]byte(field), "")); err == nil && len(list) > 0 {
		return decodeField(list[0].Name), strings.ToLower(list[0].Address)
	}
	// Many mails break the rules, as with a comma in a name that has no quotes.
	name, address, _ = strings.Cut(decodeField(field), "<")
	return strings.Trim(name, `" `), strings.ToLower(strings.Trim(address, "> "))
}

// stableID returns an id that is the same in every file that holds the mail.
// Some senders reuse a Message-ID, so the sender and the date count too.
func (h *header) stableID(text string) string {
	fields := []string{h.id, h.address, strings.Join(strings.Fields(h.date), " ")}
	if h.id == "" {
		fields = append(fields, strings.Fields(norm.NFC.String(h.subject+"\n"+text))...)
	}
	return source + "-" + importer.Digest(18, fields...)
}

// What mail programs put before the subject of a reply and of a forward, in several languages.
const (
	replyPrefixes   = "re|aw|sv|antw|odp|res|rif|回复|回覆|答复"
	forwardPrefixes = "fwd|fw|wg|tr|rv|enc|doorst|转发|轉寄"
)

// cutPrefix removes one of the prefixes, and the colon after it, from a subject.
func cutPrefix(subject, prefixes string) (rest string, found bool) {
	if prefix, rest, found := strings.Cut(subject, ":"); found && isOneOf(prefix, prefixes) {
		return strings.TrimSpace(rest), true
	}
	return subject, false
}

// topic returns the subject without the prefixes of a reply.
func (h *header) topic() string {
	topic, found := h.subject, true
	for found {
		topic, found = cutPrefix(topic, replyPrefixes)
	}
	return topic
}

func (h *header) isForward() bool {
	_, found := cutPrefix(h.subject, forwardPrefixes)
	return found
}

func (h *header) isReply() bool { return !h.isForward() && (h.root != "" || h.topic() != h.subject) }

// isOneOf reports whether word is in a list that is in small letters, with "|" between its entries.
func isOneOf(word, list string) bool {
	word = strings.TrimSpace(word)
	for entry := range strings.SplitSeq(list, "|") {
		if strings.EqualFold(word, entry) {
			return true
		}
	}
	return false
}
