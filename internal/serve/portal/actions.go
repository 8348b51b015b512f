package portal

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/rest"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
)

// action does what a form asks, given its fields as JSON. It returns what the owner
// must know besides that it worked.
type action func(ctx context.Context, fields []byte) (caveat string, err error)

// actions returns the forms' actions, under the names that the access log gives them.
func (p *Portal) actions() map[string]action {
	return map[string]action{
		"mark": running(p.Mark), "remember": running(p.Remember),
		"createTask": running(p.CreateTask), "updateTask": running(p.UpdateTask),
		"saveDocument": running(p.SaveDocument), "publishDocument": running(p.Publish),
		"editMindFile": running(p.EditMindFile), "writeMindFileWhole": running(p.WriteMindFile),
		"forget": decoding(func(ctx context.Context, args service.RefArg) (string, error) {
			result, err := p.Forget(ctx, args)
			return strings.Join(result.Caveats(), " "), err
		}),
		"answer": decoding(func(ctx context.Context, args answerArgs) (string, error) {
			return p.answerQuestion(ctx, args.ID, args.Answer)
		}),
		"revoke": decoding(func(_ context.Context, args answerArgs) (string, error) { return "", p.Access.RevokeGrant(args.ID) }),
	}
}

type answerArgs struct {
	ID     string `arg:"id"`
	Answer string `arg:"answer"`
}

func decoding[A any](run func(context.Context, A) (string, error)) action {
	return func(ctx context.Context, fields []byte) (string, error) {
		args, err := tool.Decode[A](fields)
		if err != nil {
			return "", err
		}
		return run(ctx, args)
	}
}

// running makes an action of an operation whose result the next page will show.
func running[A, R any](op func(context.Context, A) (R, error)) action {
	return decoding(func(ctx context.Context, args A) (string, error) {
		_, err := op(ctx, args)
		return "", err
	})
}

// outcome is the answer to a form.
type outcome struct {
	Error string `json:"error,omitempty"`
	// Caveat is what the owner must know besides that it worked.
	Caveat string `json:"caveat,omitempty"`
}

// act does what a form asks. Its fields arrive as a JSON object.
func (p *Portal) act(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("action")
	var caveat string
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, memory.MaxRequest))
	switch {
	case err != nil:
		err = memory.Errorf(memory.TooLarge, "the form did not arrive whole; it may hold up to %s", memory.Size(memory.MaxRequest))
	case !json.Valid(body):
		err = memory.Errorf(memory.Invalid, "the portal needs JavaScript to make changes; allow it for this address")
	case p.actions()[name] == nil:
		err = memory.Errorf(memory.NotFound, "the portal has no such action")
	default:
		caveat, err = p.actions()[name](r.Context(), body)
		p.Registry.Observed(r.Context(), name, err != nil)
	}
	p.answer(w, r, caveat, err)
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
