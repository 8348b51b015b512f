package storage

import "mycelium/internal/store/sealedfs"

// claims is sole use of the vault and the auth store.
type claims struct {
	vault, auth *sealedfs.Claimed
	unfinished  bool // the auth store's replacement must outlast the claim
}

func (m Manager) claim() (*claims, error) {
	v, err := sealedfs.Claim(m.Config.DB)
	if err != nil {
		return nil, err
	}
	auth, err := sealedfs.Claim(m.Config.Remote.AuthDB)
	if err != nil {
		v.Release()
		return nil, err
	}
	return &claims{vault: v, auth: auth}, nil
}

func (c *claims) release() {
	if c.unfinished {
		c.auth.Abandon()
	} else {
		c.auth.Release()
	}
	c.vault.Release()
}
