package bridge_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mycelium/test/samples"
)

// Install Home Assistant once, then run the test:
//
//	test/bridge/homeassistant/install
//	MYCELIUM_TEST_LONG=1 go test -run RealHomeAssistant ./test/bridge
func TestRealHomeAssistant(t *testing.T) {
	samples.Long(t, "Home Assistant")
	t.Parallel()
	url, tokenFile, stop := startHomeAssistant(t)
	realToken := read(t, tokenFile)
	api := func(method, path, body string) string {
		got := send(t, method, url+"/api/"+path, body, "Authorization", "Bearer "+realToken)
		if got.status != 200 {
			t.Fatalf("%s: %v", path, got)
		}
		return got.body
	}
	settings := haSettings(url, tokenFile)
	m := alone(t, settings...)

	same(t, m.reply("household_todos", nil), `{"open":[],"open_count":0,"completed_count":0}`)
	api("POST", "services/todo/add_item", `{"entity_id":"todo.house","item":"Köp glödlampor","due_date":"2040-05-01"}`)
	api("POST", "services/todo/add_item", `{"entity_id":"todo.house","item":"Fix the tap"}`)
	api("POST", "services/todo/update_item", `{"entity_id":"todo.house","item":"Fix the tap","status":"completed"}`)
	api("POST", "services/todo/add_item",
		`{"entity_id":"todo.chores","item":"Bins","due_datetime":"2040-05-02 07:00:00"}`)
	api("POST", "services/todo/update_item", `{"entity_id":"todo.chores","item":"Bins","status":"completed"}`)
	firstID := func(list string) any {
		reply := parse(t, api("POST", "services/todo/get_items?return_response", `{"entity_id":"`+list+`"}`))
		return reply["service_response"].(object)[list].(object)["items"].([]any)[0].(object)["uid"]
	}
	same(t, m.reply("household_todos", nil), fmt.Sprintf(`{"open_count":1,"completed_count":1,"open":[
		{"id":%q,"title":"Köp glödlampor","status":"needs_action","priority":null,"due_at":"2040-05-01","category":"todo.house"}]}`, firstID("todo.house")))
	same(t, m.reply("household_chores", nil), fmt.Sprintf(`{"count":1,"chores":[
		{"id":%q,"title":"Bins","completed_current_interval":true,"skipped_current_interval":false,"next_due_at":"2040-05-02T07:00:00+00:00"}]}`, firstID("todo.chores")))

	for _, state := range []string{"on", "off"} {
		api("POST", "services/light/turn_"+state, `{"entity_id":"light.bed_light"}`)
		if got := m.reply("ha_state", args{"entity_id": "light.bed_light"}); got["state"] != state {
			t.Errorf("turned %s, it reads %v", state, got)
		}
	}
	withheld := agreesWith(m, api("GET", "states", ""), []string{"sensor.total_", "sun.", "image_processing."})
	if t.Logf("%v entities, %d attributes withheld", m.reply("ha_state", nil)["count"], withheld); withheld == 0 {
		t.Error("no entity carried a token, so withholding went untested")
	}
	exposedOnly := alone(t, append(settings, "MUSE_MCP_HA_ENTITIES=")...)
	holds(t, exposedOnly.Call("ha_state", nil), "light.bed_light")
	lacks(t, exposedOnly.Call("ha_state", nil), "lock.front_door", "note")
	m.hinted("ha_state", args{"entity_id": "light.attic"}, "no such entity")
	alone(t, append(settings, "MUSE_MCP_HA_TODO_LISTS=todo.house,todo.gone")...).hinted("household_todos",
		nil, "Home Assistant")

	write(t, tokenFile, haToken)
	m.hintedEverywhere("refused the token")
	stop()
	m.hintedEverywhere("could not be reached")
	lacks(t, m.daemon.Log(), realToken)
}

func startHomeAssistant(t *testing.T) (url, tokenFile string, stop func()) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, free.Close())
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	check(t, err)
	defer func() { _ = log.Close() }()
	cmd := exec.Command("../../.cache/homeassistant/bin/python", "homeassistant/serve.py", dir,
		fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	cmd.Env, cmd.Stderr = []string{"HOME=" + dir}, log
	_, err = cmd.StdinPipe() // it ends with this process
	check(t, err)
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run test/bridge/homeassistant/install", err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	stop = func() {
		_ = cmd.Process.Kill()
		<-ended
	}
	t.Cleanup(stop)
	tokenFile = filepath.Join(dir, "token")
	eventually(t, "Home Assistant", func() bool {
		select {
		case <-ended:
			t.Fatalf("Home Assistant ended:\n%s", read(t, log.Name()))
		default:
		}
		return exists(tokenFile)
	})
	return "http://" + free.Addr().String(), tokenFile, stop
}
