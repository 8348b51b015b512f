package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/test/harness"
	"mycelium/test/samples"
)

// ledger is what the vault has acknowledged. A message that is not in it may or
// may not be stored.
type ledger struct {
	sync.Mutex
	stored, forgotten map[string]string // contents, by id
	batches           [][]string        // the contents of each importMessages call that was cut off
}

// arena is a vault whose processes get killed.
type arena struct {
	*harness.Home
	ledger
	random *rand.Rand
	takes  map[string]time.Duration // how long each command took when left alone
	cut    map[string]int           // how often each was killed before its end
}

// Rounds take these turns. All but the last two run beside two writers, which
// capture, import, forget and so merge the index.
var turns = []string{"import", "enrich", "backup", "import", "enrich", "backup", "rotate", "migrate"}

func TestKillsLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	const roundsAVault = 40
	rounds := samples.Size(len(turns), 2*len(turns), 1000)
	for first := 0; first < rounds; first += roundsAVault {
		t.Run(fmt.Sprint("from round ", first), func(t *testing.T) {
			t.Parallel()
			a := &arena{
				Home: harness.NewHome(t, "USER_MASTER_KEY=",
					"MYCELIUM_KEY_SOURCE=file").With(harness.NoiseEmbedder(t)...),
				ledger: ledger{stored: map[string]string{}, forgotten: map[string]string{}},
				random: rand.New(rand.NewPCG(uint64(first), 9)), takes: map[string]time.Duration{},
				cut: map[string]int{},
			}
			began := time.Now()
			a.Must("init")
			for _, turn := range turns {
				a.takes[turn] = 2 * time.Since(began)
			}
			for round := first; round < min(rounds, first+roundsAVault) && !t.Failed(); round++ {
				a.play(round, turns[round%len(turns)])
				a.audit(round)
			}
			t.Logf("%d stored, %d forgotten; commands cut off: %v", len(a.stored), len(a.forgotten), a.cut)
			if len(a.stored) == 0 || len(a.forgotten) == 0 || len(a.cut) == 0 {
				t.Error("too little happened to mean anything")
			}
		})
	}
}

func (a *arena) play(round int, turn string) {
	switch turn {
	case "rotate":
		a.cutOff(turn, a.Command("key", "rotate"))
		return
	case "migrate": // from no format to the first, in two processes at once
		fresh := harness.NewHome(a.T)
		other := fresh.Command("status")
		check(a.T, other.Start())
		a.cutOff(turn, fresh.Command("status"))
		kill(other)
		fresh.Must("call", "captureMessage", `{"content":"first"}`)
		fresh.Must("check")
		return
	}
	var writers []*exec.Cmd
	var writing sync.WaitGroup
	for i := range 2 {
		cmd := a.Command("stdio")
		writers = append(writers, cmd)
		session := harness.Connect(a.T, &mcp.CommandTransport{Command: cmd}).Session
		random := rand.New(rand.NewPCG(uint64(round), uint64(i)))
		writing.Go(func() { a.write(session, random, fmt.Sprintf("r%dw%d-", round, i)) })
	}
	file := filepath.Join(a.Dir, fmt.Sprint(turn, round))
	switch turn {
	case "import":
		a.importFile(file + ".jsonl")
	case "enrich":
		a.cutOff(turn, a.Command("enrich"))
	case "backup":
		done := a.cutOff(turn, a.Command("backup", file))
		defer func() {
			if _, err := os.Stat(file); err == nil || done { // a file under its final name is whole
				a.With("MYCELIUM_DB=" + file).Must("check")
			}
		}()
	}
	for _, writer := range writers {
		_ = writer.Process.Kill() // its session waits for it
		time.Sleep(time.Duration(a.random.IntN(20)) * time.Millisecond)
	}
	writing.Wait()
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

// cutOff kills a command at a random point of its usual length, and reports
// whether it had succeeded by then. One that ends by itself must succeed.
func (a *arena) cutOff(name string, cmd *exec.Cmd) (done bool) {
	var output bytes.Buffer
	cmd.Stderr = &output
	usual := min(a.takes[name], time.Second)
	began := time.Now()
	check(a.T, cmd.Start())
	timer := time.AfterFunc(time.Duration(a.random.Int64N(int64(usual)*5/4)), func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if timer.Stop() || err == nil {
		// A map is rightly given up while the writers keep forgetting.
		if a.takes[name] = time.Since(began); err != nil &&
			!strings.Contains(output.String(), "every attempt to map them") {
			a.T.Errorf("%s: %v\n%s", name, err, &output)
		}
		return err == nil
	}
	a.cut[name]++
	a.takes[name] = usual * 3 / 2 // so that later stages get their turn
	return false
}

func (a *arena) importFile(path string) {
	var lines []byte
	contents := map[string]string{}
	for i := range 300 {
		content := prose(a.random, 20)
		contents[fmt.Sprint(path, i)] = content
		lines = fmt.Appendf(lines, `{"role":"user","timestamp":"2024-03-01T10:00:00Z","content":%q}`+"\n", content)
	}
	check(a.T, os.WriteFile(path, lines, 0o600))
	if a.cutOff("import", a.Command("import", path)) {
		a.Lock()
		defer a.Unlock()
		for id, content := range contents {
			a.stored[id] = content
		}
	}
}

// write keeps writing until its server is killed.
func (a *arena) write(session *mcp.ClientSession, random *rand.Rand, prefix string) {
	call := func(tool string, arguments args) bool {
		result, err := session.CallTool(a.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err == nil && result.IsError {
			a.T.Errorf("%s: %s", tool, result.Content[0].(*mcp.TextContent).Text)
		}
		return err == nil && !result.IsError
	}
	locked := func(change func()) {
		a.Lock()
		defer a.Unlock()
		change()
	}
	for n := 0; ; n++ {
		id, content := fmt.Sprint(prefix, n), prose(random, 30)
		message := args{"id": id, "content": content, "conversationId": prefix}
		if !call("captureMessage", message) {
			return
		}
		if n%2 == 1 {
			locked(func() { a.stored[id] = content })
			continue
		}
		if !call("forget", args{"type": "message", "id": id}) {
			return
		}
		locked(func() { a.forgotten[id] = content })
		batch, contents := []args{message}, []string{} // the forgotten one must stay out
		for i := range 1 + random.IntN(40) {
			contents = append(contents, prose(random, 30))
			batch = append(batch, args{"id": fmt.Sprint(id, "-", i), "content": contents[i]})
		}
		if !call("importMessages", args{"messages": batch}) {
			locked(func() { a.batches = append(a.batches, contents) })
			return
		}
		locked(func() {
			for i, content := range contents {
				a.stored[fmt.Sprint(id, "-", i)] = content
			}
		})
	}
}

// audit holds the vault to the ledger.
func (a *arena) audit(round int) {
	a.Must("check")
	dir := filepath.Join(a.Dir, "export")
	a.Must("export", dir)
	lines, err := os.ReadFile(filepath.Join(dir, "messages.jsonl"))
	check(a.T, err)
	check(a.T, os.RemoveAll(dir))
	held := map[string]bool{}
	for line := range strings.Lines(string(lines)) {
		var m struct{ Content string }
		check(a.T, json.Unmarshal([]byte(line), &m))
		held[m.Content] = true
	}
	for id, content := range a.stored {
		if !held[content] {
			a.T.Fatalf("round %d: %s was acknowledged, and is lost", round, id)
		}
	}
	for id, content := range a.forgotten {
		if held[content] {
			a.T.Fatalf("round %d: %s was forgotten, and is back", round, id)
		}
	}
	for _, batch := range a.batches {
		for _, content := range batch {
			if held[content] != held[batch[0]] {
				a.T.Fatalf("round %d: part of a call took effect", round)
			}
		}
	}
}
