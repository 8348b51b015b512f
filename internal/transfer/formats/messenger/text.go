package messenger

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"mycelium/internal/transfer/formats/internal/jsonfile"
)

// repair undoes Meta's escaping of each byte of UTF-8 as a character of its
// own. Text that cannot have been made that way is left as it is.
func repair(escaped jsonfile.Scalar) string {
	text, err := charmap.ISO8859_1.NewEncoder().String(string(escaped))
	if err != nil || !utf8.ValidString(text) {
		return string(escaped)
	}
	return text
}

func isNoticeType(kind jsonfile.Scalar) bool {
	switch kind.Keyword() {
	case "call", "subscribe", "unsubscribe", "plan", "payment", "placeholder":
		return true
	}
	return false
}

// Meta writes notices as if they were a sender's text, with nothing to mark
// them. People could type much the same, so only a whole text counts.

// reactions matches notices that are told apart by their wording alone.
var reactions = sync.OnceValue(func() *regexp.Regexp {
	const emoji = `[^\pL\pN\s]{1,16}`
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(?:\S+(?: \S+){0,3} r|R)eacted ` + emoji + ` to (?:your|a) message`,
		`Liked a message`, `This poll is no longer available`, `(?:Audio|Video) (?:call|chat) (?:started|ended)`,
		`The (?:video |audio )?(?:call|chat) ended`, `You are now connected on Messenger`,
		`You can now (?:call each other|message and call each other) and see .+`,
		`Say hi to your new Facebook friend, .+`, `.+ wasn't notified about this message because they're in quiet mode`,
		`(?:.{1,40} h|H)at mit ` + emoji + ` auf deine Nachricht reagiert`, `Gefällt eine Nachricht`,
		`(?:.{1,40} a|A) réagi (?:avec |par )?` + emoji + ` à votre message`, `A aimé un message`,
		`(?:.{1,40} r|R)eaccionó con ` + emoji + ` a tu mensaje`, `Le gustó un mensaje`,
		`(?:.{1,40} r|R)eagiu com ` + emoji + ` à sua mensagem`, `Curtiu uma mensagem`,
		`(?:.{1,40} h|H)a reagito con ` + emoji + ` al tuo messaggio`,
	}, "|") + `)\.?$`)
})

// deeds matches what follows the sender's name, or "You", in a notice.
var deeds = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:liked a message|(?:` + strings.Join([]string{
		`sent (?:an attachment|a (?:photo|video|sticker|link|GIF|voice message|location|live location)|\d+ photos)`,
		`shared a (?:story|post|reel)`, `(?:liked|unsent|pinned|unpinned) a message`,
		`started (?:an audio call|a (?:video )?(?:call|chat)|sharing video)`, `joined the (?:video )?(?:call|chat)`,
		`missed (?:a|an|your) (?:video |audio )?(?:call|chat)(?: (?:from|with) .+)?`,
		`(?:left|created) the group`, `named the group .+`, `changed the (?:group photo|(?:chat )?theme(?: to .+)?)`,
		`(?:added .+ to|removed .+ from) the group`, `set the (?:emoji|quick reaction) to .+`,
		`(?:set|cleared) (?:(?:your|his|her|their)(?: own)? nickname|the nickname for).*`,
		`(?:voted for|(?:removed|changed) (?:your|his|her|their) vote (?:for|to)|added) ".+(?:in|to) the poll.*`,
	}, "|") + `)\.|created a poll: .+|(?:voted for|added) ".+ the poll: .+|` +
		`(?:started|missed) an? (?:audio call|video chat)|` +
		`hat einen Anhang gesendet\.|a envoyé une pièce jointe\.|envió un archivo adjunto\.|enviou um anexo\.)$`)
})

// maxNotice is more bytes than any notice takes.
const maxNotice = 600

// isNotice reports whether Meta wrote the text, and not its sender.
func isNotice(text, sender string) bool {
	if text = strings.TrimSpace(text); len(text) > maxNotice {
		return false
	}
	firstName, _, _ := strings.Cut(sender, " ")
	for _, subject := range []string{sender, firstName, "You"} {
		if deed, ok := strings.CutPrefix(text, subject+" "); ok &&
			(deeds().MatchString(deed) || deed == "called you." && subject != "You") {
			return true
		}
	}
	return reactions().MatchString(text)
}
