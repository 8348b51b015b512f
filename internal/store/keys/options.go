package keys

import (
	"cmp"
	"errors"
	"time"

	"mycelium/internal/memory"
)

// Source names a place where the recovery key is kept.
type Source string

// The values of MYCELIUM_KEY_SOURCE.
const (
	SourceEnv         Source = "env"
	SourceKeychain    Source = "keychain"
	SourceOnePassword Source = "1password"
	SourceFile        Source = "file"
)

// Options say where to look for the key. Paths are absolute.
type Options struct {
	// Source is the only place to look. If it is "", the source is env when
	// UserMasterKey is set, file when KeyFile is, and otherwise whichever of a
	// systemd credential, the default file and the keychain first holds a key.
	Source Source

	UserMasterKey Secret // USER_MASTER_KEY
	SystemKey     Secret // SYSTEM_KEY; checked whatever the source

	KeyFile        string // MYCELIUM_KEY_FILE; "" for a credential or the default file
	KeyDir         string // holds the default file, and the lock for keychain writes
	CredentialsDir string // systemd's CREDENTIALS_DIRECTORY
	DataDir        string // no key file may lie inside it

	KCAccount, KCUser, KCSystem string // the keychain account, and its two services
	OPUser, OPSystem            string // op:// references

	Keychain Keychain      // nil for the system's
	Timeout  time.Duration // for each keychain or 1Password call; 0 for 45 seconds
}

// Result is a recovery key and where it is kept.
type Result struct {
	Key      Key
	Source   Source
	Where    string   // for messages: "the keychain (…)", "the file …"
	New      bool     // Provision generated the key
	Warnings []string // for stderr
}

// ErrNoKey matches, with [errors.Is], the error from [Load] when every place
// it looked answered that it holds no key. That error's code is
// [memory.BadKey]. A source that failed or is locked never matches.
var ErrNoKey = errors.New("no recovery key")

type noKeyError struct{ error }

func (e noKeyError) Unwrap() []error { return []error{e.error, ErrNoKey} }

func noKey(where string) error {
	return noKeyError{memory.Errorf(memory.BadKey,
		"no recovery key in %s: run `mycelium key restore` if you have one, "+
			"or `mycelium init` to start a new vault", where)}
}

// source returns the source that the options choose, or "" for a search.
func (o Options) source() Source {
	switch {
	case o.Source != "":
		return o.Source
	case o.UserMasterKey != "":
		return SourceEnv
	case o.KeyFile != "":
		return SourceFile
	}
	return ""
}

// timeout leaves time to answer an unlock prompt, yet ends before the minute
// after which MCP clients give up without showing why.
func (o Options) timeout() time.Duration { return cmp.Or(o.Timeout, 45*time.Second) }

// checkSystem refuses a supplied system key that k does not derive.
func checkSystem(k Key, supplied, where string) error {
	if supplied == "" || k.System().matches(supplied) {
		return nil
	}
	return memory.Errorf(memory.BadKey,
		"the system key in %s does not belong to this recovery key: remove it, "+
			"since Mycelium derives the system key itself", where)
}
