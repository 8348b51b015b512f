package bridge_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mycelium/test/samples"
)

const (
	haToken  = "ha-token-9Vd3kPq8"
	shareAll = "MUSE_MCP_HA_ENTITIES=*"
)

// fakeHA serves handler to those who hold the token, and returns the settings that lead to it.
func fakeHA(t *testing.T, handler http.HandlerFunc) (server *httptest.Server, settings []string) {
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+haToken {
			http.Error(w, "401: Unauthorized", http.StatusUnauthorized)
			return
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server, haSettings(server.URL+"/", write(t, filepath.Join(t.TempDir(), "token"), haToken+"\n"))
}

func haSettings(url, tokenFile string) []string {
	return []string{
		"HA_TOKEN_FILE=" + tokenFile, "HA_URL=" + url, shareAll,
		"MUSE_MCP_BACKEND=homeassistant", "MUSE_MCP_HA_TODO_LISTS=todo.house", "MUSE_MCP_HA_CHORE_LISTS=todo.chores",
	}
}

// statesOf serves a list of states as the REST API does, and fails on any other use.
func statesOf(t *testing.T, list string) http.HandlerFunc {
	var states []json.RawMessage
	check(t, json.Unmarshal([]byte(list), &states))
	replies := map[string]string{"/api/states": list}
	for _, state := range states {
		replies[fmt.Sprint("/api/states/", parse(t, string(state))["entity_id"])] = string(state)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != "GET" || !strings.HasPrefix(r.URL.Path, "/api/states") {
			t.Errorf("Home Assistant was sent %s %s", r.Method, r.URL)
		}
		if reply, ok := replies[r.URL.Path]; ok {
			_, _ = io.WriteString(w, reply)
		} else {
			http.Error(w, `{"message":"Entity not found."}`, http.StatusNotFound)
		}
	}
}

const (
	lamp   = `{"entity_id":"light.hall","state":"on","attributes":{"brightness":180,"friendly_name":"Hall"}}`
	camera = `{"entity_id":"camera.door","state":"idle","last_changed":"2026-01-01T00:00:00+00:00","attributes":{
		"friendly_name":"Door","access_token":"s3","entity_picture":"/api/camera_proxy/camera.door?token=s3",
		"streams":[{"url":"rtsp://admin:s3@camera.example/1","width":640},"/clip.mp4?authSig=s3","/still.jpg"]}}`
	cameraShown = `{"entity_id":"camera.door","state":"idle","attributes":{"friendly_name":"Door","streams":[{"width":640},"/still.jpg"]}}`
)

func TestStatesOverRESTAndThroughAHelper(t *testing.T) {
	t.Parallel()
	states := "[" + lamp + "," + camera + "]"
	for name, settings := range map[string]func(*testing.T) []string{
		"REST": func(t *testing.T) []string {
			_, settings := fakeHA(t, statesOf(t, states))
			return settings
		},
		"helper": func(t *testing.T) []string {
			return []string{shareAll, "HA_API_BIN=" + script(t, `echo noise >&2
case "$# $1 $2" in
"2 GET /api/states") echo '`+states+`' ;;
"2 GET /api/states/light.hall") echo '`+lamp+`' ;;
"2 GET /api/states/camera.door") echo '`+camera+`' ;;
*) echo '{"message":"Entity not found."}' ;;
esac`)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := alone(t, settings(t)...)
			for _, a := range []args{nil, {"entity_id": ""}, {"entity_id": nil}} {
				same(t, m.reply("ha_state", a), `{"count":2,"entity_ids":["camera.door","light.hall"]}`)
			}
			same(t, m.reply("ha_state", args{"entity_id": "light.hall"}), lamp)
			same(t, m.reply("ha_state", args{"entity_id": "camera.door"}), cameraShown)
			m.hinted("ha_state", args{"entity_id": "light.attic"}, "no argument")
			for _, id := range []string{
				"hall", "Light.Hall", "light.hall\n", "light.hall?x", "../config", "light.hall/..", "light.*",
			} {
				m.hinted("ha_state", args{"entity_id": id}, "not valid")
			}
		})
	}
}

func TestSampleStates(t *testing.T) {
	t.Parallel()
	list := read(t, filepath.Join(samples.Dir(t), "formats", "home-assistant", "states.json"))
	_, settings := fakeHA(t, statesOf(t, list))
	agreesWith(alone(t, settings...), list, nil)
}

// agreesWith compares ha_state with Home Assistant's own list: only attributes
// that carry a token may be missing. It returns how many were. A password field's
// state must be withheld. Entities in the changing domains need only be readable.
func agreesWith(m *muse, list string, changing []string) (withheld int) {
	var states []object
	check(m.T, json.Unmarshal([]byte(list), &states))
	var ids []string
	for _, state := range states {
		id, attributes := state["entity_id"].(string), state["attributes"].(object)
		ids = append(ids, id)
		for name, value := range attributes {
			if name == "access_token" || strings.Contains(fmt.Sprint(value), "?token=") {
				delete(attributes, name)
				withheld++
			}
		}
		if attributes["mode"] == "password" {
			state["state"] = "[withheld]"
		}
		got, want := m.reply("ha_state", args{"entity_id": id}), object{
			"entity_id": id, "state": state["state"], "attributes": attributes,
		}
		changes := slices.ContainsFunc(changing, func(prefix string) bool { return strings.HasPrefix(id, prefix) })
		if got["entity_id"] != id || !changes && !reflect.DeepEqual(got, want) {
			m.T.Errorf("got  %v\nwant %v", got, want)
		}
	}
	slices.Sort(ids)
	want, _ := json.Marshal(object{"count": len(ids), "entity_ids": ids})
	same(m.T, m.reply("ha_state", nil), string(want))
	return withheld
}

func TestTodoLists(t *testing.T) {
	t.Parallel()
	lists := map[string]string{
		"todo.house":  `{"uid":"1","summary":"Buy bulbs","status":"needs_action","due":"2040-05-01","description":"private"},{"uid":"2","summary":"Fix the tap","status":"completed"}`,
		"todo.empty":  ``,
		"todo.chores": `{"uid":"3","summary":"Bins","status":"completed"}`,
		"todo.long": strings.Repeat(`{"uid":"4","summary":"`+strings.Repeat("x", 400)+`","status":"needs_action"},`,
			149) + `{"uid":"5","summary":"Last","status":"needs_action"}`,
	}
	_, settings := fakeHA(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked := parse(t, string(body))
		items, known := lists[fmt.Sprint(asked["entity_id"])]
		if !known || r.URL.String() != "/api/services/todo/get_items?return_response" ||
			fmt.Sprint(asked["status"]) != "[needs_action completed]" {
			http.Error(w, "500 Internal Server Error", http.StatusInternalServerError)
			return
		}
		_, _ = fmt.Fprintf(w, `{"changed_states":[],"service_response":{%q:{"items":[%s]}}}`, asked["entity_id"], items)
	})
	with := func(todos, chores string) *muse {
		return alone(t, append(settings, "MUSE_MCP_HA_TODO_LISTS="+todos, "MUSE_MCP_HA_CHORE_LISTS="+chores)...)
	}
	m := with("todo.house, todo.empty", "todo.chores")
	same(t, m.reply("household_todos", nil), `{"open_count":1,"completed_count":1,"open":[
		{"id":"1","title":"Buy bulbs","status":"needs_action","priority":null,"due_at":"2040-05-01","category":"todo.house"}]}`)
	same(t, m.reply("household_chores", nil), `{"count":1,"chores":[
		{"id":"3","title":"Bins","completed_current_interval":true,"skipped_current_interval":false,"next_due_at":null}]}`)

	m = with("todo.long", "todo.long")
	todos, chores := m.reply("household_todos", nil), m.reply("household_chores", nil)
	if got := fmt.Sprint(len(todos["open"].([]any)), todos["open_count"], len(chores["chores"].([]any)),
		chores["count"]); got != "100 150 100 150" {
		t.Errorf("shown and counted: %s", got)
	}

	m = with("todo.house,todo.gone", "")
	m.hinted("household_todos", nil, "status 500")
	m.hinted("household_chores", nil, "MUSE_MCP_HA_CHORE_LISTS")
}

// hintedEverywhere makes every call that reaches Home Assistant.
func (m *muse) hintedEverywhere(cause string) {
	m.T.Helper()
	m.hinted("ha_state", nil, cause)
	m.hinted("ha_state", args{"entity_id": "light.hall"}, cause)
	m.hinted("household_todos", nil, cause)
	m.hinted("household_chores", nil, cause)
}

func TestBrokenHomeAssistantGivesTheHint(t *testing.T) {
	t.Parallel()
	type fault struct {
		status      int
		body, cause string
	}
	var current atomic.Pointer[fault]
	server, settings := fakeHA(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			t.Error("the token followed a redirect")
		}
		w.Header().Set("Location", "/moved")
		w.WriteHeader(current.Load().status)
		_, _ = io.WriteString(w, current.Load().body)
	})
	m := alone(t, settings...)
	for _, f := range []fault{
		{500, "Traceback: Bearer " + haToken, "status 500"}, {502, "<html>", "status 502"}, {307, "", "status 307"},
		{403, "", "refused the token"},
		{200, "", "reply was not"}, {200, "<html>" + haToken, "reply was not"}, {200, "null", "reply was not"},
		{200, "{}", "reply was not"},
		{200, "[1]", "reply was not"}, {200, "[{}]", "reply was not"}, {200, lamp[:40], "reply was not"},
		{200, lamp + "]", "reply was not"},
		{200, camera, "reply was not"}, {200, strings.Repeat("[", 100_000), "reply was not"},
	} {
		current.Store(&f)
		m.hintedEverywhere(f.cause)
	}
	current.Store(&fault{
		status: 200,
		body:   `{"entity_id":"light.hall","state":"` + haToken + `","attributes":{"echo":"` + haToken + `"}}`,
	})
	lacks(t, m.Call("ha_state", args{"entity_id": "light.hall"}), haToken)
	server.Close()
	m.hintedEverywhere("could not be reached")
	lacks(t, m.daemon.Log(), haToken)
}

func TestTokenFile(t *testing.T) {
	t.Parallel()
	_, settings := fakeHA(t, statesOf(t, "[]"))
	m, file := alone(t, settings...), strings.TrimPrefix(settings[0], "HA_TOKEN_FILE=")
	for _, content := range []string{haToken, "\ufeff" + haToken + "\r\n", utf16(haToken + "\r\n")} {
		write(t, file, content)
		same(t, m.reply("ha_state", nil), `{"count":0,"entity_ids":[]}`)
	}
	for content, cause := range map[string]string{
		"": "one token", "Bearer " + haToken: "one token", "a\x00b": "one token", "revoked": "refused the token",
	} {
		write(t, file, content)
		m.hintedEverywhere(cause)
	}
	if runtime.GOOS != "windows" {
		check(t, os.Chmod(write(t, file, haToken), 0o640))
		m.hintedEverywhere("chmod 600")
	}
	check(t, os.Remove(file))
	m.hintedEverywhere("HA_TOKEN_FILE")
	lacks(t, m.daemon.Log(), haToken)
}

func TestBrokenHelperGivesTheHint(t *testing.T) {
	t.Parallel()
	helper := script(t, `case $2 in
*.fails) echo "$0 `+haToken+`" | tee /dev/stderr; exit 22 ;;
*.garbage) echo "$0 `+haToken+`" ;;
*.crashes) kill -9 $$ ;;
*.endless) exec yes ;;
esac`)
	m := alone(t, shareAll, "HA_API_BIN="+helper)
	for id, cause := range map[string]string{
		"a.fails": "exit status 22", "a.garbage": "not understood", "a.silent": "not understood",
		"a.crashes": "killed", "a.endless": "32 MiB",
	} {
		m.hinted("ha_state", args{"entity_id": id}, cause)
	}
	check(t, os.Chmod(helper, 0o600))
	m.hinted("ha_state", nil, "executable")
	check(t, os.Remove(helper))
	m.hinted("ha_state", nil, "not found")
	lacks(t, m.daemon.Log(), haToken)
}
