package codex

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// maxHeld is how many bytes of speech wait in case a later line withdraws them.
const maxHeld = 16 << 20

// copyPause is longer than any pause while a fork copies its parent's lines,
// and shorter than a model takes to answer.
const copyPause = 500 * time.Millisecond

// step is a message, or an order to withdraw the latest turns.
type step struct {
	chat.Turn
	place    string
	at       time.Time // its own time, or else the latest before it
	turnID   string
	blocks   []string
	rollBack int
}

// session gathers the speech of one session.
type session struct {
	chat.Thread
	in            *importer.Input
	id            string
	folder, model string
	turnID        string // empty in older files
	subagent      bool
	forked        bool
	copying       bool // a fork is still repeating its parent's lines
	latest        time.Time

	// Speech is written twice: as items for the model, and as events for the screen.
	items, events []step
	hasItems      bool
	echoed        map[string]bool // what the events show the person to have typed
	held          int
	alike         map[string]int // how often each id has come up
}

func newSession(in *importer.Input, out *importer.Output) *session {
	return &session{Thread: chat.Thread{Out: out}, in: in, echoed: map[string]bool{}, alike: map[string]int{}}
}

// isAnother reports whether header opens the next of several joined files. A
// fork holds its parent's header too.
func (s *session) isAnother(header *item) bool {
	return s.id != "" && string(header.ID) != s.id && !s.forked && !s.subagent
}

func (s *session) line(place string, l *line) error {
	at, payload := l.Time.Time(), &l.Payload.Value
	payload.Type = jsonfile.Scalar(payload.Type.Keyword())
	if l.Type != "session_meta" && at.Sub(s.latest) >= copyPause {
		s.copying = false
	}
	s.latest = cmp.Or(at, s.latest)
	if l.Type == "turn_context" || payload.Type == "task_started" || payload.Type == "turn_started" {
		s.turnID = cmp.Or(string(payload.TurnID), s.turnID)
	}
	next := step{Turn: chat.Turn{Time: at, Folder: s.folder}, place: place, at: s.latest, turnID: s.turnID}
	switch l.Type {
	case "session_meta":
		s.header(payload)
	case "":
		s.header(&l.item)
	case "turn_context":
		s.folder, s.model = cmp.Or(string(payload.Folder), s.folder), string(payload.Model)
	case "response_item":
		s.item(next, payload)
	case "event_msg":
		s.event(next, payload)
	case "compacted":
		s.Out.LeaveOut("summaries of earlier turns")
	default:
		if !l.Payload.Present {
			s.item(next, &l.item)
		}
	}
	if s.held < maxHeld {
		return nil
	}
	return s.flush()
}

func (s *session) header(h *item) {
	if s.id != "" || h.ID == "" {
		return
	}
	s.id, s.folder = string(h.ID), string(h.Folder)
	s.subagent, s.forked = h.Source.Value.Subagent != nil, h.ForkedFrom != ""
	s.copying, s.latest = s.forked, cmp.Or(s.latest, h.Time.Time())
}

func (s *session) item(next step, it *item) {
	switch role := it.Role.Keyword(); {
	case it.Type == "reasoning":
		s.Out.LeaveOut(chat.Reasoning)
	case it.Type != "message":
		s.Out.LeaveOut(chat.ToolUse)
	case role != memory.RoleUser && role != memory.RoleAssistant:
		s.Out.LeaveOut("instructions and context")
	default:
		next.Role, next.blocks = role, texts(it.Content)
		s.items = s.hold(s.items, next)
		if _, allInjected := typed(next.blocks, nil); !allInjected {
			s.hasItems = true
		}
		if s.copying && role == memory.RoleAssistant {
			// No model answers so soon, so all up to here is the parent's.
			for range s.items {
				s.Out.LeaveOut("messages copied from the session that was forked")
			}
			s.items, s.events = nil, nil
		}
	}
}

func (s *session) event(next step, e *item) {
	switch done := &e.Completed.Value; {
	case e.Type == "thread_name_updated":
		s.Title = string(e.Title)
		return
	case e.Type == "thread_rolled_back":
		next.rollBack, _ = strconv.Atoi(string(e.RolledBack)) // anything else withdraws nothing
		s.items = s.hold(s.items, next)
	case e.Type == "user_message":
		next.Role, next.blocks = memory.RoleUser, []string{string(e.Message)}
	case e.Type == "agent_message":
		next.Role, next.blocks = memory.RoleAssistant, []string{string(e.Message)}
	case e.Type == "item_completed" && done.Type == "UserMessage":
		next.Role, next.blocks = memory.RoleUser, texts(done.Content)
	case e.Type == "item_completed" && done.Type == "AgentMessage":
		next.Role, next.blocks = memory.RoleAssistant, texts(done.Content)
	default:
		return
	}
	for _, block := range next.blocks {
		// Early versions echo their own context too, so an echo vouches only for an unknown tag.
		if block = strings.TrimSpace(block); next.Role == memory.RoleUser && !injected.MatchString(block) {
			s.echoed[block] = true
		}
	}
	s.events = s.hold(s.events, next)
}

func (s *session) hold(steps []step, next step) []step {
	const overhead = 400
	s.held += overhead
	for _, block := range next.blocks {
		s.held += len(block)
	}
	if next.Role == memory.RoleAssistant {
		next.Model = s.model
	}
	return append(steps, next)
}

// speech returns the held messages, with those that were withdrawn marked.
func (s *session) speech() (said []step) {
	steps := s.items
	// Events stand in for items only once a whole exchange has come without any.
	// Sooner than that, the items may just not be written yet.
	if !s.hasItems && hasExchange(s.events) {
		steps = s.events
	}
	var live []int // indexes in said
	for _, next := range steps {
		for turns := next.rollBack; turns > 0 && len(live) > 0; live = live[:len(live)-1] {
			last := &said[live[len(live)-1]]
			if last.Superseded = true; last.Role == memory.RoleUser {
				turns--
			}
		}
		allInjected := false
		if next.Text = strings.Join(next.blocks, "\n\n"); next.Role == memory.RoleUser {
			next.Text, allInjected = typed(next.blocks, s.echoed)
		}
		if allInjected {
			s.Out.LeaveOut("instructions and context")
		} else if next.Role != "" {
			live, said = append(live, len(said)), append(said, next)
		}
	}
	return said
}

func hasExchange(steps []step) bool {
	asked := false
	for i := range steps {
		if asked && steps[i].Role == memory.RoleAssistant {
			return true
		}
		asked = asked || steps[i].Role == memory.RoleUser
	}
	return false
}

func (s *session) flush() error {
	said := s.speech()
	s.items, s.events, s.held = nil, nil, 0
	clear(s.echoed)
	if len(said) > 0 {
		s.Title = cmp.Or(indexedTitle(s.in, s.id), s.Title)
	}
	for i := range said {
		if err := s.store(&said[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) store(said *step) error {
	switch {
	case s.subagent:
		s.Out.LeaveOut("messages of subagents")
		return nil
	case words.IsBlank(said.Text):
		s.Out.LeaveOut("messages without text")
		return nil
	}
	return s.Add(said.place, memory.Message{
		ID: s.messageID(said), Role: said.Role, Source: source, Conversation: chat.UsableID(s.id),
		Time: said.at, Content: said.Text, Metadata: said.Metadata(),
	})
}

// messageID returns the id that the capture hook gives the same message, so
// that the two are stored once. Files older than hooks have no ids for turns.
func (s *session) messageID(said *step) string {
	key := said.Fingerprint()
	if said.turnID != "" {
		key = memory.AgentTurnKey(said.turnID, said.Role, said.Text)
	}
	id := memory.AgentMessageID(source, s.id, key)
	if s.alike[id]++; s.alike[id] > 1 {
		return id + "-" + strconv.Itoa(s.alike[id])
	}
	return id
}

func (s *session) close() error { return cmp.Or(s.flush(), s.Close()) }
