package importer

import (
	"io"
	"strings"
)

// format is one kind of export.
type format struct {
	name  string // as reports give it
	label string // as people know it
	// recognise judges a file by its opening, never by its name.
	recognise func(*sample) bool
	// read streams a whole file, already decoded to UTF-8. It reports faults
	// in the file to out, and returns only the errors that out returns.
	read func(r io.Reader, out *output) error
}

// formats is tried in order.
var formats = []format{
	{"chatgpt", "ChatGPT conversations", isChatGPT, readChatGPT},
	{"claude-ai", "Claude.ai conversations", isClaude, readClaude},
	{claudeCode, "Claude Code transcripts", isClaudeCode, readClaudeCode},
}

func accepted() string {
	labels := make([]string, len(formats))
	for i, f := range formats {
		labels[i] = f.label
	}
	return strings.Join(labels, " or ")
}
