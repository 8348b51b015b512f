//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"

	"mycelium/internal/store/vault"
)

// suspendBetweenWrites makes Ctrl-Z wait for the commit under way, since a process
// that is suspended in a write would keep every other one from writing.
func suspendBetweenWrites() {
	if signal.Ignored(syscall.SIGTSTP) {
		return
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGTSTP)
	go func() {
		for range asked {
			resume, continued := vault.PauseWrites(), make(chan os.Signal, 1)
			signal.Notify(continued, syscall.SIGCONT)
			if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
				<-continued
			}
			signal.Stop(continued)
			select {
			case <-asked: // Ctrl-Z was pressed again while the commit ran
			default:
			}
			resume()
		}
	}()
}
