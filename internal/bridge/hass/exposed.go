package hass

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"mycelium/internal/bridge/program"
)

// onlyNamed is what a caller is told when the exposure list cannot be read.
const onlyNamed = "Home Assistant's list of exposed entities could not be read, so only those named in " +
	"MUSE_MCP_HA_ENTITIES are shown. Reading it takes HA_URL and an administrator's token"

// named reports whether the owner's setting names the entity.
func (c *Client) named(id string) bool {
	return slices.ContainsFunc(c.Entities, func(pattern string) bool {
		matches, _ := path.Match(pattern, id) // a malformed pattern names nothing
		return matches
	})
}

// exposed returns the entities that the owner has exposed to any assistant in Home
// Assistant, and whether that could be read. Only the WebSocket API has the list.
// It is read for each call, so that hiding an entity holds at once.
func (c *Client) exposed(ctx context.Context) (ids map[string]bool, ok bool) {
	token, err := c.credentials()
	if err != nil {
		return nil, false
	}
	address := strings.TrimRight(c.URL, "/") + "/api/websocket"
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: c.http})
	if err != nil {
		return nil, false
	}
	defer func() { _ = conn.CloseNow() }() // the answer is in, or will not come
	conn.SetReadLimit(program.MaxOutput)
	var reply struct {
		Type   string
		Result struct {
			Entities map[string]map[string]bool `json:"exposed_entities"`
		}
	}
	receive := func(kind string) bool { return wsjson.Read(ctx, conn, &reply) == nil && reply.Type == kind }
	send := func(message map[string]any) bool { return wsjson.Write(ctx, conn, message) == nil }
	ok = receive("auth_required") && send(map[string]any{"type": "auth", "access_token": token}) &&
		receive("auth_ok") && send(map[string]any{"id": 1, "type": "homeassistant/expose_entity/list"}) &&
		receive("result") && reply.Result.Entities != nil
	if !ok {
		return nil, false
	}
	ids = map[string]bool{}
	for id, assistants := range reply.Result.Entities {
		ids[id] = slices.Contains(slices.Collect(maps.Values(assistants)), true)
	}
	return ids, true
}
