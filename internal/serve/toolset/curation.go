package toolset

import (
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

func (s *set) remember() *tool.Tool {
	return writing(tool.Spec{
		Name:  "remember",
		Title: "Remember a fact or entity",
		Description: "Keep something that should outlast this conversation: a fact about the person (category, key, " +
			"value), or with kind entity a person, project, place or organisation. " +
			"Both then appear in getContext. The same category and key again corrects a fact and keeps the old value " +
			"as history; the same entityType and name or alias updates an entity, " +
			"and renameTo and mergeInto correct one. " +
			"Call link to tie messages, documents and facts to an entity.",
		Effect: tool.Effect{Idempotent: true},
	}, s.Remember, func(_ service.RememberArgs, saved service.Saved) string {
		subject := saved.Ref.String() + notes(markNotes(saved.Marks))
		switch saved.Outcome {
		case vault.Added:
			return "Remembered " + subject + "."
		case vault.Updated:
			return "Updated " + subject +
				when(saved.Ref.Kind == memory.KindFact, "; the earlier value is in its history") + "."
		case vault.Outdated:
			return "Added to the history of " + subject + ", whose current value is later than these sources. " +
				"If that value is wrong, call again without sources."
		default:
			return "Already remembered " + subject + "."
		}
	})
}

func (s *set) link() *tool.Tool {
	return writing(tool.Spec{
		Name:  "link",
		Title: "Link an item to an entity",
		Description: "Tie a message, conversation, document, fact or other item to a person, project, " +
			"place or organisation, creating the entity if it is new. " +
			"Linked items show with the entity in searchMindscape, and getItem on the entity lists them all.",
		Effect: tool.Effect{Idempotent: true},
	}, s.Link, func(args service.LinkArgs, link service.Linked) string {
		from, to := link.Item.String(), link.Entity.String()
		switch {
		case args.Remove && link.Changed:
			return "Unlinked " + from + " from " + to + "."
		case args.Remove:
			return from + " was not linked to " + to + "."
		case link.Changed:
			return "Linked " + from + " to " + to + when(link.NewType != "", ", a new "+link.NewType) + "."
		}
		return from + " is already linked to " + to + "."
	})
}

func (s *set) mark() *tool.Tool {
	return writing(tool.Spec{
		Name:  "mark",
		Title: "Pin an item or mark it sensitive",
		Description: "Set or clear pinned and sensitive on any item. A sensitive conversation makes its messages so, " +
			"later ones too. Pin what should always be at hand. " +
			"Mark sensitive what must never come up unasked; a published document is then withdrawn. " +
			"To destroy an item, use forget.",
		Effect: tool.Effect{Idempotent: true},
	}, s.Mark, func(_ service.MarkArgs, m service.Marked) string {
		return "Marked " + m.Ref.String() + ": " + when(!m.Pinned, "not ") + "pinned, " + when(!m.Sensitive, "not ") +
			"sensitive." +
			when(m.Withdrawn, " It is unpublished, and its links no longer work.") +
			when(m.Inherited, " It stays sensitive because of other items, such as its conversation or its sources; "+
				"clear their marks too.")
	})
}

// companionsNamed is how many of the items that went along a reply names.
const companionsNamed = 3

func (s *set) forget() *tool.Tool {
	return writing(tool.Spec{
		Name:  "forget",
		Title: "Forget an item for good",
		Description: "Destroy one item with its history, index terms, links and copies. " +
			"There is no undo, and no import brings it back, so call it only when the person asks. " +
			"A conversation takes its messages along, and a document the mind file that mirrors it. A fact goes with " +
			"its last source. Other items that say the same thing remain: search afterwards to check. " +
			"To correct a fact use remember; to hide something use mark with sensitive.",
		Effect: tool.Effect{Destructive: true, Idempotent: true},
	}, s.Forget, func(args service.RefArg, result service.Forgotten) string {
		text := "That " + string(args.Type) + " was already forgotten."
		if len(result.Gone) > 0 {
			var with []string
			for _, ref := range result.With[:min(len(result.With), companionsNamed)] {
				with = append(with, ref.String())
			}
			if more := len(result.With) - len(with); more > 0 {
				with = append(with, count(more, "more item"))
			}
			text = "Forgot " + result.Gone[0].String() +
				when(with != nil, " and, with it, "+strings.Join(with, ", ")) + "."
		}
		return strings.Join(append([]string{text}, result.Caveats()...), " ")
	})
}
