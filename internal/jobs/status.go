package jobs

import (
	"mycelium/internal/search"
	"mycelium/internal/search/models"
	"mycelium/internal/store/vault"
)

// Status says how far search by meaning has got, and how background work fares.
type Status struct {
	// Enabled is false when embedding is switched off for this process.
	Enabled bool `json:"enabled"`
	// Model made the vault's vectors.
	Model      string `json:"model,omitempty"`
	Dimensions int    `json:"dimensions,omitempty"`
	// Embedded and Waiting count messages, documents, facts and entities.
	Embedded int `json:"embedded"`
	Waiting  int `json:"waiting"`
	// Reranker is the one on disk, if any.
	Reranker string `json:"reranker,omitempty"`
	// Working is set while any process runs a job.
	Working  bool               `json:"working"`
	Failures []vault.JobFailure `json:"failures,omitempty"`
}

// StatusOf loads no model. m is nil when embedding is switched off.
func StatusOf(r *vault.Reader, m *models.Models) Status {
	e := r.Embedding()
	s := Status{
		Enabled: m != nil, Model: e.Model, Dimensions: len(e.Centre), Embedded: e.Items, Waiting: e.Waiting,
		Working: Live(r.Lease(), r.Now),
	}
	if m != nil {
		s.Reranker = m.RerankerOnDisk()
	}
	for _, failure := range r.JobFailures() {
		switch failure.Job {
		case search.EmbeddingJob, rerankerName:
			if m == nil || failure.Job == rerankerName && s.Reranker != "" {
				continue
			}
		}
		s.Failures = append(s.Failures, failure)
	}
	return s
}
