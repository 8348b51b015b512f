package whatsapp

import (
	"regexp"
	"strings"
)

// WhatsApp translates its markers. iOS flags each with U+200E in any language;
// for Android, and for files that have lost that mark, these patterns stand in.
var (
	encryptionNotice = regexp.MustCompile(`^[\x{200e}\x{200f}]?Messages (?:and calls|to this|you send to this) ` +
		`[^\n]{0,50}end-to-end encrypt`)
	edited = regexp.MustCompile(`(?i) ?(?:[\x{200e}\x{200f}]<[^<>\n]+>|<[^<>\n]{0,40}(?:was edited|` +
		`bearbeitet|editó|editad[ao]|modifié|modificato|bewerkt|edytowan|изменено|düzenlendi|diedit)[^<>\n]{0,20}>)$`)
	// placeholder is a first line that stands for a file or a deleted message.
	placeholder = regexp.MustCompile(`(?i)^(?:` + strings.Join([]string{
		`<[^<>]{0,40}(?:omitted|omitid|\bomis\b|omess|ausgeschlossen|weggelaten|ocult|pominięto|медиа|медіа|медија|` +
			`medya|m[eé]di[aeo]|マルチメディア|メディア|미디어|媒体|媒體|影音|附件|وسائط|מדיה|मीडिया)[^<>]{0,40}>`,
		`<[\pL ]+ ?: \S[^<>]*\.\w{2,5} ?>`,
		`[^/]+\.\w{2,5} [(<](?:file attached|attached|Datei angehängt|archivo adjunto|fichier joint|arquivo anexado|` +
			`ficheiro anexado|file allegato|bestand bijgevoegd|файл добавлен|file terlampir|dosya ekli)[)>]`,
		`[A-Z]{3}-\d{8}-WA\d+\.?\w* \([^()]+\)`,
		`(?:image|video|audio|sticker|GIF|video note|Contact card|(?:.+ )?document) omitted`,
		`(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht|Du hast diese Nachricht ` +
			`gelöscht|Se eliminó este mensaje|Eliminaste este mensaje|` +
			`Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada|Esta mensagem foi apagada|Você ` +
			`apagou esta mensagem|Questo messaggio è stato eliminato|` +
			`Hai eliminato questo messaggio|Dit bericht is verwijderd|Данное сообщение удалено|Вы удалили данное ` +
			`сообщение|Pesan ini telah dihapus|Bu mesaj silindi)\.?`,
		`Missed (?:voice|video) call`, `Waiting for this message.*`, `(?-i:null)`,
	}, "|") + `)$`)
)

// maxMarker is more bytes than any marker takes.
const maxMarker = 300

// typedText returns what a person typed in an entry, such as a photo's caption,
// or "" if it is only a marker.
func typedText(body string, iOS bool) string {
	body = strings.TrimSpace(body)
	if tail := max(0, len(body)-maxMarker); strings.HasSuffix(body, ">") && !strings.HasPrefix(body, "\u200e<") {
		body = body[:tail] + edited.ReplaceAllString(body[tail:], "")
	}
	first, rest, _ := strings.Cut(body, "\n")
	switch caption, marker, marked := strings.Cut(first, "\u200e"); {
	case iOS && marked && caption == "":
		if strings.Contains(marker, "https://") || strings.HasSuffix(marker, ":") && rest != "" {
			break // a place that was shared, or a poll
		}
		body = rest
	case iOS && marked && len(marker) < maxMarker && placeholder.MatchString(marker):
		body = caption + "\n" + rest
	case len(first) < maxMarker && placeholder.MatchString(strings.TrimSpace(withoutDirectionMarks(first))):
		body = rest
	}
	return strings.TrimSpace(withoutDirectionMarks(body))
}
