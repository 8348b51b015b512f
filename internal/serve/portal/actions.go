package portal

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/rest"
	"mycelium/internal/store/vault"
)

// formTools are the tools that the portal's forms call.
var formTools = []string{
	"mark", "forget", "remember", "createTask", "updateTask", "saveDocument", "publishDocument", "editMindFile", "writeMindFileWhole",
}

// outcome is the answer to a form.
type outcome struct {
	Error string `json:"error,omitempty"`
	// Caveat is what the owner must know besides that it worked.
	Caveat string `json:"caveat,omitempty"`
}

// act does what a form asks. Its fields arrive as a JSON object.
func (p *Portal) act(w http.ResponseWriter, r *http.Request) {
	var fields map[string]string
	var caveat string
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, memory.MaxRequest))
	switch {
	case err != nil:
		err = memory.Errorf(memory.TooLarge, "the form did not arrive whole; it may hold up to %s", memory.Size(memory.MaxRequest))
	case json.Unmarshal(body, &fields) != nil:
		err = memory.Errorf(memory.Invalid, "the portal needs JavaScript to make changes; allow it for this address")
	default:
		caveat, err = p.do(r.Context(), r.PathValue("action"), fields, body)
	}
	p.answer(w, r, caveat, err)
}

// forgotten matches the reply of a forget that has nothing more to say.
var forgotten = regexp.MustCompile(`^Forgot (\[[^\]]*\]( and, with it, )?)+\. ?`)

func (p *Portal) do(ctx context.Context, action string, fields map[string]string, body []byte) (caveat string, err error) {
	switch {
	case action == "answer":
		caveat, err = p.answerQuestion(ctx, fields["id"], fields["answer"])
		p.Registry.Observed(ctx, "answerRequest", err != nil)
		return caveat, err
	case action == "revoke":
		err = p.Access.RevokeGrant(fields["id"])
		p.Registry.Observed(ctx, action, err != nil)
		return "", err
	case !slices.Contains(formTools, action):
		return "", memory.Errorf(memory.NotFound, "the portal has no such action")
	case action == "saveDocument":
		if err := p.Vault.Read(ctx, func(r *vault.Reader) error { return checkUnchanged(r, fields["path"], fields["basedOn"]) }); err != nil {
			return "", err
		}
	}
	text, err := p.Registry.Call(ctx, action, body)
	if action == "forget" {
		caveat = strings.TrimSpace(forgotten.ReplaceAllString(text, ""))
	}
	return caveat, err
}

func (p *Portal) answer(w http.ResponseWriter, r *http.Request, caveat string, err error) {
	w.Header().Set("Content-Type", "application/json")
	result := outcome{Caveat: caveat}
	if err != nil {
		safe := p.Registry.Redact(r.Context(), "portal", err)
		result.Error = sentence(safe.Message)
		w.WriteHeader(rest.Status(safe))
	}
	_ = json.NewEncoder(w).Encode(result) // fails only when the visitor has gone
}
