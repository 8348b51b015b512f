package bridge_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const onlyNamed = "only those named in MUSE_MCP_HA_ENTITIES"

func TestOnlyExposedAndNamedEntitiesAreShown(t *testing.T) {
	t.Parallel()
	const lock = `{"entity_id":"lock.front","state":"unlocked","attributes":{}}`
	states := statesOf(t, "["+lamp+","+camera+","+lock+"]")
	var result atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/websocket" {
			states(w, r)
			return
		}
		conn, err := websocket.Accept(w, r, nil)
		check(t, err)
		defer func() { _ = conn.CloseNow() }()
		exchange := func(text string) (reply object) {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(text))
			_ = wsjson.Read(r.Context(), conn, &reply)
			return reply
		}
		if exchange(`{"type":"auth_required"}`)["access_token"] == haToken &&
			exchange(`{"type":"auth_ok"}`)["type"] == "homeassistant/expose_entity/list" {
			exchange(`{"id":1,"type":"result",` + result.Load().(string) + `}`)
		}
	}))
	t.Cleanup(server.Close)
	settings := haSettings(server.URL, write(t, filepath.Join(t.TempDir(), "token"), haToken))
	m := alone(t, append(settings, "MUSE_MCP_HA_ENTITIES=Camera.*, sensor.gone")...)

	result.Store(`"success":true,"result":{"exposed_entities":
		{"light.hall":{"conversation":true},"lock.front":{"conversation":false}}}`)
	same(t, m.reply("ha_state", nil), `{"count":2,"entity_ids":["camera.door","light.hall"]}`)
	same(t, m.reply("ha_state", args{"entity_id": "light.hall"}), lamp)
	same(t, m.reply("ha_state", args{"entity_id": "lock.front"}), m.Call("ha_state", args{"entity_id": "camera.none"}))

	result.Store(`"success":false,"error":{"code":"unauthorized"}`)
	holds(t, m.Call("ha_state", nil), `["camera.door"]`, onlyNamed)
	m.hinted("ha_state", args{"entity_id": "light.hall"}, onlyNamed)
	same(t, m.reply("ha_state", args{"entity_id": "camera.door"}), cameraShown)
}

func TestAHelperShowsNothingUnlessNamed(t *testing.T) {
	t.Parallel()
	m := alone(t, "HA_API_BIN="+script(t, `echo '[`+lamp+`]'`))
	holds(t, m.Call("ha_state", nil), `"entity_ids":[]`, onlyNamed)
	m.hinted("ha_state", args{"entity_id": "light.hall"}, onlyNamed)
}

func TestTheDataFolderDoesNotHoldTheURL(t *testing.T) {
	t.Parallel()
	home := newHome(t, "MUSE_MCP_TOKEN=")
	hidden := func(secret string) {
		check(t, filepath.WalkDir(home.Data, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				lacks(t, path+read(t, path), secret)
			}
			return err
		}))
	}
	// Version 0.1.0 kept the token itself there.
	check(t, os.MkdirAll(filepath.Join(home.Data, "bridge"), 0o700))
	write(t, filepath.Join(home.Data, "bridge", "token"), token+"\n")
	holds(t, start(home, "bridge").Call("muse_guide", nil), "muse")
	hidden(token)
	holds(t, home.Must("bridge", "url"), secretURL)

	// The folder alone still serves the URL, but cannot tell it.
	moved := newHome(t, "MUSE_MCP_TOKEN=", "MUSE_MCP_DATA_DIR="+filepath.Join(home.Data, "bridge"))
	holds(t, start(moved, "bridge").Call("muse_guide", nil), "muse")
	holds(t, moved.Run("", "bridge", "url").Stderr, "cannot be printed")

	hidden(filepath.Base(filepath.Dir(home.Must("bridge", "rotate")))[len("mcp-"):])
}

func TestTheBridgeLeavesTheDiskReserve(t *testing.T) {
	t.Parallel()
	m := alone(t, "MYCELIUM_DISK_RESERVE=1EiB")
	m.hinted("muse_store_media", args{"filename": "a", "mime_type": "text/plain", "data_base64": "aGk="}, "nearly full")
	holds(t, m.Call("ask_muse", args{"message": "Hello"}), "nearly full")
}

func TestVerifyReadsTheURLFromStdin(t *testing.T) {
	t.Parallel()
	m := alone(t, "MUSE_MCP_BACKEND=example")
	holds(t, m.home.Run(m.origin+secretURL+"\n", "verify", "bridge", "-").Stdout, "VERDICT: GO")
}
