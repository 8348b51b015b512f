package mindscape

import (
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/test/mindscape/planted"
)

// weeksOf makes 150 messages a week for the last twelve, on eight topics whose
// shares go from a fixed mix to its reverse as reversal goes from 0 to 1.
func weeksOf(reversal func(week int) float64) (messages []planted.Message) {
	const weeks, perWeek = 12, 150
	world, mix := planted.New(1, 24, 8, 8), []float64{.30, .22, .16, .12, .08, .06, .04, .02}
	world.Noise, world.Words = 0.4, 2
	for i := range weeks * perWeek {
		topic, r := 0, reversal(i/perWeek)
		for left := world.Random.Float64(); topic < len(mix)-1; topic++ {
			if left -= (1-r)*mix[topic] + r*mix[len(mix)-1-topic]; left < 0 {
				break
			}
		}
		messages = append(messages,
			world.Message(topic, monday.AddDate(0, 0, -7*weeks).Add(time.Duration(i)*(7*24*time.Hour/perWeek))))
	}
	return messages
}

func TestPhases(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	for phase, reversal := range map[string]func(int) float64{
		"stable":       func(int) float64 { return 0 },
		"transforming": func(week int) float64 { return float64(week) / 11 },
		"cycling":      func(week int) float64 { return float64(week % 2) },
	} {
		t.Run(phase, func(t *testing.T) {
			t.Parallel()
			h, lastDay := mapped(t, weeksOf(reversal)), monday.AddDate(0, 0, -1).Format(time.DateOnly)
			for _, level := range []string{"realm", "theme"} {
				expect(t, h.call("cognitiveState", args{"level": level}), "Phase: **"+phase+"**",
					"Confidence: normal", lastDay)
			}
			expect(t, h.call("getContext", nil), "Phase: **"+phase+"**")
			expect(t, h.call("cognitiveHistory", args{"limit": 1}), "| "+lastDay+" |", "| "+phase+" |",
				"These are the newest 1.", " rose, ", " fell, ")
		})
	}
}

func TestViews(t *testing.T) {
	t.Parallel()
	h := mapped(t, planted.New(1, 32, 20, 3).History(400, monday.AddDate(0, 0, -42), now))
	expect(t, h.everything(), "from 400 messages", "!TF-IDF", "!omits", "!no longer on the map", "## Walk",
		"Tree entropy", "appeared in the same week as")
	expect(t, h.Must("status"), "territories in 7 themes and 3 realms")

	word := planted.Word(0, 0)
	found := h.call("searchMindscape", args{"scope": "territories", "query": strings.ToUpper(word)})
	expect(t, found, word, "!appeared in")
	expect(t, h.call("searchMindscape", args{"query": word}), "## Messages", "## Territories", "## Themes")
	expect(t, h.call("searchMindscape", args{"query": word, "scope": "messages"}), "!## Territories")
	expect(t, h.call("searchMindscape", args{"query": "glacier", "scope": "realms"}), "No matches")
	expect(t, h.call("searchMindscape", args{"query": word, "scope": "themes", "to": "2001-01-01"}), "No matches")

	detail := h.call("mindscape", args{"view": "territory", "territory": idsIn(found)[0]})
	name, _, _ := strings.Cut(strings.TrimPrefix(detail, "# "), "\n")
	if byName := h.call("mindscape", args{"view": "territory", "territory": strings.ToUpper(name)}); byName != detail ||
		strings.Count(detail, "[message:") != 3 {
		t.Errorf("by id:\n%s\nby name:\n%s", detail, byName)
	}
	expect(t, h.call("mindscape", args{"view": "explore", "territory": word[:5], "includeGaps": false}), "## Partners",
		"!## Gaps", "!## Walk")
	expect(t, h.call("mindscape", args{"orphans": false}), "!## Orphans", "## Bridges")
	expect(t, h.call("mindscape", args{"view": "territories", "realm": 1}), "realm 1,", "!realm 2,")
	expect(t, h.call("mindscape", args{"view": "territories", "minMessages": 400}), "No territory passes")
	sorted := strings.Split(h.call("mindscape", args{"view": "territories", "sortBy": "name", "limit": 9}), "\n")
	if !slices.IsSorted(sorted[1:10]) || !strings.Contains(sorted[11], "page=2") {
		t.Errorf("%q", sorted)
	}
	if week := h.call("mindscape", args{"view": "time", "range": "7d"}); strings.Count(week, "\n20") != 7 {
		t.Error(week)
	}

	day := func(offset int) string { return monday.AddDate(0, 0, offset).Format(time.DateOnly) }
	expect(t, h.call("cognitiveHistory", args{
		"from": day(-27), "to": day(-8), "windowEnd": day(-22), "metric": "VARIANCE_gamma",
	}),
		"| "+day(-15)+" |", "!| "+day(-28)+" |", "!| "+day(-1)+" |", "## variance_gamma", "Week of "+day(-28))
	expect(t, h.call("cognitiveHistory", args{"to": "2001-01-01", "windowEnd": "2001-01-01"}), "period=all",
		"No mapped week")

	for _, refused := range []struct {
		tool      string
		arguments args
		reason    string
	}{
		{"mindscape", args{"view": "explore"}, "territory is required"},
		{"mindscape", args{"view": "time", "territory": "glacier"}, "searchMindscape"},
		{"mindscape", args{"view": "territory", "territory": 0}, "not found"},
		{"mindscape", args{"view": "territories", "realm": 99}, "realm not found"},
		{"cognitiveHistory", args{"metric": "mood"}, "harmonic_amplitude_delta_k3"},
		{"cognitiveHistory", args{"windowEnd": "soon"}, "windowEnd is not a valid date"},
	} {
		if text, isError := h.client.Try(refused.tool, refused.arguments); !isError ||
			!strings.Contains(text, refused.reason) {
			t.Errorf("%v gave %s", refused.arguments, text)
		}
	}
}

func TestOddVaultsExplainThemselves(t *testing.T) {
	history := func(topics, n int, start, end time.Time) []planted.Message {
		return planted.New(1, 16, topics, 1).History(n, start, end)
	}
	identical := history(1, 60, monday.AddDate(0, 0, -7), monday)
	for i := range identical {
		identical[i].Vector, identical[i].Content = identical[0].Vector, "ok"
	}
	farApart := history(3, 60, monday.AddDate(0, 0, -7), monday)
	farApart[0].Time, farApart[1].Time = time.Date(1970, 1, 2, 0, 0, 0, 0, time.UTC),
		time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		messages []planted.Message
		says     []string
	}{
		"empty": {nil, []string{"not ready: 0 of 0", "needs 50", "mycelium import", "mycelium enrich"}},
		"tiny":  {history(3, 49, monday, now), []string{"not ready: 49 of 49", "!Mapped"}},
		"one topic": {history(1, 50, monday.AddDate(0, 0, -70), monday), []string{
			"Too little writing to say", "No earlier week", "Movers need", "!## Phase",
		}},
		"only today": {history(3, 60, now, now), []string{
			"No week of messages was complete", "No day with messages was complete", "No such window",
		}},
		"an old day": {history(3, 60, monday.AddDate(0, 0, -400), monday.AddDate(0, 0, -400)), []string{
			"it needs 4 weeks", "Set range to all", "60 messages, on ",
		}},
		"identical": {identical, []string{
			"1 territory in 1 theme and 1 realm", "**Territory 1**", "Spread: 0.00", "one realm holds over half",
		}},
		"far apart": {farApart, []string{"1970-01-02 to 9000-01-01", "Only the last ten years", ": weight "}},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "far apart" && testing.Short() {
				t.Skip("slow under the race detector")
			}
			t.Parallel()
			expect(t, mapped(t, c.messages).everything(), c.says...)
		})
	}
}

func TestWithoutAnEmbedderEnrichMapsByWords(t *testing.T) {
	t.Parallel()
	h, messages := newHome(t), planted.New(1, 8, 8, 2).History(151, monday.AddDate(0, 0, -14), now)
	messages[0].Content = "?"
	h.importTexts(messages[:150])
	expect(t, h.call("mindscape", nil), "not ready")
	expect(t, h.Must("enrich"), "by shared words")
	expect(t, h.call("mindscape", nil), "TF-IDF", "from 150 messages", planted.Word(0, 0), "!omits")
	h.importTexts(messages[150:])
	expect(t, h.call("cognitiveState", nil), "It omits 1 message,")
}

func TestADissolvedTerritoryNamesItsSuccessors(t *testing.T) {
	t.Parallel()
	messages := planted.New(1, 16, 2, 2).History(120, monday.AddDate(0, 0, -90), monday.AddDate(0, 0, -60))
	h := mapped(t, messages[:60])
	before := idsIn(h.territories())
	// So many new topics leave the old ones fewer territories.
	others := planted.New(2, 16, 40, 40)
	others.Noise = 0.2
	newer := others.History(300, monday, now)
	for i := range newer {
		newer[i].ID += "new"
	}
	h.add(newer)
	after := idsIn(h.territories())
	gone := slices.DeleteFunc(before, func(id string) bool { return slices.Contains(after, id) })
	if len(gone) == 0 {
		t.Fatal("no territory was dissolved")
	}
	text := h.call("mindscape", args{"view": "territory", "territory": gone[0]})
	if expect(t, text, "was dissolved", "%"); !slices.Contains(after, idsIn(text)[1]) {
		t.Error(text)
	}
}

func TestSmallTalkIsCountedButLeadsNoList(t *testing.T) {
	t.Parallel()
	world := planted.New(1, 16, 9, 2)
	world.Noise = 0.3
	messages := slices.DeleteFunc(world.History(90, monday.AddDate(0, 0, -21), monday), func(m planted.Message) bool {
		return m.Topic == 8
	})
	for i := range 30 {
		m := world.Message(8, monday.AddDate(0, 0, -i%21))
		m.Content = "Thanks so much, " + planted.Word(3000+i/2, 0) + ", " + planted.Word(4000+i, 0) + "!"
		if i > 0 {
			m.Vector = messages[len(messages)-1].Vector
		}
		messages = append(messages, m)
	}
	h := mapped(t, messages)
	for _, order := range []string{"vitality", "messages"} {
		list, _, _ := strings.Cut(h.call("mindscape", args{"view": "territories", "sortBy": order}), "\n\n")
		if last := list[strings.LastIndex(list, "\n"):]; !strings.Contains(last, "**small talk** (territory ") {
			t.Errorf("small talk is not last:\n%s", list)
		}
	}
	structure := h.call("mindscape", nil)
	_, lists, _ := strings.Cut(structure, "## Vitality")
	expect(t, structure, "Small talk fills 1 territory with 30 messages")
	expect(t, lists+h.call("mindscape", args{"view": "time"}), "!**small talk", "small talk aside")
}

func TestAMessageDatedFarAheadLeavesTheChartReadable(t *testing.T) {
	t.Parallel()
	world := planted.New(1, 16, 4, 2)
	h := mapped(t,
		append(world.History(60, monday.AddDate(0, 0, -7), monday), world.Message(0, now.AddDate(100, 0, 0))))
	expect(t, h.call("mindscape", args{"view": "time", "range": "all"}), monday.AddDate(0, 0, -7).Format("2006-01 █"),
		"61 messages in all time")
}
