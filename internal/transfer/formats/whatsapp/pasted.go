package whatsapp

import (
	"slices"
	"time"

	"mycelium/internal/transfer/importer"
)

const (
	// maxPaste is more bytes than WhatsApp lets one message hold.
	maxPaste = 256 << 10
	// A chat's own times can run backwards by these, when summer time ends or the phone travels.
	clockChange = time.Hour
	zoneChange  = 26 * time.Hour
)

// pasteFinder tells a chat's entries from lines that were copied out of a chat
// into a message. Those are older than the message that holds them, so it
// holds back each run of older entries until it sees how the chat goes on.
type pasteFinder struct {
	order   importer.DateOrder
	members map[string]bool
	// use gets every entry in the order of the file, and is told which were pasted.
	use func(e *entry, pasted bool) error

	holder *entry   // the latest entry, if it is a message
	run    []*entry // the older entries that follow it
	size   int      // of run, in bytes
}

func (p *pasteFinder) time(e *entry) time.Time { return e.Time(p.order, time.UTC) }

func (p *pasteFinder) add(e *entry) error {
	if p.holder != nil && p.couldBePasted(e) {
		p.run, p.size = append(p.run, e), p.size+len(e.opening)+len(e.body)
		if p.size <= maxPaste {
			return nil
		}
		return p.flush(false)
	}
	if err := p.flush(len(p.run) > 0 && p.runIsPasted(e)); err != nil {
		return err
	}
	if e.sender == "" || e.isNotice() || p.time(e).IsZero() {
		return p.use(e, false)
	}
	p.holder = e
	return nil
}

// close ends the file.
func (p *pasteFinder) close() error { return p.flush(len(p.run) > 0 && p.runIsPasted(nil)) }

func (p *pasteFinder) couldBePasted(e *entry) bool {
	at, held := p.time(e), p.time(p.holder)
	switch {
	case e.sender == "" || encryptionNotice.Match(e.body): // notices cannot be copied
		return false
	case at.IsZero(): // another phone may order its dates in another way
		return e.style != p.holder.style
	case at.Equal(held): // times may be only to the minute
		return !e.afterCR && !p.holder.endsInCR && p.holder.afterCR && p.holder.line > 1 &&
			e.sender != p.holder.sender
	}
	return at.Before(held) && (!e.afterCR || len(p.run) == 0 || p.run[0].afterCR)
}

// runIsPasted judges the run by the entry after it, which is nil at the end of the file.
func (p *pasteFinder) runIsPasted(next *entry) bool {
	first, last := p.run[0], p.run[len(p.run)-1]
	resumes := next != nil && !p.time(next).Before(p.time(p.holder))
	age := p.time(p.holder).Sub(p.time(first))
	isMember := func(e *entry) bool { return p.members[cleanName(e.sender)] }
	switch {
	case p.holder.afterCR && !first.afterCR && (last.endsInCR || next == nil && p.holder.line > 1):
		return true // iOS ends a message with CRLF, and the lines inside it with LF
	case first.style != p.holder.style:
		return next == nil || next.style == p.holder.style
	case !slices.IsSortedFunc(p.run, func(a, b *entry) int { return p.time(a).Compare(p.time(b)) }):
		return resumes && !slices.ContainsFunc(p.run, isMember)
	case slices.ContainsFunc(p.run, func(e *entry) bool { return !isMember(e) }):
		// In a group, someone's only message may have arrived a little late.
		return (resumes || next == nil && len(p.members) > 1) && (age > clockChange || len(p.members) <= 2)
	}
	// Where two exports were joined, the second repeats the message that ends the first.
	return resumes && age > zoneChange && next.opening != p.holder.opening
}

func (p *pasteFinder) flush(pasted bool) error {
	holder, run := p.holder, p.run
	if p.holder, p.run, p.size = nil, nil, 0; holder == nil {
		return nil
	}
	for i := 0; pasted && i < len(run); i++ {
		holder.pasted = append(append(holder.pasted, '\n'), run[i].asWritten()...)
	}
	err := p.use(holder, false)
	for i := 0; err == nil && i < len(run); i++ {
		err = p.use(run[i], pasted)
	}
	return err
}
