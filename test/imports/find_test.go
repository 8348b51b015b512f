package imports

import (
	"archive/zip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/transfer/discover"
	"mycelium/internal/transfer/formats/formattest"
	"mycelium/test/harness"
)

// usedHome returns a home with a source of every kind, and with files that are none.
func usedHome(t *testing.T) *harness.Home {
	home := harness.NewHome(t)
	home = home.With("CODEX_HOME=" + filepath.Join(home.Dir, "elsewhere"))
	write(home, ".claude/projects/kiln/a.jsonl", `{"type":"user","uuid":"u","sessionId":"s",`+
		`"timestamp":"2025-01-01T00:00:00Z","message":{"role":"user","content":"said to Claude"}}`)
	write(home, ".codex/sessions/passed-over.jsonl", codexSession)
	write(home, "elsewhere/sessions/2025/01/01/rollout.jsonl", codexSession)
	write(home, ".gemini/tmp/kiln/chats/session.jsonl", geminiSession)
	write(home, ".gemini/tmp/kiln/tool-outputs/ls.txt", "what a tool printed")
	write(home, "Studio/Kiln.md", "cone six")
	write(home, "Studio/.obsidian/app.json", "{}")
	config := map[string]string{"darwin": "Library/Application Support", "windows": "."}[runtime.GOOS]
	if config == "" {
		config = ".config"
	}
	write(home, config+"/obsidian/obsidian.json", fmt.Sprintf(`{"vaults":{"a":{"path":%q},"b":{"path":%q}}}`,
		filepath.Join(home.Dir, "Studio"), filepath.Join(home.Dir, "Deleted")))
	export := formattest.ZipOf(t, zip.Deflate, "a.png", formattest.PNG,
		"conversations.json", formattest.Array(formattest.OneLiner("c", "said to ChatGPT")))
	write(home, "Downloads/it's 3f9a.bin", export)
	write(home, "Downloads/unfinished.zip.part", export)
	write(home, "Downloads/team/kiln/2025-01-01.json",
		`[{"type":"message","user":"U1","text":"said in Slack","ts":"1735689601.000100"}]`)
	write(home, "Downloads/photos.zip", formattest.ZipOf(t, zip.Deflate, "a.png", formattest.PNG, "README.md", "hello"))
	write(home, "Downloads/notes.md", "not an export")
	write(home, "Downloads/log.csv", "timestamp,content\n2025-01-01,started\n")
	return home
}

func TestFindOnlyListsWithoutATerminal(t *testing.T) {
	t.Parallel()
	has(t, harness.NewHome(t).Must("import", "--find"), "Found nothing")
	home := usedHome(t)
	var got []string
	for _, s := range harness.Decode[discover.Result](t, home.Must("import", "--find", "--json")).Sources {
		got = append(got, fmt.Sprint(s.Kind, " ", filepath.ToSlash(strings.TrimPrefix(s.Paths[0], home.Dir)),
			" ", s.Files))
	}
	if want := []string{
		"claude-code /.claude/projects 1", "codex /elsewhere/sessions 1", "gemini-cli /.gemini/tmp 2",
		"obsidian /Studio 1",
		"chatgpt /Downloads/it's 3f9a.bin 1", "slack /Downloads/team 1",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	listed := home.Run("all\n", "import", "--find").Stdout
	has(t, listed, "obsidian, 8 B in 1 file\n  mycelium import ", "add --me")
	if _, err := os.Stat(home.Data); err == nil {
		t.Error("listing made a vault")
	}
	equal(t, "status with a path", home.Run("", "import", "--find", "Studio").Status, 2)

	if runtime.GOOS == "windows" {
		return
	}
	commands := "mycelium() { '" + harness.Binary + "' \"$@\"; }\n"
	for line := range strings.Lines(listed) {
		if strings.HasPrefix(line, "  mycelium ") {
			commands += line
		}
	}
	shell := exec.Command("sh", "-ec", commands)
	shell.Env = home.Env
	output, err := shell.CombinedOutput()
	harness.Check(t, err)
	equal(t, "documents", strings.Count(string(output), "Documents: 1 new"), 1)
	has(t, home.Must("status"), "1 from claude-code", "2 from codex", "2 from gemini-cli", "1 from chatgpt",
		"1 from slack")
}

func TestFindImportsWhatIsPicked(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs util-linux's script for a terminal")
	}
	home := usedHome(t)
	terminal := exec.Command("script", "--quiet", "--return", "--command", "'"+harness.Binary+"' import --find",
		os.DevNull)
	terminal.Env, terminal.Stdin = home.Env, strings.NewReader("2 9\n2, 5-6\nU1\n")
	output, err := terminal.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	harness.Expect(t, string(output), "6. slack", "from 1 to 6", "Your name", "Messages: 4 new", "!given as --me")
	harness.Expect(t, home.Must("status"), "2 from codex", "1 from chatgpt", "1 from slack", "!claude-code", "!gemini")
}
