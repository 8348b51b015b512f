package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/search/models"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/vectors"
	"mycelium/internal/store/vault"
)

func init() { benchmarks["meaning"] = meaning }

const (
	meaningVault     = "meaning"
	meaningQuestions = 100
)

// withModels returns a workspace whose program searches by meaning, with the
// models that this process's own settings choose.
func (w workspace) withModels() (workspace, error) {
	own, err := config.Load(nil, os.Getenv)
	if err != nil {
		return w, err
	}
	w.settings = []string{
		config.DisableEmbed + "=0", config.ModelDir + "=" + own.ModelFolder(),
		config.EmbedModel + "=" + own.Meaning.EmbedModel, config.RerankModel + "=" + own.Meaning.RerankModel,
	}
	for _, name := range []string{"HF_ENDPOINT", "HTTPS_PROXY", "SSL_CERT_FILE"} {
		w.settings = append(w.settings, name+"="+os.Getenv(name))
	}
	return w, nil
}

// searchIn fails unless the search was ranked in the mode asked for, with
// everything embedded.
func (s server) searchIn(mode string, request []byte) (string, error) {
	reply, err := s.call(request)
	note := map[string]string{
		"keyword": "by keyword only.", "hybrid": "by words and meaning.", "best": "and reranked.",
	}[mode]
	if err == nil && (!strings.Contains(reply, note) || strings.Contains(reply, "Embedding is incomplete")) {
		err = fmt.Errorf("a search was not ranked as %s:\n%s", mode, reply)
	}
	return reply, err
}

// library is a vault of real English with its vectors.
type library struct {
	workspace
	messages  int
	real      []paragraph
	vectors   [][]float32 // of real
	questions []string    // paragraphs that are not in the vault, cut short
	agreement float64     // the share of exact cosine's top ten that the scan found
}

func meaning(flags *flag.FlagSet) func(workspace) error {
	messages := flags.Int("messages", 100_000, "how many messages the vault holds")
	distinct := flags.Int("real", 100_000,
		"how many of them, at most, are embedded; the rest repeat their words, with generated vectors")
	cache := flags.String("cache", filepath.Join(".cache", "vectors"), "the folder that keeps vectors between runs")
	return func(w workspace) (err error) {
		l := library{messages: *messages}
		if l.workspace, err = w.withModels(); err != nil {
			return err
		}
		all, err := prose()
		if err != nil {
			return err
		}
		for i, p := range all {
			if words := strings.Fields(p.text); len(l.questions) < meaningQuestions &&
				i%max(2, len(all)/meaningQuestions) == 0 {
				l.questions = append(l.questions,
					strings.ReplaceAll(strings.Join(words[:min(len(words), 12)], " "), `"`, ""))
			} else {
				l.real = append(l.real, p)
			}
		}
		if l.real = l.real[:max(0, min(len(l.real), *distinct, l.messages))]; len(l.real) == 0 {
			return errors.New("-messages and -real must be at least 1, and Go's source must be installed")
		}
		ctx := context.Background()
		a, err := l.open(ctx)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, a.Close()) }()
		if err := l.build(ctx, a, *cache); err != nil {
			return err
		}
		// Holding the lease keeps the program from mapping the mindscape while it is measured.
		return (&jobs.Runner{Vault: a.Vault, Log: a.Log, Jobs: []jobs.Job{&l}}).Foreground(ctx, nil)
	}
}

func (*library) Name() string { return "measuring" }

func (*library) Due(context.Context) (bool, error) { return true, nil }

// Run measures the program, and prints the results.
func (l *library) Run(context.Context, *jobs.Shift) error {
	fmt.Printf("%d messages, %d with real vectors, %d questions, %d cores\n\n", l.messages, len(l.real),
		len(l.questions), runtime.NumCPU())
	fmt.Printf("%-40s %8.1f\n", "exact cosine's top 10 kept, %", 100*l.agreement)
	fmt.Printf("%-40s %8.1f\n", "file, MB", diskMegabytes(filepath.Join(l.dir, meaningVault)))
	return errors.Join(l.search(), l.coldStart())
}

// vector returns the vector of message i, counted from 0. Past the real ones, it
// mixes two of them.
func (l *library) vector(i int) []float32 {
	v := l.vectors[i%len(l.vectors)]
	if i >= len(l.vectors) {
		v = slices.Clone(v)
		for d, x := range l.vectors[rand.New(rand.NewPCG(1, uint64(i))).IntN(len(l.vectors))] {
			v[d] += x
		}
		vectors.Normalise(v)
	}
	return v
}

// open opens the vault in this process, with the settings that the program gets.
func (l *library) open(ctx context.Context) (*app.App, error) {
	settings := map[string]string{}
	for _, setting := range l.command(meaningVault).Env {
		name, value, _ := strings.Cut(setting, "=")
		settings[name] = value
	}
	c, err := config.Load(nil, func(name string) string { return settings[name] })
	if err != nil {
		return nil, err
	}
	return (&app.Host{Config: c, Log: slog.Default()}).Open(ctx)
}

// build fills the vault from this process, which alone sees the unquantised vectors.
func (l *library) build(ctx context.Context, a *app.App, cache string) error {
	if _, err := a.Enrich(ctx, nil); err != nil { // fetches the models, and gives the vault their space
		return err
	}
	e, err := a.Searcher.Models.Embedder(ctx, true)
	if err != nil {
		return err
	}
	texts := make([]string, len(l.real))
	for i, p := range l.real {
		texts[i] = p.text
	}
	if l.vectors, err = embedAll(ctx, e, texts, cache); err != nil {
		return err
	}
	for done := 0; done < l.messages && err == nil; done += batchSize {
		err = a.Vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
			return l.store(w, done, min(done+batchSize, l.messages))
		})
	}
	queries, embedErr := e.Embed(ctx, l.questions, models.Query, 0)
	if err = errors.Join(err, embedErr); err != nil {
		return err
	}
	return a.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		l.compare(r, queries)
		return nil
	})
}

func (l *library) store(w *vault.Writer, from, to int) error {
	var messages []memory.Message
	var embedded []vault.Embedded
	for i := from; i < to; i++ {
		p := l.real[i%len(l.real)]
		messages = append(messages, memory.Message{
			ID: fmt.Sprint(i), Role: memory.RoleUser, Content: p.text, Conversation: fmt.Sprint(p.file, i/len(l.real)),
			Time: time.Date(2020, 1, 1, 0, i, 0, 0, time.UTC),
		})
		embedded = append(embedded, vault.Embedded{
			Handle:   vault.Handle{Kind: memory.KindMessage, Num: uint32(i + 1)},
			Passages: []vault.Passage{{End: len(p.text), Vector: l.vector(i)}},
		})
	}
	if _, err := w.AddMessages(messages); err != nil {
		return err
	}
	return w.SaveVectors(embedded)
}

// compare sets the quantised scan beside exact cosine over every vector.
func (l *library) compare(r *vault.Reader, queries [][]float32) {
	const top = 10
	exact := make([][]index.Hit, len(queries))
	for i := range l.messages {
		v := l.vector(i)
		for q, query := range queries {
			if similarity := vectors.Dot(v, query); len(exact[q]) < top || similarity > exact[q][top-1].Score {
				best := append(exact[q], index.Hit{Num: uint32(i + 1), Score: similarity}) //nolint:gocritic // stored back below
				slices.SortFunc(best, func(a, b index.Hit) int { return cmp.Compare(b.Score, a.Score) })
				exact[q] = best[:min(top, len(best))]
			}
		}
	}
	for q, query := range queries {
		found := r.Probe(memory.KindMessage, query).Seek(func(index.Item) bool { return true })()
		for _, near := range found[:min(top, len(found))] {
			if slices.ContainsFunc(exact[q], func(hit index.Hit) bool { return hit.Num == near.Num }) {
				l.agreement += 1 / float64(top*len(queries))
			}
		}
	}
}

// coldStart times a new process from its launch to its first answer, with
// search by meaning on and off by turns.
func (l *library) coldStart() error {
	off := l.workspace
	off.settings = nil
	cases := []struct {
		label, mode string
		workspace
	}{{"models off", "", off}, {"no mode named", "", l.workspace}, {"hybrid", "hybrid", l.workspace}}
	seconds := make([][]float64, len(cases))
	for _, question := range l.questions[:min(len(l.questions), startCount/2)] {
		for i, c := range cases {
			began := time.Now()
			s, err := c.start(meaningVault)
			if err != nil {
				return err
			}
			_, err = s.searchIn(c.mode, searchRequest(question, c.mode))
			seconds[i] = append(seconds[i], time.Since(began).Seconds())
			if err := errors.Join(err, s.close()); err != nil {
				return err
			}
		}
	}
	for i, c := range cases {
		fmt.Printf("%-40s %8.1f\n", "first answer p50, "+c.label+", ms", percentile(seconds[i], 50))
	}
	return nil
}

func (l *library) search() (err error) {
	s, err := l.start(meaningVault)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if _, err := s.searchIn("best", searchRequest(l.questions[0], "best")); err != nil { // loads the models
		return err
	}
	for _, mode := range []string{"keyword", "hybrid", "relatedTo", "best"} {
		var seconds []float64
		used := s.processorSeconds()
		for _, question := range l.questions {
			line, ranking := searchRequest(question, mode), mode
			if mode == "relatedTo" {
				line, ranking = request("searchMindscape", map[string]any{mode: question}), "hybrid"
			}
			began := time.Now()
			if _, err := s.searchIn(ranking, line); err != nil {
				return err
			}
			seconds = append(seconds, time.Since(began).Seconds())
		}
		fmt.Printf("%-40s %8.1f %8.1f %8.1f\n", mode+" p50, p95 and mean CPU, ms", percentile(seconds, 50),
			percentile(seconds, 95),
			1000*(s.processorSeconds()-used)/float64(len(seconds)))
	}
	fmt.Printf("%-40s %8.1f %8.1f\n", "resident and its peak, MB", s.megabytes("VmRSS"), s.megabytes("VmHWM"))
	return nil
}

// processorSeconds returns the CPU time that the process has used, which a busy
// machine hardly changes. It is 0 outside Linux.
func (p *process) processorSeconds() (seconds float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid))
	for _, thread := range threads {
		var nanoseconds float64
		stat, _ := os.ReadFile(thread) // a thread that has ended counts for nothing
		_, _ = fmt.Sscan(string(stat), &nanoseconds)
		seconds += nanoseconds / 1e9
	}
	return seconds
}
