package bridge_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"mycelium/test/harness"
)

// withModule starts a bridge on a Python module, and returns the module's file,
// which each call reads afresh.
func withModule(t *testing.T, source string, settings ...string) (*muse, string) {
	t.Helper()
	harness.External(t, "Python")
	file := write(t, filepath.Join(t.TempDir(), "dashboard.py"), source)
	return alone(t, append([]string{
		"MUSE_MCP_PYTHON=" + harness.Root(t, ".venv/bin/python"), "PYTHONDONTWRITEBYTECODE=1",
		"MUSE_MCP_BACKEND_MODULE=dashboard", "MUSE_MCP_BACKEND_PATH=" + filepath.Dir(file),
	}, settings...)...), file
}

// service is a module whose two methods have one body.
func service(body string) string {
	return "import os, sys, time\nclass DashboardService:\n def list_todos(self, user, include_all=False): " + body +
		"\n chores = list_todos\n"
}

func TestExternalPythonModule(t *testing.T) {
	t.Parallel()
	m, file := withModule(t, `
import atexit, datetime, decimal, enum, os, threading, time, types

print('{"result": []}')
os.system("echo from a child")
atexit.register(print, "leaving")
threading.Thread(target=time.sleep, args=[600]).start()

class Status(enum.Enum):
    OPEN = "open"

class DashboardService:
    def list_todos(self, user, include_all=False):
        assert user == {"user_key": "ada", "role": "admin"}
        os.write(1, b"\xff no newline")
        yield {"id": 7, "title": "Köp mjölk", "status": Status.OPEN, "priority": decimal.Decimal("1.5"),
               "due_at": datetime.datetime(2040, 5, 1, 9), "completed": 0, "notes": "private"}
        if include_all:
            yield {"id": 8, "title": "Fix the tap", "completed": 1}
            yield {"id": 9, "title": "Someone else's", "completed": 0}

    async def chores(self, user):
        return [types.SimpleNamespace(id="c", title="Bins", completed_current_interval=1, next_due_at=datetime.date(2040, 5, 2))]
`, "MUSE_MCP_USER_KEY=ada")
	write(t, filepath.Join(m.home.Dir, "json.py"), "raise SystemExit('imported from the working folder')")
	same(t, m.reply("household_todos", nil), `{"open_count":1,"completed_count":1,"open":[
		{"id":7,"title":"Köp mjölk","status":"open","priority":"1.5","due_at":"2040-05-01T09:00:00","category":null}]}`)
	same(t, m.reply("household_chores", nil), `{"count":1,"chores":[
		{"id":"c","title":"Bins","completed_current_interval":true,"skipped_current_interval":false,"next_due_at":"2040-05-02"}]}`)

	write(t, file, service(`return [{"title": "Done", "completed": True}] * (5 if include_all else 2)`))
	same(t, m.reply("household_todos", nil), `{"open":[],"open_count":0,"completed_count":2}`)
}

func TestExternalBrokenPythonModuleGivesTheHint(t *testing.T) {
	t.Parallel()
	m, file := withModule(t, "")
	for source, cause := range map[string]string{
		service(`raise RuntimeError(__file__ + " ` + haToken + `")`): "RuntimeError",
		service(`sys.exit(__file__)`):                                "SystemExit",
		service(`os._exit(0)`):                                       "not understood",
		service(`os._exit(7)`):                                       "exit status 7",
		service(`input()`):                                           "EOFError",
		service(`return None`):                                       "TypeError",
		service(`return {"error": "down"}`):                          "TypeError",
		service(`return [1, 2]`):                                     "TypeError",
		"class DashboardService(:":                                   "SyntaxError",
		"import not_installed":                                       "ModuleNotFoundError",
		"":                                                           "AttributeError",
	} {
		write(t, file, source)
		m.hinted("household_todos", nil, cause)
	}
	check(t, os.Remove(file))
	m.hinted("household_chores", nil, "ModuleNotFoundError")
	write(t, file, service("return []"))
	same(t, m.reply("household_chores", nil), `{"chores":[],"count":0}`)
	holds(t, m.daemon.Log(), "dashboard.py:3")
	lacks(t, m.daemon.Log(), haToken)
}

func TestExampleIsMarked(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"MUSE_MCP_BACKEND=example", "MUSE_MCP_BACKEND_MODULE=example_backend"} {
		m := alone(t, setting, "PATH=") // and so no Python
		for tool, list := range map[string]string{"household_todos": "open", "household_chores": "chores"} {
			reply := m.reply(tool, nil)
			if items, _ := reply[list].([]any); len(items) == 0 || reply["example"] != true {
				t.Errorf("%s: %v", setting, reply)
			}
		}
	}
	alone(t, "MUSE_MCP_BACKEND_MODULE=dashboard", "PATH=").hinted("household_todos", nil, "Python was not found")
}

func TestExternalOwnModuleBeatsTheExample(t *testing.T) {
	t.Parallel()
	m, file := withModule(t, "", "MUSE_MCP_BACKEND_MODULE=example_backend")
	holds(t, m.Call("household_chores", nil), `"example":true`)
	write(t, filepath.Join(filepath.Dir(file), "example_backend.py"), service("return []"))
	m.restart()
	same(t, m.reply("household_chores", nil), `{"chores":[],"count":0}`)
}

// This waits out the real deadline, once, for every kind of backend together.
func TestExternalHungBackendsGiveTheHintWithin25Seconds(t *testing.T) {
	t.Parallel()
	python, _ := withModule(t, service("time.sleep(600)"), "HA_API_BIN="+script(t, "sleep 600"))
	_, settings := fakeHA(t, func(w http.ResponseWriter, r *http.Request) {
		for drip := r.Method == "GET"; ; {
			select {
			case <-r.Context().Done():
				return
			case <-t.Context().Done():
				return
			case <-time.After(time.Second):
			}
			if drip { // slow, where the to-do lists are silent
				_, _ = w.Write([]byte(" "))
				w.(http.Flusher).Flush()
			}
		}
	})
	rest := alone(t, settings...)
	began := time.Now()
	var calls sync.WaitGroup
	for _, m := range []*muse{python, rest} {
		// More calls than a backend is given at a time.
		for _, tool := range slices.Repeat([]string{"ha_state", "household_todos"}, 6) {
			calls.Go(func() { m.hinted(tool, nil, "in time") })
		}
		m.ask("The backend is stuck; what is on the list?")
	}
	if calls.Wait(); time.Since(began) > 25*time.Second {
		t.Errorf("the hints took %v", time.Since(began))
	}
}
