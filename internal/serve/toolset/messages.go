package toolset

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// messageArgs are what captureMessage and each item of importMessages share.
type messageArgs struct {
	Content      string `arg:"content,required" doc:"The message's text, word for word."`
	Role         string `arg:"role" enum:"user,assistant" default:"user" doc:"Who said it."`
	Author       string `arg:"author" limit:"name" doc:"The speaker's name, where the role is not enough."`
	Source       string `arg:"source" limit:"name" doc:"The app or channel it came through, such as claude-desktop."`
	Conversation string `arg:"conversationId" limit:"name" doc:"The same for every message of one conversation, so that each is found and read in context."`
	ID           string `arg:"id" limit:"name" doc:"Your own id for the message. A known id is never stored twice, so a retry is safe."`
	Timestamp    string `arg:"timestamp" doc:"When it was said: RFC 3339, YYYY-MM-DD HH:MM, or Unix seconds or milliseconds. Default: now."`
	Sensitive    bool   `arg:"sensitive" doc:"Store it as sensitive, so that it shows only to an explicit search or read."`
}

// message returns the message that the arguments describe. Its id is empty if
// none was given.
func (a *messageArgs) message(defaultSource string, now time.Time) (m memory.Message, dated bool, err error) {
	m = memory.Message{
		ID: a.ID, Role: a.Role, Author: strings.TrimSpace(a.Author), Source: cmp.Or(strings.TrimSpace(a.Source), defaultSource),
		Conversation: a.Conversation, Time: now, Content: a.Content, Marks: memory.Marks{Sensitive: a.Sensitive},
	}
	if strings.TrimSpace(m.ID) == "" {
		m.ID = ""
	}
	if strings.TrimSpace(a.Timestamp) == "" {
		return m, false, nil
	}
	at, err := memory.ParseMoment("timestamp", a.Timestamp, now)
	m.Time = at.Start
	return m, true, err
}

func (s *set) captureMessage() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "captureMessage",
		Title: "Capture a message",
		Description: "Store one turn of the current conversation, the person's or yours, so that any of their assistants can find it later. " +
			"Call it for each turn worth keeping, with the same conversationId throughout. The source defaults to mcp. " +
			"If the turn states a lasting fact, call remember too. For many messages at once, use importMessages.",
	}, func(w *vault.Writer, args messageArgs) (string, error) {
		m, _, err := args.message("mcp", w.Now)
		if err != nil {
			return "", err
		}
		m.ID = cmp.Or(m.ID, memory.NewID())
		outcomes, err := w.AddMessages([]memory.Message{m})
		switch {
		case err != nil:
			return "", err
		case outcomes[0] == vault.Added:
			return "Captured message " + m.ID + when(m.Sensitive, " as sensitive") + ".", nil
		}
		return "Already captured (id " + m.ID + "); no duplicate created." +
			when(outcomes[0] == vault.Duplicate && m.Sensitive, " Its marks are unchanged; mark sets them.") +
			when(outcomes[0] == vault.Forgotten, " That message was forgotten and stays so; use a new id to store this one."), nil
	})
}

type importArgs struct {
	Messages []struct {
		tool.Skippable
		messageArgs
		Metadata tool.Object `arg:"metadata" doc:"Anything else to keep with the message."`
	} `arg:"messages,required" doc:"Up to 10,000 messages, each conversation in order."`
}

// maxSkipsShown bounds the reasons that importMessages lists.
const maxSkipsShown = 100

func (s *set) importMessages() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "importMessages",
		Title: "Import messages",
		Description: "Store up to 10,000 past messages in one transaction. Give each its timestamp: a message with an id or a timestamp is never stored twice, " +
			"so the call is safe to repeat. The source defaults to import. Bad items are skipped and listed by index, counting from 0. " +
			"For a ChatGPT or Claude export, have the person run `mycelium import FILE` instead.",
	}, func(w *vault.Writer, args importArgs) (string, error) {
		problems := make([]error, len(args.Messages))
		messages := make([]memory.Message, 0, len(args.Messages))
		var indexes []int
		for i := range args.Messages {
			item := &args.Messages[i]
			m, dated, err := item.message("import", w.Now)
			if problems[i] = cmp.Or(item.Problem, err); problems[i] != nil {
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
		outcomes, err := w.AddMessages(messages)
		tally := map[vault.Outcome]int{}
		for i, outcome := range outcomes {
			if tally[outcome]++; outcome == vault.Forgotten {
				problems[indexes[i]] = memory.Errorf(memory.Invalid, "it was forgotten, and an import never brings it back")
			}
		}
		return importReport(tally[vault.Added], tally[vault.Duplicate], problems), err
	})
}

func importReport(added, duplicates int, problems []error) string {
	var b strings.Builder
	skipped := len(problems) - added - duplicates
	fmt.Fprintf(&b, "Imported %d messages: %d new, %d duplicates, %d skipped", len(problems), added, duplicates, skipped)
	shown := 0
	for i, problem := range problems {
		if problem != nil && shown < maxSkipsShown {
			fmt.Fprintf(&b, "\n- index %d: %v", i, problem)
			shown++
		}
	}
	if shown < skipped {
		fmt.Fprintf(&b, "\n- and %d more; fix these and send the call again to see the rest", skipped-shown)
	}
	return b.String()
}

type dailyArgs struct {
	Date    string `arg:"date" default:"today" doc:"The day: YYYY-MM-DD, today or yesterday."`
	Channel string `arg:"channel" limit:"name" doc:"Only messages whose source starts with this."`
	Agent   string `arg:"agent" limit:"name" doc:"Only messages by this author or agent id."`
	pageArg
}

const dailyPageSize = 30

func (s *set) getDailyMessages() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getDailyMessages",
		Title: "Read one day's messages",
		Description: "List the messages of one day, oldest first, 30 a page. Use it to review or summarise a day. " +
			"To look for a subject across days, use searchMindscape; to read a cut message whole, use getItem.",
	}, func(r *vault.Reader, args dailyArgs) (string, error) {
		date, err := memory.ParseMoment("date", args.Date, r.Now)
		if err != nil {
			return "", err
		}
		start := memory.AddDays(date.Start, 0)
		speakers := r.Speakers(args.Channel, args.Agent)
		messages := r.MessagesBetween(start, memory.AddDays(start, 1), speakers)
		if len(messages) == 0 {
			return "No messages on " + day(start) + when(speakers != nil, " match channel and agent") + ". " + zoneNote(r.Now), nil
		}
		return fmt.Sprintf("# %s: %s\n%s\n\n%s", start.Format("Monday 2006-01-02"), count(len(messages), "message"), zoneNote(r.Now),
			listOf(r, messages, wholeSize).Page(args.Page, dailyPageSize, reply.Budget)), nil
	})
}
