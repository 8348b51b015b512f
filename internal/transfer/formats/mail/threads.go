package mail

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// threads puts the mails of a file into conversations. It keeps only hashes, so that a huge mailbox fits in memory.
type threads struct {
	ofReply map[uint64]uint64 // The thread of each reply, by its Message-ID.
	seen    map[uint64]struct{}
}

func newThreads() threads { return threads{map[uint64]uint64{}, map[uint64]struct{}{}} }

// place returns the id of a mail's conversation, and whether it is the first mail to be placed there.
func (t threads) place(h *header, id string) (conversation string, first bool) {
	thread := hash(cmp.Or(h.gmailThread, h.root, h.id, id))
	if h.gmailThread == "" && h.root != "" {
		// Some programs name only the mail that they answer, which may itself be a reply.
		thread = cmp.Or(t.ofReply[thread], thread)
		if h.id != "" {
			t.ofReply[hash(h.id)] = thread
		}
	}
	_, known := t.seen[thread]
	t.seen[thread] = struct{}{}
	return fmt.Sprintf("%s-%016x", source, thread), !known
}

func hash(key string) uint64 {
	sum := sha256.Sum256([]byte(key))
	return binary.BigEndian.Uint64(sum[:])
}
