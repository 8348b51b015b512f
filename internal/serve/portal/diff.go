package portal

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

const maxDiffLines = 5000

// diffLine is a line that was "added", "removed" or "kept", or a "gap" that
// stands for unchanged ones.
type diffLine struct{ Change, Text string }

var changes = map[byte]string{'+': "added", '-': "removed", ' ': "kept", '@': "gap"}

func differences(before, after string) (lines []diffLine) {
	const header = 4 // lines, up to the first that is text
	unified := strings.Split(string(diff.Diff("a", []byte(before), "b", []byte(after))), "\n")
	for _, line := range unified[min(header, len(unified)):] {
		if line != "" && changes[line[0]] != "" {
			lines = append(lines, diffLine{changes[line[0]], line[1:]})
		}
	}
	return lines
}
