package portal

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/transfer/importer"
)

// imports runs one import at a time, and remembers the latest.
type imports struct {
	mu      sync.Mutex
	latest  importView
	cancel  context.CancelFunc
	running sync.WaitGroup
}

type importView struct {
	Running     bool
	Done, Total int64 // bytes
	Report      *jobs.ImportReport
	Tallies     []tally
	Problem     string
}

type tally struct {
	Label string
	jobs.Tally
}

func (i *imports) update(change func(*importView)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	change(&i.latest)
}

// begin claims the one turn. The context outlives the request.
func (i *imports) begin(ctx context.Context) (context.Context, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.latest.Running {
		return nil, memory.Errorf(memory.Invalid, "another import is under way; wait for it to finish")
	}
	i.latest = importView{Running: true}
	ctx, i.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return ctx, nil
}

// stop must not be called while requests are being served.
func (i *imports) stop() {
	if i.cancel != nil {
		i.cancel()
	}
	i.running.Wait()
}

func (p *Portal) importPage(context.Context, url.Values) (any, error) {
	var v importView
	p.imports.update(func(latest *importView) { v = *latest })
	return v, nil
}

// receive takes the files of a form, and starts to import them.
func (p *Portal) receive(w http.ResponseWriter, r *http.Request) {
	ctx, err := p.imports.begin(r.Context())
	if err != nil {
		p.answer(w, r, "", err)
		return
	}
	s, err := spoolForm(r)
	if err != nil {
		p.imports.update(func(v *importView) { *v = importView{} })
	} else {
		p.imports.running.Go(func() { p.runImport(ctx, s) })
	}
	p.answer(w, r, "", err)
}

func (p *Portal) runImport(ctx context.Context, s *spool) {
	zone := p.Vault.Now().Location()
	opts := jobs.ImportOptions{WholeVault: jobs.WholeVaultOptions{Zone: zone, V1Key: refuseKey}}
	opts.Zone, opts.Me = zone, strings.TrimSpace(s.fields.Get("me"))
	if order := importer.DateOrder(s.fields.Get("dateOrder")); order == importer.DayFirst || order == importer.MonthFirst || order == importer.YearFirst {
		opts.DateOrder = order
	}
	opts.Progress = func(done, total int64) { p.imports.update(func(v *importView) { v.Done, v.Total = done, total }) }
	report, err := jobs.Import(ctx, p.Vault, s.paths, opts)
	p.Registry.Observed(ctx, "import", err != nil)
	if err == nil && report.Damaged() {
		err = memory.Errorf(memory.Invalid, "part of the export could not be read, so the import is incomplete. What could be read is in, and repeating it is safe")
	}
	if s.Remove() != nil {
		err = memory.Errorf(memory.Unavailable, "the temporary copy of the export could not be deleted; delete the folder %s", s.Dir)
	}
	v := importView{Report: &report}
	if err != nil && !errors.Is(err, context.Canceled) {
		v.Problem = sentence(s.unplaced(p.Registry.Redact(ctx, "import", err).Message))
	}
	for i := range report.Files {
		report.Files[i].Name = s.unplaced(report.Files[i].Name)
	}
	for i := range report.Ignored {
		report.Ignored[i].Place = s.unplaced(report.Ignored[i].Place)
	}
	for _, t := range []tally{
		{"Messages", report.Messages}, {"Documents", report.Documents}, {"Facts", report.Facts}, {"People and things", report.Entities},
		{"Links", report.Links}, {"Tasks", report.Tasks}, {"Assistant's notes", report.MindFiles}, {"Attachments", report.Attachments}, {"Health days", report.HealthDays},
	} {
		if t.Tally != (jobs.Tally{}) {
			v.Tallies = append(v.Tallies, t)
		}
	}
	p.imports.update(func(latest *importView) { *latest = v })
}

func refuseKey(string, func(keys.Key) bool) (keys.Key, error) {
	return keys.Key{}, memory.Errorf(memory.Invalid, "a V1 vault needs its recovery key, which never crosses HTTP; run `mycelium import FOLDER` instead")
}

// unplaced drops the spool's folders from the paths in text.
func (s *spool) unplaced(text string) string {
	for _, path := range s.paths {
		name := filepath.Base(path)
		text = strings.NewReplacer(path, name, filepath.Dir(path)+" ", name+" ").Replace(text)
	}
	return text
}
