// Package formats lists every kind of file that can be imported. Each has a
// package under this one, and what several of them share is under internal.
package formats

import (
	"slices"

	"mycelium/internal/transfer/formats/applehealth"
	"mycelium/internal/transfer/formats/autoexport"
	"mycelium/internal/transfer/formats/calendar"
	"mycelium/internal/transfer/formats/chatgpt"
	"mycelium/internal/transfer/formats/claudeai"
	"mycelium/internal/transfer/formats/claudecode"
	"mycelium/internal/transfer/formats/codex"
	"mycelium/internal/transfer/formats/contacts"
	"mycelium/internal/transfer/formats/discord"
	"mycelium/internal/transfer/formats/documents"
	"mycelium/internal/transfer/formats/geminicli"
	"mycelium/internal/transfer/formats/geminitakeout"
	"mycelium/internal/transfer/formats/mail"
	"mycelium/internal/transfer/formats/mcpmemory"
	"mycelium/internal/transfer/formats/messenger"
	"mycelium/internal/transfer/formats/notes"
	"mycelium/internal/transfer/formats/openwebui"
	"mycelium/internal/transfer/formats/rows"
	"mycelium/internal/transfer/formats/slack"
	"mycelium/internal/transfer/formats/telegram"
	"mycelium/internal/transfer/formats/whatsapp"
)

// All is tried in order, so the formats that accept most files come last.
var All = slices.Concat(
	chatgpt.Formats,
	claudeai.Formats,
	claudecode.Formats,
	codex.Formats,
	geminicli.Formats,
	geminitakeout.Formats,
	openwebui.Formats,
	slack.Formats,
	discord.Formats,
	messenger.Formats,
	telegram.Formats,
	mcpmemory.Formats,
	autoexport.Formats,
	applehealth.Formats,
	mail.Formats,
	calendar.Formats,
	contacts.Formats,
	documents.Formats,
	rows.Formats,
	whatsapp.Formats,
	notes.Formats,
)
