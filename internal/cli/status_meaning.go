package cli

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/jobs"
	"mycelium/internal/store/vault"
)

type meaningStatus struct {
	Embedding jobs.Status `json:"embedding"`
}

func (s *meaningStatus) read(a *app.App, r *vault.Reader) { s.Embedding = a.EnrichmentStatus(r) }

func (s *meaningStatus) describe(line statusLine, zone *time.Location) {
	e := s.Embedding
	text := fmt.Sprintf("%s of %s", humanize.Comma(int64(e.Embedded)), count(e.Embedded+e.Waiting, "item"))
	if e.Model != "" {
		text += ", by " + e.Model
	}
	switch {
	case !e.Enabled:
		text += "; switched off by " + config.DisableEmbed
	case e.Waiting > 0 && e.Working:
		text += "; under way"
	case e.Waiting > 0:
		text += "; `mycelium enrich` does the rest, as do `serve` and `stdio` while they run"
	}
	line("Embedded:", text)
	if e.Reranker != "" {
		line("Reranker:", e.Reranker)
	}
	for _, f := range e.Failures {
		line("Failed:", fmt.Sprintf("%s, at %s: %s", f.Job, f.Time.In(zone).Format("2006-01-02 15:04"), f.Reason))
	}
}
