package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

var errLeaseLost = errors.New("another process took over the background work")

// lease is one run's claim on the vault's background work. It is held only while
// there is work, so an idle process writes nothing.
type lease struct {
	vault      *vault.Vault
	holder     string
	foreground bool
	term       time.Duration
}

// Live reports whether a process is at work under this lease. One that ends far
// in the future is not: the clock has been set back since.
func Live(l vault.Lease, now time.Time) bool {
	return l.Expires.After(now) && l.Expires.Before(now.Add(2*leaseTerm))
}

// open reports whether l may be taken. A person's run displaces background work.
func (l *lease) open(r *vault.Reader) bool {
	current := r.Lease()
	return !Live(current, r.Now) || l.foreground && !current.Foreground
}

func (l *lease) check(r *vault.Reader) error {
	if r.Lease().Holder != l.holder {
		return errLeaseLost
	}
	return nil
}

func (l *lease) extend(w *vault.Writer) {
	w.SetLease(vault.Lease{Holder: l.holder, Foreground: l.foreground, Expires: w.Now.Add(l.term)})
}

// take looks before it writes, so that waiting costs the holder nothing.
func (l *lease) take(ctx context.Context) (taken bool, err error) {
	err = l.vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		taken = l.open(r)
		return nil
	})
	if err != nil || !taken {
		return false, err
	}
	err = l.vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		if taken = l.open(&w.Reader); taken {
			l.extend(w)
		}
		return nil
	})
	return taken && err == nil, err
}

// hold renews a taken lease while work runs, and then frees it.
func (l *lease) hold(ctx context.Context, work func(context.Context) error) error {
	held, end := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for sleep(held, l.term/3) == nil {
			if err := l.whileHeld(held, l.extend); errors.Is(err, errLeaseLost) {
				end(err)
			}
		}
	})
	err := work(held)
	if cause := context.Cause(held); err != nil && cause != nil {
		err = cause
	}
	end(nil)
	renewing.Wait()
	freeing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = l.whileHeld(freeing, func(w *vault.Writer) { w.SetLease(vault.Lease{}) }) // failing that, it expires
	return err
}

func (l *lease) whileHeld(ctx context.Context, change func(*vault.Writer)) error {
	return l.vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		err := l.check(&w.Reader)
		if err == nil {
			change(w)
		}
		return err
	})
}
