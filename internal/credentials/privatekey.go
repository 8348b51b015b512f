package credentials

import "strings"

// privateKey finds the PEM or PGP private key whose BEGIN line starts at
// position i. The span runs over the key's lines of base64 and so needs no END
// line: a key that was cut short is found too, and the words after it are kept.
func privateKey(text string, i int) Span {
	const begin, dashes = "-----BEGIN", "-----"
	if !strings.HasPrefix(text[i:], begin) {
		return Span{}
	}
	label, _, closed := strings.Cut(window(text, i)[i+len(begin):], dashes)
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return Span{}
	}
	var key Span
	// A line this long is base64 and not a word.
	const shortestLine = 20
	for at := skipHeaders(text, i+len(begin)+len(label)+len(dashes)); at < len(text); {
		end := skip(text, at, base64)
		line, next := text[at:end], skipBreak(text, end)
		if len(line) < shortestLine {
			// Only the end of a key is this short: its last line, and the checksum of a PGP key.
			last := strings.HasPrefix(text[next:], "-----END") || strings.HasPrefix(text[next:], "=")
			if key.End == 0 || line == "" || !last && madeOfWords(line) {
				break
			}
		}
		if key.End == 0 {
			key.Start = at
		}
		key.End, at = end, next
	}
	return key
}

// skipHeaders passes over the lines, such as "Proc-Type: 4,ENCRYPTED", that may come before a key.
func skipHeaders(text string, i int) int {
	const mostHeaders = 6
	for range mostHeaders {
		i = skipBreak(text, i)
		near := window(text, i)
		colon := skip(near, i, urlSafe)
		length := strings.IndexAny(near[colon:], "\n\\")
		if !strings.HasPrefix(near[colon:], ": ") || length < 0 {
			break
		}
		i = colon + length
	}
	return skipBreak(text, i)
}

// skipBreak passes over what separates the lines of a key: white space, an
// escaped line break, the quotes of source code and the marks of a quotation.
func skipBreak(text string, i int) int {
	for i < len(text) {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, `\n`), strings.HasPrefix(rest, `\r`), strings.HasPrefix(rest, "+\n"):
			i += 2
		case is(rest[0], blank), strings.IndexByte("\r\n\"'>\\,#", rest[0]) >= 0:
			i++
		default:
			return i
		}
	}
	return i
}
