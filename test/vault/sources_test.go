package vault

import (
	"path/filepath"
	"regexp"
	"testing"

	"mycelium/test/harness"
)

// rememberFrom stores the fact life/KEY from some messages.
func (c client) rememberFrom(key, value string, ids ...string) text {
	c.T.Helper()
	refs := []string{}
	for _, id := range ids {
		refs = append(refs, "[message:"+id+"]")
	}
	return c.call("remember", args{"category": "life", "key": key, "value": value, "sources": refs})
}

func (c client) fact(key string) text {
	c.T.Helper()
	return c.call("getItem", args{"type": "fact", "id": "life/" + key})
}

func (c client) facts() text {
	c.T.Helper()
	return c.call("getContext", args{"include": []string{"facts"}})
}

func (c client) forgetTurn(id string) text {
	c.T.Helper()
	return c.call("forget", args{"type": "message", "id": id})
}

func (c client) markSensitive(kind, id string, on bool) text {
	c.T.Helper()
	return c.call("mark", args{"type": kind, "id": id, "sensitive": on})
}

// withTurns serves a vault of the turns t0 to t3.
func withTurns(t *testing.T) (*harness.Home, client) {
	t.Parallel()
	h := harness.NewHome(t)
	c := client{h.Stdio()}
	c.call("importMessages", turns("t", "Turn zero.", "Turn one.", "Turn two.", "Turn three."))
	return h, c
}

func TestAFactGoesWithItsLastSource(t *testing.T) {
	h, c := withTurns(t)
	c.rememberFrom("pet", "a parrot", "t0")
	c.call("remember", args{"category": "life", "key": "pet", "value": "a parrot", "sources": "[message:t1]"})
	c.rememberFrom("pet", "a parrot") // an assistant that repeats it is no source
	c.fact("pet").inOrder("2026-01-01", "from [message:t0]", "## Sources", "Turn zero.", "Turn one.")
	c.forgetTurn("t0").lacks("[fact:")
	c.fact("pet").lacks("[message:t0]")
	c.forgetTurn("t1").has("[fact:life/pet]")
	c.search("parrot").lacks("[fact:")
	c.rememberFrom("pet", "a parrot", "t2").has("Remembered")

	c.call("forget", args{"type": "fact", "id": "life/pet"})
	fact := args{"category": "life", "key": "pet", "value": "a parrot", "sources": []string{"t3"}}
	c.refuses("remember", fact).has("forgotten")
	fact["key"], fact["sources"] = "bird", []string{"t3", "[message:t0]"}
	c.refuses("remember", fact).has("source 2")
	c.facts().lacks("parrot")
	h.Must("check")
}

func TestAnOlderTurnNeverReplacesANewerValue(t *testing.T) {
	h, c := withTurns(t)
	c.rememberFrom("city", "Lisbon", "t3")
	c.rememberFrom("city", "Oslo", "t0").has("history")
	c.rememberFrom("city", "Berlin", "t1").has("history")
	c.fact("city").inOrder("Lisbon", "Earlier values", "Berlin", "Oslo")
	c.forgetTurn("t0")
	c.forgetTurn("t3")
	c.fact("city").has("Berlin").lacks("Lisbon", "Oslo")
	c.search("Lisbon").lacks("[fact:")
	h.Must("check")
}

func TestAFactInheritsTheMarkOfItsSources(t *testing.T) {
	h, c := withTurns(t)
	c.save("diary", "A page.")
	c.rememberFrom("pills", "lithium", "t0", "t1")
	c.call("remember", args{
		"category": "life", "key": "debt", "value": "a loan", "sources": []string{"[document:diary]"},
	})
	c.markSensitive("conversation", "t", true)
	c.markSensitive("document", "diary", true)
	c.rememberFrom("mood", "gloomy", "t2").has("sensitive")
	c.markSensitive("fact", "life/pills", false).has("stays sensitive")
	c.facts().lacks("lithium", "loan", "gloomy")
	c.search("lithium").lacks("[fact:")
	h.Must("check")
	c.markSensitive("conversation", "t", false)
	c.facts().has("lithium", "gloomy")

	c.markSensitive("message", "t0", true)
	c.forgetTurn("t0")
	c.facts().lacks("lithium")
	c.fact("pills").has("lithium")
	h.Must("check")
}

func TestAFactIsKeptFromAClientThatIsKeptFromItsSource(t *testing.T) {
	h, c := withTurns(t)
	c.call("captureMessage", args{
		"id": "w", "content": "We merge.", "source": "work", "role": "other", "author": "Ines",
	})
	c.rememberFrom("job", "a merger", "w")
	c.rememberFrom("pet", "a parrot", "t0")
	c.facts().inOrder("[fact:life/job]", "not the person's own words").times("own words", 1)
	h.Must("clients", "set", "zed", "--except", "source:work")
	zed := client{h.With("MYCELIUM_CLIENT=zed").Stdio()}
	zed.facts().has("parrot").lacks("merger")
	zed.refuses("remember",
		args{"category": "life", "key": "new", "value": "x", "sources": []string{"w"}}).has("no message")
	h.Must("clients", "set", "cursor", "--only", "kind:fact")
	client{h.With("MYCELIUM_CLIENT=cursor").Stdio()}.fact("pet").has("parrot").lacks("[message:", "Turn zero")
}

func TestAnUndoTakesTheFactsThatTheOwnerHasNotEdited(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Must("import", harness.WriteFile(t, filepath.Join(t.TempDir(), "rows.csv"),
		"role,timestamp,content\nuser,2026-01-01 10:00,All about me.\n"))
	c := client{h.Stdio()}
	turn := c.prompt("catch-up", nil).id("message")
	c.rememberFrom("known", "from before")
	for key, value := range map[string]string{"gone": "a parrot", "edited": "Oslo", "known": "from before"} {
		c.rememberFrom(key, value, turn)
	}
	h.Must("call", "remember", `{"category":"life","key":"edited","value":"Bergen"}`)
	id := regexp.MustCompile(`"id": ?"(\w+)"`).FindStringSubmatch(h.Must("imports", "--json"))[1]
	harness.Has(t, h.Must("imports", "undo", id, "--yes"), "1 fact")
	c.facts().has("Bergen", "from before").lacks("parrot", "[message:")
	c.fact("edited").lacks("Oslo")
	h.Must("check")
}

func TestSourcesAndThePlaceTravel(t *testing.T) {
	h, c := withTurns(t)
	c.rememberFrom("city", "Oslo", "t0")
	c.rememberFrom("city", "Lisbon", "t1")
	c.rememberFrom("pills", "lithium", "t2")
	c.rememberFrom("debt", "a loan")
	c.markSensitive("message", "t2", true)
	export, backup := filepath.Join(t.TempDir(), "export"), filepath.Join(t.TempDir(), "backup")
	h.Must("export", export)
	h.Must("backup", backup)

	other := harness.NewHome(t)
	other.Must("import", export)
	there := client{other.Stdio()}
	there.fact("city").is(c.fact("city").s)
	there.prompt("catch-up", nil).has("1 of 1", "[message:t3]").lacks("lithium")
	there.markSensitive("message", "t2", false)
	there.facts().has("lithium")
	other.Must("check")

	c.forgetTurn("t1")
	c.forgetTurn("t2")
	c.call("captureMessage", args{"id": "later", "content": "A secret.", "sensitive": true})
	c.rememberFrom("debt", "a loan", "later")
	stayGone := func(c client) {
		t.Helper()
		c.fact("city").has("Oslo").lacks("Lisbon")
		c.refuses("getItem", args{"type": "fact", "id": "life/pills"})
		c.facts().lacks("loan")
		h.Must("check")
	}
	h.Must("import", export)
	stayGone(c)
	harness.Check(t, c.Session.Close())
	h.Must("restore", backup)
	stayGone(client{h.Stdio()})
}
