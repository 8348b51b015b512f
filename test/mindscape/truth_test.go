package mindscape

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/test/mindscape/planted"
)

// chats makes a conversation of four turns for each of so many times a day, on the days
// from one number of days before Monday up to another. topic picks the subject of each.
func chats(world *planted.World, source string, from, to, daily int, topic func() int) (messages []planted.Message) {
	for day := from; day > to; day-- {
		for chat := range daily {
			subject, start := topic(), monday.AddDate(0, 0, -day).Add(time.Duration(8+2*chat)*time.Hour)
			for turn := range 4 {
				m := world.Message(subject, start.Add(time.Duration(turn)*time.Minute))
				m.Source, m.Conversation = source, fmt.Sprint(source, day, "-", chat)
				messages = append(messages, m)
			}
		}
	}
	return messages
}

// among picks one of n topics at random, starting at first.
func among(world *planted.World, first, n int) func() int {
	return func() int { return first + world.Random.IntN(n) }
}

// answered puts an assistant's answer, which waits for its vector, after each message.
func answered(messages []planted.Message) (all []planted.Message) {
	for _, m := range messages {
		answer := m
		answer.ID, answer.Role, answer.Time = m.ID+"-answer", memory.RoleAssistant, m.Time.Add(time.Second)
		answer.Vector, answer.Content = nil, "Here is a boilerplate walkthrough."
		all = append(all, m, answer)
	}
	return all
}

func (h home) movement() string {
	return h.call("cognitiveState", args{"level": "all"}) + h.call("getContext", args{"include": []string{"phase"}}) +
		h.call("cognitiveHistory", args{"period": "all"})
}

var noShift = []string{
	"!**transforming", "!**exploring", "!**cycling", "!| transforming", "!| exploring", "!| cycling",
	"!phase_shift", "!velocity_outlier", "!(beyond chance)",
}

func TestASecondImportIsNoShift(t *testing.T) {
	// The second assistant is used for other subjects, and its export covers other dates.
	for name, days := range map[string][2]int{"starts late": {17, 0}, "ends early": {84, 10}, "lies within": {40, 16}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world := planted.New(1, 24, 6, 6)
			h := mapped(t, chats(world, "chatgpt", 84, 0, 2, among(world, 0, 3)))
			expect(t, h.movement(), append(noShift, "Phase: **stable**")...)
			h.add(chats(world, "claude", days[0], days[1], 4, among(world, 3, 3)))
			if expect(t, h.movement(), noShift...); days[0] < 84 {
				expect(t, h.movement(), "the sources cover different dates")
			}
		})
	}
}

func TestAHalfEmbeddedImportIsNoShift(t *testing.T) {
	t.Parallel()
	world := planted.New(1, 24, 6, 6)
	h := mapped(t, chats(world, "chatgpt", 84, 0, 2, among(world, 0, 3)))
	second := chats(world, "chatgpt", 28, 0, 1, among(world, 3, 3))
	for i := range second {
		if second[i].Conversation += "b"; i < len(second)/2 { // the newest are embedded first
			second[i].Vector = nil
		}
	}
	h.add(second)
	expect(t, h.call("cognitiveState", nil), append(noShift, "still wait to be embedded", "It omits 56 messages")...)
}

func TestThePhaseFollowsATotalChangeOfSubject(t *testing.T) {
	for name, c := range map[string]struct{ daily, newDays, silentDays, families int }{
		"half a quarter ago":     {2, 42, 0, 8},
		"last week":              {3, 7, 0, 8},
		"in one chat a day":      {1, 21, 0, 8},
		"across a long silence":  {2, 28, 200, 8},
		"inside the same realms": {2, 42, 0, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world := planted.New(2, 24, 8, c.families)
			world.Noise = 0.5
			before := chats(world, "chatgpt", 84+c.silentDays, c.newDays+c.silentDays, c.daily, among(world, 0, 4))
			h := mapped(t, append(before, chats(world, "chatgpt", c.newDays, 0, c.daily, among(world, 4, 4))...))
			for _, tool := range []string{"cognitiveState", "getContext"} {
				expect(t, h.call(tool, nil), "Phase: **transforming**")
			}
		})
	}
}

func TestANewSubjectEveryWeekIsNotCycling(t *testing.T) {
	t.Parallel()
	world := planted.New(2, 32, 12, 12)
	world.Noise = 0.5
	var messages []planted.Message
	for week := range 12 {
		messages = append(messages, chats(world, "chatgpt", 84-7*week, 77-7*week, 2, among(world, week, 1))...)
	}
	expect(t, mapped(t, messages).call("cognitiveState", args{"level": "all"}), "**transforming",
		"!**cycling", "!**stable")
}

func TestAChangeInTooFewSittingsIsNotCalledStable(t *testing.T) {
	t.Parallel()
	world := planted.New(3, 24, 4, 4)
	world.Noise = 0.5
	var messages []planted.Message
	for week := range 4 {
		for turn := range 20 {
			m := world.Message(week, monday.AddDate(0, 0, 7*(week-4)).Add(time.Duration(turn)*time.Minute))
			m.Conversation = fmt.Sprint("week", week)
			messages = append(messages, m)
		}
	}
	expect(t, mapped(t, messages).call("cognitiveState", nil), "!**stable**", "too few sittings")
}

func TestThePersonsTurnsAreEnoughForAMap(t *testing.T) {
	t.Parallel()
	world := planted.New(1, 24, 6, 6)
	h := mapped(t, answered(chats(world, "chatgpt", 35, 0, 1, among(world, 0, 6))))
	expect(t, h.everything(), "from 280 messages", "the person's own messages", "!omits", "!TF-IDF", planted.Word(0, 0))
	expect(t, h.territories()+h.call("searchMindscape", args{"scope": "themes"}), "!boilerplate")
}

// sum adds up the numbers that a pattern's group matches.
func sum(pattern, text string) (total int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1])
		total += n
	}
	return total
}

func TestTheCountsAddUp(t *testing.T) {
	t.Parallel()
	world := planted.New(1, 24, 20, 4)
	messages := answered(chats(world, "chatgpt", 28, 0, 2, among(world, 0, 20)))
	for i := range 9 { // these follow nothing, and say nothing
		m := world.Message(0, monday.AddDate(0, 0, -1-i))
		m.Content = "Thanks!"
		messages = append(messages, m)
	}
	h := mapped(t, messages)
	_, realms, _ := strings.Cut(h.call("mindscape", nil), "## Realms")
	realms, _, _ = strings.Cut(realms, "## Vitality")
	_, busiest, _ := strings.Cut(h.call("mindscape", args{"view": "time"}), "## Busiest")
	themes := h.call("searchMindscape", args{"scope": "themes", "limit": 50})
	for _, list := range []string{realms, busiest, themes, h.territories()} {
		list, _, _ = strings.Cut(list, "Mapped ")
		if n := sum(`(\d+) messages?`, list); n != len(messages) || !strings.Contains(list, "o topic") {
			t.Errorf("%d of %d messages are accounted for:\n%s", n, len(messages), list)
		}
	}
	own := slices.DeleteFunc(messages, func(m planted.Message) bool { return m.Role != memory.RoleUser })
	if weeks := h.call("cognitiveHistory", nil); sum(`(?m)^\| [\d-]+ \| (\d+)`, weeks) != len(own) {
		t.Errorf("the weeks do not hold the person's %d messages:\n%s", len(own), weeks)
	}
}

func TestAFollowUpJoinsTheTopicThatItFollows(t *testing.T) {
	t.Parallel()
	world := planted.New(1, 24, 7, 7)
	messages := chats(world, "chatgpt", 28, 0, 1, among(world, 0, 6))
	for i := range messages {
		if i%2 == 1 {
			messages[i].Content, messages[i].Vector = "Thanks, that helps! Go on.", world.Message(6, now).Vector
		}
	}
	expect(t, mapped(t, messages).territories(), "!small talk", "!no topic", "!**Territory")
}
