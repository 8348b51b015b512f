//go:build !linux

package keys

// probeKeychain has nothing to check: macOS and Windows always have a keychain,
// and reach it without help from the environment.
func probeKeychain() error { return nil }

func keychainWarnings() []string { return nil }
