package autoexport_test

import (
	"strings"
	"testing"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/autoexport"
	. "mycelium/internal/transfer/formats/formattest"
)

const autoExportFile = `{"data":{"metrics":[
 {"data":[{"date":"2025-03-01 11:00:00 +0900","qty":41.84},
  {"date":"2025-03-01 11:30:00\u202fpm +0900","qty":"41.84"}],"units":"kJ","name":"active_energy"},
 {"name":"step_count","units":"count","data":[
  {"date":"2025-03-01","qty":800,"source":"Watch|iPhone"},{"date":"never","qty":1}]},
 {"name":"resting_heart_rate","units":"count/min","data":[{"date":"2025-03-01 00:00:00 +0900","Avg":60}]},
 {"name":"blood_pressure","units":"mmHg","data":[{"date":"2025-03-01","systolic":120}]},
 {"name":"sleep_analysis","units":"hr","data":[
  {"date":"2025-03-01 00:00:00 +0900","asleep":7},
  {"date":"2025-03-01 23:00:00 +0900","sleepStart":"2025-03-01 23:00:00 +0900","sleepEnd":"2025-03-02 07:00:00 +0900",
   "asleep":0,"core":4,"deep":1,"rem":0.5},
  {"date":"2025-03-03 00:00:00 +0900","totalSleep":6,"asleep":6,"core":6},
  {"startDate":"2025-03-03 23:00:00 +0900","endDate":"2025-03-03 23:30:00 +0900","value":"Tief","qty":0.5},
  {"startDate":"2025-03-03 22:00:00 +0900","endDate":"2025-03-04 08:00:00 +0900","value":"In Bed","qty":10},
  {"startDate":"2025-03-04 00:00:00 +0900","endDate":"2025-03-04 02:00:00 +0900","value":"Core","qty":1.5}]}],
 "workouts":[{"start":"2025-03-02 08:00:00 +0900","duration":600},
  {"start":"2025-03-02 09:00:00 +0900","end":"2025-03-02 09:20:00 +0900","route":[{"lat":1}]}]}}`

func TestAutoExport(t *testing.T) {
	got := ReadText(t, autoExportFile)
	got.WantNotes(t, "metric 2, point 2 has no date that can be read, such as 2025-01-31 08:00:00 +0100")
	got.WantDays(t, health.Table{
		"2025-03-01": {memory.ActiveEnergy: 20, memory.Steps: 800, memory.RestingHR: 60, memory.Sleep: 420},
		"2025-03-02": {memory.Sleep: 330, memory.SleepCore: 240, memory.SleepDeep: 60, memory.SleepREM: 30,
			memory.Workouts: 2, memory.WorkoutMinutes: 30},
		"2025-03-03": {memory.Sleep: 360, memory.SleepCore: 360},
		"2025-03-04": {memory.Sleep: 120, memory.SleepDeep: 30, memory.SleepCore: 90},
	})
	cut := ReadText(t, autoExportFile[:strings.Index(autoExportFile, "never")])
	cut.WantDamage(t, "metric 2, point 2 is cut short")
	cut.WantDays(t, health.Table{"2025-03-01": {memory.ActiveEnergy: 20, memory.Steps: 800}})
	Refused(t, Write(t, t.TempDir(), "a", `{"data":{"metrics":[],`+strings.Repeat(`"data":{`, 20_000)),
		"is not valid JSON")
}

func FuzzAutoExport(f *testing.F) {
	Fuzz(f, autoexport.Formats[0], autoExportFile)
}
