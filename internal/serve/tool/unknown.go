package tool

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hbollon/go-edlib"

	"mycelium/internal/memory"
)

// Clients add keys of their own to a call, so unknown keys are dropped. But a
// write that drops a misnamed argument stores or publishes the wrong thing, so
// this file tells the two apart.

// maxUnknownKeys bounds the different unknown keys that one write may carry.
const maxUnknownKeys = 1000

// synonyms lists other names that callers guess for an argument, in lower case
// and without separators.
var synonyms = map[string]string{
	"sensitive": "sensitivity private privacy secret confidential hidden hide restricted",
	"visibility": "public private privacy visible unlisted listed access audience share shared sharing link " +
		"publish published unpublish withdraw revoke draft hidden secret sensitive mode",
	"expires":        "expire expiry expiration until ttl lifetime duration days hours maxage validfor validto",
	"slug":           "url alias permalink",
	"pinned":         "pin starred favorite favourite",
	"remove":         "unlink delete undo",
	"baseRevision":   "revision rev version base ifmatch etag",
	"content":        "text body description",
	"timestamp":      "time date datetime ts when created createtime sent",
	"conversationId": "conversation convid chatid thread",
	"author":         "speaker sender from name username",
	"source":         "channel platform app",
	"sources":        "ref refs references evidence citation citations",
	"id":             "messageid msgid taskid",
	"metadata":       "meta",
	"deadline":       "due duedate duetime date when",
	"repeat":         "recurrence recurring recur frequency every interval rrule",
	"status":         "done complete completed skipped state",
	"projectPath":    "project",
	"summary":        "description",
	"aliases":        "alias nickname nicknames aka",
	"entityType":     "type",
	"title":          "name",
}

// guards are the arguments that decide who sees something. A look-alike is
// refused even beside the real one, since the two may disagree.
var guards = []string{"sensitive", "visibility", "expires"}

// precautions ask a write to hold back. A tool that has no such argument must
// not go ahead as though it had obeyed.
var precautions = []*Param{
	{Name: "sensitive"}, {Name: "dryRun"}, {Name: "password"}, {Name: "append"}, {Name: "revision"},
}

// clientWords begin the keys that clients add for themselves, such as toolCallId.
var clientWords = []string{"tool", "client", "request", "session", "trace", "progress", "context", "mcp", "x"}

// fillers add nothing to a key: isSensitive means sensitive, and expiresAt means expires.
var fillers = []string{"is", "as", "at", "on", "in", "by", "make", "mark", "set", "only"}

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]*[a-z]+|[A-Z]+`) })

// meaning is what an unknown key was probably meant to be.
type meaning struct {
	field   int   // the argument's index, or -1
	always  bool  // whether to refuse the key even when that argument is given too
	err     error // nil for a key that resembles nothing
	clients bool  // whether it is one of the keys that clients add for themselves
}

// guessMeaning compares an unknown key with the fields of the object p.
func guessMeaning(p *Param, key string) meaning {
	if len(key) > 64 {
		return meaning{clients: true}
	}
	words := wordPattern().FindAllString(key, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	if len(words) == 0 || slices.Contains(clientWords, words[0]) || key == "_meta" {
		return meaning{clients: true}
	}
	if len(words) > 1 {
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })
	}
	joined := strings.Join(words, "")
	misspells := func(f *Param) bool { return isTypo(joined, strings.ToLower(f.Name)) }
	suggests := func(f *Param) bool {
		others := strings.Fields(synonyms[f.Name])
		// A short word such as "id" or "name" is part of too many keys to count on its own.
		return slices.Contains(others, joined) || slices.ContainsFunc(words, func(word string) bool {
			return len(word) > 4 && (isTypo(word, f.Name) || slices.Contains(others, word))
		})
	}
	if i := slices.IndexFunc(p.Fields, misspells); i >= 0 {
		return meaning{field: i, always: true, err: misnamed(key, p.Fields[i], "")}
	}
	if i := slices.IndexFunc(p.Fields, suggests); i >= 0 {
		return meaning{field: i, always: slices.Contains(guards, p.Fields[i].Name), err: misnamed(key, p.Fields[i], "")}
	}
	for _, list := range p.Fields {
		if list.Items == nil || joined == "id" || joined == "metadata" {
			continue
		}
		if i := slices.IndexFunc(list.Items.Fields, misspells); i >= 0 {
			return meaning{
				field: -1, always: true, err: misnamed(key, list.Items.Fields[i], " in each item of "+list.Name),
			}
		}
	}
	if slices.ContainsFunc(precautions, misspells) || slices.ContainsFunc(precautions, suggests) {
		return meaning{field: -1, always: true, err: memory.Errorf(memory.Invalid,
			"%q is not an argument of this tool, which cannot do what it asks, so nothing was changed", key)}
	}
	return meaning{}
}

// isTypo reports whether a is b, give or take a slip or two for its length.
func isTypo(a, b string) bool {
	slips := min(len(b)/4, 2)
	return max(len(a)-len(b), len(b)-len(a)) <= slips && edlib.OSADamerauLevenshteinDistance(a, b) <= slips
}

func misnamed(key string, meant *Param, where string) error {
	if meant.Enum != nil {
		where += " (one of: " + strings.Join(meant.Enum, ", ") + ")"
	}
	return memory.Errorf(memory.Invalid, "%q is not an argument, so nothing was changed; use %s%s", key,
		meant.Name, where)
}

// unknownKey names a key within one kind of object.
type unknownKey struct {
	in  *Param
	key string
}

// unknown skips the value of a key that p does not have, and returns what the
// key probably meant. Reads, and values that ask for nothing, mean nothing.
func (d *decoder) unknown(p *Param, key string) meaning {
	value := string(d.raw())
	if !p.write || value == "null" || d.refusal != nil {
		return meaning{}
	}
	m, seen := d.meanings[unknownKey{p, key}]
	if !seen {
		if len(d.meanings) == maxUnknownKeys {
			d.refusal = memory.Errorf(memory.TooLarge,
				"the call has over 1,000 keys that are not arguments; leave them out")
			return meaning{}
		}
		m = guessMeaning(p, key)
		d.meanings[unknownKey{p, key}] = m
	}
	if m.field < 0 && value == "false" {
		return meaning{}
	}
	if m.err == nil && !m.clients {
		return nestedGuard(p, key, value)
	}
	return m
}

// nestedGuard refuses a guard that is wrapped in an unknown object, as in "options": {"sensitive": true}.
func nestedGuard(p *Param, key, value string) meaning {
	var object map[string]jsontext.Value
	if !strings.HasPrefix(value, "{") || json.Unmarshal([]byte(value), &object) != nil {
		return meaning{}
	}
	for i, field := range p.Fields {
		if object[field.Name] != nil && slices.Contains(guards, field.Name) {
			return meaning{field: i, always: true, err: misnamed(key, field, " beside the other arguments")}
		}
	}
	return meaning{}
}

// markWrite has p and the objects inside it refuse misnamed arguments.
func (p *Param) markWrite() {
	p.write = true
	for _, field := range p.Fields {
		field.markWrite()
	}
	if p.Items != nil {
		p.Items.markWrite()
	}
}
