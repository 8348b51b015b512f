package sink

import (
	"context"
	"fmt"
	"io"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/formats/autoexport"
	"mycelium/internal/transfer/importer"
)

// IngestHealth stores a post from Health Auto Export, and returns a line that
// says what became of it. Posts may repeat and overlap, and may be empty. One
// that is damaged, or has only bad records, is a [memory.Invalid] error; what
// could be read of it is stored even so.
func IngestHealth(ctx context.Context, v *vault.Vault, body io.Reader) (string, error) {
	s := newSink(ctx, v, memory.ViaIngest, nil, Options{})
	s.run.Client = memory.ViewerOf(ctx).Client
	report, err := s.finish(s.read(func(to importer.Sink, opts importer.Options) (importer.Report, error) {
		return autoexport.Formats[0].ReadStream(ctx, body, to, opts)
	}))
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

func (s *sink) HealthExport(export health.Export) error {
	return s.sendHealth(func(w *vault.Writer) map[string]vault.Outcome { return w.StoreHealthExport(export) })
}

func (s *sink) HealthSamples(samples []health.Sample) error {
	client := memory.ViewerOf(s.ctx).Client
	for len(samples) > 0 {
		// Samples that start together may replace one another, so they share a batch.
		n := min(len(samples), batchRecords)
		for n < len(samples) && samples[n].Start.Equal(samples[n-1].Start) {
			n++
		}
		part := samples[:n]
		err := s.sendHealth(func(w *vault.Writer) map[string]vault.Outcome {
			return w.StoreHealthSamples(part, client)
		})
		if samples = samples[n:]; err != nil {
			return err
		}
	}
	return nil
}

// sendHealth counts each day once, however many batches bear on it.
func (s *sink) sendHealth(store func(*vault.Writer) map[string]vault.Outcome) error {
	return s.send(&batch{health: func(w *vault.Writer) (tally memory.Tally) {
		for date, outcome := range store(w) {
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
