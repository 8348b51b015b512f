package vault

import (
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

// inheritFromCarrier makes a new document sensitive if it came with a sensitive message.
func (w *Writer) inheritFromCarrier(h Handle) {
	if h.Kind != memory.KindDocument {
		return
	}
	if message, attached := w.carrier(w.keyOf(h)); attached && w.sensitivity(message) != 0 {
		w.setSensitive([]Handle{h}, inheritedMark, true)
	}
}
