// Package memory declares what a vault holds: records, the refs that name
// them, their limits, the viewers who read them, and the errors that are safe to
// show. It imports only the standard library.
package memory

import (
	"errors"
	"fmt"
)

// Code classifies an [Error], so that a transport can choose a status.
type Code string

// The codes an [Error] can carry.
const (
	Invalid     Code = "invalid"     // the caller can fix the input
	NotFound    Code = "not-found"   // no such item or tool
	TooLarge    Code = "too-large"   // past a stated limit
	Conflict    Code = "conflict"    // the item has changed since the caller read it
	Forbidden   Code = "forbidden"   // the viewer's grant does not allow it
	Busy        Code = "busy"        // another process holds the vault; try again
	BadKey      Code = "bad-key"     // the key is missing, malformed or wrong
	Damaged     Code = "damaged"     // stored data failed a check
	Unsupported Code = "unsupported" // a file this release cannot read
	Unavailable Code = "unavailable" // the machine refused: a full disk, a locked keychain
	Internal    Code = "internal"    // anything that is not an Error
)

// Error is a failure whose message may be shown to any caller. The message
// names the cause and the remedy, and never holds vault content or a key.
// Every other error is masked at the edge.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error] with a formatted message.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the first [Error] in err's chain, [Internal] for
// any other error, and "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Internal
}
