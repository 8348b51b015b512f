// Package bridge lets an outside agent platform reach the household and the
// owner's assistant through one secret URL. It offers eight tools, none of them
// the vault's, whose names and replies are fixed for the sake of existing clients.
package bridge

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"mycelium/internal/bridge/hass"
	"mycelium/internal/bridge/household"
	"mycelium/internal/bridge/program"
	"mycelium/internal/serve/quota"
	"mycelium/internal/serve/tool"
)

// Name is what the server calls itself.
const Name = "muse"

// Instructions tells a connected model how to use the tools.
const Instructions = `muse is the owner's own assistant. ` +
	`When the user says "check with muse" or "ask muse", use these tools. ` +
	`Prefer a direct tool: household_todos, household_chores, ha_state, muse_store_media, muse_list_media. ` +
	`For anything else, or when one returns an error, call ask_muse and then muse_status. ` +
	`Never guess. muse_guide says what is set up.`

// Options connects a bridge to its surroundings.
type Options struct {
	*Folder
	Household     household.Backend
	HomeAssistant *hass.Client
	// OnAsk, if set, is run for each new question.
	OnAsk *program.Program
	// Disk holds the folder. Questions and files are refused when it is nearly full.
	Disk quota.Disk
	// Timeout is how long a direct tool may take. Zero means 20 seconds, which
	// leaves time to reply before clients give up.
	Timeout time.Duration
	Log     *slog.Logger
	// Observe, if set, hears of each call of a tool once it has ended.
	Observe func(ctx context.Context, tool string, failed bool)
}

// Bridge is the tools and the background work of one bridge.
type Bridge struct {
	Options
	asked chan struct{} // holds a signal that there is a new question
	// running ends when [Bridge.Run] is told to, so that no long poll holds up a restart.
	running context.Context
	stop    context.CancelFunc
}

// New returns a bridge. Call [Bridge.Run] once beside serving its tools.
func New(options Options) *Bridge {
	options.Timeout = cmp.Or(options.Timeout, 20*time.Second)
	running, stop := context.WithCancel(context.Background())
	return &Bridge{options, make(chan struct{}, 1), running, stop}
}

// Tools returns the eight tools.
func (b *Bridge) Tools() []*tool.Tool {
	var tools []*tool.Tool
	for _, t := range []*tool.Tool{b.todos(), b.chores(), b.haState(), b.guide(), b.storeMedia(), b.listMedia()} {
		tools = append(tools, b.withHint(t))
	}
	return append(tools, b.withStatus(b.ask()), b.withStatus(b.status()))
}
