package hass

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"

	"mycelium/internal/memory"
)

const statesPath = "/api/states"

var entityPattern = regexp.MustCompile(`^[a-z0-9_]+\.[a-z0-9_]+$`)

// State is what an entity reports.
type State struct {
	EntityID   string         `json:"entity_id"`
	State      *string        `json:"state"`
	Attributes map[string]any `json:"attributes"`
}

// State returns a shared entity's state, without the credentials that it carries.
func (c *Client) State(ctx context.Context, id string) (State, error) {
	if !entityPattern.MatchString(id) {
		return State{}, memory.Errorf(memory.Invalid,
			"entity_id is not valid; write it like light.kitchen, or leave it out to list them all")
	}
	if err := c.checkShared(ctx, id); err != nil {
		return State{}, err
	}
	var state State
	if err := c.get(ctx, statesPath+"/"+id, &state); err != nil {
		return State{}, err
	}
	if state.EntityID != id || state.State == nil {
		return State{}, memory.Errorf(memory.Unavailable, "Home Assistant's reply was not the state of that entity; "+
			"call ha_state with no argument to check that it exists")
	}
	// A text field in password mode holds the password as its state.
	if state.Attributes["mode"] == "password" || secretText.MatchString(*state.State) {
		state.State = new(withheld)
	}
	state.Attributes = withoutSecrets(state.Attributes)
	return state, nil
}

// checkShared refuses an entity that is neither named nor exposed.
func (c *Client) checkShared(ctx context.Context, id string) error {
	if c.named(id) {
		return nil
	}
	if exposed, ok := c.exposed(ctx); exposed[id] {
		return nil
	} else if ok {
		return errNoEntity
	}
	// If Home Assistant is down or refuses the token, that is the better thing to report.
	if _, err := c.allIDs(ctx); err != nil {
		return err
	}
	return memory.Errorf(memory.Unavailable, "that entity is not shared. %s", onlyNamed)
}

// EntityIDs returns the ids of the shared entities, sorted, with a note if some may be missing.
func (c *Client) EntityIDs(ctx context.Context) (ids []string, note string, err error) {
	if ids, err = c.allIDs(ctx); err != nil || !slices.ContainsFunc(ids, func(id string) bool { return !c.named(id) }) {
		return ids, "", err
	}
	exposed, ok := c.exposed(ctx)
	if !ok {
		note = onlyNamed + "."
	}
	return slices.DeleteFunc(ids, func(id string) bool { return !exposed[id] && !c.named(id) }), note, nil
}

func (c *Client) allIDs(ctx context.Context) ([]string, error) {
	var states []struct {
		EntityID string `json:"entity_id"`
	}
	if err := c.get(ctx, statesPath, &states); err != nil {
		return nil, err
	}
	ids := []string{}
	for _, state := range states {
		ids = append(ids, state.EntityID)
	}
	if states == nil || slices.Contains(ids, "") {
		return nil, errGarbage
	}
	slices.Sort(ids)
	return ids, nil
}

// Item is an entry of a to-do list.
type Item struct {
	UID     string  `json:"uid"`
	Summary string  `json:"summary"`
	Status  string  `json:"status"`
	Due     *string `json:"due"` // a date, or a date and time
}

// Completed reports whether the item is ticked off.
func (i Item) Completed() bool { return i.Status == "completed" }

// Items returns a to-do list's open and completed items. It needs the REST API:
// Home Assistant offers them only through the read-only action todo.get_items.
func (c *Client) Items(ctx context.Context, list string) ([]Item, error) {
	body, err := json.Marshal(map[string]any{"entity_id": list, "status": []string{"needs_action", "completed"}})
	if err != nil {
		return nil, err
	}
	var reply struct {
		Lists map[string]struct{ Items []Item } `json:"service_response"`
	}
	const getItems = "/api/services/todo/get_items?return_response"
	if err := c.request(ctx, http.MethodPost, getItems, body, &reply); err != nil {
		return nil, err
	}
	items := reply.Lists[list].Items
	if items == nil || slices.ContainsFunc(items, func(i Item) bool { return i.Summary == "" && i.UID == "" }) {
		return nil, errGarbage
	}
	return items, nil
}
