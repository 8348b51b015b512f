package setup

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/harness"
)

type object = map[string]any

// agent plays a client: it runs the hooks in its config file as that client would.
type agent struct {
	*testing.T
	home *harness.Home
	file string
}

var hookFiles = map[string]string{
	"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json",
	"gemini": ".gemini/settings.json", "cursor": ".cursor/hooks.json",
}

func connectAgent(t *testing.T, home *harness.Home, client string) agent {
	home.Must("connect", client, "--hook")
	return agent{t, home, filepath.Join(home.Dir, hookFiles[client])}
}

type storedHook struct {
	Command string
	Args    []string
	Timeout int
	Hooks   []storedHook
}

// fire runs the last hook that is set for an event, with nothing of the test's environment but the home folder.
func (a agent) fire(name string, event object) string {
	a.Helper()
	hooks := harness.Decode[struct{ Hooks map[string][]storedHook }](a, read(a, a.file)).Hooks[name]
	hook := hooks[len(hooks)-1]
	if hook.Hooks != nil {
		hook = hook.Hooks[0]
	}
	cmd := exec.Command("sh", "-c", hook.Command)
	if hook.Args != nil {
		cmd = exec.Command(hook.Command, hook.Args...)
	}
	if event["hook_event_name"] == nil {
		event["hook_event_name"] = name
	}
	text, _ := json.Marshal(event)
	cmd.Env, cmd.Stdin = []string{"HOME=" + a.home.Dir}, strings.NewReader("\uFEFF"+string(text))
	output, err := cmd.CombinedOutput()
	if err != nil || hook.Timeout < 15 {
		a.Fatalf("%s, with a timeout of %d: %v\n%s", name, hook.Timeout, err, output)
	}
	return strings.TrimSpace(string(output))
}

func claudeLines(from, to int) (lines string) {
	for i := from; i < to; i++ {
		lines += fmt.Sprintf(`{"type":"user","uuid":"u%d","sessionId":"s","timestamp":"2026-01-01T10:00:%02[1]dZ",`+
			`"message":{"role":"user","content":"turn %02[1]d"}}`+"\n", i)
	}
	return lines
}

func TestClaudeCodesHookBriefsAndCaptures(t *testing.T) {
	home := newcomer(t)
	home = home.With("MYCELIUM_DATA_DIR=" + filepath.Join(home.Dir, "it's a $vault"))
	claude := connectAgent(t, home, "claude-code")
	mustHold(t, home.Must("connect", "claude-code"), "already in place")

	transcript := filepath.Join(home.Dir, "session.jsonl")
	fire := func(event string) string { return claude.fire(event, object{"transcript_path": transcript}) }
	fire("SessionEnd") // there is no transcript yet
	write(t, transcript, `{"type":"queue-operation","sessionId":"s"}`+"\n")
	fire("SessionEnd") // nor anything said in it

	write(t, transcript, claudeLines(0, 12)+claudeLines(12, 13)[:60]) // another file, with a line half written
	if output := fire("Stop"); output != "" {
		t.Errorf("capturing printed %q", output)
	}
	mustHold(t, home.Must("status"), "12 from claude-code")
	write(t, transcript, claudeLines(0, 14))
	fire("SessionEnd")
	home.Must("import", transcript)
	mustHold(t, home.Must("status"), "14 from claude-code")
	mustHold(t, fire("SessionStart"), "do not call captureMessage", "turn 13")

	home.Must("call", "writeMindFileWhole", `{"filename":"model.md","content":"`+strings.Repeat(`a note\n`, 2500)+`"}`)
	briefing := fire("SessionStart")
	if len(briefing) > 10_000 || !strings.Contains(briefing, "getContext for the rest") {
		t.Errorf("a long briefing has %d bytes", len(briefing))
	}
	// In a project, each section gets its share instead, so the latest messages are not cut off.
	harness.Expect(t, claude.fire("SessionStart", object{"cwd": "/code"}), "a note", "turn 13", "!for the rest")
}

func TestABriefingLeadsWithItsProject(t *testing.T) {
	home := newcomer(t)
	codex, project := connectAgent(t, home, "codex"), filepath.Join(home.Dir, "orchard")
	write(t, filepath.Join(project, ".git/HEAD"), "")
	say := func(folder, words string) {
		codex.fire("UserPromptSubmit", object{"session_id": folder, "turn_id": "t", "cwd": folder, "prompt": words})
	}
	say(filepath.Join(project, "api"), "Graft the quinces")
	say(project+"-two", "Sell the tractor")
	home.Must("call", "importMessages", fmt.Sprintf(`{"messages":[{"content":"The safe is behind the shed",`+
		`"sensitive":true,"conversationId":%q}]}`, filepath.Join(project, "api")))
	home.Must("call", "createTask", `{"content":"Order rootstock","projectPath":"Orchard"}`)
	home.Must("call", "createTask", `{"content":"Wash the car","projectPath":"household"}`)
	home.Must("call", "remember", `{"category":"home","key":"city","value":"Lisbon"}`)

	briefing := codex.fire("SessionStart", object{"cwd": filepath.Join(project, "docs")})
	lead, rest, _ := strings.Cut(briefing, "## Facts")
	harness.Expect(t, lead, "## This project", "Order rootstock", "Graft the quinces", "!tractor", "!Wash", "!shed")
	harness.Expect(t, rest, "Lisbon", "Sell the tractor", "!Graft", "!shed")
}

func TestAHookReadsOnlyWhatIsNew(t *testing.T) {
	home := newcomer(t)
	claude := connectAgent(t, home, "claude-code")
	toolOutput := strings.Repeat(`{"type":"progress","data":"`+strings.Repeat("x", 1<<20)+`"}`+"\n", 5)
	transcript := write(t, filepath.Join(home.Dir,
		"s.jsonl"), claudeLines(0, 1)+toolOutput+claudeLines(1, 2)+toolOutput)
	claude.fire("Stop", object{"transcript_path": transcript})
	// The first line is swapped for one of the same length, which only a second reading would find.
	write(t, transcript, claudeLines(9, 10)+toolOutput+claudeLines(1, 2)+toolOutput+claudeLines(2, 3))
	claude.fire("Stop", object{"transcript_path": transcript})
	harness.Expect(t, home.Must("call", "getContext"), "turn 00", "turn 01", "turn 02", "!turn 09")
}

func TestOtherClientsGetNothingFromClaudeCodesHook(t *testing.T) {
	home := newcomer(t)
	claude := connectAgent(t, home, "claude-code")
	transcript := write(t, filepath.Join(home.Dir, "s.jsonl"), `{"role":"user","message":{"content":"hi"}}`+"\n")
	for _, c := range []struct {
		hook  string
		event object
	}{
		{"SessionStart", object{"hook_event_name": "sessionStart", "cursor_version": "3.3"}},
		{"Stop", object{"hook_event_name": "stop", "cursor_version": "3.3", "transcript_path": transcript}},
		{"SessionStart", object{"timestamp": "2026-01-01T10:00:00Z", "session_id": "s"}},
		{"SessionStart", object{"hook_event_name": "", "hookEventName": "SessionStart"}},
	} {
		if output := claude.fire(c.hook, c.event); output != "" {
			t.Errorf("%v got %q", c.event, output)
		}
	}
	harness.Lacks(t, home.Must("audit"), "Claude Code hook")
}

func TestWhatOneAgentHearsTheNextKnows(t *testing.T) {
	home := newcomer(t)
	home = home.With("MYCELIUM_DATA_DIR=" + filepath.Join(home.Dir, "it's a $vault"))
	codex, cursor := connectAgent(t, home, "codex"), connectAgent(t, home, "cursor")
	gemini := connectAgent(t, home, "gemini")

	for _, turn := range []string{"t1", "t1", "t2"} { // a repeated event, then the same words in a new turn
		codex.fire("UserPromptSubmit", object{"session_id": "c", "turn_id": turn,
			"prompt": "Open tabs: a.go\n## My request for Codex:\nUse port 4100"})
	}
	codex.fire("UserPromptSubmit", object{"session_id": "c",
		"turn_id": "t3", "agent_id": "a", "prompt": "a model wrote"})
	codex.fire("Stop", object{"session_id": "c", "turn_id": "t2", "last_assistant_message": "Port set."})
	codex.fire("Stop", object{"session_id": "c", "turn_id": "t4", "last_assistant_message": nil})

	inCursor := func(key, value string) object {
		return object{"conversation_id": "k", "generation_id": "g", "workspace_roots": []string{"/code"}, key: value}
	}
	start := harness.Decode[map[string]string](t, cursor.fire("sessionStart", inCursor("cursor_version", "3.3")))
	harness.Expect(t, start["additional_context"], "Use port 4100", "Port set.", "!Open tabs", "!a model wrote")
	mustHold(t, cursor.fire("beforeSubmitPrompt", inCursor("prompt", "Tabs, not spaces")), `{"continue":true}`)
	cursor.fire("afterAgentResponse", inCursor("text", "Tabs it is."))

	output := harness.Decode[struct{ HookSpecificOutput map[string]string }](t, gemini.fire("SessionStart", object{}))
	mustHold(t, output.HookSpecificOutput["additionalContext"], "Tabs, not spaces", "Tabs it is.")
	record := func(id, kind, content string) string {
		return fmt.Sprintf(`{"id":%q,"timestamp":"2026-01-01T10:00:00Z","type":%q,"content":%s}`+"\n", id, kind,
			content)
	}
	transcript := write(t, filepath.Join(home.Dir, "session.jsonl"), `{"sessionId":"g","kind":"main"}`+"\n"+
		record("1", "user", `[{"text":"<session_context>setup</session_context>"}]`)+
		record("2", "user", `[{"text":"<hook_context>briefing</hook_context>\n\nShip on Friday"}]`)+
		record("3", "gemini", `"draft"`)+record("3", "gemini", `[{"text":"musing","thought":true},{"text":"Friday."}]`)+
		record("4", "info", `"update available"`))
	afterAgent := object{"transcript_path": transcript, "cwd": "/code/ship"}
	gemini.fire("AfterAgent", afterAgent)
	write(t, transcript, read(t, transcript)+record("5", "user", `"And on time"`)+
		`{"$set":{"messages":[`+strings.TrimSpace(record("new id", "gemini", `"Friday."`))+"]}}\n")
	gemini.fire("AfterAgent", afterAgent)
	mustHold(t, home.Must("call", "getContext", `{"project":"/code/ship","recentMessages":1}`),
		"## Latest messages in this project")
	gemini.fire("AfterAgent", object{"transcript_path": write(t, filepath.Join(home.Dir, "older.json"),
		"{\n\"sessionId\": \"old\",\n\"messages\": ["+record("1", "gemini", `"Still heard."`)+"]}")})
	harness.Expect(t, home.Must("call", "getContext", `{"recentMessages":20}`),
		"Ship on Friday",
		"Friday.", "And on time", "Still heard.", "!setup", "!briefing", "!draft", "!musing", "!update available")
	mustHold(t, home.Must("status"), "3 from codex", "2 from cursor", "4 from gemini-cli")
}

func TestHooksComeAndGoBesideOthers(t *testing.T) {
	home := newcomer(t)
	for client, file := range hookFiles {
		theirs := `{"hooks": {"SessionStart": [{"hooks": [{"command": "/mycelium/bin/other hook ` + client + `"}]}]}}`
		if client == "cursor" {
			theirs = `{"version": 1, "hooks": {"sessionStart": [{"command": "other hook cursor"}]}}`
		}
		path := write(t, filepath.Join(home.Dir, file), theirs)
		home.Must("connect", client, "--hook")
		home.With("MYCELIUM_TZ=Asia/Tokyo").Must("connect", client)
		text := read(t, path)
		if strings.Count(text, "MYCELIUM_TZ=Asia/Tokyo") != 3 || strings.Count(text, "timeout") != 3 {
			t.Errorf("the hooks did not follow the entry:\n%s", text)
		}
		home.Must("connect", client, "--remove")
		if got := read(t, path); strings.Join(strings.Fields(got), "") != strings.Join(strings.Fields(theirs), "") {
			t.Errorf("left behind:\n%s", got)
		}
	}
}

func TestTheFirstReleasesHookIsReplacedInPlace(t *testing.T) {
	home := newcomer(t)
	home.Must("connect", "claude-code")
	path := write(t, filepath.Join(home.Dir, hookFiles["claude-code"]), `{"hooks": {"Stop": [
		{"hooks": [{"type": "command", "command": "MYCELIUM_TZ='UTC' '/old/mycelium' hook claude-code"}]},
		{"hooks": [{"type": "command", "command": "say done"}]}]}}`)
	mustHold(t, home.Must("doctor"), "out of date")
	home.Must("connect", "claude-code")
	stop := harness.Decode[struct{ Hooks map[string][]storedHook }](t, read(t, path)).Hooks["Stop"]
	if len(stop) != 2 || stop[0].Hooks[0].Command != harness.Binary || stop[1].Hooks[0].Command != "say done" {
		t.Error(read(t, path))
	}
	mustHold(t, home.Must("doctor"), "The hook of Claude Code is in place")
}

// Status 2 would make a client block the person's prompt, or keep the agent from stopping.
func TestAFailingHookNeverBlocksAndLosesNothing(t *testing.T) {
	home := newcomer(t)
	home.Must("init")
	transcript := write(t, filepath.Join(home.Dir, "s.jsonl"), claudeLines(0, 2))
	stop := fmt.Sprintf(`{"hook_event_name":"Stop","transcript_path":%q}`, transcript)
	noKey := "MYCELIUM_KEY_FILE=" + filepath.Join(home.Dir, "absent")
	for _, args := range [][]string{
		{stop, "claude-code", "--set", noKey}, {`{"hook_event_name":"SessionStart"}`, "gemini", "--set", noKey},
		{stop, "codex", "--unknown"}, {stop, "emacs"}, {stop}, {"not JSON", "cursor"},
		{stop, "codex", "--set", "USER_MASTER_KEY=" + harness.Key}, {stop, "codex", "--set", "MYCELIUM_TZ=Atlantis"},
	} {
		result := home.Run(args[0], append([]string{"hook"}, args[1:]...)...)
		if result.Status != 1 || result.Stdout != "" || result.Stderr == "" {
			t.Errorf("%q: %+v", args, result)
		}
	}
	home.Run(stop, "hook", "claude-code")
	mustHold(t, home.Must("status"), "2 from claude-code")
}

func TestTheBundleSavesTheKeyOnce(t *testing.T) {
	home, folder := newcomer(t), t.TempDir()
	result := home.Run("", "bundle", folder)
	key, path := strings.TrimSpace(home.Must("key", "show")), filepath.Join(folder, "Mycelium recovery key.txt")
	mustHold(t, read(t, path), key)
	harness.Lacks(t, result.Stdout+result.Stderr, key)

	harness.Check(t, os.Remove(path))
	home.Must("bundle", folder)
	if _, err := os.Stat(path); err == nil {
		t.Error("the file came back")
	}
	other := write(t, filepath.Join(t.TempDir(), "Mycelium recovery key.txt"), "another vault's key")
	home.Must("bundle", filepath.Dir(other))
	mustHold(t, read(t, other)+read(t, filepath.Dir(other), "Mycelium recovery key 2.txt"), "another vault's key", key)

	for _, unfit := range []string{"${user_config.key_folder}", filepath.Join(home.Dir, ".local/share/mycelium")} {
		if result := home.Run("", "bundle", unfit); result.Status != 0 || !strings.Contains(result.Stderr, "no copy") {
			t.Errorf("%s: %+v", unfit, result)
		}
	}
}
