package imports

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/importer"
	"mycelium/test/harness"
	"mycelium/test/samples"
)

// expectation is a sample's entry in expected.json.
type expectation map[string]any

func (e expectation) text(key string) string { text, _ := e[key].(string); return text }

func (e expectation) object(key string) map[string]any { m, _ := e[key].(map[string]any); return m }

func (e expectation) list(key string) []any { list, _ := e[key].([]any); return list }

func expectations(t *testing.T) (dir string, files map[string]expectation) {
	dir = filepath.Join(samples.Dir(t), "formats")
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct{ Files map[string]expectation }
	if err := json.Unmarshal(data, &expected); err != nil || len(expected.Files) == 0 {
		t.Fatalf("no samples to check: %v", err)
	}
	return dir, expected.Files
}

// records is all that one sample gives.
type records struct {
	messages  []memory.Message
	documents []memory.Document
	days      health.Table
}

// Message keeps the live branch, which is what the expectations count.
func (r *records) Message(m memory.Message) error {
	if !strings.Contains(m.Metadata, `"superseded":true`) {
		r.messages = append(r.messages, m)
	}
	return nil
}

func (r *records) Document(d memory.Document, _ []string) error {
	r.documents = append(r.documents, d)
	return nil
}
func (r *records) Entity(memory.Entity) error { return nil }
func (r *records) HealthExport(e health.Export) error {
	r.days = health.DaysOf([]health.Export{e}, nil)
	return nil
}

func (r *records) HealthSamples(s []health.Sample) error {
	r.days = health.DaysOf(nil, s)
	return nil
}

func TestSamplesGiveTheirExpectedResults(t *testing.T) {
	t.Parallel()
	dir, files := expectations(t)
	for name, want := range files {
		t.Run(name, func(t *testing.T) {
			got := records{days: health.Table{}}
			report, err := formats.All.Read(t.Context(), []string{filepath.Join(dir, name)}, &got, importer.Options{})
			if want.text("format") == "home-assistant" { // the bridge reads it
				equal(t, "error", memory.CodeOf(err), memory.Invalid)
				return
			}
			if err != nil || report.Damaged() {
				t.Fatal(err, report)
			}
			file := report.Files[0]
			equal(t, "format", file.Format, strings.Replace(want.text("format"), "obsidian", "notes", 1))
			for key, n := range got.counts(file) {
				if count, ok := want[key].(float64); ok {
					equal(t, key, n, int(count))
				}
			}
			got.checkMessages(t, want, file)
			got.checkDocuments(t, want)
			got.checkHealth(t, want, file)
		})
	}
}

func (r *records) counts(file importer.FileReport) map[string]int {
	counts := map[string]int{
		"conversations": file.Conversations, "chats": file.Conversations, "text_messages": file.Messages,
		"entries":                file.Messages + file.Omitted,
		"unusable_conversations": file.Skipped, "empty_or_unusable_conversations": file.Skipped + file.Empty,
		"entities": file.Entities, "observations": file.Observations, "relations": file.Relations,
		"other_lines": file.Omitted, "records": file.HealthRecords,
		"user_messages": 0, "assistant_messages": 0, "messages_without_time": 0, "multi_line": 0, "projects": 0,
		"account_memories": 0, "project_memories": 0,
	}
	tick := func(key string, applies bool) {
		if applies {
			counts[key]++
		}
	}
	for _, m := range r.messages {
		tick(m.Role+"_messages", true)
		tick("messages_without_time", strings.Contains(m.Metadata, "timeBorrowed"))
		tick("multi_line", strings.Contains(m.Content, "\n"))
	}
	for _, d := range r.documents {
		tick("projects", strings.HasSuffix(d.Path, "/project"))
		tick("account_memories", strings.HasSuffix(d.Path, "/conversations"))
		tick("project_memories", strings.HasSuffix(d.Path, "/memory"))
	}
	return counts
}

func (r *records) checkMessages(t *testing.T, want expectation, file importer.FileReport) {
	if len(r.messages) == 0 {
		return
	}
	var times, titles []string
	var text string
	senders := map[string]float64{}
	for _, m := range r.messages {
		if !strings.Contains(m.Metadata, "timeBorrowed") {
			times = append(times, m.Time.Format(time.RFC3339))
		}
		titles, text = append(titles, m.Title), text+m.Content+"\n"
		senders[m.Author]++
	}
	for end, got := range map[string]string{"first": slices.Min(times), "last": slices.Max(times)} {
		if utc := want.text(end + "_utc"); utc != "" {
			equal(t, end, got, utc)
		} else {
			equal(t, end, got, want.text(end+"_local")+"Z")
		}
	}
	if absent := want.text("in_file_but_not_a_counted_message"); absent != "" && strings.Contains(text, absent) {
		t.Errorf("%q was imported", absent)
	}
	if strings.ContainsAny(text, "\ue200\ue201\ue202\ue203\ue204\ue205\ue206") ||
		strings.Contains(text, "turn0search3") {
		t.Error("citation marks were imported")
	}
	for _, c := range want.list("per_conversation") {
		if title := expectation(c.(map[string]any)).text("title"); !slices.Contains(titles, title) {
			t.Errorf("no conversation is titled %q", title)
		}
	}
	// WhatsApp's counts by sender include the media that is left out.
	media, _ := want["media_placeholders"].(float64)
	if bySender := want.object("by_sender"); bySender != nil {
		equal(t, "senders", len(senders), len(bySender))
		for sender, n := range bySender {
			if missing := n.(float64) - senders[printed(sender)]; missing < 0 || missing > media {
				t.Errorf("%s wrote %v of %v; %+v", sender, senders[sender], n, file)
			}
		}
	}
}

// printed is a garbled name as it is stored, without its control characters.
func printed(name string) string {
	return strings.Join(strings.FieldsFunc(name, memory.IsControl), " ")
}

func (r *records) checkDocuments(t *testing.T, want expectation) {
	var titles, contents []string
	for _, d := range r.documents {
		titles, contents = append(titles, d.Title), append(contents, d.Content)
	}
	for _, text := range slices.Concat(want.list("attachment_texts"), want.list("front_matter_keys"),
		want.list("tags"), want.list("names")) {
		has(t, strings.Join(contents, "\n"), text.(string))
	}
	for _, link := range slices.Concat(want.list("front_matter_links"), want.list("body_links")) {
		has(t, contents[0], "[["+link.(string))
	}
	if title := want.text("title"); title != "" {
		equal(t, "title", strings.Join(titles, "\n"), title)
	}
	if created, ok := want.object("dates")["created"]; ok {
		equal(t, "created", r.documents[0].Created.Format(time.DateOnly), created.(string))
	}
}

func (r *records) checkHealth(t *testing.T, want expectation, file importer.FileReport) {
	total := map[memory.Metric]float64{}
	byDay := map[memory.Metric]map[string]string{}
	for date, values := range r.days {
		for metric, value := range values {
			if total[metric] += value; byDay[metric] == nil {
				byDay[metric] = map[string]string{}
			}
			byDay[metric][date] = fmt.Sprintf("%.1f", value)
		}
	}
	for key, metric := range map[string]memory.Metric{"steps": memory.Steps, "sleep_minutes": memory.Sleep,
		"resting_hr": memory.RestingHR, "hrv_ms": memory.HRV} {
		days := map[string]string{}
		for date, value := range want.object(key) {
			if figures, ok := value.(map[string]any); ok {
				value = figures[map[string]string{"steps": "merged", "sleep_minutes": "union"}[key]]
			}
			days[date] = fmt.Sprintf("%.1f", value)
		}
		if !maps.Equal(days, byDay[metric]) {
			t.Errorf("%s: got %v, want %v", key, byDay[metric], days)
		}
	}
	var minutes, points float64
	for _, workout := range want.list("workouts") {
		minutes += workout.(map[string]any)["minutes"].(float64)
	}
	equal(t, "workouts", int(total[memory.Workouts]), len(want.list("workouts")))
	equal(t, "workout minutes", math.Round(total[memory.WorkoutMinutes]*10), math.Round(minutes*10))
	if kJ, ok := want["active_energy_kJ"].(float64); ok {
		equal(t, "energy", math.Round(total[memory.ActiveEnergy]*100), math.Round(kJ/4.184*100))
	}
	for _, n := range want.object("points_by_metric") {
		points += n.(float64)
	}
	if points > 0 {
		equal(t, "points", file.HealthRecords, int(points))
	}
}

func TestSamplesAreFoundOverStdioAndREST(t *testing.T) {
	t.Parallel()
	dir, files := expectations(t)
	home := harness.NewHome(t)
	imported(home, dir)
	stdio, rest := home.Stdio(), home.Start("serve").URL("REST API")
	for _, want := range files {
		if phrase := want.text("must_find"); phrase != "" && want.text("format") != "home-assistant" {
			has(t, stdio.Call("searchMindscape", args{"query": phrase}), phrase)
			has(t, callREST(t, rest, "searchMindscape", args{"query": phrase}), phrase)
		}
	}
	again := imported(home, dir)
	if again.Messages.Duplicate == 0 || again.Messages.New+again.Documents.New+again.Documents.Updated+
		again.Entities.New+again.Entities.Updated+again.HealthDays.New+again.HealthDays.Updated > 0 {
		t.Errorf("a second import gave %+v", again)
	}
}
