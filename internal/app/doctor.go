package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"mycelium/internal/admin/connect"
	"mycelium/internal/config"
	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// Level is how much a finding matters.
type Level int

// The levels.
const (
	Fine Level = iota
	Notice
	Problem
)

// Finding is one result of [Host.Examine].
type Finding struct {
	Level  Level
	Text   string
	Remedy string
}

// Examine looks for the usual causes of a client that has no data. It makes no
// vault and no key.
func (h *Host) Examine(ctx context.Context) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, examine := range []func(context.Context) []Finding{
			h.examineVault, h.examineUsualFolder, h.examineClients, h.examineAutostart, h.examinePorts,
		} {
			for _, finding := range examine(ctx) {
				if !yield(finding) {
					return
				}
			}
		}
	}
}

func failed(what string, err error) []Finding {
	return []Finding{{Problem, what, strings.TrimSuffix(err.Error(), ".") + "."}}
}

// writePatience is longer than any one batch of an import holds the vault.
const writePatience = 4 * time.Second

func (h *Host) examineVault(ctx context.Context) []Finding {
	if h.Login().Exists() {
		return h.examineLogin(ctx)
	}
	c := h.Config
	switch exists, err := h.HasVault(); {
	case err != nil:
		return failed("The vault cannot be opened.", err)
	case !exists:
		return []Finding{{Problem, "There is no vault at " + c.DB + ".",
			"Run `mycelium init`, or set " + config.DataDir + " to the folder that holds yours."}}
	}
	key, err := h.Key(ctx)
	if err != nil {
		return failed("The key to "+c.DB+" is not at hand.", err)
	}
	a, err := h.openWith(ctx, key)
	if err != nil {
		return failed("The vault cannot be opened.", err)
	}
	findings := []Finding{{Fine, "The key is in " + key.Where + ".", ""}}
	err = a.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		messages, others := r.Count(memory.KindMessage), r.Count(memory.KindDocument)+r.Count(memory.KindFact)
		content := Finding{Fine, fmt.Sprintf("The vault at %s opens. Messages: %d. Documents and facts: %d.", c.DB,
			messages, others), ""}
		if messages+others == 0 {
			content = Finding{Notice,
				"The vault at " + c.DB + " is empty.", "Bring in your history with `mycelium import`."}
		}
		findings = append(append(findings, content), a.examineMeaning(ctx, r)...)
		return nil
	})
	if held := a.Vault.TryWrite(ctx, writePatience); held != nil {
		findings = append(findings, failed("Nothing can be written to the vault.", held)...)
	}
	if err = errors.Join(err, a.Close()); err != nil {
		return append(findings, failed("The vault cannot be read.", err)...)
	}
	return findings
}

// examineUsualFolder looks for a second vault, where a program without this
// shell's settings would go.
func (h *Host) examineUsualFolder(context.Context) []Finding {
	usual, err := ConfigOf(connect.Entry{})
	if err != nil || fsutil.Within(usual.DB, h.Config.DB) {
		return nil
	}
	if state, _ := sealedfs.Probe(usual.DB); state != sealedfs.Sealed { // no program can use one that is unreadable
		return nil
	}
	return []Finding{{Notice,
		"There is another vault at " + usual.DB + ", which programs started without this shell's settings use.",
		"To have one vault, put " + config.DataDir + " in " + usual.File + "."}}
}

func (h *Host) examineClients(ctx context.Context) (findings []Finding) {
	for _, client := range h.Clients() {
		if entry, err := client.Entry(); err != nil {
			findings = append(findings, failed("The config of "+client.Title+" cannot be read.", err)...)
		} else if entry != nil {
			finding := h.ExamineEntry(ctx, client, *entry)
			finding.Remedy = cmp.Or(finding.Remedy, client.Note)
			if findings = append(findings, finding); client.HasHook() {
				findings = append(findings, examineHook(client, *entry))
			}
		}
	}
	if findings == nil {
		return []Finding{{Notice,
			"No client on this machine is set up to start Mycelium.", "Run `mycelium connect --all`."}}
	}
	return findings
}

func examineHook(client connect.Client, entry connect.Entry) Finding {
	if !client.HookMatches(entry) {
		return Finding{Notice, "The hook of " + client.Title + " is out of date, or differs from its MCP entry.",
			"Run `mycelium connect " + client.Name + " --hook`."}
	}
	return Finding{Fine, "The hook of " + client.Title + " is in place.", client.HookNote}
}
