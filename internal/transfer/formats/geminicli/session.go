package geminicli

import (
	"cmp"
	"slices"
	"strconv"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/importer"
)

// entry is a message in its latest form.
type entry struct {
	chat.Turn
	leftOut string // what it is, if it is not speech
}

// session replays a file's records. It holds only their speech, since a later
// record may replace or withdraw any of it.
type session struct {
	chat.Conversation
	in       *importer.Input
	out      *importer.Output
	subagent bool
	entries  []*entry // in the order of their first appearance
	live     []*entry // the program's own list
	byID     map[string]*entry
}

func newSession(in *importer.Input, out *importer.Output) *session {
	return &session{Conversation: chat.Conversation{Source: source}, in: in, out: out, byID: map[string]*entry{}}
}

func (s *session) record(r *record) {
	s.header(&r.header)
	s.header(&r.Set.Value)
	for _, m := range slices.Concat(r.Messages, r.History) {
		s.put(&m.Value)
	}
	switch {
	case r.RewindTo != "":
		s.rewind(string(r.RewindTo))
	case r.Set.Value.Messages != nil:
		s.replace(r.Set.Value.Messages)
	case r.Type != "" || r.Role != "":
		s.put(&r.message)
	}
}

func (s *session) header(h *header) {
	s.ID, s.Title = cmp.Or(s.ID, string(h.Session)), cmp.Or(string(h.Summary), s.Title)
	s.Created = cmp.Or(s.Created, h.Started.Time())
	s.subagent = s.subagent || h.Kind.Keyword() == "subagent"
}

// put adds a message, or replaces the one with its id.
func (s *session) put(m *message) {
	turn, leftOut := m.said()
	known := s.byID[turn.Key]
	switch {
	case known == nil:
		s.live = append(s.live, s.add(turn, leftOut))
	case known.Superseded:
		s.live = append(s.live, known)
		fallthrough
	default:
		known.Turn, known.leftOut = turn, leftOut
	}
}

func (s *session) add(turn chat.Turn, leftOut string) *entry {
	e := &entry{turn, leftOut}
	if s.entries = append(s.entries, e); turn.Key != "" {
		s.byID[turn.Key] = e
	}
	return e
}

// rewind withdraws a message and all after it. As in the program, an unknown id withdraws everything.
func (s *session) rewind(id string) {
	target := s.byID[id]
	for len(s.live) > 0 {
		last := s.live[len(s.live)-1]
		s.live, last.Superseded = s.live[:len(s.live)-1], true
		if last == target {
			break
		}
	}
}

// replace takes a whole new list. It repeats earlier messages, at times under
// new ids. Those that it lacks were withdrawn, unless a summary stands for them.
func (s *session) replace(list messages) {
	type speech struct{ role, text string }
	earlier := map[speech][]*entry{}
	for _, e := range s.live {
		if e.leftOut == "" {
			earlier[speech{e.Role, e.Text}] = append(earlier[speech{e.Role, e.Text}], e)
		}
	}
	before, spoken, summarised := s.live, len(earlier) == 0, false
	s.live = nil
	for _, m := range list {
		turn, leftOut := m.Value.said()
		e, key := s.byID[turn.Key], speech{turn.Role, turn.Text}
		if same := earlier[key]; e == nil && len(same) > 0 {
			if e, earlier[key] = same[0], same[1:]; turn.Key != "" {
				s.byID[turn.Key] = e
			}
		}
		if e == nil {
			// New words of the person's, in place of the opening turns, are the model's summary of those.
			if !spoken && leftOut == "" && turn.Role == memory.RoleUser {
				leftOut = kindSummary
			}
			e = s.add(turn, leftOut)
		}
		spoken = spoken || e.leftOut == "" || e.leftOut == kindSummary
		summarised = summarised || e.leftOut == kindSummary
		s.live = append(s.live, e)
	}
	for _, e := range before {
		e.Superseded = !summarised
	}
	for _, e := range s.live {
		e.Superseded = false
	}
}

func (s *session) store() error {
	for _, e := range s.entries {
		switch {
		case e.leftOut != "":
			s.out.LeaveOut(e.leftOut)
		case s.subagent:
			s.out.LeaveOut("messages of subagents")
		default:
			s.Turns = append(s.Turns, e.Turn)
		}
	}
	thread, id, folder := chat.Thread{Out: s.out, Title: s.Title}, s.StableID(), projectFolder(s.in)
	latest := cmp.Or(s.Created, s.in.Modified) // a saved chat has no other time than its file's
	alike := map[string]int{}
	for i := range s.Turns {
		t := &s.Turns[i]
		t.Folder, latest = folder, cmp.Or(t.Time, latest)
		if t.Key == "" {
			key := t.Fingerprint()
			alike[key]++
			t.Key = key + strconv.Itoa(alike[key])
		}
		// The capture hook gives the same id, so a message that it stored is not stored again.
		err := thread.Add("message "+strconv.Itoa(i+1), memory.Message{
			ID: memory.AgentMessageID(source, id, t.Key), Role: t.Role, Source: source, Conversation: id,
			Time: latest, Content: t.Text, Metadata: t.Metadata(), AsRow: t.AsRow,
		})
		if err != nil {
			return err
		}
	}
	return thread.Close()
}
