package service

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

const (
	// batchTurns is the most turns that a model is handed at once.
	batchTurns = 60
	// backlogCounted is how far the turns that wait are counted.
	backlogCounted = 1000
)

// CatchUpArgs are the arguments of [Service.FinishBatch].
type CatchUpArgs struct {
	Reviewed string `arg:"reviewed" limit:"name" doc:"The code of the batch that you have just finished. Leave it out to start."`
	AskArg
}

// Backlog is the owner's turns that no assistant has looked through for facts.
type Backlog struct {
	// Turns holds the next of them, latest first.
	Turns memory.Listing
	// Waiting counts them all. If Uncounted is set, there are more.
	Waiting   int
	Uncounted bool
	// Known lists the facts so far, so that their keys are used again.
	Known memory.Listing
	// Code returns what names the first n turns to [Service.FinishBatch].
	Code func(n int) string
}

var errKeepsNoFacts = memory.Errorf(memory.Forbidden,
	"this client may not store facts, so it cannot catch up; use another, or allow it with `mycelium clients set`")

// NextBatch returns the turns that wait. Reading them marks none, so a run that is cut short loses nothing.
func NextBatch(r *vault.Reader, args AskArg) (Backlog, error) {
	if !r.MayKeepFacts() {
		return Backlog{}, errKeepsNoFacts
	}
	r = r.Asking(args.IncludeSensitive)
	turns := r.Unreviewed(backlogCounted + 1)
	return Backlog{
		Turns:   r.Listing(turns[:min(len(turns), batchTurns)]),
		Waiting: min(len(turns), backlogCounted), Uncounted: len(turns) > backlogCounted,
		Known: r.Listing(r.Facts()),
		Code: func(n int) string {
			_, code := batchAcross(r, turns[0].Num, turns[n-1].Num)
			return code
		},
	}, nil
}

const batchCode = "%d-%d-%08x"

// batchAcross returns the turns of a batch, and its code. The code holds a checksum of them,
// so that it cannot pass for a turn that has arrived since, or that its reader was not shown.
func batchAcross(r *vault.Reader, newest, oldest uint32) (turns []vault.Handle, code string) {
	turns = slices.Collect(r.OwnTurnsAcross(newest, oldest))
	var sum uint32
	for _, h := range turns {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(r.Ref(h).String()))
	}
	return turns, fmt.Sprintf(batchCode, newest, oldest, sum)
}

// FinishBatch records that the batch named by args.Reviewed, if any, has been looked through.
func (s *Service) FinishBatch(ctx context.Context, args CatchUpArgs) error {
	given := strings.TrimSpace(args.Reviewed)
	if given == "" {
		return nil
	}
	return s.Vault.Write(ctx, memory.ViewerOf(ctx), func(w *vault.Writer) error {
		if !w.MayKeepFacts() {
			return errKeepsNoFacts
		}
		var newest, oldest, sum uint32
		_, err := fmt.Sscanf(given, batchCode, &newest, &oldest, &sum)
		turns, code := batchAcross(w.Asking(args.IncludeSensitive), newest, oldest)
		if err != nil || code != given || len(turns) == 0 {
			return memory.Errorf(memory.Invalid,
				"reviewed is not the code of a batch, or its turns have changed since, "+
					"so nothing was marked; copy the call that the batch ends with, or call catchUp with no code to "+
					"get it anew")
		}
		w.MarkReviewed(turns)
		return nil
	})
}
