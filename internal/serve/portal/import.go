package portal

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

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

var errImporting = memory.Errorf(memory.Invalid, "an import is under way; wait for it to finish")

// begin claims the one turn. The context outlives the request.
func (i *imports) begin(ctx context.Context) (context.Context, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.latest.Running {
		return nil, errImporting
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

// stopImport ends the import that is under way. What it has stored stays.
func (p *Portal) stopImport(context.Context, struct{}) (outcome, error) {
	p.imports.update(func(*importView) {
		if p.imports.cancel != nil {
			p.imports.cancel()
		}
	})
	return outcome{}, nil
}

// receive takes the files of a form, and starts to import them.
func (p *Portal) receive(w http.ResponseWriter, r *http.Request) {
	ctx, err := p.imports.begin(r.Context())
	if err != nil {
		p.answer(w, r, outcome{}, err)
		return
	}
	var opts sink.Options
	s, err := spoolForm(r)
	if err == nil {
		if opts, err = importOptions(s.fields); err != nil {
			_ = s.Close() // nobody can read what is left
		}
	}
	if err != nil {
		p.imports.update(func(v *importView) { *v = importView{} })
	} else {
		p.imports.running.Go(func() { p.runImport(ctx, s, opts) })
	}
	p.answer(w, r, outcome{}, err)
}

func importOptions(fields url.Values) (opts sink.Options, err error) {
	if zone := strings.TrimSpace(fields.Get("zone")); zone != "" {
		if opts.Zone, err = time.LoadLocation(zone); err != nil {
			return opts, memory.Errorf(memory.Invalid, "that time zone is not known; choose one such as Europe/Paris")
		}
	}
	opts.DryRun = fields.Has("check")
	opts.Me = strings.TrimSpace(fields.Get("me"))
	orders := []importer.DateOrder{importer.DayFirst, importer.MonthFirst, importer.YearFirst}
	if order := importer.DateOrder(fields.Get("dateOrder")); slices.Contains(orders, order) {
		opts.DateOrder = order
	}
	return opts, nil
}

func (p *Portal) runImport(ctx context.Context, s *spool, opts sink.Options) {
	opts.Progress = func(done, total int64) { p.imports.update(func(v *importView) { v.Done, v.Total = done, total }) }
	report, err := p.ImportFiles(ctx, s.files, opts)
	_ = s.Close() // nobody can read what is left
	p.Registry.Observed(ctx, "import", err != nil)
	if err == nil && report.Damaged() {
		err = memory.Errorf(memory.Invalid, "part of the export could not be read, so the import is incomplete. "+
			"What could be read is in, and repeating it is safe")
	}
	v := importView{Report: &report, Tallies: tallies(report.Counts)}
	if err != nil && ctx.Err() != nil {
		v.Problem = "You stopped the import. Repeat it to add the rest, or undo it below."
	} else if err != nil {
		v.Problem = forPage(withoutFolder(p.Registry.Redact(ctx, "import", err).Message))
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
