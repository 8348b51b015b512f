// Package quota keeps remote clients from filling the disk. Each may write only so
// much in a day, and all together must leave a reserve free, so that the owner can
// always revoke them.
package quota

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/time/rate"

	"mycelium/internal/memory"
)

// PerWrite is charged for each write on top of its bytes, since even a tiny one
// adds rows and index entries.
const PerWrite = 4 << 10

// growth allows for a write lying in the log and in the vault at once, with its index.
const growth = 3

// Disk is the disk that holds Dir, of which Reserve bytes must stay free.
type Disk struct {
	Dir     string
	Reserve int64
}

// Check refuses a write of that many bytes if it could eat into the reserve. A disk
// that does not report its free space is taken to have room.
func (d Disk) Check(size int64) error {
	if free, err := freeSpace(d.Dir); err == nil && int64(min(free, math.MaxInt64))-d.Reserve < growth*size {
		return memory.Errorf(memory.Unavailable, "the server's disk is full or nearly full, so this write is refused; "+
			"the owner must free some space, or lower MYCELIUM_DISK_RESERVE")
	}
	return nil
}

// Limiter holds each client's allowance. It is kept in memory, so a restart renews it.
type Limiter struct {
	daily   int64
	disk    Disk
	clients sync.Map     // a *rate.Limiter for each client's id
	pending atomic.Int64 // bytes that open requests were charged, and may not have stored yet
}

// New returns a limiter that lets each client write daily bytes at once, and
// gives that allowance back evenly over a day.
func New(daily int64, disk Disk) *Limiter { return &Limiter{daily: daily, disk: disk} }

// meter counts the writes of one request.
type meter struct {
	limiter   *Limiter
	allowance *rate.Limiter
	charged   atomic.Int64
}

type meterKey struct{}

// Begin returns a context in which [Charge] charges the client. Call done when the request ends.
func (l *Limiter) Begin(ctx context.Context, client string) (_ context.Context, done func()) {
	perSecond := rate.Limit(float64(l.daily) / (24 * time.Hour).Seconds())
	allowance, _ := l.clients.LoadOrStore(client, rate.NewLimiter(perSecond, int(min(l.daily, math.MaxInt))))
	m := &meter{limiter: l, allowance: allowance.(*rate.Limiter)}
	return context.WithValue(ctx, meterKey{}, m), func() { l.pending.Add(-m.charged.Swap(0)) }
}

// Charge counts size bytes that are about to be written, or refuses them. Outside
// [Limiter.Begin], as for the owner's local programs, everything is allowed.
func Charge(ctx context.Context, size int64) error {
	m, ok := ctx.Value(meterKey{}).(*meter)
	if !ok {
		return nil
	}
	err := m.limiter.disk.Check(m.limiter.pending.Add(size))
	if err == nil && !m.allowance.AllowN(time.Now(), int(size)) {
		err = memory.Errorf(memory.TooLarge, "this write would pass the client's quota of %s a day, so it is refused; "+
			"try again later, or have the owner raise MYCELIUM_REMOTE_QUOTA", humanize.IBytes(uint64(m.limiter.daily)))
	}
	if err != nil {
		m.limiter.pending.Add(-size)
		return err
	}
	m.charged.Add(size)
	return nil
}
