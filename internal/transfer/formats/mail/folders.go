package mail

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The names of the standard folders and of Gmail's labels, which follow the language of the account.
const (
	sentNames = "sent|sent mail|sent items|sent messages|gesendet|gesendete elemente|gesendete objekte|" +
		"envoyé|envoyés|messages envoyés|éléments envoyés|enviado|enviados|elementos enviados|itens enviados|" +
		"inviati|posta inviata|verzonden|verzonden items|wysłane|skickat|sendt|lähetetyt|odeslané|" +
		"отправленные|надіслані|送信済み|送信済みメール|已发送|已发邮件|寄件備份|보낸편지함"
	spamNames  = "spam|спам|迷惑メール|垃圾邮件|垃圾郵件|스팸함"
	trashNames = "trash|bin|papierkorb|corbeille|papelera|lixeira|cestino|prullenbak|kosz|papperskorgen|" +
		"корзина|ゴミ箱|已删除邮件|垃圾桶|휴지통"
	draftNames = "draft|drafts|entwurf|entwürfe|brouillon|brouillons|borrador|borradores|rascunho|rascunhos|" +
		"bozze|concepten|wersje robocze|utkast|черновики|下書き|草稿|임시보관함"
)

// readLabels takes from Gmail's labels whether the mail was sent by the owner, and whether it is left out.
func (h *header) readLabels(labels string) {
	for label := range strings.SplitSeq(labels, ",") {
		switch {
		case isOneOf(label, sentNames):
			h.labelledSent = true
		case isOneOf(label, spamNames):
			h.leftOutAs = "spam mails"
		case isOneOf(label, trashNames):
			h.leftOutAs = "deleted mails"
		case isOneOf(label, draftNames):
			h.leftOutAs = "drafts"
		}
	}
}

// inSentFolder reports whether a file's path says that the owner sent all its
// mail. A mailbox is a folder itself; a single mail lies in one.
func inSentFolder(path string, isMailbox bool) bool {
	segments := strings.FieldsFunc(norm.NFC.String(path), func(r rune) bool { return r == '/' || r == '\\' })
	for i, name := range slices.Backward(segments) {
		// Apple Mail keeps a folder as Sent.mbox/mbox, and a Maildir keeps it as .Sent/cur.
		if i == len(segments)-1 && !isMailbox || isOneOf(name, "mbox|cur|new") {
			continue
		}
		return isOneOf(strings.TrimPrefix(strings.TrimSuffix(name, ".mbox"), "."), sentNames)
	}
	return false
}
