package rest

import (
	"encoding/json"
	"net/http"

	"mycelium/internal/memory"
)

type envelope struct {
	OK     bool   `json:"ok"`
	Result any    `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
}

func succeed(w http.ResponseWriter, result any) {
	writeJSON(w, http.StatusOK, envelope{OK: true, Result: result})
}

func refuse(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, envelope{Error: message})
}

// conclude answers an operation that is not a tool, and logs it as one.
func (a *api) conclude(w http.ResponseWriter, r *http.Request, operation string, result any, err error) {
	a.Registry.Observed(r.Context(), operation, err != nil)
	if err != nil {
		a.fail(w, r, operation, err)
		return
	}
	succeed(w, result)
}

// fail answers with as much of err as a caller may see.
func (a *api) fail(w http.ResponseWriter, r *http.Request, operation string, err error) {
	safe := a.Registry.Redact(r.Context(), operation, err)
	if safe.Code == memory.Busy {
		w.Header().Set("Retry-After", "1")
	}
	refuse(w, Status(safe), safe.Message)
}

// Status returns the HTTP status that stands for a failure.
func Status(err *memory.Error) int {
	switch err.Code {
	case memory.Invalid, memory.Unsupported:
		return http.StatusBadRequest
	case memory.NotFound:
		return http.StatusNotFound
	case memory.TooLarge:
		return http.StatusRequestEntityTooLarge
	case memory.Conflict:
		return http.StatusConflict
	case memory.Forbidden:
		return http.StatusForbidden
	default:
		return http.StatusInternalServerError
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // fails only when the client has gone
}
