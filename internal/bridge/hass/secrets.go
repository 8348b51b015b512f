package hass

import "regexp"

// withheld stands where a secret cannot simply be left out.
const withheld = "[withheld]"

// Cameras and media players carry a token as an attribute, and again in the
// URLs of their pictures and streams.
var (
	secretName = regexp.MustCompile(`(?i)token$|password|secret|api_?key|authorization`)
	secretText = regexp.MustCompile(
		`(?i)(token|authsig|signature|api_?key|password|secret)(=|%3D|%253D)|://[^/\s@]*:[^/\s@]*@`)
)

// withoutSecrets returns attributes less those that hold a credential, at any depth.
func withoutSecrets(attributes map[string]any) map[string]any {
	kept := map[string]any{}
	for name, value := range attributes {
		if value, ok := cleaned(value); ok && !secretName.MatchString(name) {
			kept[name] = value
		}
	}
	return kept
}

func cleaned(value any) (clean any, keep bool) {
	switch value := value.(type) {
	case string:
		return value, !secretText.MatchString(value)
	case map[string]any:
		return withoutSecrets(value), true
	case []any:
		kept := []any{}
		for _, item := range value {
			if item, ok := cleaned(item); ok {
				kept = append(kept, item)
			}
		}
		return kept, true
	}
	return value, true
}
