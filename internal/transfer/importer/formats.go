package importer

import "io"

// format is one kind of export.
type format struct {
	name string // as reports give it
	// recognise judges a file by its opening.
	recognise func(*sample) bool
	// read streams a whole file, already decoded to UTF-8. It reports faults
	// in the file to out, and returns only the errors that out returns.
	read func(r io.Reader, out *output) error
}

// formats is tried in order, so the loosest come last.
var formats = []format{
	{"chatgpt", isChatGPT, readChatGPT},
	{"claude-ai", isClaude, readClaude},
	{"claude-ai", isClaudeProjects, readClaudeProjects},
	{"claude-ai", isClaudeMemories, readClaudeMemories},
	{claudeCode, isClaudeCode, readClaudeCode},
	{telegram, isTelegram, readTelegram},
	{"mcp-memory", isGraph, readGraph},
	autoExportFormat,
	{"apple-health", isAppleHealth, readAppleHealth},
	{"csv", isCSV, readCSV},
	{whatsApp, isWhatsApp, readWhatsApp},
	{"jsonl", isWrappedRows, readWrappedRows},
	{"jsonl", isJSONRows, readJSONRows},
	{notes, isNote, readNote},
}

const accepted = "exports of ChatGPT, Claude, WhatsApp, Telegram, Apple Health and Health Auto Export; Claude Code transcripts; " +
	"Markdown and text notes; the MCP memory server's file; messages as CSV or JSON Lines; a Mycelium export or V1 vault"
