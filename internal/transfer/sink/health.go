package sink

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/formats/autoexport"
)

// IngestHealth stores a post from Health Auto Export, and returns a line that
// says what became of it. Posts may repeat and overlap, and may be empty. One
// that is damaged, or has only bad records, is a [memory.Invalid] error; what
// could be read of it is stored even so.
func IngestHealth(ctx context.Context, v *vault.Vault, body io.Reader) (string, error) {
	s := newSink(ctx, v, memory.ViaIngest, nil, Options{})
	report, err := s.finish(s.addFiles(autoexport.Formats[0].ReadStream(ctx, body, s, s.readerOptions())))
	if err != nil {
		return "", err
	}
	post, days := report.Files[0], report.HealthDays
	if post.Damage != nil {
		return "", memory.Errorf(memory.Invalid, "the health data was not read in full: %s", post.Damage.OrFile("it"))
	}
	records := post.HealthRecords + post.Workouts
	if records == 0 && post.Skipped > 0 {
		return "", memory.Errorf(memory.Invalid, "no health record could be read: %s", post.Notes[0])
	}
	text := fmt.Sprintf("Read %d health records and skipped %d. Days: %d new, %d updated, %d unchanged.", records,
		post.Skipped, days.New, days.Updated, days.Duplicate)
	for _, note := range post.Notes {
		text += "\n- " + note.OrFile("the post")
	}
	return text, nil
}

// healthBatch holds one of the two.
type healthBatch struct {
	export  health.Export
	samples []health.Sample
}

func (s *sink) HealthExport(export health.Export) error {
	return s.sendHealth(healthBatch{export: export})
}

func (s *sink) HealthSamples(samples []health.Sample) error {
	for part := range slices.Chunk(samples, batchRecords) {
		if err := s.sendHealth(healthBatch{samples: part}); err != nil {
			return err
		}
	}
	return nil
}

// sendHealth counts each day once, however many batches bear on it.
func (s *sink) sendHealth(b healthBatch) error {
	return s.send(&batch{health: func(w *vault.Writer) (tally memory.Tally) {
		for date, outcome := range b.storeHealth(w) {
			earlier, seen := s.days[date]
			if seen && earlier == vault.Duplicate {
				tally.Duplicate--
			} else if seen {
				continue
			}
			s.days[date], tally = outcome, tally.Plus(tallyOf(outcome))
		}
		return tally
	}})
}

// planHealth returns the figures that the batch leads to, and what that makes
// of each day that it bears on.
func (b healthBatch) planHealth(r *vault.Reader) (health.Table, map[string]vault.Outcome) {
	days := map[string]vault.Outcome{}
	var before, after health.Table
	if n := len(b.samples); n > 0 {
		from, to := b.samples[0].Start.Add(-health.Reach), b.samples[n-1].Start.Add(health.Reach)
		before = health.NewTable(r.HealthDays(from.AddDate(0, 0, -2).Format(time.DateOnly), lastDate))
		after = before.Clone()
		after.Resample(r.HealthSamples(from, to), b.samples)
		for _, s := range b.samples {
			if date := s.Date(); len(after[date]) > 0 {
				days[date] = vault.Duplicate
			}
		}
	} else {
		before = health.NewTable(r.HealthDays(b.export.Days[0].Date, lastDate))
		after = before.Clone()
		after.Apply(b.export)
		for _, day := range b.export.Days {
			days[day.Date] = vault.Duplicate
		}
	}
	for date, values := range after {
		if len(before[date]) == 0 {
			days[date] = vault.Added
		} else if !maps.Equal(values, before[date]) {
			days[date] = vault.Updated
		}
	}
	return after, days
}

const lastDate = "9999-12-31"

func (b healthBatch) storeHealth(w *vault.Writer) map[string]vault.Outcome {
	figures, days := b.planHealth(&w.Reader)
	for _, s := range b.samples {
		w.SaveHealthSample(s)
	}
	for date, outcome := range days {
		if outcome != vault.Duplicate {
			w.ReplaceHealthDay(memory.HealthDay{Date: date, Values: figures[date]})
		}
	}
	return days
}
