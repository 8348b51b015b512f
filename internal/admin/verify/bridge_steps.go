package verify

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/bridge"
	"mycelium/internal/bridge/media"
	"mycelium/internal/serve/reply"
)

// bridgeProof is a proof against one bridge.
type bridgeProof struct {
	*Proof
	session    *mcp.ClientSession
	local      *bridge.Folder
	secretPath string
	scratch    bool // the bridge has none of the owner's settings
}

// step keeps the token out of a failure, which people paste into bug reports.
func (b *bridgeProof) step(name string, run func() error) bool {
	return b.Step(name, func() error {
		err := run()
		if err != nil && b.secretPath != "" {
			return errors.New(strings.ReplaceAll(err.Error(), b.secretPath, "/…"))
		}
		return err
	})
}

// bridgeReply holds the members of the eight tools' replies that a proof reads.
type bridgeReply struct {
	Error, Hint, Status, Guide string
	TaskID                     string `json:"task_id"`
	Result                     any
	Open, Chores               []any
	EntityIDs                  []string `json:"entity_ids"`
	Path                       string   `json:"stored_path"`
	Meta                       media.Meta
	Files                      []bridgeReply
}

func (b *bridgeProof) call(ctx context.Context, name string, arguments map[string]any) (r bridgeReply, err error) {
	text, err := call(ctx, b.session, name, arguments)
	if err == nil {
		err = json.Unmarshal([]byte(text), &r)
	}
	if err == nil && r.Error != "" {
		err = errors.New(reply.Fold(r.Error))
	}
	return r, err
}

func require(ok bool, problem string) error {
	if !ok {
		return errors.New(problem)
	}
	return nil
}

func (b *bridgeProof) listTools(ctx context.Context) {
	b.step("list exactly the eight tools", func() error {
		var listed, want []string
		for t, err := range b.session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			listed = append(listed, t.Name)
		}
		for _, t := range new(bridge.Bridge).Tools() {
			want = append(want, t.Name)
		}
		slices.Sort(listed)
		slices.Sort(want)
		return require(slices.Equal(listed, want), fmt.Sprintf("it lists %q", listed))
	})
	b.step("read the guide, as a tool and as a resource", func() error {
		r, err := b.call(ctx, "muse_guide", nil)
		if err != nil {
			return err
		}
		resource, err := b.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: bridge.GuideURI})
		if err != nil {
			return err
		}
		return require(r.Guide != "" && len(resource.Contents) == 1 && resource.Contents[0].Text != "",
			"the guide is empty")
	})
}

// readHome accepts an error that points to ask_muse, as these tools are optional.
func (b *bridgeProof) readHome(ctx context.Context) {
	for _, name := range []string{"household_todos", "household_chores", "ha_state"} {
		r, err := b.call(ctx, name, nil)
		if r.Error != "" && strings.Contains(r.Hint, "ask_muse") {
			reason := err.Error()
			if b.scratch && name == "ha_state" {
				reason = "a scratch bridge has no Home Assistant"
			}
			b.step(name+" points to ask_muse ("+reason+")", func() error { return nil })
			continue
		}
		b.step("call "+name, func() error {
			return cmp.Or(err,
				require(r.Open != nil || r.Chores != nil || r.EntityIDs != nil, "the reply holds no list"))
		})
	}
}

func (b *bridgeProof) askQuestion(ctx context.Context) {
	var id string
	asked := b.step("ask a question", func() error {
		r, err := b.call(ctx, "ask_muse",
			map[string]any{"message": "This is a test from `mycelium verify bridge`. Any short answer will do."})
		id = r.TaskID
		return cmp.Or(err, require(r.Status == "queued" && id != "", "it was not queued"))
	})
	if !asked {
		return
	}
	status := func() (bridgeReply, error) {
		return b.call(ctx, "muse_status", map[string]any{"task_id": id, "wait_seconds": 5})
	}
	if _, here := b.local.Queue.Question(id); !here {
		r, err := status()
		status := cmp.Or(reply.Fold(r.Status), "unknown")
		b.step("read its status, "+status+" (its queue is not on this machine, so this cannot answer it)",
			func() error {
				return cmp.Or(err, require(r.Status == "pending" || r.Status == "done", "that is no status"))
			})
		return
	}
	b.step("answer it in the queue, and read the answer over the bridge", func() error {
		answering := b.local.Queue.Answer(id, "Verified "+rand.Text())
		answer, answered := b.local.Queue.AnswerTo(id) // the owner's answerer may have been first
		if !answered {
			return answering
		}
		r, err := status()
		var want any
		return cmp.Or(err, json.Unmarshal(answer.Result, &want),
			require(r.Status == "done" && reflect.DeepEqual(r.Result, want), "another answer came back"),
			b.local.Queue.Remove(id))
	})
}

func (b *bridgeProof) storeMedia(ctx context.Context) {
	content := []byte("A test file from `mycelium verify bridge`: " + rand.Text() + "\n")
	var stored bridgeReply
	b.step("store a file", func() (err error) {
		stored, err = b.call(ctx, "muse_store_media", map[string]any{
			"filename": "mycelium-verify.txt", "mime_type": "text/plain",
			"data_base64": base64.StdEncoding.EncodeToString(content),
		})
		return cmp.Or(err,
			require(stored.Meta.SHA256 == fmt.Sprintf("%x", sha256.Sum256(content)), "its checksum differs"))
	})
	b.step("list it", func() error {
		day, _, _ := strings.Cut(stored.Meta.Stored, "T")
		r, err := b.call(ctx, "muse_list_media", map[string]any{"date": day})
		listed := slices.ContainsFunc(r.Files, func(f bridgeReply) bool { return f.Path == stored.Path })
		// Only a file with this run's content is deleted, whatever path the server names.
		files, _ := b.local.Media.List(day)
		if i := slices.IndexFunc(files, func(f media.File) bool {
			return f.Meta.SHA256 == stored.Meta.SHA256
		}); i >= 0 {
			err = errors.Join(err, media.Remove(files[i]))
		}
		return cmp.Or(err, require(listed, "it is not listed"))
	})
}
