package toolset

import (
	"fmt"
	"strings"

	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

func (s *set) captureMessage() *tool.Tool {
	return writing(tool.Spec{
		Name:  "captureMessage",
		Title: "Capture a message",
		Description: "Store one turn of the current conversation, the person's or yours, " +
			"so that any of their assistants can find it later. " +
			"Call it for each turn worth keeping, with the same conversationId throughout. " +
			"The source defaults to mcp. " +
			"If the turn states a lasting fact, call remember too. For many messages at once, use importMessages.",
	}, s.Capture, func(_ service.MessageArgs, m service.Saved) string {
		if m.Outcome == vault.Added {
			return "Captured message " + m.Ref.ID + when(m.Sensitive, " as sensitive") + "."
		}
		return "Already captured (id " + m.Ref.ID + "); no duplicate created." +
			when(m.Outcome == vault.Duplicate && m.Sensitive, " Its marks are unchanged; mark sets them.") +
			when(m.Outcome == vault.Forgotten, " That message or its conversation was forgotten, and stays so; "+
				"use a new id and conversationId to store this one.")
	})
}

// maxSkipsShown bounds the reasons that importMessages lists.
const maxSkipsShown = 100

func (s *set) importMessages() *tool.Tool {
	return writing(tool.Spec{
		Name:  "importMessages",
		Title: "Import messages",
		Description: "Store up to 10,000 past messages in one transaction. Give each its timestamp: " +
			"a message with an id or a timestamp is never stored twice, " +
			"so the call is safe to repeat. The source defaults to import. " +
			"Bad items are skipped and listed by index, counting from 0. " +
			"For a ChatGPT or Claude export, have the person run `mycelium import FILE` instead.",
	}, s.ImportMessages, func(_ service.ImportArgs, done service.ImportedMessages) string {
		var b strings.Builder
		skipped := len(done.Problems) - done.Added - done.Duplicates
		fmt.Fprintf(&b, "Imported %d messages: %d new, %d duplicates, %d skipped",
			len(done.Problems), done.Added, done.Duplicates, skipped)
		shown := 0
		for i, problem := range done.Problems {
			if problem != nil && shown < maxSkipsShown {
				fmt.Fprintf(&b, "\n- index %d: %v", i, problem)
				shown++
			}
		}
		if shown < skipped {
			fmt.Fprintf(&b, "\n- and %d more; fix these and send the call again to see the rest", skipped-shown)
		}
		return b.String()
	})
}

const dailyPageSize = 30

func (s *set) getDailyMessages() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getDailyMessages",
		Title: "Read one day's messages",
		Description: "List the messages of one day, oldest first, 30 a page. Use it to review or summarise a day. " +
			"To look for a subject across days, use searchMindscape; to read a cut message whole, use getItem.",
	}, func(r *vault.Reader, args service.DayArgs) (string, error) {
		start, messages, err := service.DailyMessages(r, args)
		if messages.Count == 0 {
			return "No messages on " + day(start) + when(args.Channel+args.Agent != "", " match channel and agent") +
				". " + zoneNote(r.Now), err
		}
		return titled(start.Format("Monday 2006-01-02")+": "+count(messages.Count, "message"), r.Now,
			linesOf(messages, uncutSize).Page(args.Page, dailyPageSize, reply.Budget)), nil
	})
}

func (s *set) listConversations() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "listConversations",
		Title: "List conversations",
		Description: "List conversations, latest first, each with its ref, title, source, size and participants. " +
			"Read one with getItem. To find one by what was said in it, use searchMindscape with scope conversations.",
	}, func(r *vault.Reader, args service.ConversationsArgs) (string, error) {
		found, err := service.Conversations(r, args)
		if found.Count == 0 {
			return "No conversations found.", err
		}
		return titled(count(found.Count, "conversation"), r.Now,
			linesOf(found, 0).Page(args.Page, listPageSize, reply.Budget)), nil
	})
}
