package machine

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/transfer/importer"
	"mycelium/internal/transfer/sink"
)

// maxLine admits years of health samples, which travel together.
const maxLine = 256 << 20

// Line is one line of the body of a request to [ImportPath], and has one field set. The first line is the origin
// and the last is the report; those between are the calls that a reader made to its [importer.Sink].
type Line struct {
	Origin   *sink.Origin     `json:"origin,omitempty"`
	Message  *Message         `json:"message,omitempty"`
	Document *Document        `json:"document,omitempty"`
	Entity   *memory.Entity   `json:"entity,omitempty"`
	Export   *health.Export   `json:"healthExport,omitempty"`
	Samples  []health.Sample  `json:"healthSamples,omitempty"`
	Report   *importer.Report `json:"report,omitempty"`
}

// Document is a document as it travels, with its text.
type Document struct {
	memory.Document
	Content    string   `json:"content"`
	OtherPaths []string `json:"otherPaths,omitempty"`
}

// Imported is the result of a request to [ImportPath]. An import that fails midway keeps what it has stored.
type Imported struct {
	Report sink.Report   `json:"report"`
	Counts memory.Counts `json:"counts"`
}

// Recorder is an [importer.Sink] that passes each record on as a [Line].
type Recorder func(Line) error

// Message implements [importer.Sink].
func (r Recorder) Message(m memory.Message) error { return r(Line{Message: new(Pack(m))}) }

// Document implements [importer.Sink].
func (r Recorder) Document(d memory.Document, otherPaths []string) error {
	return r(Line{Document: &Document{d, d.Content, otherPaths}})
}

// Entity implements [importer.Sink].
func (r Recorder) Entity(e memory.Entity) error { return r(Line{Entity: &e}) }

// HealthExport implements [importer.Sink].
func (r Recorder) HealthExport(e health.Export) error { return r(Line{Export: &e}) }

// HealthSamples implements [importer.Sink].
func (r Recorder) HealthSamples(samples []health.Sample) error {
	if len(samples) == 0 {
		return nil
	}
	return r(Line{Samples: samples})
}

func (s Server) storeImport(ctx context.Context, body io.Reader) (any, error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLine)
	next := func() (line Line, err error) {
		if !lines.Scan() {
			return line, malformed(lines.Err())
		} else if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
			return line, malformed(cmp.Or(lines.Err(), err))
		}
		return line, nil
	}
	first, err := next()
	if err != nil {
		return nil, err
	}
	if first.Origin == nil || first.Origin.Via != memory.ViaCommand && first.Origin.Via != memory.ViaWatch {
		return nil, malformed(nil)
	}
	grant := memory.ViewerOf(ctx).Grant
	report, err := sink.Receive(ctx, s.Vault, *first.Origin, tool.Caller(ctx),
		func(into importer.Sink) (importer.Report, error) {
			for {
				line, err := next()
				if err == nil && line.Report != nil {
					return *line.Report, nil
				} else if err == nil {
					err = line.replay(into, grant)
				}
				if err != nil {
					return importer.Report{}, err
				}
			}
		})
	return Imported{report, report.Counts}, err
}

// replay makes the reader's call, after the checks that a sink relies on its reader for.
func (l Line) replay(into importer.Sink, grant memory.Grant) error {
	switch {
	case l.Message != nil:
		m, err := l.Message.unpack()
		if err != nil {
			return err
		}
		return into.Message(m)
	case l.Document != nil:
		return l.Document.replay(into, grant)
	case l.Entity != nil:
		if !grant.Reaches(memory.Place{Kind: memory.KindEntity}) {
			return notGranted("entities")
		}
		return into.Entity(*l.Entity)
	case !grant.Reaches(memory.Place{Kind: memory.KindHealth}):
		return notGranted("health data")
	case l.Export != nil:
		if err := checkExport(*l.Export); err != nil {
			return err
		}
		return into.HealthExport(*l.Export)
	case len(l.Samples) > 0:
		if err := checkSamples(l.Samples); err != nil {
			return err
		}
		return into.HealthSamples(l.Samples)
	}
	return malformed(nil)
}

func (d *Document) replay(into importer.Sink, grant memory.Grant) error {
	if err := memory.CheckPath("path", d.Path); err != nil {
		return err
	}
	hidden := func(path string) bool { return !grant.Reaches(memory.Place{Kind: memory.KindDocument, Path: path}) }
	if hidden(d.Path) {
		return notGranted("documents in that folder")
	}
	d.Document.Content, d.Publication = d.Content, memory.Publication{}
	return into.Document(d.Document, slices.DeleteFunc(d.OtherPaths, hidden))
}

func notGranted(what string) error {
	return memory.Errorf(memory.Forbidden, "this machine's grant does not cover %s, so the import has stopped", what)
}

func checkExport(e health.Export) error {
	about := e.HealthExport
	about.Arrival = 1 // the vault sets it
	err := about.Check()
	for i := 0; i < len(e.Figures) && err == nil; i++ {
		err = e.Figures[i].Check()
	}
	byDate := func(a, b memory.HealthFigure) int { return cmp.Compare(a.Date, b.Date) }
	if err == nil && (len(e.Figures) == 0 || !slices.IsSortedFunc(e.Figures, byDate)) {
		return malformed(nil)
	}
	return err
}

func checkSamples(samples []health.Sample) error {
	for i := range samples {
		if err := samples[i].Check(); err != nil {
			return err
		} else if samples[i].Deleted || i > 0 && samples[i].Start.Before(samples[i-1].Start) {
			return malformed(nil)
		}
	}
	return nil
}
