package mail

import (
	"slices"
	"strings"
)

// signatureMark is the line above a signature.
const signatureMark = "-- "

// What mail programs write above an earlier mail, in several languages.
const (
	forwardTitles = "forwarded message|begin forwarded message|weitergeleitete nachricht|message transféré|" +
		"anfang der weitergeleiteten nachricht|début du message réexpédié|mensaje reenviado|messaggio inoltrato|" +
		"mensagem encaminhada|doorgestuurd bericht"
	originalTitles = "original message|ursprüngliche nachricht|message d'origine|mensaje original|" +
		"messaggio originale|mensagem original|oorspronkelijk bericht|исходное сообщение|原始邮件"
	fromFields = "from|von|de|da|van|från|fra|od|от|差出人|发件人"
	dateFields = "sent|date|gesendet|datum|envoyé|enviado|enviado el|enviada em|fecha|inviato|data|verzonden|" +
		"skickat|sendt|wysłano|отправлено|送信日時|发送时间"
	// The words that open "On Monday, Ada wrote:", and the verbs in it.
	attributionOpeners = "on|am|le|el|il|em|op|den"
	attributionVerbs   = "wrote|writes|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|napisał"
)

// ownWords returns what the sender wrote in a mail's text, without quotations
// of earlier mail and without the signature. If the text passes another mail
// on, that is returned too, since the mailbox may hold no other copy of it.
func ownWords(text string, h *header) (own, forwarded string) {
	lines := strings.Split(text, "\n")
	isReply := h.isReply()
	var kept []string
	quoting := isReply // In any other mail, ">" may be the writer's own mark until a line says who is quoted.
	for i := 0; i < len(lines); i++ {
		if length := attribution(lines[i:]); length > 0 {
			if quoteFollows(lines[i+length:]) {
				quoting, i = true, i+length-1
				continue
			} else if isReply && isOneOf(firstWord(lines[i]), attributionOpeners) && hasDigit(lines[i]) {
				break // The earlier mail follows without marks.
			}
		}
		if isTitle(lines[i], forwardTitles) || isTitle(lines[i], originalTitles) || opensHeader(lines[i:]) {
			if !isReply || isTitle(lines[i], forwardTitles) {
				forwarded = strings.TrimSpace(strings.Join(lines[i:], "\n"))
			}
			break
		}
		if !quoting || !strings.HasPrefix(lines[i], ">") {
			kept = append(kept, lines[i])
		}
	}
	if i := slices.Index(kept, signatureMark); i >= 0 {
		kept = kept[:i]
	}
	for len(kept) > 0 && strings.Trim(kept[len(kept)-1], "_ ") == "" { // Outlook rules off the earlier mail.
		kept = kept[:len(kept)-1]
	}
	kept = slices.CompactFunc(kept, func(a, b string) bool { return a == "" && b == "" })
	return strings.TrimSpace(strings.Join(kept, "\n")), forwarded
}

// attribution returns how many of the first lines say who is quoted: none, one, or two if the line was wrapped.
func attribution(lines []string) int {
	const longest = 300
	line := strings.TrimSpace(lines[0])
	if line == "" || line[0] == '>' || len(line) > longest {
		return 0
	}
	length := 1
	if !endsInColon(line) && len(lines) > 1 && isOneOf(firstWord(line), attributionOpeners) && hasDigit(line) &&
		!isOneOf(firstWord(lines[1]), attributionOpeners) {
		line, length = line+" "+strings.TrimSpace(lines[1]), 2
	}
	if !endsInColon(line) || len(line) > longest {
		return 0
	}
	isVerb := func(word string) bool { return isOneOf(strings.TrimRight(word, ":"), attributionVerbs) }
	// In any language, such a line has a date and an address.
	if slices.ContainsFunc(strings.Fields(line), isVerb) || hasDigit(line) && strings.Contains(line, "@") {
		return length
	}
	return 0
}

func endsInColon(line string) bool {
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
}

func hasDigit(line string) bool { return strings.ContainsAny(line, "0123456789") }

func firstWord(line string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return word
}

func quoteFollows(lines []string) bool {
	i := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	return i >= 0 && strings.HasPrefix(lines[i], ">")
}

// isTitle reports whether line is one of the titles, between dashes or before a colon.
func isTitle(line, titles string) bool {
	title := strings.Trim(line, "-:> \u00a0")
	return len(title) < len(line) && len(title) < 60 && isOneOf(title, titles)
}

// opensHeader reports whether lines open with the "From:" and "Sent:" that Outlook puts above an earlier mail.
func opensHeader(lines []string) bool {
	isField := func(line, names string) bool {
		name, _, found := strings.Cut(line[:min(len(line), 40)], ":")
		return found && isOneOf(strings.Trim(name, "*"), names)
	}
	if !isField(lines[0], fromFields) {
		return false
	}
	// A ticket also has a "From:" and a "Date:", but no address and no subject.
	block := lines[:min(len(lines), 6)]
	has := func(names string) bool {
		return slices.ContainsFunc(block, func(line string) bool { return isField(line, names) })
	}
	return has(dateFields) && (strings.Contains(lines[0], "@") || has("subject|betreff|objet|asunto|oggetto|onderwerp"))
}
