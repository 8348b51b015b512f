package main

import (
	"fmt"
	"strings"
	"time"
)

// generateMailbox writes threads of mail. Each mail has its text as plain text
// and as HTML, and quotes the one before. Every twentieth has a 100 kB picture.
// That is about 7 kB a mail, so a real mailbox of this size holds fewer mails.
func generateMailbox(e *exportWriter) string {
	picture := strings.Repeat(strings.Repeat("QUJD", 19)+"\n", 1300)
	c, count := newCorpus(), 0
	var previous message
	for ; e.left > 0; count++ {
		m := c.next()
		e.printf("From %d@xxx %s\n", count, c.clock.Format(time.RubyDate))
		e.printf("Message-ID: <%s@example.com>\nFrom: Person %[2]d <%[2]d@example.com>\nTo: me@example.com\n",
			m.ID, count%500)
		e.printf("Date: %s\nSubject: %s\n", c.clock.Format(time.RFC1123Z), c.subject[0])
		plain, rich := m.Content, "<p>"+m.Content+"</p>"
		if m.Conversation == previous.Conversation {
			e.printf("In-Reply-To: <%s@example.com>\n", previous.ID)
			plain += "\n\nOn Monday, Ada wrote:\n> " + strings.ReplaceAll(previous.Content, "\n", "\n> ")
			rich += "<blockquote>" + previous.Content + "</blockquote>"
		}
		e.printf("Content-Type: multipart/mixed; boundary=a\n\n--a\nContent-Type: multipart/alternative; " +
			"boundary=b\n\n")
		e.printf("--b\nContent-Type: text/plain\n\n%s\n--b\nContent-Type: text/html\n\n%s\n--b--\n", plain, rich)
		if count%20 == 0 {
			e.printf("--a\nContent-Type: image/png; name=a.png\nContent-Transfer-Encoding: base64\n\n%s", picture)
		}
		e.printf("--a--\n\n")
		previous = m
	}
	return fmt.Sprintf("Messages: %d new", count)
}
