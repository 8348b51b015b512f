package portal

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"mycelium/internal/memory"
	"mycelium/internal/serve/rest"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
)

// action does what a form asks, given its fields as JSON.
type action func(ctx context.Context, fields []byte) (outcome, error)

// outcome is the answer to a form.
type outcome struct {
	Error string `json:"error,omitempty"`
	// Stale is set if the error is that the item is not as the form showed it.
	Stale bool `json:"stale,omitempty"`
	// Note is what the owner must know besides that it worked, or what a preview found.
	Note string `json:"note,omitempty"`
	// Link leads to what was made or, with an error, to what stands in its way.
	Link string `json:"link,omitempty"`
	Undo *undo  `json:"undo,omitempty"`
}

// undo is the request that takes an action back.
type undo struct {
	Action string            `json:"action"`
	Fields map[string]string `json:"fields"`
}

// actions returns the forms' actions, under the names that the access log gives them.
func (p *Portal) actions() map[string]action {
	return map[string]action{
		"mark": decoding(p.mark), "previewForget": decoding(p.previewForget), "forget": decoding(p.forget),
		"markMany": decoding(p.markMany), "previewMany": decoding(p.previewMany), "forgetMany": decoding(p.forgetMany),

		"addFact": making(p.AddFact), "editFact": running(p.EditFact), "link": running(p.Link),
		"addEntity": making(p.AddEntity), "editEntity": making(p.EditEntity), "mergeEntity": making(p.MergeEntity),
		"createTask": running(p.CreateTask), "editTask": running(p.EditTask), "tickTask": decoding(p.tick),
		"addMindFile": making(p.AddMindFile), "replaceMindFile": running(p.ReplaceMindFile),

		"addDocument": making(p.AddDocument), "editDocument": making(p.EditDocument),
		"revertDocument": making(p.RevertDocument), "share": running(p.Share), "endLink": running(p.EndLink),
		"withdraw": decoding(p.withdraw),

		"previewUndo": decoding(p.previewUndo), "undoImport": decoding(p.undoImport),
		"stopImport":    decoding(p.stopImport),
		"previewHealth": decoding(p.previewHealth), "forgetHealth": decoding(p.forgetHealth),

		"renameTopic": running(p.RenameTopic),

		"answer": decoding(p.answerQuestion), "decline": decoding(p.decline), "deleteMedia": decoding(p.deleteMedia),
		"setGrant": decoding(p.setGrant), "revoke": decoding(p.revoke),
	}
}

type idArg struct {
	ID string `arg:"id,required"`
}

func decoding[A any](run func(context.Context, A) (outcome, error)) action {
	return func(ctx context.Context, fields []byte) (outcome, error) {
		args, err := tool.Decode[A](fields)
		if err != nil {
			return outcome{}, err
		}
		return run(ctx, args)
	}
}

// running makes an action of an operation whose result the next page will show.
func running[A, R any](op func(context.Context, A) (R, error)) action {
	return decoding(func(ctx context.Context, args A) (outcome, error) {
		_, err := op(ctx, args)
		return outcome{}, err
	})
}

// making is [running] for an operation whose result has a page.
func making[A any](op func(context.Context, A) (memory.Ref, error)) action {
	return decoding(func(ctx context.Context, args A) (outcome, error) {
		ref, err := op(ctx, args)
		return outcome{Link: itemLink(ref.Kind, spelling(ref))}, err
	})
}

// act does what a form asks. Its fields arrive as a JSON object.
func (p *Portal) act(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("action")
	var result outcome
	run := p.actions()[name]
	body, err := formFields(w, r)
	if err == nil && run == nil {
		err = memory.Errorf(memory.NotFound, "the portal has no such action")
	} else if err == nil {
		result, err = run(r.Context(), body)
		p.Registry.Observed(r.Context(), name, err != nil)
	}
	p.answer(w, r, result, err)
}

func formFields(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, memory.MaxRequest))
	switch {
	case err != nil:
		return nil, memory.Errorf(memory.TooLarge,
			"the form did not arrive whole; it may hold up to %s", memory.Size(memory.MaxRequest))
	case !json.Valid(body):
		return nil, memory.Errorf(memory.Invalid,
			"the portal needs JavaScript to make changes; allow it for this address")
	}
	return body, nil
}

func (p *Portal) answer(w http.ResponseWriter, r *http.Request, result outcome, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		safe := p.Registry.Redact(r.Context(), "portal", err)
		result = outcome{Error: forPage(safe.Message), Stale: errors.Is(err, service.ErrChanged)}
		if exists, ok := errors.AsType[*service.ExistsError](err); ok {
			result.Link = itemLink(exists.Ref.Kind, spelling(exists.Ref))
		}
		w.WriteHeader(rest.Status(safe))
	}
	_ = json.NewEncoder(w).Encode(result) // fails only when the visitor has gone
}
