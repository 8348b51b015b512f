package vault

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"mycelium/internal/memory"
)

// Selection picks items for a change in bulk. An item must meet every condition
// that is given, so one about messages leaves out all else. Unlike a search, it
// takes names whole: letter case is ignored, and nothing more.
type Selection struct {
	// Conversation, given alone, picks the conversation itself.
	Conversation string
	// Source picks messages, and the documents that were imported with them.
	Source string
	Author string
	// Path picks a document, and those in the folder of that name.
	Path string
	// From and To, a half-open range, pick messages and documents.
	From, To time.Time
	// Matching picks items of any kind that hold these whole words in a row, now
	// or in their history.
	Matching string
}

// Select returns the items of a selection. An empty one picks none.
func (r *Reader) Select(s Selection) (items []Handle) {
	if s == (Selection{Conversation: s.Conversation}) {
		return r.list(memory.KindConversation, "id = ?", s.Conversation)
	}
	ofMessages, dated := s.Conversation+s.Author != "", !s.From.IsZero() || !s.To.IsZero()
	if s.Path == "" {
		items = r.list(memory.KindMessage, `(?1 IS NULL OR time >= ?1) AND (?2 IS NULL OR time < ?2) AND `+spokenBy+`
			AND (?4 = '' OR conversation = (SELECT num FROM conversations WHERE id = ?4)) ORDER BY time`,
			s.From, s.To, jsonSet(r.speakersNamed(s.Source, s.Author)), s.Conversation)
	}
	if !ofMessages {
		for h := range r.each(memory.KindDocument, "(?1 IS NULL OR updated >= ?1) AND (?2 IS NULL OR updated < ?2)",
			s.From, s.To) {
			path := r.keyOf(h)
			if (s.Path == "" || memory.IsUnder(path, s.Path)) &&
				(s.Source == "" || strings.HasPrefix(fold(path), fold(s.Source)+"/")) {
				items = append(items, h)
			}
		}
	}
	if s.Matching == "" {
		return items
	}
	for _, k := range kinds {
		if k.Name != memory.KindMessage && k.Name != memory.KindDocument && !ofMessages && !dated &&
			s.Source+s.Path == "" {
			items = append(items, r.list(k.Name, "true")...)
		}
	}
	phrase := plainWords(s.Matching)
	holds := func(text string) bool { return mayHold(text, phrase) && holdsWords(plainWords(text), phrase) }
	// Messages are many, so they are read in one pass. No index is trusted to find every one.
	holding, first, last := map[uint32]bool{}, uint32(math.MaxUint32), uint32(0)
	for _, h := range items {
		if h.Kind == memory.KindMessage {
			first, last = min(first, h.Num), max(last, h.Num)
		}
	}
	const query = "SELECT num, content, packed, title, metadata FROM messages WHERE num BETWEEN ? AND ?"
	for row := range r.rows(query, first, last) {
		num, text, title, metadata := row.num(), r.messageText(row), row.text(), row.text()
		if holds(text) || holds(title) ||
			(holds(metadata) || strings.Contains(metadata, `\`)) && slices.ContainsFunc(valuesIn(metadata), holds) {
			holding[num] = true
		}
	}
	return slices.DeleteFunc(items, func(h Handle) bool {
		if h.Kind == memory.KindMessage {
			return !holding[h.Num]
		}
		return !slices.ContainsFunc(r.texts(h), holds)
	})
}

// valuesIn returns the strings and numbers of a JSON text, without its escapes and the names of its fields.
func valuesIn(text string) (values []string) {
	var walk func(value any)
	walk = func(value any) {
		switch value := value.(type) {
		case string, json.Number:
			values = append(values, fmt.Sprint(value))
		case []any:
			for _, element := range value {
				walk(element)
			}
		case map[string]any:
			for _, field := range value {
				walk(field)
			}
		}
	}
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&value) != nil {
		return []string{text}
	}
	walk(value)
	return values
}

// mayHold is a quick test that is false only if text cannot hold a folded phrase.
func mayHold(text, phrase string) bool {
	first, _, _ := strings.Cut(phrase, " ")
	lower := []byte(text)
	for i, b := range lower {
		if b >= utf8.RuneSelf {
			return strings.Contains(fold(text), first)
		} else if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return strings.Contains(string(lower), first)
}

// speakersNamed returns those with exactly this source and author, or nil if both are empty.
func (r *Reader) speakersNamed(source, author string) map[uint32]bool {
	speakers := r.Speakers("", author)
	if source == "" {
		return speakers
	}
	named := map[uint32]bool{}
	for row := range r.rows("SELECT num, source FROM speakers") {
		if num := row.num(); fold(row.text()) == fold(source) && (speakers == nil || speakers[num]) {
			named[num] = true
		}
	}
	return named
}

// texts returns all of an item's own words, past and present.
func (r *Reader) texts(h Handle) (texts []string) {
	k := h.kind()
	if k.Searched() {
		_, text := k.indexed(r, h)
		texts = text.Fields
	} else {
		item := k.show(r, h)
		texts = []string{item.Title, item.Text}
	}
	if k.pastTexts != "" {
		texts = slices.AppendSeq(texts, scanned(r.rows(k.pastTexts, h.Num), (*row).text))
	}
	return texts
}

func plainWords(text string) string { return strings.Join(strings.Fields(fold(text)), " ") }

// holdsWords reports whether phrase occurs in text other than inside a word.
func holdsWords(text, phrase string) bool {
	joined := func(before, after string) bool {
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		return inSpacedWord(last) && inSpacedWord(next)
	}
	for from := 0; phrase != ""; from++ {
		i := strings.Index(text[from:], phrase)
		if from += i; i < 0 {
			break
		}
		if !joined(text[:from], phrase) && !joined(phrase, text[from+len(phrase):]) {
			return true
		}
	}
	return false
}

// inSpacedWord reports whether r is part of a word in a script that puts spaces between them.
func inSpacedWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// ForgetTitle destroys a conversation's title, and leaves its messages. No import
// brings that title back.
func (w *Writer) ForgetTitle(h Handle) {
	c := w.conversationRow(h)
	for _, title := range slices.AppendSeq([]string{c.Title}, scanned(w.rows(savedTitles, h.Num), (*row).text)) {
		w.exec("INSERT OR REPLACE"+insertTombstone, w.tombstoneHash(h.Kind)(titleKey(c.ID, title)), h.Kind, w.Now)
	}
	w.forgetTitledFiles([]uint32{h.Num})
	w.withdrawTitles(h.Num)
	c.Title = ""
	w.dropSavedTitles(h)
	w.update(h, c.columns())
	w.exec("UPDATE vault SET forgets = forgets + 1")
}

// titleKey is the key of a forgotten title among the tombstones of conversations.
func titleKey(conversation, title string) string { return conversation + "\n" + title }

// Companions returns what would be forgotten with items, but for the items themselves.
func (r *Reader) Companions(items []Handle) []Handle {
	chosen := make(map[Handle]bool, len(items))
	for _, h := range items {
		chosen[h] = true
	}
	all := r.withTwins(append(r.membersOf(items), items...))
	for _, h := range all {
		if k := h.kind(); k.parts != nil {
			all = append(all, k.parts(r, h)...)
		}
	}
	all = slices.DeleteFunc(all, func(h Handle) bool { return chosen[h] })
	slices.SortFunc(all, func(a, b Handle) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Num, b.Num))
	})
	return slices.Compact(all)
}
