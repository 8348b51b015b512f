package vault

import (
	"context"
	"sync/atomic"
	"time"
)

// Lease names the one process that may do background work.
type Lease struct {
	Holder string
	// Foreground is set when a person is waiting for the work.
	Foreground bool
	Expires    time.Time
}

// Lease returns the lease, which may have expired, or the zero value.
func (r *Reader) Lease() Lease {
	lease, _ := first(scanned(r.rows("SELECT holder, foreground, expires FROM lease"), func(row *row) Lease {
		return Lease{row.text(), row.bool(), row.time(r.vault.zone)}
	}))
	return lease
}

// SetLease replaces the lease. The zero value frees it.
func (w *Writer) SetLease(l Lease) {
	w.exec("DELETE FROM lease")
	if l.Holder != "" {
		w.exec("INSERT INTO lease (holder, foreground, expires) VALUES (?, ?, ?)", l.Holder, l.Foreground, l.Expires)
	}
}

// JobFailure is why a background job's latest run failed.
type JobFailure struct {
	Job    string    `json:"job"`
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"`
}

// JobFailures lists the jobs whose latest run failed.
func (r *Reader) JobFailures() (failures []JobFailure) {
	for row := range r.rows("SELECT job, time, reason FROM job_failures ORDER BY job") {
		failures = append(failures, JobFailure{row.text(), row.time(r.vault.zone), row.text()})
	}
	return failures
}

// SetJobFailure records why a job failed or, with no reason, that it did not.
func (w *Writer) SetJobFailure(job, reason string) {
	w.exec("DELETE FROM job_failures WHERE job = ?", job)
	if reason != "" {
		w.exec("INSERT INTO job_failures (job, time, reason) VALUES (?, ?, ?)", job, w.Now, reason)
	}
}

type backgroundKey struct{}

// InBackground marks the transactions of ctx as ones that nobody waits for.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// activity tracks the work that somebody waits for.
type activity struct {
	running atomic.Int32
	ended   atomic.Int64 // Unix nanoseconds
}

// Attend notes that somebody is waiting on this process, until done is called.
// Transactions do so themselves.
func (v *Vault) Attend(ctx context.Context) (done func()) {
	if ctx.Value(backgroundKey{}) != nil {
		return func() {}
	}
	v.activity.running.Add(1)
	return func() {
		v.activity.ended.Store(time.Now().UnixNano())
		v.activity.running.Add(-1)
	}
}

// Idle returns how long it is since anybody waited on this process.
func (v *Vault) Idle() time.Duration {
	if v.activity.running.Load() > 0 {
		return 0
	}
	return time.Since(time.Unix(0, v.activity.ended.Load())).Abs()
}
