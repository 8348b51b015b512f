package bridge_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"mycelium/test/harness"
)

const pending = `{"status":"pending"}`

func TestQuestionIsAFile(t *testing.T) {
	t.Parallel()
	m := alone(t)
	const message = "When is the <boiler> service?\n川 \"soon\""
	queued := m.reply("ask_muse", args{"message": message})
	id, _ := queued["task_id"].(string)
	if holds(t, queued["hint"], "muse_status"); len(queued) != 3 || queued["status"] != "queued" ||
		!regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(id) {
		t.Fatalf("got %v", queued)
	}
	file := parse(t, read(t, m.file("queue", id)))
	if _, err := time.Parse(time.RFC3339, file["created_at"].(string)); err != nil {
		t.Error(err)
	}
	delete(file, "created_at")
	same(t, file, fmt.Sprintf(`{"task_id":%q,"message":%q,"source":"muse-mcp","status":"queued"}`, id, message))
	hasMode(t, m.file("queue", id), 0o600)
	for _, folder := range []string{"", "queue", "done"} {
		hasMode(t, filepath.Join(m.dir, folder), 0o700)
	}
	same(t, m.reply("muse_status", args{"task_id": id}), pending)
}

func TestAnyProgramCanAnswer(t *testing.T) {
	t.Parallel()
	m := alone(t)
	id := m.ask("What is for dinner?")
	check(t, os.Remove(m.file("queue", id))) // as many answerers do, before they answer
	long := strings.Repeat("é", 100_000)
	for file, want := range map[string]string{
		`{"result":"Soup","extra":1}`:        `{"status":"done","result":"Soup"}`,
		`{"result":{"a":[1,true]}}`:          `{"status":"done","result":{"a":[1,true]}}`,
		`{"result":null}`:                    `{"status":"done","result":null}`,
		`{"result":false,"error":null}`:      `{"status":"done","result":false}`,
		`{"result":"` + long + `"}`:          `{"status":"done","result":"` + long + `"}`,
		"\ufeff{\r\n \"result\": 0\r\n}\r\n": `{"status":"done","result":0}`,
		utf16(`{"result":"Soup"}`):           `{"status":"done","result":"Soup"}`,
		`{"error":"muse is away"}`:           `{"status":"error","error":"muse is away"}`,
		`{"result":"So`:                      pending,
		`{"status":"queued"}`:                pending,
		``:                                   pending,
	} {
		write(t, m.file("done", id), file)
		same(t, m.status(id, 0), want)
	}
	write(t, m.file("done", id), `{"result":12345678901234567891}`)
	holds(t, m.Call("muse_status", args{"task_id": id}), "12345678901234567891")
	write(t, m.file("done", id), `{"result":"`+strings.Repeat("x", 4<<20)+`"}`)
	holds(t, m.status(id, 0)["error"], "4 MiB")
}

// utf16 encodes ASCII as Windows PowerShell writes it.
func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestTakesOverAnExistingFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "queue", "old_1.json"),
		`{"task_id":"old_1","message":"Still there?","created_at":1767225600.5,"status":"queued"}`)
	write(t, filepath.Join(dir, "done", "old-2.json"), `{"result":"Yes"}`)
	write(t, filepath.Join(dir, "media", "2026-01-01", "cat.jpg"), "meow")
	m := alone(t, "MUSE_MCP_DATA_DIR="+dir)
	same(t, m.status("old_1", 0), pending)
	same(t, m.status("old-2", 0), `{"status":"done","result":"Yes"}`)
	holds(t, m.home.Must("bridge", "list"), "old_1", "Still there?")
	holds(t, m.Call("muse_list_media", args{"date": "2026-01-01"}), `"filename":"cat.jpg"`, `"bytes":4`)
}

func TestBadQuestionsAndIDs(t *testing.T) {
	t.Parallel()
	m := alone(t)
	write(t, filepath.Join(m.dir, "beside.json"), `{"result":"not an answer"}`)
	refused := func(name string, a args, cause string) {
		t.Helper()
		reply := m.reply(name, a)
		if holds(t, reply["error"], cause); reply["status"] != "error" || len(reply) != 2 {
			t.Errorf("%s: %v", name, reply)
		}
	}
	for _, id := range []string{"../beside", "a/b", "a.b", "a\n", strings.Repeat("a", 65)} {
		refused("muse_status", args{"task_id": id}, "not valid")
	}
	refused("muse_status", args{"task_id": "never-asked", "wait_seconds": 25}, "unknown")
	refused("muse_status", nil, "task_id")
	refused("ask_muse", nil, "message")
	refused("ask_muse", args{"message": " \n"}, "message")
	refused("ask_muse", args{"message": strings.Repeat("x", 64<<10+1)}, "64 KiB")
	if files := filesIn(t, m.dir); len(files) != 1 {
		t.Errorf("refused calls left %q", files)
	}

	m.ask(strings.Repeat("x", 64<<10))
	for i := range 998 {
		write(t, m.file("queue", fmt.Sprint("q", i)), `{"message":"?"}`)
	}
	m.ask("The thousandth")
	refused("ask_muse", args{"message": "One more"}, "1000 questions")
	m.home.Must("bridge", "answer", "q1", "Done")
	m.ask("One more")
}

func TestLongPoll(t *testing.T) {
	t.Parallel()
	m := alone(t)
	id, other := m.ask("Is it raining?"), m.ask("Is it snowing?")
	poll := func(id string) chan object {
		replies := make(chan object, 1)
		go func() { replies <- m.reply("muse_status", args{"task_id": id, "wait_seconds": "600"}) }()
		return replies
	}
	began := time.Now()
	answered, interrupted := poll(id), poll(other)
	if same(t, m.status(id, 1), pending); time.Since(began) < time.Second {
		t.Error("it did not wait")
	}
	write(t, m.file("done", id), `{"result":"No"}`)
	same(t, <-answered, `{"status":"done","result":"No"}`)
	if m.daemon.Stop(); time.Since(began) > 24*time.Second {
		t.Error("a poll ran its whole time")
	}
	same(t, <-interrupted, pending)
}

func TestListAndAnswerCommands(t *testing.T) {
	t.Parallel()
	m := alone(t)
	first, second := m.ask("How cold\x1b[2J\nis it?"), m.ask("And tomorrow?")
	listed := m.home.Must("bridge", "list")
	if lacks(t, listed, "\x1b"); !regexp.MustCompile(
		`^` + first + `.*How cold.*\n` + second + `.*And tomorrow\?\n$`).MatchString(listed) {
		t.Errorf("got %q", listed)
	}
	var whole []object
	if check(t, json.Unmarshal([]byte(m.home.Must("bridge", "list", "--json")), &whole)); len(whole) != 2 ||
		whole[0]["message"] != "How cold\x1b[2J\nis it?" {
		t.Errorf("got %v", whole)
	}

	m.home.Must("bridge", "answer", first, "-3", "°C")
	write(t, m.file("done", second), `{"resu`)
	holds(t, m.home.Run("", "bridge", "list").Stderr, "not whole JSON")
	for _, c := range [][3]string{
		{first, "Warm", "already answered"}, {"nobody", "Hello", "unknown"}, {second, " ", "empty"},
	} {
		if got := m.home.Run("", "bridge", "answer", c[0], c[1]); got.Status != 1 ||
			!strings.Contains(got.Stderr, c[2]) {
			t.Errorf("%q: %+v", c, got)
		}
	}
	m.home.Run("Colder.\nTake a hat.\n", "bridge", "answer", second, "-")
	same(t, m.status(first, 0), `{"status":"done","result":"-3 °C"}`)
	same(t, m.status(second, 0), `{"status":"done","result":"Colder.\nTake a hat."}`)
	if got := m.home.Must("bridge", "list", "--json"); strings.TrimSpace(got) != "[]" {
		t.Errorf("got %s", got)
	}
}

func TestWakeProgramRunsOnceAQuestionAndOneAtATime(t *testing.T) {
	t.Parallel()
	wake := script(t, `mkdir running || echo overlap >>woken
echo "$# $1" >>woken
env >environment
sleep 0.05
rmdir running
grep -q Fail "$1" && exit 3
exec "`+harness.Binary+`" bridge answer "$(basename "$1" .json)" Awake`)
	m := start(newHome(t, "MUSE_MCP_ON_ASK="+wake), "bridge")
	ids := []string{m.ask("Fail"), m.ask("What is $(6 * 7)?"), m.ask("Third")}
	var want string
	for i, id := range ids {
		if want += "1 " + m.file("queue", id) + "\n"; i > 0 {
			same(t, m.status(id, 25), `{"status":"done","result":"Awake"}`)
		} else { // the one that fails is tried three times
			want = strings.Repeat(want, 3)
		}
	}
	if got := read(t, filepath.Join(m.home.Dir, "woken")); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	holds(t, m.status(ids[0], 0)["error"], "answering program failed")
	holds(t, read(t, filepath.Join(m.home.Dir, "environment")), "MYCELIUM_ANSWERER=1")
	holds(t, m.daemon.Log(), ids[0]+" failed", "exit status 3")
	lacks(t, read(t, filepath.Join(m.home.Dir, "environment")), token, harness.Key)
}

func TestWakeCutShortIsMadeAgain(t *testing.T) {
	t.Parallel()
	m := alone(t, "MUSE_MCP_ON_ASK="+script(t, `mkdir begun && sleep 600
echo '{"result":"Back"}' >"$MUSE_MCP_DATA_DIR/done/$(basename "$1")"`))
	id := m.ask("Are you there?")
	eventually(t, "the first run", func() bool { return exists(filepath.Join(m.home.Dir, "begun")) })
	m.restart()
	same(t, m.status(id, 25), `{"status":"done","result":"Back"}`)
}

func TestAnsweredQuestionsArePrunedAfter30Days(t *testing.T) {
	t.Parallel()
	m := alone(t)
	old, recent, waiting := m.ask("Old"), m.ask("Recent"), m.ask("Waiting")
	age := func(path string, days int) { check(t, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -days))) }
	for _, file := range filesIn(t, m.dir) {
		age(filepath.Join(m.dir, file), 90)
	}
	age(write(t, m.file("done", old), `{"result":1}`), 31)
	age(write(t, m.file("done", recent), `{"result":2}`), 29)
	m.restart()
	eventually(t, "pruning", func() bool { return !exists(m.file("done", old)) })
	m.restart() // waits for the rest of it
	lacks(t, fmt.Sprint(filesIn(t, m.dir)), old)
	same(t, m.status(recent, 0), `{"status":"done","result":2}`)
	holds(t, m.home.Must("bridge", "list"), waiting)
}

func TestQuestionsCanBeDeclinedAndCallsAreLogged(t *testing.T) {
	t.Parallel()
	home := newHome(t, "MYCELIUM_ANSWER_BRIDGE=1")
	home.Must("init")
	m := start(home, "bridge")
	byCommand, byTool := m.ask("What is the PIN?"), m.ask("Who is at home?")
	home.Must("bridge", "decline", byCommand)
	home.Must("call", "declineRequest", `{"id":"`+byTool+`","reason":"That is private."}`)
	same(t, m.status(byCommand, 0), `{"status":"error","error":"the question was declined"}`)
	same(t, m.status(byTool, 0), `{"status":"error","error":"the question was declined: That is private."}`)
	holds(t, home.Run("", "bridge", "answer", byTool, "Nobody").Stderr, "already answered")
	holds(t, m.status("unknown", 0)["error"], "unknown id")
	m.daemon.Stop()
	holds(t, home.Must("audit", "--client", "muse bridge"), "ask_muse", "muse_status")
	holds(t, home.Must("audit", "--failed"), "muse_status")
}
