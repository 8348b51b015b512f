package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
)

// MessageArgs describe one message.
type MessageArgs struct {
	Content      string `arg:"content,required" doc:"The message's text, word for word."`
	Role         string `arg:"role" enum:"user,assistant,other" default:"user" doc:"Who said it: the person, an assistant, or any other person."`
	Author       string `arg:"author" limit:"name" doc:"The speaker's name, where the role is not enough."`
	Source       string `arg:"source" limit:"name" doc:"The app or channel it came through, such as claude-desktop."`
	Conversation string `arg:"conversationId" limit:"name" doc:"The same for every message of one conversation, so that each is found and read in context."`
	ID           string `arg:"id" limit:"name" doc:"Your own id for the message. A known id is never stored twice, so a retry is safe."`
	Timestamp    string `arg:"timestamp" doc:"When it was said: RFC 3339, YYYY-MM-DD HH:MM, or Unix seconds or milliseconds. Default: now."`
	Sensitive    bool   `arg:"sensitive" doc:"Store it as sensitive, so that it is withheld until it is asked for."`
}

// message returns the message that the arguments describe. Its id is empty if
// none was given.
func (a *MessageArgs) message(defaultSource string, now time.Time) (m memory.Message, dated bool, err error) {
	m = memory.Message{
		Role: a.Role, Author: strings.TrimSpace(a.Author), Source: cmp.Or(strings.TrimSpace(a.Source), defaultSource),
		Conversation: a.Conversation, Time: now, Content: a.Content, Marks: memory.Marks{Sensitive: a.Sensitive},
	}
	if strings.TrimSpace(a.ID) != "" {
		m.ID = a.ID
	}
	if strings.TrimSpace(a.Timestamp) == "" {
		return m, false, nil
	}
	at, err := memory.ParseMoment("timestamp", a.Timestamp, now)
	m.Time = at.Start
	return m, true, err
}

// Capture stores one turn of a conversation that is under way.
func (s *Service) Capture(ctx context.Context, args MessageArgs) (Saved, error) {
	return write(ctx, s, func(w *vault.Writer) (Saved, error) {
		m, _, err := args.message("mcp", w.Now)
		if err != nil {
			return Saved{}, err
		}
		m.ID, m.Captured = cmp.Or(m.ID, memory.NewID()), true
		outcomes, err := w.AddMessages([]memory.Message{m})
		if err != nil {
			return Saved{}, err
		}
		return Saved{m.Ref(), outcomes[0], m.Marks}, nil
	})
}

// ImportArgs are the arguments of [Service.ImportMessages].
type ImportArgs struct {
	Messages []struct {
		tool.Skippable
		MessageArgs
		Metadata tool.Object `arg:"metadata" doc:"Anything else to keep with the message."`
	} `arg:"messages,required" doc:"Up to 10,000 messages, each conversation in order."`
}

// ImportedMessages is the result of [Service.ImportMessages].
type ImportedMessages struct {
	Added, Duplicates int
	// Problems holds, for each message given, why it was skipped, or nil.
	Problems []error
}

// ImportMessages stores past messages together, and skips the bad ones.
func (s *Service) ImportMessages(ctx context.Context, args ImportArgs) (ImportedMessages, error) {
	result, now := ImportedMessages{Problems: make([]error, len(args.Messages))}, s.Vault.Now()
	messages := make([]memory.Message, 0, len(args.Messages))
	var indexes []int
	for i := range args.Messages {
		item := &args.Messages[i]
		m, dated, err := item.message("import", now)
		if result.Problems[i] = cmp.Or(item.Problem, err); result.Problems[i] != nil {
			continue
		}
		if m.ID == "" && dated {
			m.ID = m.DerivedID()
		} else if m.ID == "" {
			m.ID = memory.NewID()
		}
		m.Metadata = string(item.Metadata)
		messages, indexes = append(messages, m), append(indexes, i)
	}
	outcomes, err := sink.Messages(ctx, s.Vault, memory.ViaTool, "", messages)
	for i, outcome := range outcomes {
		switch outcome {
		case vault.Added:
			result.Added++
		case vault.Forgotten:
			result.Problems[indexes[i]] = errForgottenMessage
		default:
			result.Duplicates++
		}
	}
	return result, err
}

var errForgottenMessage = memory.Errorf(memory.Invalid, "it was forgotten, and an import never brings it back")

// DayArgs are the arguments of [DailyMessages].
type DayArgs struct {
	Date    string `arg:"date" default:"today" doc:"The day: YYYY-MM-DD, today or yesterday."`
	Channel string `arg:"channel" limit:"name" doc:"Only messages of this source, or of those that start with it."`
	Agent   string `arg:"agent" limit:"name" doc:"Only messages by this author or agent id."`
	PageArg
	AskArg
}

// DailyMessages returns the start of a day, and its messages, oldest first.
func DailyMessages(r *vault.Reader, args DayArgs) (time.Time, memory.Listing, error) {
	date, err := memory.ParseMoment("date", args.Date, r.Now)
	if err != nil {
		return time.Time{}, memory.Listing{}, err
	}
	r = r.Asking(args.IncludeSensitive)
	start := memory.AddDays(date.Start, 0)
	return start, r.Listing(r.MessagesBetween(start, memory.AddDays(start, 1), r.Speakers(args.Channel, args.Agent))),
		nil
}

// ConversationsArgs are the arguments of [Conversations].
type ConversationsArgs struct {
	From   string `arg:"from" doc:"Only conversations with a message from this date or time on."`
	To     string `arg:"to" doc:"Only conversations with a message up to and including this date or time."`
	Source string `arg:"source" limit:"name" doc:"Only conversations of this source, such as chatgpt."`
	Agent  string `arg:"agent" limit:"name" doc:"Only conversations with this author or agent id."`
	Query  string `arg:"query" limit:"query" doc:"Only conversations whose title holds all these words."`
	PageArg
	AskArg
}

// Conversations lists conversations, latest first.
func Conversations(r *vault.Reader, args ConversationsArgs) (memory.Listing, error) {
	from, to, err := memory.ParseRange(args.From, args.To, r.Now)
	if err != nil {
		return memory.Listing{}, err
	}
	r = r.Asking(args.IncludeSensitive)
	filter := vault.ConversationFilter{From: from, To: to, Source: args.Source, Agent: args.Agent, Words: args.Query}
	return r.Listing(slices.Collect(r.Conversations(filter))), nil
}
