package portability_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/admin/storage"
	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
	"mycelium/test/samples"
)

const dieAtVariable = "PORTABILITY_DIE_AT"

// dieAt rotates the key, or restores a backup, and kills this process as the
// stage of that name begins.
func dieAt(stage string, arguments []string) {
	cfg, err := config.Load(nil, os.Getenv)
	if err != nil {
		panic(err)
	}
	host := storage.Manager{Config: cfg, Log: slog.Default()}
	progress := func(now string, _, _ int) {
		if now == stage {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			time.Sleep(time.Minute)
		}
	}
	if arguments[0] == "restore" {
		_, err = host.Restore(context.Background(), arguments[1], false, nil, progress)
	} else {
		_, err = host.Rotate(context.Background(), func(string) (keys.Key, bool, error) {
			key, err := keys.Parse(otherKey)
			return key, false, err
		}, progress)
	}
	fmt.Println("survived:", err)
	os.Exit(0)
}

func killedAt(h *harness.Home, stage string, arguments ...string) {
	h.T.Helper()
	if r := h.With(dieAtVariable+"="+stage).Run("", arguments...); r.Status == 0 || r.Stderr != "" {
		h.T.Fatalf("not killed at %q: %+v", stage, r)
	}
}

// inUse gives a home content and a client's token, and returns a check that both
// are there under whichever key it then has, with nothing left over.
func inUse(h *harness.Home) (intact func(h *harness.Home, after string) (key string)) {
	stock(h, "quince")
	h.Must("token", "create", "cron-job")
	want := contentsOf(h, harness.Key)
	return func(h *harness.Home, after string) string {
		h.T.Helper()
		has(h.T, h.Must("clients", "list"), "cron-job")
		key := strings.TrimSpace(h.Must("key", "show"))
		want.areIn(h, key, after)
		lacks(h.T, fmt.Sprint(slices.Collect(maps.Keys(tree(h.T, h.Data)))), "-next", "-new-key", ".partial")
		return key
	}
}

func TestRotationKeepsTokensLinksAndTheLog(t *testing.T) {
	t.Parallel()
	h := keyInFile(t)
	stock(h, "quince")
	token := strings.TrimSpace(h.Must("token", "create", "cron-job"))
	var link string
	inVault(h, harness.Key, func(v *vault.Vault) {
		check(t, v.Write(t.Context(), memory.Owner, func(w *vault.Writer) error {
			document, _ := w.Lookup(memory.KindDocument, "notes/jam")
			h.Must("call", "listTasks") // beside a writer, its log entry goes to a side file
			link = w.AddShareLink(document, time.Time{}).Token
			return w.Publish(document, "link", "jam")
		}))
	})
	if spilled, _ := filepath.Glob(database(h) + "-calls-*"); len(spilled) != 1 {
		t.Fatalf("want one side file, got %v", spilled)
	}
	h.Must("backup", "before.backup")

	said := h.Must("key", "rotate")
	key := strings.TrimSpace(h.Must("key", "show"))
	lacks(t, said, key, harness.Key)
	has(t, said, "Older backups")
	old := h.Must("key", "show", "--replaced", regexp.MustCompile(`--replaced ([\w-]+)`).FindStringSubmatch(said)[1])
	if key == harness.Key || strings.TrimSpace(old) != harness.Key {
		t.Error("the key is unchanged, or the old one was not kept")
	}
	fails(t, h.With("MYCELIUM_KEY_SOURCE=env", "USER_MASTER_KEY="+harness.Key).Run("", "status"), "wrong key")
	fails(t, h.Run("", "restore", "before.backup"), "in use when the backup was taken")
	succeeds(t, h.Run(old, "restore", "before.backup"))
	has(t, h.Must("audit"), "listTasks")

	daemon := h.With("MYCELIUM_AUTH_SECRET=0123456789abcdefghijklmnopqrstuvwxyz",
		"MYCELIUM_USER_PASSWORD=a fictional password").Start("serve", "--http", "--public")
	for url, body := range map[string]string{
		daemon.URL("Public pages") + "/s/jam?t=" + link: "",
		daemon.URL(app.RemoteName) + "/mcp":             `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
	} {
		method := map[bool]string{true: "GET", false: "POST"}[body == ""]
		request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
		check(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"},
			"Accept": {"application/json, text/html"}}
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		if check(t, response.Body.Close()); response.StatusCode != http.StatusOK {
			t.Errorf("%s answers %s after a rotation", url, response.Status)
		}
	}
}

func TestRotationOfAKeyInTheEnvironment(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	intact := inUse(h)
	for stdin, want := range map[string]string{"": "no key was given", "abc": "3 digits",
		harness.Key: "is the current one"} {
		fails(t, h.Run(stdin, "key", "rotate"), want)
	}
	intact(h, "refused rotations")
	has(t, succeeds(t, h.Run(otherKey, "key", "rotate")), "USER_MASTER_KEY")
	rotated := h.With("USER_MASTER_KEY=" + otherKey)
	intact(rotated, "a rotation")

	succeeds(t, rotated.Run(harness.Key, "key", "rotate"))
	killedAt(h, "Replacing the vault", "rotate")
	fails(t, h.Run("", "key", "show", "--new"), "no new key waits")
	intact(h, "a kill before the vault was replaced")
	killedAt(h, "Replacing the auth store", "rotate")
	has(t, h.Must("key", "show", "--new"), otherKey)
	intact(rotated, "a kill between the two files")
}

func TestAPipedKeyThatWasNeverSavedLocksNobodyOut(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Must("call", "captureMessage", `{"content":"quince"}`)
	h.Must("backup", "before.backup")
	rotation := h.Run(otherKey, "key", "rotate")
	has(t, succeeds(t, rotation), "key show --new")
	lacks(t, rotation.Stdout+rotation.Stderr+allText(t, h.Dir), otherKey)

	fails(t, h.Run("", "status"), "key show --new")
	fails(t, h.Run("", "restore", "before.backup"), "key show --new")
	fails(t, h.With("USER_MASTER_KEY="+keys.Generate().Hex()).Run("", "key", "show", "--new"), "no new key waits")
	has(t, h.With("USER_MASTER_KEY="+h.Must("key", "show", "--new")).Must("search", "quince"), "quince")

	// The new key has been used, so the old one leads to it no more.
	fails(t, h.Run("", "key", "show", "--new"), "no new key waits")
	fails(t, h.Run("", "status"), "after `key rotate` is the new one")
}

func TestAKillAtAnyStageLeavesAVaultThatOpens(t *testing.T) {
	t.Parallel()
	h := keyInFile(t)
	intact := inUse(h)
	h.Must("backup", "vault.backup")
	for _, stage := range []string{"Copying", "Setting the current vault aside", "Replacing the vault"} {
		killedAt(h, stage, "restore", "vault.backup")
		intact(h, "a restore killed at "+stage)
	}
	key := harness.Key
	for i, stage := range []string{"Storing the new key", "Resealing the auth store", "Copying", "Verifying",
		"Replacing the vault", "Replacing the auth store", "Retiring the old key"} {
		killedAt(h, stage, "rotate")
		previous := key
		if key = intact(h, "a rotation killed at "+stage); (key != previous) != (i > 4) {
			t.Errorf("killed at %s, the key changed: %v", stage, key != previous)
		}
		has(t, allText(t, h.Dir), previous) // older backups need it
	}
}

func TestAKillAtAnyMomentLeavesAVaultThatOpens(t *testing.T) {
	t.Parallel()
	h := keyInFile(t)
	intact := inUse(h)
	start := time.Now()
	h.Must("key", "rotate")
	takes, rounds := time.Since(start), samples.Size(6, 6, 300)
	random, seen := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range rounds {
		cmd := h.Command("key", "rotate")
		check(t, cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(takes) * 5 / 4)))
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		seen[intact(h, "a kill")] = true
	}
	t.Logf("%d keys in %d rounds", len(seen), rounds)
}

// Writers that start at any moment either hold the rotation off or follow it.
func TestRotationLosesNoWriteOfARacingProcess(t *testing.T) {
	t.Parallel()
	h := keyInFile(t)
	h.Must("init")
	acknowledged := make(chan string, 8)
	go func() {
		defer close(acknowledged)
		for i := range cap(acknowledged) {
			if id := fmt.Sprint("racer-", i); h.Run("", "call", "captureMessage",
				`{"content":"quince","id":"`+id+`"}`).Status == 0 {
				acknowledged <- id
			}
		}
	}()
	for range 3 {
		if r := h.Run("", "key", "rotate"); r.Status != 0 {
			fails(t, r, "another process has")
		}
	}
	var ids []string
	for id := range acknowledged {
		ids = append(ids, id)
	}
	if len(ids) == 0 {
		t.Error("no write succeeded")
	}
	has(t, fmt.Sprint(contentsOf(h, h.Must("key", "show"))["messages"]), ids...)
}
