package portal

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/importer"
	"mycelium/internal/transfer/sink"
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
	Report      *sink.Report
	Tallies     []sink.LabelledTally
	Problem     string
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
	var opts sink.Options
	opts.Me = strings.TrimSpace(s.fields.Get("me"))
	orders := []importer.DateOrder{importer.DayFirst, importer.MonthFirst, importer.YearFirst}
	if order := importer.DateOrder(s.fields.Get("dateOrder")); slices.Contains(orders, order) {
		opts.DateOrder = order
	}
	opts.Progress = func(done, total int64) { p.imports.update(func(v *importView) { v.Done, v.Total = done, total }) }
	report, err := sink.ImportFiles(ctx, p.Vault, s.files, opts)
	_ = s.Close() // nobody can read what is left
	p.Registry.Observed(ctx, "import", err != nil)
	if err == nil && report.Damaged() {
		err = memory.Errorf(memory.Invalid, "part of the export could not be read, so the import is incomplete. "+
			"What could be read is in, and repeating it is safe")
	}
	v := importView{Report: &report, Tallies: sink.Labelled(report.Counts)}
	if err != nil && !errors.Is(err, context.Canceled) {
		v.Problem = sentence(withoutFolder(p.Registry.Redact(ctx, "import", err).Message))
	}
	for i := range report.Files {
		report.Files[i].Name = withoutFolder(report.Files[i].Name)
	}
	for i := range report.Ignored {
		report.Ignored[i].Place = withoutFolder(report.Ignored[i].Place)
	}
	p.imports.update(func(latest *importView) { *latest = v })
}

// withoutFolder shows uploads by the names that the person knows.
func withoutFolder(text string) string {
	return strings.TrimPrefix(strings.ReplaceAll(text, " "+uploadFolder, " "), uploadFolder)
}
