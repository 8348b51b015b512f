package bridge_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

func TestTenLargeUploadsAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("large uploads")
	}
	t.Parallel()
	m := start(newHome(t, answering), "serve", "--bridge")
	data := noise(maxMedia)
	request, digest := callOf("film.mp4", data), fmt.Sprintf("%x", sha256.Sum256(data))
	var uploads sync.WaitGroup
	for range 10 {
		uploads.Go(func() { holds(t, m.post(request), digest) })
	}
	uploads.Wait()

	status := read(t, fmt.Sprintf("/proc/%d/status", m.daemon.Cmd.Process.Pid))
	peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(status)[1])
	check(t, err)
	if t.Logf("peak memory: %d MB", peak*1024/1e6); peak*1024 > 500e6 {
		t.Error("that is over 500 MB")
	}
	files := filesIn(t, m.dir)
	for _, file := range files {
		if !strings.HasSuffix(file, ".meta.json") && read(t, filepath.Join(m.dir, file)) != string(data) {
			t.Errorf("%s differs", file)
		}
	}
	if len(files) != 20 {
		t.Errorf("got %q", files)
	}
}

// A limit on file size fails writes partway, and needs no privilege.
func TestFailedWriteLeavesNothing(t *testing.T) {
	t.Parallel()
	m := alone(t)
	check(t, unix.Prlimit(m.daemon.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 100, Max: 100}, nil))
	m.hinted("muse_store_media", upload("the file fails", noise(1000)), "")
	m.hinted("muse_store_media", upload("its sidecar fails", noise(10)), "")
	if reply := m.reply("ask_muse", args{"message": "Is there room?"}); reply["status"] != "error" {
		t.Errorf("got %v", reply)
	}
	if files := filesIn(t, m.dir); files != nil {
		t.Errorf("it left %q", files)
	}
}

// The test runs itself again in a private mount namespace, on a disk of 64 pages.
func TestFullDiskLeavesNothing(t *testing.T) {
	t.Parallel()
	disk := os.Getenv("SMALL_DISK")
	if disk == "" {
		inside := func(command ...string) ([]byte, error) {
			const mount = `mount -t tmpfs -o nr_blocks=64 small "$0" && SMALL_DISK=$0 exec "$@"`
			return exec.CommandContext(t.Context(), "unshare",
				append([]string{"-rm", "sh", "-c", mount, t.TempDir()}, command...)...).CombinedOutput()
		}
		if output, err := inside("true"); err != nil {
			t.Skipf("cannot mount a small disk: %v: %s", err, output)
		}
		self, err := os.Executable()
		check(t, err)
		if output, err := inside(self, "-test.v", "-test.run=^"+t.Name()+"$"); err != nil ||
			!strings.Contains(string(output), "--- PASS") {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	m, page := alone(t, "MYCELIUM_DISK_RESERVE=0", "MUSE_MCP_DATA_DIR="+disk), os.Getpagesize()
	filler := write(t, filepath.Join(disk, "filler"), strings.Repeat("x", 63*page))
	m.hinted("muse_store_media", upload("the file fails", noise(3*page)), "disk is full")
	m.hinted("muse_store_media", upload("its sidecar fails", noise(page)), "disk is full")
	holds(t, m.reply("ask_muse", args{"message": "Is there room?"})["error"], "disk is full")
	check(t, os.Remove(filler))
	if files := filesIn(t, disk); files != nil {
		t.Errorf("it left %q", files)
	}
	m.store(upload("now it fits", noise(3*page)))
}
