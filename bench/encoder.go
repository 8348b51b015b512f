package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/encoder"
	"mycelium/internal/encoder/hub"
	"mycelium/internal/encoder/tokenizer"
)

func init() { benchmarks["encoder"] = encoderSpeed }

//go:embed encoder.py
var onnxScript string

// cpuTime is nil where the system cannot tell a process's processor time.
var cpuTime func() time.Duration

const (
	onnxModel   = "sentence-transformers/all-MiniLM-L6-v2" // what encoder.py runs
	runsPerTurn = 4                                        // the first warms the caches

	// Each of these words is one token.
	plainWords = "we took the early train to the coast and walked along the harbour until the rain came then " +
		"found a small " +
		"bakery where my sister told me about her new job and the house she hopes to buy next spring "
)

// encoderRace runs the encoder, in this process, and ONNX Runtime by turns,
// and keeps the best time of each.
type encoderRace struct {
	onnx            *process
	tokenizer       *tokenizer.Tokenizer
	rows            [][]string
	rounds, threads int
	cpu             bool
	version         string
}

func encoderSpeed(flags *flag.FlagSet) func(workspace) error {
	var r encoderRace
	flags.IntVar(&r.rounds, "rounds", 10, "how many turns each side takes")
	flags.IntVar(&r.threads, "threads", 1, "threads for each side")
	flags.BoolVar(&r.cpu, "cpu", false, "count processor time, which suits one thread on a busy machine")
	python := flags.String("python", "python3", "a Python with onnxruntime, onnx, sympy and huggingface_hub")
	models := flags.String("models", cmp.Or(os.Getenv("MYCELIUM_MODEL_DIR"), ".cache/models"),
		"the folder that holds downloaded models")
	history := corpusFlag(flags)
	return func(w workspace) error {
		c, err := history()
		switch {
		case err != nil:
			return err
		case min(r.rounds, r.threads) < 1:
			return errors.New("-rounds and -threads must be at least 1")
		case r.cpu && cpuTime == nil:
			return errors.New("-cpu is not available on this system")
		}
		r.rows = encoderRows(c)
		folder, err := hub.Fetch(context.Background(), *models, onnxModel, nil)
		if err != nil {
			return err
		}
		vocabulary, err := os.ReadFile(filepath.Join(folder, hub.TokenizerFile))
		if err != nil {
			return err
		}
		if r.tokenizer, err = tokenizer.Parse(vocabulary); err != nil {
			return err
		}
		if r.onnx, err = startProcess(exec.Command(*python, "-c", onnxScript, w.dir,
			strconv.Itoa(r.threads))); err != nil {
			return err
		}
		fmt.Printf("%-12s %6s %9s %18s %18s\n", "best ms", "tokens", "Mycelium", "published graph", "tuned graph")
		err = r.precision(folder, encoder.Float32, "fp32")
		if err == nil {
			err = r.precision(folder, encoder.Int8, "int8")
			fmt.Printf("\n%s, %d threads, beside ONNX Runtime %s; above 1x, Mycelium is faster\n", onnxModel,
				r.threads, r.version)
		}
		return errors.Join(err, r.onnx.close())
	}
}

func (r *encoderRace) precision(folder string, precision encoder.Precision, name string) (err error) {
	m, err := encoder.Load(folder, encoder.Options{Precision: precision, Threads: r.threads})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	for _, texts := range r.rows {
		var tokens int
		var total [3]float64
		for _, text := range texts {
			ids := r.tokenizer.Encode(text, m.MaxTokens()).IDs
			best, err := r.bestTimes(m, name, text, ids)
			if err != nil {
				return err
			}
			for i, seconds := range best {
				total[i] += 1000 * seconds / float64(len(texts))
			}
			tokens += len(ids)
		}
		fmt.Printf("%-12s %6d %9.2f %11.2f %5.2fx %11.2f %5.2fx\n",
			m.Engine(), tokens/len(texts), total[0], total[1], total[1]/total[0], total[2], total[2]/total[0])
	}
	return nil
}

// bestTimes returns the seconds that a text takes the encoder, the published graph and the tuned graph.
func (r *encoderRace) bestTimes(m *encoder.Model, precision, text string, ids []int32) ([3]float64, error) {
	best := [3]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	for range r.rounds {
		seconds, vector, err := r.ourTurn(m, text)
		if err != nil {
			return best, err
		}
		best[0] = min(best[0], seconds)
		for i, graph := range []string{"published ", "tuned "} {
			if seconds, err = r.theirTurn(graph+precision, ids, vector); err != nil {
				return best, err
			}
			best[i+1] = min(best[i+1], seconds)
		}
	}
	return best, nil
}

// encoderRows returns the texts that each row of the table averages over. Of real chats, those are
// the first passages of the person's turns, and of the answers. Otherwise they are three lengths.
func encoderRows(c *corpus) (rows [][]string) {
	if c.real == nil {
		for _, tokens := range []int{16, 64, 256} {
			rows = append(rows, []string{strings.Join(strings.Fields(strings.Repeat(plainWords, 10))[:tokens-2], " ")})
		}
		return rows
	}
	const passages, passageBytes = 20, 480
	for _, role := range []string{"user", "assistant"} {
		var texts []string
		for _, m := range c.real.messages {
			if m.Role == role {
				texts = append(texts, strings.ToValidUTF8(m.Content[:min(len(m.Content), passageBytes)], ""))
			}
		}
		if texts != nil {
			rows = append(rows, someOf(texts, passages, 1))
		}
	}
	return rows
}

// settle lets the threads of the last turn stop spinning.
func (r *encoderRace) settle() {
	if r.threads > 1 {
		time.Sleep(100 * time.Millisecond)
	}
}

func (r *encoderRace) ourTurn(m *encoder.Model, text string) (seconds float64, vector []float32, err error) {
	r.settle()
	start := time.Now()
	clock := func() time.Duration { return time.Since(start) }
	if seconds = math.Inf(1); r.cpu {
		clock = cpuTime
	}
	for range runsPerTurn {
		began := clock()
		vectors, err := m.Embed(context.Background(), []string{text}, encoder.Document)
		if err != nil {
			return 0, nil, err
		}
		seconds, vector = min(seconds, (clock()-began).Seconds()), vectors[0]
	}
	return seconds, vector, nil
}

// theirTurn fails unless both sides did the same work.
func (r *encoderRace) theirTurn(graph string, ids []int32, ours []float32) (float64, error) {
	r.settle()
	var answer struct {
		Seconds float64
		Vector  []float32
		Version string
	}
	if err := r.onnx.exchange(jsonLine(map[string]any{"graph": graph, "ids": ids, "runs": runsPerTurn, "cpu": r.cpu}),
		&answer); err != nil {
		return 0, err
	}
	var cosine float32
	for i, x := range answer.Vector {
		cosine += x * ours[i]
	}
	if r.version = answer.Version; !(cosine > 0.95) {
		return 0, fmt.Errorf("the vector from the %s graph has a cosine of only %.4f with ours", graph, cosine)
	}
	return answer.Seconds, nil
}
