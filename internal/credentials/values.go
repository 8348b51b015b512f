package credentials

import "strings"

// The endings of the names under which people keep secrets, in small letters and without separators.
var (
	keyNames = []string{
		"apikey", "secret", "token", "secretkey", "accesskey", "privatekey", "masterkey", "encryptionkey",
		"signingkey", "accountkey", "authkey", "appkey", "clientkey", "recoverykey", "subscriptionkey", "keybase",
		"credential", "credentials", "authorization",
	}
	passwordNames = []string{"password", "passwd", "passphrase", "pwd", "dbpass"}
)

// namedValue finds the secret in text such as `API_KEY=…`, `"token": "…"` or
// `my password is …`. The sign or word between name and value is text[from:to].
func namedValue(text string, from, to int) Span {
	near := window(text, to)
	start := to
	for start < len(near) && strings.IndexByte(" \t\"'`\\=>", near[start]) >= 0 {
		start++
	}
	if strings.HasPrefix(near[start:], "** ") { // The name was bold.
		start += len("** ")
	}
	const shortestPassword, shortestKey = 8, 16
	if len(near)-start < shortestPassword {
		return Span{}
	}
	var set alphabet
	switch name := text[max(0, from-32):from]; {
	case endsWithName(name, passwordNames):
		set = anyToken | symbol
		if value := near[start:skip(near, start, set)]; len(value) < shortestPassword || !chosenPassword(value) {
			return Span{}
		}
	case endsWithName(name, keyNames) || strings.HasSuffix(strings.TrimRight(name, " \"'"), "_KEY"):
		set = anyToken
		value := near[start:skip(near, start, set)]
		if len(value) < shortestKey || !random(value) || placeholder(value) {
			return Span{}
		}
	default:
		return Span{}
	}
	if end := skip(text, start, set); end < len(text) && (text[end] == '(' || text[end] == '[') && end < len(near) {
		return Span{} // The value is code that fetches the secret.
	}
	return Span{start, tokenEnd(text, start, set)}
}

// endsWithName reports whether text ends with one of the names, whatever its letter case, separators and quotes.
func endsWithName(text string, names []string) bool {
	var buffer [16]byte
	first := len(buffer)
	for i := len(text) - 1; i >= 0 && first > 0; i-- {
		if c := text[i]; is(c, alphanumeric) {
			first--
			buffer[first] = c | 0x20
		} else if strings.IndexByte("_- \t\"'`\\]*", c) < 0 {
			break
		}
	}
	tail := buffer[first:]
	for _, name := range names {
		if len(tail) >= len(name) && string(tail[len(tail)-len(name):]) == name {
			return true
		}
	}
	return false
}

// chosenPassword tells a password from the word, variable or path that may stand in its place.
func chosenPassword(s string) bool {
	return has(s, letter) && has(s, digit) && !strings.ContainsAny(s[:1], "$/%") &&
		!placeholder(s) && !containsAny(s, "password", "bcrypt", "argon2", "sha256", "base64", "pbkdf2")
}

// urlPassword finds the password in `user:password@host`, which begins at start.
func urlPassword(text string, start int) Span {
	authority := window(text, start)[start:]
	if end := strings.IndexAny(authority, " \t\r\n/\"`<>"); end >= 0 {
		authority = authority[:end]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at <= colon+1 {
		return Span{}
	}
	password := authority[colon+1 : at]
	if port := skip(password, 0, digit); port > 0 && port < len(password) && password[port] == '?' {
		return Span{} // This is host:port?query, with an address in the query.
	}
	if standsForPassword(password) {
		return Span{}
	}
	return Span{start + colon + 1, start + at}
}

// standsForPassword reports whether s is a variable, or the word that manuals put where the password goes.
func standsForPassword(s string) bool {
	if s[0] == '{' || s[0] == '[' || s == "%s" || strings.Trim(s, "*xX") == "" || placeholder(s) {
		return true
	}
	if s[0] == '$' && (strings.ContainsAny(s, "{(") || skip(s, 1, upper|digit|joiner) == len(s)) {
		return true
	}
	return skip(s, 0, letter|joiner) == len(s) &&
		(containsAny(s, "password", "passwd") || strings.EqualFold(s, "pass") || strings.EqualFold(s, "pwd"))
}
