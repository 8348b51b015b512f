package codex

import (
	"regexp"
	"strings"

	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
)

var (
	// injected matches the start of a block that Codex puts in the person's turn.
	injected = regexp.MustCompile(`(?i)^(?:<(?:environment_context|user_instructions|skill|user_shell_command|` +
		`turn_aborted|subagent_notification|hook_prompt|user_action|permissions instructions|instructions)[> ]|` +
		`# AGENTS\.md instructions|Another language model started to solve this problem|` +
		`Warning: (?:apply_patch was requested|The maximum number of unified exec|Your account was flagged))`)
	// contextTag matches the kind of tag that Codex keeps adding to that list.
	contextTag = regexp.MustCompile(`^<([a-z]+(?:_[a-z]+)+)[> ]`)
	// imageTag matches the blocks that stand around a pasted picture.
	imageTag = regexp.MustCompile(`^</?image(?: [^\n]*)?>$`)
)

// requestHeading ends the context that an editor puts before the person's words.
const requestHeading = "## My request for Codex:"

// texts returns the text of each block that has some.
func texts(blocks jsonfile.List[jsonfile.Object[chat.TextBlock]]) (found []string) {
	for _, block := range blocks {
		if text := string(block.Instead + block.Value.Text); !words.IsBlank(text) {
			found = append(found, text)
		}
	}
	return found
}

// typed returns the person's words among the blocks of their turn, and whether
// Codex wrote all of the turn. Echoed holds texts that are known to be typed.
func typed(blocks []string, echoed map[string]bool) (text string, allInjected bool) {
	var kept []string
	injectedBlocks := 0
	for _, block := range blocks {
		trimmed := strings.TrimSpace(block)
		_, request, fromEditor := strings.Cut(block, requestHeading)
		switch {
		case imageTag.MatchString(trimmed):
		case isInjected(trimmed) && !echoed[trimmed]:
			injectedBlocks++
		case fromEditor:
			kept = append(kept, strings.TrimSpace(request))
		default:
			kept = append(kept, block)
		}
	}
	return strings.Join(kept, "\n\n"), injectedBlocks > 0 && injectedBlocks == len(blocks)
}

func isInjected(block string) bool { return injected.MatchString(block) || isWrapped(block) }

// isWrapped reports whether a block is one element with a name such as goal_context.
func isWrapped(block string) bool {
	tag := contextTag.FindStringSubmatch(block)
	return tag != nil && strings.HasSuffix(block, "</"+tag[1]+">")
}
