package keys

import (
	"errors"

	"github.com/zalando/go-keyring"
)

// systemKeychain is the macOS Keychain, the Windows Credential Manager or the
// Secret Service. On macOS each call starts `security` with this process's
// environment, so the keys are dropped from it first.
type systemKeychain struct{}

func (systemKeychain) Get(service, account string) (string, error) {
	ScrubEnv()
	if err := probeKeychain(); err != nil {
		return "", err
	}
	secret, err := keyring.Get(service, account)
	if errors.Is(err, keyring.ErrNotFound) {
		return "", nil
	}
	return secret, err
}

func (systemKeychain) Set(service, account, secret string) error {
	ScrubEnv()
	if err := probeKeychain(); err != nil {
		return err
	}
	return keyring.Set(service, account, secret)
}

func (systemKeychain) Delete(service, account string) error {
	ScrubEnv()
	if err := probeKeychain(); err != nil {
		return err
	}
	if err := keyring.Delete(service, account); !errors.Is(err, keyring.ErrNotFound) {
		return err
	}
	return nil
}
