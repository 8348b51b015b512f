package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func init() { benchmarks["import"] = importBenchmark }

// importBenchmark imports generated exports at a quarter of their size and at
// full size, while another process searches and writes.
func importBenchmark(flags *flag.FlagSet) func(workspace) error {
	chatGPT := flags.Int("chatgpt", 1000, "megabytes of ChatGPT export; 0 leaves it out")
	apple := flags.Int("apple", 2000, "megabytes of Apple Health export; 0 leaves it out")
	mbox := flags.Int("mbox", 2000, "megabytes of mailbox; 0 leaves it out")
	return func(w workspace) error {
		var results report
		for _, export := range []struct {
			name      string
			megabytes int
			generate  func(*exportWriter) (want string)
		}{
			{"ChatGPT", *chatGPT, generateChatGPT}, {"Apple Health", *apple, generateAppleHealth},
			{"Mailbox", *mbox, generateMailbox},
		} {
			for _, megabytes := range []int{export.megabytes / 4, export.megabytes} {
				if megabytes == 0 {
					continue
				}
				name := fmt.Sprintf("%s, %d MB", export.name, megabytes)
				if err := w.measureImport(&results, name, megabytes, export.generate); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
		}
		results.print()
		return nil
	}
}

func (w workspace) measureImport(
	results *report, name string, megabytes int, generate func(*exportWriter) string,
) (err error) {
	vault := "imported " + name // a vault that was deleted is not made again in the same place
	path := filepath.Join(w.dir, "export")
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.Remove(path), os.RemoveAll(filepath.Join(w.dir, vault))) }()
	export := exportWriter{w: bufio.NewWriter(file), left: megabytes * 1e6}
	want := generate(&export)
	if err := errors.Join(export.w.Flush(), file.Close()); err != nil {
		return err
	}
	return serving(func() (server, error) { return w.start(vault) }, func(other server) error {
		began := time.Now()
		importer, err := startProcess(w.command(vault, "import", path))
		if err != nil {
			return err
		}
		var printed []byte
		var seconds, peak float64
		ended := make(chan struct{})
		go func() {
			printed, _ = io.ReadAll(importer.out) // a failure shows as a wrong report
			seconds = time.Since(began).Seconds()
			close(ended)
		}()
		watched := make(chan struct{})
		go func() {
			defer close(watched)
			for pause(ended, 20*time.Millisecond) {
				peak = max(peak, importer.megabytes("VmHWM"))
			}
		}()
		var searches, writes []float64
		for going := true; going && err == nil; going = pause(ended, 200*time.Millisecond) {
			_, write, writeErr := other.timed(request("captureMessage",
				map[string]any{"content": "written during the import"}))
			_, search, searchErr := other.timed(searchRequest("during the import", "keyword"))
			writes, searches, err = append(writes, write), append(searches, search), errors.Join(writeErr, searchErr)
		}
		<-watched
		if err = errors.Join(err, importer.close()); err != nil {
			return err
		}
		if !strings.Contains(string(printed), want) {
			return fmt.Errorf("the report lacks %q:\n%s", want, printed)
		}
		cpu := importer.cmd.ProcessState.UserTime() + importer.cmd.ProcessState.SystemTime()
		results.add("seconds", name, seconds)
		results.add("seconds a GB", name, seconds*1000/float64(megabytes))
		results.add("CPU seconds a GB", name, cpu.Seconds()*1000/float64(megabytes))
		results.add("resident peak, MB", name, peak)
		results.add("another process's search p50, ms", name, percentile(searches, 50))
		results.add("another process's write p50, ms", name, percentile(writes, 50))
		results.add("another process's write p99, ms", name, percentile(writes, 99))
		return nil
	})
}

// pause waits, and reports whether the work is still going.
func pause(ended <-chan struct{}, d time.Duration) bool {
	select {
	case <-ended:
		return false
	case <-time.After(d):
		return true
	}
}

// exportWriter counts down the bytes of a generated file.
type exportWriter struct {
	w    *bufio.Writer
	left int
}

func (e *exportWriter) printf(format string, args ...any) {
	n, _ := fmt.Fprintf(e.w, format, args...) // Flush reports a failure
	e.left -= n
}

// generateChatGPT writes short messages and no tool output, so it holds several
// times as many messages as a real export of its size.
func generateChatGPT(e *exportWriter) string {
	c, count := newCorpus(), 0
	for separator := "["; e.left > 0; separator = "," {
		m, parent := c.next(), "root"
		e.printf(`%s{"id":%q,"title":%q,"create_time":%d,"mapping":{"root":{"id":"root","message":null,"parent":null}`,
			separator, m.Conversation, c.subject[0], c.clock.Unix())
		for ; ; m = c.next() {
			e.printf(`,%[1]q:{"id":%[1]q,"parent":%[2]q,"children":[],"message":{"id":%[1]q,"author":{"role":%[3]q,"name":null,"metadata":{}},"create_time":%[4]d.25,"update_time":null,`+
				`"content":{"content_type":"text","parts":[%[5]q]},"status":"finished_successfully","end_turn":true,"weight":1.0,"metadata":{"model_slug":"gpt-4o"},"recipient":"all"}}`,
				m.ID, parent, m.Role, c.clock.Unix(), m.Content)
			if parent, count = m.ID, count+1; c.turnsLeft == 0 {
				break
			}
		}
		e.printf(`},"current_node":%q}`, parent)
	}
	e.printf("]")
	return fmt.Sprintf("Messages: %d new", count)
}

// generateAppleHealth writes ten years of steps and energy from two devices.
// Every record must be held until the end, which is the worst case for memory.
func generateAppleHealth(e *exportWriter) string {
	const (
		days   = 3650
		layout = "2006-01-02 15:04:05 -0700"
		record = ` <Record type="HKQuantityTypeIdentifier%s" sourceName="%s" sourceVersion="18.1" unit="%s" creationDate="%[5]s" startDate="%[4]s" endDate="%[5]s" value="%[6]d"/>` + "\n"
		size   = 240 // about that of a record
	)
	each := e.left/size/4 + days
	step := days * 24 * time.Hour / time.Duration(each)
	e.printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<HealthData locale=\"en_US\">\n")
	for _, kind := range [][2]string{{"StepCount", "count"}, {"ActiveEnergyBurned", "kcal"}} {
		for _, source := range []string{"iPhone", "Apple Watch"} {
			at := time.Date(2015, 1, 1, 0, 0, 0, 0, time.FixedZone("", -5*3600))
			for i := range each {
				e.printf(record, kind[0], source, kind[1], at.Format(layout), at.Add(step/2).Format(layout), 1+i%90)
				at = at.Add(step)
			}
		}
	}
	e.printf("</HealthData>\n")
	return fmt.Sprintf("Health days: %d new, 0 duplicates, 0 skipped", days)
}
