package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
)

func init() { benchmarks["peer-recall"] = peerRecall }

// peerRecall scores each mode of each peer as recall scores Mycelium's.
func peerRecall(flags *flag.FlagSet) func(workspace) error {
	installed := flags.String("peers", ".cache/peers", "the folder that bench/install-peers filled")
	only := flags.String("only", "", "score only the peers whose name starts with this")
	return func(w workspace) error {
		chats, err := readChats(flags.Arg(0))
		if err != nil {
			return err
		}
		for _, p := range peers {
			if !strings.HasPrefix(p.name, *only) {
				continue
			}
			scores := make([]score, len(p.modes))
			for _, chat := range chats {
				store, err := w.newPeerStore(p, *installed)
				if err == nil {
					err = serving(store.start, func(s server) error { return store.score(s, chat, scores) })
				}
				if err != nil {
					return fmt.Errorf("%s: %w", p.name, err)
				}
			}
			fmt.Printf("%s: questions, hit@10, all@10\n", p.name)
			for i, mode := range p.modes {
				scores[i].print(mode.name)
			}
		}
		return nil
	}
}

// score stores a chat, and adds its questions to the score of each mode.
func (s *peerStore) score(to server, chat labelledChat, scores []score) error {
	for batch := range slices.Chunk(chat.turns, s.batch) {
		if _, err := s.add(to, batch); err != nil {
			return err
		}
	}
	for _, q := range chat.Questions {
		for i, mode := range s.modes {
			reply, err := to.call(mode.search(q.Question))
			if err != nil {
				return err
			}
			scores[i].add(q.Evidence, s.hitsIn(reply))
		}
	}
	return nil
}
