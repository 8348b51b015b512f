package vault

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// ConversationOutline is [Reader.Conversation] without the participants. For the
// owner it takes no longer for a long conversation than for a short one.
func (r *Reader) ConversationOutline(h Handle) (c memory.Conversation, outside bool) {
	row := r.conversationRow(h)
	speaker := r.speaker(row.speaker)
	if r.viewer.Audience != memory.AudienceOwner {
		return r.Conversation(h), speaker.outside
	}
	if row.Source = speaker.source; row.Title == "" {
		// A sensitive message names only a conversation that is labelled sensitive too.
		row.Title = r.with(func(s *sight) { s.asked = row.Sensitive }).openingWords(h)
	}
	return row.Conversation, speaker.outside
}

// FoldersIn returns the folders that lie directly under a prefix, which is empty or
// ends in a slash, for a viewer who sees every document.
func (r *Reader) FoldersIn(prefix string) []Folder {
	if !r.asked || !r.seesAll(memory.KindDocument) {
		return nil
	}
	const query = `SELECT substr(rest, 1, instr(rest, '/') - 1) AS name, count(*)
		FROM (SELECT substr(path, length(?1) + 1) AS rest FROM documents WHERE instr(path, ?1) = 1)
		WHERE instr(rest, '/') GROUP BY name`
	folders := slices.Collect(scanned(r.rows(query, prefix), func(row *row) Folder {
		return Folder{row.text(), row.int()}
	}))
	slices.SortFunc(folders, func(a, b Folder) int { return strings.Compare(fold(a.Name), fold(b.Name)) })
	return folders
}

// SnapshotsOf returns the daily copies of a mind file, newest first.
func (r *Reader) SnapshotsOf(name string) []Handle {
	return r.list(memory.KindMindFile, "snapshot_of = ? ORDER BY name DESC", name)
}
