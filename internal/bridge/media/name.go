package media

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"mycelium/internal/serve/reply"
)

// Sizes in bytes that leave a name room for a suffix, a sidecar's ending and a
// temporary file's, within the 255 that file systems allow.
const (
	maxStem      = 120
	maxExtension = 16
)

var (
	sidecarEnding = regexp.MustCompile(`(?i)\.(meta\.json)$`)
	// Windows takes these for devices, whatever follows the dot.
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// safeName reduces a caller's file name to a visible base name that every
// system accepts, and that cannot be taken for a sidecar or a command's flag.
func safeName(name string) (stem, extension string) {
	name = strings.TrimRight(name, `/\`)
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, strings.TrimSpace(name))
	name = strings.TrimRight(strings.TrimLeft(name, ".-"), ".")
	if extension = filepath.Ext(name); len(extension) > maxExtension {
		extension = ""
	}
	name = strings.TrimRight(reply.Prefix(strings.TrimSuffix(name, extension), maxStem), ".") + extension
	name = sidecarEnding.ReplaceAllString(name, "_$1")
	if deviceName.MatchString(name) {
		name = "_" + name
	}
	return cmp.Or(strings.TrimSuffix(name, extension), "file"), extension
}
