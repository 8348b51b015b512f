package login

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/service"
)

// captureTimeout is how long a capture tries the server before it waits on disk.
const captureTimeout = 8 * time.Second

const willBeSent = "sealed on this machine, and will be sent when the vault can be reached. Do not send it again."

func (r *Remote) captureMessage(
	ctx context.Context, arguments []byte, args service.MessageArgs, now time.Time,
) (string, error) {
	m, err := args.Stamped(now)
	if err == nil {
		arguments, err = stamp(arguments, m)
	}
	if err != nil {
		return "", err
	}
	text, away, err := r.sendOrKeep(ctx, "captureMessage", arguments, []memory.Message{m})
	if away != nil && err == nil {
		text = "Captured message " + m.ID + ". It waits, " + willBeSent + sentence(away)
	}
	return text, err
}

func (r *Remote) importMessages(
	ctx context.Context, arguments []byte, args service.ImportArgs, now time.Time,
) (string, error) {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	if decodeLoosely(arguments, &fields) != nil || decodeLoosely(fields["messages"], &items) != nil ||
		len(items) != len(args.Messages) {
		return "", memory.Errorf(memory.Invalid, `send the arguments as {"messages":[…]}`)
	}
	messages, problems := args.Stamped(now)
	var good []memory.Message
	var skipped []string
	for i, m := range messages {
		if problems[i] == nil {
			items[i], problems[i] = stamp(items[i], m)
		}
		if problems[i] == nil {
			good = append(good, m)
		} else {
			skipped = append(skipped, fmt.Sprintf("\n- index %d: %v", i, problems[i]))
		}
	}
	fields["messages"], _ = json.Marshal(items) // each was decoded just now
	arguments, _ = json.Marshal(fields)
	text, away, err := r.sendOrKeep(ctx, "importMessages", arguments, good)
	if away != nil && err == nil {
		const maxShown = 100
		text = fmt.Sprintf("Took %s, and skipped %d. What was taken waits, %s%s%s",
			english.Plural(len(good), "message", ""), len(skipped), willBeSent, sentence(away),
			strings.Join(skipped[:min(len(skipped), maxShown)], ""))
	}
	return text, err
}

// sendOrKeep calls a tool that stores messages. If the server is away, it queues them, and says why in away.
func (r *Remote) sendOrKeep(
	ctx context.Context, name string, arguments []byte, messages []memory.Message,
) (text string, away, err error) {
	patience, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	if text, err = r.relay(patience, name, arguments); !IsAway(err) {
		return text, nil, err
	}
	var via memory.Via
	if name == "importMessages" {
		via = memory.ViaTool
	}
	return "", err, r.enqueue(context.WithoutCancel(ctx), via, messages)
}

// stamp writes m's id and time into the arguments that describe it. A call that is cut off may have reached the
// vault, and the copy that then waits must be the same message.
func stamp(arguments []byte, m memory.Message) ([]byte, error) {
	var fields map[string]json.RawMessage
	if decodeLoosely(arguments, &fields) != nil || fields == nil {
		return arguments, memory.Errorf(memory.Invalid, "send the message as a JSON object")
	}
	fields["id"], _ = json.Marshal(m.ID) // strings always encode
	fields["timestamp"], _ = json.Marshal(m.Time.Format(time.RFC3339Nano))
	return json.Marshal(fields)
}

// decodeLoosely reads JSON that a client may have wrapped in a string.
func decodeLoosely(data []byte, value any) error {
	text := strings.TrimPrefix(string(data), "\ufeff")
	_ = json.Unmarshal([]byte(text), &text) // anything but a string leaves it as it is
	return json.Unmarshal([]byte(text), value)
}
