package cli

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// status is what `status --json` prints.
type status struct {
	Version       string         `json:"version"`
	Vault         string         `json:"vault"`
	Format        int            `json:"format"`
	Bytes         int64          `json:"bytes"`
	FreeBytes     int64          `json:"freeBytes"`
	Key           string         `json:"key"` // where it is kept
	Zone          string         `json:"zone"`
	Messages      int            `json:"messages"`
	Sources       map[string]int `json:"sources"`
	OldestMessage time.Time      `json:"oldestMessage,omitzero"`
	NewestMessage time.Time      `json:"newestMessage,omitzero"`
	Conversations int            `json:"conversations"`
	Documents     int            `json:"documents"`
	Facts         int            `json:"facts"`
	Entities      int            `json:"entities"`
	Tasks         int            `json:"tasks"`
	MindFiles     int            `json:"mindFiles"`
	Attachments   int            `json:"attachments"`
	HealthDays    int            `json:"healthDays"`
	meaningStatus
	mindscapeStatus
	backupStatus
}

// statusLine prints one labelled line of the status.
type statusLine func(label string, value any)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show where the vault is and what it holds",
		Args:  cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			if host.Login().Exists() {
				return printLoginStatus(ctx, host, asJSON)
			}
			return onVault(ctx, host, func(a *app.App) error {
				s, err := statusOf(ctx, a)
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(s)
				}
				return printText(s.describe(a.Config.Zone))
			})
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print the status as JSON")
	return cmd
}

func statusOf(ctx context.Context, a *app.App) (*status, error) {
	s := &status{
		Version: app.Version, Vault: a.Config.DB, Format: vault.Format, Key: a.KeyPlace, Zone: a.Config.Zone.String(),
	}
	s.Bytes = vaultSize(a.Config.DB)
	return s, a.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		oldest, newest := r.MessageSpan()
		s.FreeBytes = r.FreeBytes()
		s.OldestMessage, s.NewestMessage = oldest.UTC().Truncate(time.Second), newest.UTC().Truncate(time.Second)
		s.Messages, s.Sources = r.Count(memory.KindMessage), r.SourceCounts()
		s.Conversations = r.Count(memory.KindConversation)
		s.Documents, s.Facts, s.Entities = r.Count(memory.KindDocument), r.Count(memory.KindFact),
			r.Count(memory.KindEntity)
		s.Tasks, s.MindFiles, s.Attachments = r.Count(memory.KindTask), len(r.MindFiles()),
			r.Count(memory.KindAttachment)
		_, _, s.HealthDays = r.HealthSpan()
		s.meaningStatus.read(a, r)
		s.mindscapeStatus.read(a, r)
		s.backupStatus.read(a, r)
		return nil
	})
}

func (s *status) describe(zone *time.Location) string {
	var b strings.Builder
	line := func(label string, value any) { fmt.Fprintf(&b, "%-12s %v\n", label, value) }
	line("Vault:", fmt.Sprintf("%s (%s, format %d)", s.Vault, humanize.Bytes(uint64(s.Bytes)), s.Format))
	if s.FreeBytes > max(1<<20, s.Bytes/10) {
		line("", humanize.Bytes(uint64(s.FreeBytes))+" of it is free; `mycelium compact` gives that back")
	}
	line("Key:", "in "+s.Key)
	line("Time zone:", s.Zone)
	messages := fmt.Sprint(s.Messages)
	if s.Messages > 0 {
		messages += ", from " + s.OldestMessage.In(zone).Format(time.DateOnly) + " to " +
			s.NewestMessage.In(zone).Format(time.DateOnly)
	}
	line("Messages:", messages)
	for _, source := range slices.Sorted(maps.Keys(s.Sources)) {
		line("", fmt.Sprint(s.Sources[source], " from ", source))
	}
	line("Chats:", s.Conversations)
	line("Documents:", s.Documents)
	line("Facts:", s.Facts)
	line("Entities:", s.Entities)
	line("Tasks:", s.Tasks)
	line("Mind files:", s.MindFiles)
	line("Attachments:", s.Attachments)
	line("Health days:", s.HealthDays)
	s.meaningStatus.describe(line, zone)
	s.mindscapeStatus.describe(line, zone)
	s.backupStatus.describe(line, zone)
	return b.String()
}

func versionLine() string {
	return fmt.Sprintf("mycelium %s (vault format %d, %s, %s/%s)\n", app.Version, vault.Format, runtime.Version(),
		runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return printText(versionLine()) },
	}
}
