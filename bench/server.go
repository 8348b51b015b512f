package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// process is a child that answers each line of JSON with one.
type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd, in, bufio.NewReader(out)}, cmd.Start()
}

var notification = regexp.MustCompile(`^\{("jsonrpc": ?"2.0", ?)?"method": ?"notifications/`)

func (p *process) exchange(line []byte, answer any) error {
	if _, err := p.in.Write(line); err != nil {
		return err
	}
	reply, err := p.out.ReadBytes('\n')
	for err == nil && notification.Match(reply[:min(len(reply), 64)]) {
		reply, err = p.out.ReadBytes('\n')
	}
	if err != nil {
		return fmt.Errorf("%s gave no answer: %w", p.cmd.Path, err)
	}
	return json.Unmarshal(reply, answer)
}

func (p *process) close() error { return errors.Join(p.in.Close(), p.cmd.Wait()) }

// megabytes returns a memory figure of the process, such as VmHWM for its peak.
// It is 0 outside Linux.
func (p *process) megabytes(field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	m := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)
	if m == nil {
		return 0
	}
	kib, _ := strconv.ParseFloat(string(m[1]), 64) // the pattern admits only digits
	return kib * 1024 / 1e6
}

func jsonLine(value any) []byte {
	line, err := json.Marshal(value)
	if err != nil {
		panic(err) // the benchmarks send only plain data
	}
	return append(line, '\n')
}

// server is an MCP server on stdio.
type server struct{ *process }

var benchKey = strings.Repeat("be", 32)

func (w workspace) command(vault string, args ...string) *exec.Cmd {
	cmd := exec.Command(w.binary, args...)
	cmd.Env = []string{
		"HOME=" + w.dir, "MYCELIUM_DATA_DIR=" + filepath.Join(w.dir, vault),
		"USER_MASTER_KEY=" + benchKey, "MYCELIUM_TZ=UTC", "MYCELIUM_DISABLE_EMBED=1",
	}
	cmd.Stderr = os.Stderr
	cmd.Env = append(cmd.Env, w.settings...)
	return cmd
}

// start starts the program on the named vault.
func (w workspace) start(vault string) (server, error) {
	return startServer(w.command(vault, "stdio"))
}

// startServer starts a server, and completes the handshake.
func startServer(cmd *exec.Cmd) (server, error) {
	p, err := startProcess(cmd)
	if err != nil {
		return server{}, err
	}
	const (
		initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
		initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	)
	if err = p.exchange([]byte(initialize+"\n"), new(any)); err == nil {
		_, err = io.WriteString(p.in, initialized+"\n")
	}
	return server{p}, err
}

var requestID int

// request encodes a tool call, so that doing so can be left out of a timing.
func request(tool string, arguments map[string]any) []byte {
	requestID++
	return jsonLine(map[string]any{
		"jsonrpc": "2.0", "id": requestID, "method": "tools/call",
		"params": map[string]any{"name": tool, "arguments": arguments},
	})
}

// call sends a request, and returns the reply's text.
func (s server) call(request []byte) (string, error) {
	var answer toolAnswer
	if err := s.exchange(request, &answer); err != nil {
		return "", err
	}
	return answer.text()
}

// toolAnswer is the JSON-RPC reply to a tool call.
type toolAnswer struct {
	Error  any
	Result struct {
		IsError bool
		Content []struct{ Text string }
	}
}

func (a toolAnswer) text() (string, error) {
	if a.Result.IsError || len(a.Result.Content) != 1 {
		return "", fmt.Errorf("the call failed: %+v", a)
	}
	return a.Result.Content[0].Text, nil
}

// timed is call, with the seconds that it took.
func (s server) timed(request []byte) (reply string, seconds float64, err error) {
	began := time.Now()
	reply, err = s.call(request)
	return reply, time.Since(began).Seconds(), err
}

func searchRequest(query, mode string) []byte {
	return request("searchMindscape", map[string]any{"query": query, "scope": "messages", "limit": 10, "mode": mode})
}

var messageRef = regexp.MustCompile(`(?m)^- \[message:([^\]]+)\]`)

// hitsIn returns the ids of the messages in a search reply, in order.
func hitsIn(reply string) []string {
	var ids []string
	for _, m := range messageRef.FindAllStringSubmatch(reply, -1) {
		ids = append(ids, m[1])
	}
	return ids
}
