package applehealth_test

import (
	"archive/zip"
	"fmt"
	"strings"
	"testing"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/applehealth"
	. "mycelium/internal/transfer/formats/formattest"
)

// appleLine returns a record. Its times are a day of March 2025 and a clock.
func appleLine(kind, source, start, end, more string) string {
	return fmt.Sprintf(` <Record type="HK%s" sourceName="%s" startDate="2025-03-%s:00 -0500" endDate="2025-03-%s:00 `+
		`-0500" %s/>`+"\n", kind, source, start, end, more)
}

func appleSteps(source, start, end string, steps int) string {
	return appleLine("QuantityTypeIdentifierStepCount", source, start, end,
		fmt.Sprintf(`unit="count" value="%d"`, steps))
}

func appleSleep(source, start, end, stage string) string {
	return appleLine("CategoryTypeIdentifierSleepAnalysis", source, start, end, `value="HKCategoryValueSleepAnalysis`+
		stage+`"`)
}

var appleFile = "<?xml version=\"1.0\"?>\n<!DOCTYPE HealthData [\n<!-- it's <Record> -->\n<!ATTLIST Record\n type " +
	"CDATA #REQUIRED\n<!ELEMENT Me EMPTY>\n>\n]>\n<HealthData locale=\"en\">\n" +
	" <ExportDate value=\"2025-03-02 20:00:00 -0500\"/>\n <Me name=\"a\vb > c\"/>\n" +
	appleSteps("Ana’s iPhone", "01 09:00", "01 09:20", 1000) + appleSteps("Ana's Apple\u00a0Watch", "01 09:10",
	"01 09:30", 900) + appleSteps("Ana’s iPhone", "01 23:00", "01 23:10", 50) +
	appleLine("QuantityTypeIdentifierActiveEnergyBurned", "Wrist", "01 09:00", "01 09:01",
		`device="<<HKDevice>, model:Watch>" unit="kJ" value="41.84"`) +
	appleLine("QuantityTypeIdentifierActiveEnergyBurned", "App", "01 09:00", "01 09:01", `unit="Cal" value="99"`) +
	appleLine("QuantityTypeIdentifierHeartRateVariabilitySDNN", "Watch", "01 01:00", "01 01:01",
		`unit="ms" value="40"`) +
	appleLine("QuantityTypeIdentifierHeartRateVariabilitySDNN", "Watch", "01 02:00", "01 02:01",
		`unit="ms" value="51"`) +
	appleLine("CategoryTypeIdentifierMindfulSession", "Watch", "01 12:00", "01 12:07",
		`value="HKCategoryValueNotApplicable"`) +
	appleSleep("iPhone", "01 21:00", "02 07:00", "InBed") + appleSleep("Watch", "01 22:00", "01 23:00",
	"AsleepDeep") + appleSleep("Watch", "01 23:00", "02 01:00", "Awake") +
	appleSleep("Watch", "02 01:00", "02 05:00", "AsleepCore") + appleSleep("Ring", "02 04:00", "02 06:00",
	"AsleepREM") + appleSleep("Watch", "02 14:00", "02 14:30", "Asleep") +
	" <Correlation>\n" + appleSteps("Watch", "02 09:00", "02 09:10", 7) + " </Correlation>\n" +
	` <Workout duration="0.5" durationUnit="hr" sourceName="Watch" startDate="2025-03-02 17:00:00 -0500" ` +
	`endDate="2025-03-02 17:40:00 -0500"><WorkoutStatistics startDate="x" startDate="y"/></Workout>` + "\n" +
	` <Workout duration="39" durationUnit="min" sourceName="Run app" startDate="2025-03-02 17:01:00 -0500" ` +
	`endDate="2025-03-02 17:41:00 -0500"/>` + "\n</HealthData>\n"

func TestAppleHealth(t *testing.T) {
	got := ReadText(t, ZipOf(t, zip.Deflate, "x/export_cda.xml", "<?xml version=\"1.0\"?><ClinicalDocument/>",
		"x/vienti.xml", appleFile))
	got.WantNotes(t)
	got.WantDays(t, health.Table{
		"2025-03-01": {memory.Steps: 900 + 500 + 50, memory.ActiveEnergy: 10, memory.HRV: 45.5,
			memory.MindfulMinutes: 7},
		"2025-03-02": {memory.Sleep: 60 + 300 + 30, memory.SleepDeep: 60, memory.SleepCore: 240, memory.Workouts: 1,
			memory.WorkoutMinutes: 30},
	})
	if got.Report.Damaged() || got.Report.Total().HealthRecords != 14 || got.Exports[0].PartialFrom != "2025-03-02" {
		t.Errorf("got %+v, %+v", got.Report, got.Exports)
	}
}

func TestAppleHealthFaults(t *testing.T) {
	good := appleSteps("Watch", "01 09:00", "01 09:10", 5)
	got := ReadText(t, "<HealthData>\n"+good+strings.Replace(good, `"5"`, `"NaN"`, 1)+
		strings.Replace(good, "count", "mi", 1)+appleSteps("Watch", "41 09:00", "01 09:10", 5)+
		strings.Replace(good, "/>", ">", 1)+appleSteps("Watch", "01 10:00", "01 10:10", 7)+good[:40])
	got.WantDays(t, health.Table{"2025-03-01": {memory.Steps: 12}}) // the repeated record counts once
	got.WantNotes(t, "line 3 has no value that is a plain number from 0 up, such as 1234.5",
		"line 4 is in a unit that is not known for steps",
		"line 5 has no date that can be read, such as 2025-01-31 08:00:00 +0100")
	got.WantDamage(t, "line 8 is cut short")
	if got.Exports[0].PartialFrom != "" {
		t.Error("a truncated export may lower a day")
	}
	ReadText(t, "<HealthData>\n"+good+"<Record a=\"b\"\n"+good+"</HealthData>").WantDamage(t,
		"line 3 has a tag that is not closed")
	Refused(t, Write(t, t.TempDir(), "a", "<HealthData>"+strings.Repeat("<a>", 1e6)),
		"nested past the limit of 100 levels")
	Refused(t, Write(t, t.TempDir(), "a", `<HealthData><a b="`+strings.Repeat("x", 2<<20)),
		"limit of 1 MiB for one XML tag")
}

func FuzzAppleHealth(f *testing.F) {
	Fuzz(f, applehealth.Formats[0], appleFile)
}
