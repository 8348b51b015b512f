package export

import (
	"bufio"
	"bytes"
	"regexp"

	"github.com/go-json-experiment/json"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// peopleChatID matches the ids that an import gives the messages of a chat between people.
var peopleChatID = regexp.MustCompile(`^(?:whatsapp-[a-z2-7]{18}|telegram-[a-z2-7]{22})$`)

// findOwner learns the owner's names from an export of version 1, which has no role "other". There
// everyone in a chat is "user" or, if it was imported with --me, everyone else is "assistant". So
// a name is the owner's if it is the only one that is just "user" in a chat that has an "assistant".
func (r *reader) findOwner() error {
	r.owner = map[string]bool{}
	file, _, err := r.open(fileOf(vault.SectionOf(new(memory.Message))))
	if err != nil {
		return nil // the pass that reads the messages reports it
	}
	defer func() { _ = file.Close() }()
	answered := map[string]map[string]bool{} // by conversation and author
	scanner := bufio.NewScanner(withoutMark(file))
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	for r.ctx.Err() == nil && scanner.Scan() {
		var m struct{ ID, Role, Author, ConversationID string }
		line := scanner.Bytes()
		if !bytes.Contains(line, []byte(`"whatsapp-`)) && !bytes.Contains(line, []byte(`"telegram-`)) ||
			json.Unmarshal(line, &m, jsonOptions) != nil || !peopleChatID.MatchString(m.ID) {
			continue
		}
		if answered[m.ConversationID] == nil {
			answered[m.ConversationID] = map[string]bool{}
		}
		answered[m.ConversationID][m.Author] = answered[m.ConversationID][m.Author] || m.Role == memory.RoleAssistant
	}
	for _, authors := range answered {
		var users []string
		anyAnswered := false
		for author, did := range authors {
			if anyAnswered = anyAnswered || did; !did && author != "" {
				users = append(users, author)
			}
		}
		if anyAnswered && len(users) == 1 {
			r.owner[memory.NameKey(users[0])] = true
			if err := r.sink.Put(Manifest,
				&memory.Remembered{Kind: memory.RememberedOwner, Name: users[0]}); err != nil {
				return err
			}
		}
	}
	return nil
}

// capturedID matches the random ids, which are all that tells a captured turn in version 1.
var capturedID = regexp.MustCompile(`^[a-z2-7]{16}$`)

// upgrade changes a message of version 1 as the migration of a vault does.
func (r *reader) upgrade(m *memory.Message) {
	if r.owner == nil {
		return
	} else if m.Captured = capturedID.MatchString(m.ID); !peopleChatID.MatchString(m.ID) {
		return
	}
	if m.Role = memory.RoleOther; r.owner[memory.NameKey(m.Author)] {
		m.Role = memory.RoleUser
	}
}
