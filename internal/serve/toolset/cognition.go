package toolset

import (
	"fmt"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// atlas is the mindscape as one transaction sees it.
type atlas struct {
	*vault.Reader
	chart *mindscape.Map
	today calendar.Day
}

// atlasOf reports false while there is no map.
func atlasOf(r *vault.Reader) (atlas, bool) {
	m := r.Map()
	return atlas{r, m, calendar.DayOf(r.Now)}, m != nil
}

// mapReading declares a tool that reads the map, and says so while there is
// none. check, if set, refuses bad arguments either way.
func mapReading[A any](
	s *set, spec tool.Spec, check func(*vault.Reader, *A) error, run func(atlas, *A) (string, error),
) *tool.Tool {
	return reading(s, spec, func(r *vault.Reader, args A) (string, error) {
		if check != nil {
			if err := check(r, &args); err != nil {
				return "", err
			}
		}
		a, ready := atlasOf(r)
		if !ready {
			return notReady(r), nil
		}
		text, err := run(a, &args)
		return text + "\n" + a.provenance(), err
	})
}

// notReady is the answer of every reader of the map while there is none.
func notReady(r *vault.Reader) string {
	if !r.MaySeeMap() {
		return "The mindscape is drawn from all messages, and the owner lets this client see only a part of the vault."
	}
	stored := r.Count(memory.KindMessage)
	embedded := min(stored, r.Embedding().Messages)
	text := fmt.Sprintf("%d of %s embedded, and a map needs %d. ",
		embedded, count(stored, "stored message"), mindscape.LeastPoints)
	if embedded >= mindscape.LeastPoints {
		text = fmt.Sprintf("%d messages are embedded (a map needs %d), but they are not mapped yet. ",
			embedded, mindscape.LeastPoints)
	}
	return "The mindscape is not ready: " + text + "`mycelium import PATH` brings in past conversations. " +
		"A running server embeds and maps them by itself, and `mycelium enrich` does so at once; " +
		"with embedding switched off, only `mycelium enrich` maps them, by the words they share. " +
		"Meanwhile searchMindscape finds messages, documents, facts and entities."
}

// provenance says what the map rests on, and what it lacks.
func (a atlas) provenance() string {
	m := a.chart
	text := fmt.Sprintf("Mapped %s from %s, %s. ",
		stamp(m.Time.In(a.Now.Location())), count(m.Points, "message"), dates(m.First, m.Last))
	if omitted := a.Count(memory.KindMessage) - m.Points; omitted > 0 {
		text += fmt.Sprintf("It omits %s, newer or not yet embedded; `mycelium enrich` brings it up to date. ",
			count(omitted, "message"))
	}
	const byWords = "Embedding was off, so messages were grouped by the words they share (TF-IDF), not by meaning. "
	return text + when(m.ByWords(), byWords) + zoneNote(a.Now)
}

// measuredNote says which messages the figures of movement and rhythm count.
func (a atlas) measuredNote() string {
	whose := map[mindscape.Role]string{
		mindscape.Owner:       "the person's own messages",
		mindscape.OtherPerson: "everyone's messages but an assistant's, as the person wrote few",
		mindscape.Assistant:   "everyone's messages, as the person wrote few",
	}
	return "The counts are of " + whose[a.chart.Leading] + ", and leave out any that are sensitive.\n"
}

// title names a cluster with its id.
func (a atlas) title(level mindscape.Level, id int) string {
	if id == mindscape.Liminal {
		return "messages with no topic"
	}
	if c := a.chart.Cluster(level, id); c != nil {
		return clusterTitle(c)
	}
	return fmt.Sprintf("%s %d, no longer on the map", level, id)
}

func clusterTitle(c *mindscape.Cluster) string {
	return "**" + c.Name() + "**" + when(c.Named(), fmt.Sprintf(" (%s %d)", c.Level, c.ID))
}

func dates(first, last calendar.Day) string {
	if first == last {
		return "on " + first.String()
	}
	return first.String() + " to " + last.String()
}

func spanDates(span calendar.Span) string {
	return strings.TrimPrefix(dates(span.Start, span.Last()), "on ")
}

// noFigure stands for a figure that is undefined.
const noFigure = "n/a"

// figure writes a value to so many decimals.
func figure(v stat.Value, decimals int) string {
	if !v.Known() {
		return noFigure
	}
	text := fmt.Sprintf("%.*f", decimals, v)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// fineFigure keeps three significant digits of a value that may be very small.
func fineFigure(v stat.Value) string {
	decimals := 0
	for size := max(v, -v); size > 0 && size < 100 && decimals < 8; size *= 10 {
		decimals++
	}
	return figure(v, decimals)
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func tableHead(cells ...string) string {
	return tableRow(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

// bullets writes a line for each item, or else says why there are none.
func bullets[T any](items []T, none string, line func(T) string) string {
	if len(items) == 0 {
		return none + "\n"
	}
	var b strings.Builder
	for _, item := range items {
		b.WriteString("- " + line(item) + "\n")
	}
	return b.String()
}

// mapBudget is the room for a reply's rows, which leaves enough for its prose.
const mapBudget = memory.MaxReply - 4000
