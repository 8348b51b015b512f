package login

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

// revoke ends the access that c gives, and all its tokens.
func (r *Remote) revoke(ctx context.Context, c credentials) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	form := url.Values{"token": {cmp.Or(c.Token.RefreshToken, c.Token.AccessToken)}}
	if c.ClientID != "" {
		form.Set("client_id", c.ClientID)
	}
	status, _, err := r.send(ctx, "/revoke", "", "application/x-www-form-urlencoded", bodyOf([]byte(form.Encode())))
	// A server that no longer knows the client has no access of its left to end.
	if err == nil && status != http.StatusOK && status != http.StatusUnauthorized {
		return r.unreachable(statusError(status))
	}
	return err
}

// Departure says what a forced logout could not do.
type Departure struct {
	Discarded  int  // captures and forgets that never reached the vault
	StillValid bool // the server was not told, so its owner must revoke the access
}

// Logout sends what waits, revokes the machine's access and removes its login. Unless force is set, it changes
// nothing if that would lose a capture or leave the access valid.
func (p Place) Logout(ctx context.Context, force bool) (Departure, error) {
	if _, err := p.read(); !p.Exists() {
		return Departure{}, err
	}
	r, openErr := p.Open(ctx)
	if openErr != nil && !force {
		return Departure{}, openErr
	}
	var sendErr error
	if openErr == nil {
		sendErr = r.Flush(ctx, true)
	}
	for _, name := range []string{queueLock, tokenLock} {
		unlock, err := p.lock(ctx, name)
		if err != nil {
			return Departure{}, err
		}
		defer unlock()
	}
	names, err := p.queued()
	if err != nil {
		return Departure{}, err
	}
	left := Departure{Discarded: len(names), StillValid: true}
	if openErr == nil {
		backlog, err := r.Backlog()
		if err != nil {
			return left, err
		}
		if left.Discarded = backlog.Messages + backlog.Forgets + backlog.Damaged; left.Discarded > 0 && !force {
			return left, memory.Errorf(memory.Conflict, "still logged in, so that nothing is lost. %s%s "+
				"To discard what waits, run `mycelium logout --force`", backlog, sentence(sendErr))
		}
		c, err := r.credentials()
		if err == nil {
			err = r.revoke(ctx, c)
		}
		if left.StillValid = err != nil; err != nil && !force {
			return left, memory.Errorf(memory.Unavailable, "still logged in, because the access was not revoked.%s "+
				"To log out all the same, run `mycelium logout --force`", sentence(err))
		}
	}
	return left, p.remove(ctx)
}

// remove deletes the login and its key. The locks stay, since other processes may be waiting on them.
func (p Place) remove(ctx context.Context) error {
	saved, unreadable := p.read()
	for _, name := range []string{queueFolder, catalogFile, slowMark, recordFile} {
		if err := os.RemoveAll(p.path(name)); err != nil {
			return diskFailure(err)
		}
	}
	if unreadable != nil {
		return nil
	}
	if err := keys.RemoveLoginKey(ctx, p.Keys, saved.KeySource, saved.KeyID); err != nil {
		return errors.Join(errors.New("logged out, but the login key, which now opens nothing, was not deleted"), err)
	}
	return nil
}
