package vault

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// An import stores a file that came with a message as the document
// SOURCE/attachments/MESSAGE ID/NAME. It is sensitive if its message is.
const attachedFolder = "/attachments/"

// carrier returns the message that the document at path came with.
func (r *Reader) carrier(path string) (Handle, bool) {
	_, rest, _ := strings.Cut(path, attachedFolder)
	if end := strings.LastIndex(rest, "/"); end > 0 {
		return r.stored(memory.KindMessage, rest[:end])
	}
	return Handle{}, false
}

// What an assistant wrote beside its replies is stored at SOURCE/FOLDER/DIGEST/NAME, where the ids of
// that conversation's messages start with SOURCE-DIGEST. It is marked and forgotten with the conversation.
var workFolders = []string{"artifacts", "canvas", "research"}

const conversationDigestSize = 10

// workPrefixOf returns the SOURCE-DIGEST of a document's path, or "" if it has none.
func workPrefixOf(path string) string {
	parts := strings.SplitN(path, "/", 4)
	if len(parts) < 4 || !slices.Contains(workFolders, parts[1]) || len(parts[2]) != conversationDigestSize {
		return ""
	}
	return parts[0] + "-" + parts[2]
}

// workPlace returns the SOURCE and DIGEST of a conversation, or empty strings if no reader made its ids.
func (r *Reader) workPlace(h Handle) (source, digest string) {
	for row := range r.rows(`SELECT source, substr(id, length(source) + 2, ?2) FROM messages
		CROSS JOIN speakers s ON s.num = speaker WHERE conversation = ?1 AND instr(id, source || '-') = 1 LIMIT 1`,
		h.Num, conversationDigestSize) {
		source, digest = row.text(), row.text()
	}
	return source, digest
}

// works returns the documents that were written in a conversation.
func (r *Reader) works(h Handle) (documents []Handle) {
	source, digest := r.workPlace(h)
	for i := 0; i < len(workFolders) && len(digest) == conversationDigestSize; i++ {
		folder := source + "/" + workFolders[i] + "/" + digest
		documents = append(documents, r.handles(memory.KindDocument,
			"SELECT num FROM documents WHERE path > ? AND path < ?", folder+"/", folder+"0")...)
	}
	return documents
}

// worksKey stands, among the tombstones of conversations, for the works of the one with this SOURCE-DIGEST.
func worksKey(prefix string) string { return "\nworks\n" + prefix }

func (r *Reader) worksKeys(h Handle) []string {
	if source, digest := r.workPlace(h); digest != "" {
		return []string{worksKey(source + "-" + digest)}
	}
	return nil
}

// isForgottenWork reports whether the document at path was written in a conversation that is forgotten.
func (r *Reader) isForgottenWork(path string) bool {
	prefix := workPrefixOf(path)
	return prefix != "" && r.tombstones(memory.KindConversation)(worksKey(prefix))
}

// isSensitiveWork reports whether the document at path was written in a conversation that is marked sensitive.
func (r *Reader) isSensitiveWork(path string) bool {
	prefix := workPrefixOf(path)
	return prefix != "" && r.int(`SELECT sensitive FROM conversations WHERE num =
		(SELECT conversation FROM messages WHERE id > ?1 AND id < ?1 || '~' LIMIT 1)`, prefix)&ownMark != 0
}

// inheritFromCarrier makes a new document sensitive if it came with a sensitive message or conversation.
func (w *Writer) inheritFromCarrier(h Handle) {
	if h.Kind != memory.KindDocument {
		return
	}
	path := w.keyOf(h)
	if message, attached := w.carrier(path); attached && w.sensitivity(message) != 0 || w.isSensitiveWork(path) {
		w.setSensitive([]Handle{h}, inheritedMark, true)
	}
}
