package importer

import (
	"archive/zip"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

// appleLine returns a record. Its times are a day of March 2025 and a clock.
func appleLine(kind, source, start, end, more string) string {
	return fmt.Sprintf(` <Record type="HK%s" sourceName="%s" startDate="2025-03-%s:00 -0500" endDate="2025-03-%s:00 -0500" %s/>`+"\n", kind, source, start, end, more)
}

func appleSteps(source, start, end string, steps int) string {
	return appleLine("QuantityTypeIdentifierStepCount", source, start, end, fmt.Sprintf(`unit="count" value="%d"`, steps))
}

func appleSleep(source, start, end, stage string) string {
	return appleLine("CategoryTypeIdentifierSleepAnalysis", source, start, end, `value="HKCategoryValueSleepAnalysis`+stage+`"`)
}

var appleFile = "<?xml version=\"1.0\"?>\n<!DOCTYPE HealthData [\n<!-- it's <Record> -->\n<!ATTLIST Record\n type CDATA #REQUIRED\n<!ELEMENT Me EMPTY>\n>\n]>\n<HealthData locale=\"en\">\n" +
	" <ExportDate value=\"2025-03-02 20:00:00 -0500\"/>\n <Me name=\"a\vb > c\"/>\n" +
	appleSteps("Ana’s iPhone", "01 09:00", "01 09:20", 1000) + appleSteps("Ana's Apple\u00a0Watch", "01 09:10", "01 09:30", 900) + appleSteps("Ana’s iPhone", "01 23:00", "01 23:10", 50) +
	appleLine("QuantityTypeIdentifierActiveEnergyBurned", "Wrist", "01 09:00", "01 09:01", `device="<<HKDevice>, model:Watch>" unit="kJ" value="41.84"`) +
	appleLine("QuantityTypeIdentifierActiveEnergyBurned", "App", "01 09:00", "01 09:01", `unit="Cal" value="99"`) +
	appleLine("QuantityTypeIdentifierHeartRateVariabilitySDNN", "Watch", "01 01:00", "01 01:01", `unit="ms" value="40"`) +
	appleLine("QuantityTypeIdentifierHeartRateVariabilitySDNN", "Watch", "01 02:00", "01 02:01", `unit="ms" value="51"`) +
	appleLine("CategoryTypeIdentifierMindfulSession", "Watch", "01 12:00", "01 12:07", `value="HKCategoryValueNotApplicable"`) +
	appleSleep("iPhone", "01 21:00", "02 07:00", "InBed") + appleSleep("Watch", "01 22:00", "01 23:00", "AsleepDeep") + appleSleep("Watch", "01 23:00", "02 01:00", "Awake") +
	appleSleep("Watch", "02 01:00", "02 05:00", "AsleepCore") + appleSleep("Ring", "02 04:00", "02 06:00", "AsleepREM") + appleSleep("Watch", "02 14:00", "02 14:30", "Asleep") +
	" <Correlation>\n" + appleSteps("Watch", "02 09:00", "02 09:10", 7) + " </Correlation>\n" +
	` <Workout duration="0.5" durationUnit="hr" sourceName="Watch" startDate="2025-03-02 17:00:00 -0500" endDate="2025-03-02 17:40:00 -0500"><WorkoutStatistics startDate="x" startDate="y"/></Workout>` + "\n" +
	` <Workout duration="39" durationUnit="min" sourceName="Run app" startDate="2025-03-02 17:01:00 -0500" endDate="2025-03-02 17:41:00 -0500"/>` + "\n</HealthData>\n"

func (c *collector) wantDays(t *testing.T, want health.Table) {
	t.Helper()
	if diff := cmp.Diff(want, c.days()); diff != "" {
		t.Error(diff)
	}
}

func TestAppleHealth(t *testing.T) {
	got := readText(t, zipOf(t, zip.Deflate, "x/export_cda.xml", "<?xml version=\"1.0\"?><ClinicalDocument/>", "x/vienti.xml", appleFile))
	got.wantNotes(t)
	got.wantDays(t, health.Table{
		"2025-03-01": {memory.Steps: 900 + 500 + 50, memory.ActiveEnergy: 10, memory.HRV: 45.5, memory.MindfulMinutes: 7},
		"2025-03-02": {memory.Sleep: 60 + 300 + 30, memory.SleepDeep: 60, memory.SleepCore: 240, memory.Workouts: 1, memory.WorkoutMinutes: 30},
	})
	if got.report.Damaged() || got.report.Total().HealthRecords != 14 || got.exports[0].PartialFrom != "2025-03-02" {
		t.Errorf("got %+v, %+v", got.report, got.exports)
	}
}

func TestAppleHealthFaults(t *testing.T) {
	good := appleSteps("Watch", "01 09:00", "01 09:10", 5)
	got := readText(t, "<HealthData>\n"+good+strings.Replace(good, `"5"`, `"NaN"`, 1)+strings.Replace(good, "count", "mi", 1)+appleSteps("Watch", "41 09:00", "01 09:10", 5)+
		good[:30]+"\n"+strings.Replace(good, "/>", ">", 1)+good+good[:40])
	got.wantDays(t, health.Table{"2025-03-01": {memory.Steps: 15}})
	got.wantNotes(t, "line 3 has no value that is a plain number from 0 up, such as 1234.5", "line 4 is in a unit that is not known for steps",
		"line 5 has no date that can be read, such as 2025-01-31 08:00:00 +0100", "line 6 has a tag that is not closed")
	got.wantDamage(t, "line 9 is cut short")
	if got.exports[0].PartialFrom != "" {
		t.Error("a truncated export may lower a day")
	}
	refused(t, write(t, t.TempDir(), "a", "<HealthData>"+strings.Repeat("<a>", 1e6)), "nested past the limit of 100 levels")
	refused(t, write(t, t.TempDir(), "a", `<HealthData><a b="`+strings.Repeat("x", 2<<20)), "limit of 1 MiB for one XML tag")
}

const autoExportFile = `{"data":{"metrics":[
 {"data":[{"date":"2025-03-01 11:00:00 +0900","qty":41.84},{"date":"2025-03-01 11:30:00\u202fpm +0900","qty":"41.84"}],"units":"kJ","name":"active_energy"},
 {"name":"step_count","units":"count","data":[{"date":"2025-03-01","qty":800,"source":"Watch|iPhone"},{"date":"never","qty":1}]},
 {"name":"resting_heart_rate","units":"count/min","data":[{"date":"2025-03-01 00:00:00 +0900","Avg":60}]},
 {"name":"blood_pressure","units":"mmHg","data":[{"date":"2025-03-01","systolic":120}]},
 {"name":"sleep_analysis","units":"hr","data":[
  {"date":"2025-03-01 00:00:00 +0900","asleep":7},
  {"date":"2025-03-01 23:00:00 +0900","sleepStart":"2025-03-01 23:00:00 +0900","sleepEnd":"2025-03-02 07:00:00 +0900","asleep":0,"core":4,"deep":1,"rem":0.5},
  {"date":"2025-03-03 00:00:00 +0900","totalSleep":6,"asleep":6,"core":6},
  {"startDate":"2025-03-03 23:00:00 +0900","endDate":"2025-03-03 23:30:00 +0900","value":"Tief","qty":0.5},
  {"startDate":"2025-03-03 22:00:00 +0900","endDate":"2025-03-04 08:00:00 +0900","value":"In Bed","qty":10},
  {"startDate":"2025-03-04 00:00:00 +0900","endDate":"2025-03-04 02:00:00 +0900","value":"Core","qty":1.5}]}],
 "workouts":[{"start":"2025-03-02 08:00:00 +0900","duration":600},{"start":"2025-03-02 09:00:00 +0900","end":"2025-03-02 09:20:00 +0900","route":[{"lat":1}]}]}}`

func TestAutoExport(t *testing.T) {
	got := readText(t, autoExportFile)
	got.wantNotes(t, "metric 2, point 2 has no date that can be read, such as 2025-01-31 08:00:00 +0100")
	got.wantDays(t, health.Table{
		"2025-03-01": {memory.ActiveEnergy: 20, memory.Steps: 800, memory.RestingHR: 60, memory.Sleep: 420},
		"2025-03-02": {memory.Sleep: 330, memory.SleepCore: 240, memory.SleepDeep: 60, memory.SleepREM: 30, memory.Workouts: 2, memory.WorkoutMinutes: 30},
		"2025-03-03": {memory.Sleep: 360, memory.SleepCore: 360},
		"2025-03-04": {memory.Sleep: 120, memory.SleepDeep: 30, memory.SleepCore: 90},
	})
	cut := readText(t, autoExportFile[:strings.Index(autoExportFile, "never")])
	cut.wantDamage(t, "metric 2, point 2 is cut short")
	cut.wantDays(t, health.Table{"2025-03-01": {memory.ActiveEnergy: 20, memory.Steps: 800}})
	refused(t, write(t, t.TempDir(), "a", `{"data":{"metrics":[],`+strings.Repeat(`"data":{`, 200)), "nested past the limit")
}
