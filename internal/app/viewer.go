package app

import (
	"bytes"
	"context"
	"net/http"
	"path/filepath"
	"slices"

	"mycelium/internal/admin/connect"
	"mycelium/internal/config"
	"mycelium/internal/credentials"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

// AnswererID names the grant of whoever answers the bridge's questions.
const AnswererID = "answerer"

func (h *Host) grantFile() connect.GrantFile {
	return connect.GrantFile(filepath.Join(h.Config.DataDir, "grants.json"))
}

// LocalGrant returns the grant of the client that started this process. It is read
// anew each time, so that the owner's changes hold at once.
func (h *Host) LocalGrant() (memory.Grant, error) {
	id := h.Config.Client
	if id == "" {
		return memory.Grant{}, nil
	}
	grants, err := h.grantFile().Read()
	grant, stored := grants[id]
	if err == nil && !stored && !slices.Contains(connect.Names(), id) {
		err = memory.Errorf(memory.Forbidden, "%s is %s, and no client has that name, so nothing is shown; "+
			"the owner can correct it, or run `mycelium clients set %[2]s --new`", config.Client, id)
	}
	return grant, err
}

// asClient holds an assistant to the grant of this process, unless it has one of its own.
func (h *Host) asClient(v memory.Viewer) (_ memory.Viewer, err error) {
	if v.Audience == memory.AudienceAssistant && v.Client == "" && h.Config.Client != "" {
		v.Client = h.Config.Client
		v.Grant, err = h.LocalGrant()
	}
	return v, err
}

// asAnswerer makes an answerer of an assistant that can hear from outsiders. The
// bridge's answering program is one whatever it runs, and only reads.
func (h *Host) asAnswerer(v memory.Viewer) (memory.Viewer, error) {
	unattended := h.Config.Bridge.Answerer
	if v.Audience < memory.AudienceAssistant ||
		!unattended && (!h.Config.Bridge.Answering || v.Audience == memory.AudienceOwner) {
		return v, nil
	}
	grants, err := h.grantFile().Read()
	v.Audience = memory.AudienceAnswerer
	v.Grant = v.Grant.And(grants[AnswererID])
	v.Grant.NoSensitive, v.Grant.ReadOnly = true, v.Grant.ReadOnly || unattended
	return v, err
}

// narrow holds the viewer of ctx to the grants of this process.
func (h *Host) narrow(ctx context.Context) (context.Context, error) {
	v, err := h.asClient(memory.ViewerOf(ctx))
	if err == nil {
		v, err = h.asAnswerer(v)
	}
	if err != nil {
		v = memory.Visitor
	}
	return memory.WithViewer(ctx, v), err
}

// guard makes a tool run as its caller's grants allow.
func (h *Host) guard(t *tool.Tool) *tool.Tool {
	return t.Around(func(ctx context.Context, arguments []byte, next tool.Run) (string, error) {
		v, err := h.asClient(memory.ViewerOf(ctx))
		if err != nil {
			return "", err
		}
		// The vault refuses too, but not every tool that writes goes through it.
		if v.Grant.ReadOnly && !t.ReadOnly && v.Audience == memory.AudienceAssistant {
			return "", memory.Errorf(memory.Forbidden, "this client may only read, so nothing was changed")
		}
		if v, err = h.asAnswerer(v); err != nil {
			return "", err
		}
		// An answerer reads even a document with its credentials masked.
		if v.Audience == memory.AudienceAnswerer && !t.ReadOnly && !t.OpenWorld && t.Name != "captureMessage" &&
			bytes.Contains(arguments, []byte(credentials.Marker)) {
			return "", memory.Errorf(memory.Forbidden, "the text holds %s, which would replace a stored credential, "+
				"so nothing was saved; the owner can make this change in the portal", credentials.Marker)
		}
		return next(memory.WithViewer(ctx, v), arguments)
	})
}

// guardRoutes is [Host.guard] for the routes that are not tools, such as downloads.
func (h *Host) guardRoutes(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, err := h.narrow(r.Context())
		if err != nil {
			h.Log.Warn(err.Error())
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
