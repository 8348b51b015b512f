package jobs

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
	"mycelium/test/mindscape/planted"
)

// mapRig is a vault with a clock that the test sets.
type mapRig struct {
	t *testing.T
	Mapping
	now   time.Time
	world *planted.World
}

func newMapRig(t *testing.T) *mapRig {
	rig := &mapRig{t: t, now: time.Date(2024, 1, 3, 12, 0, 0, 0, time.UTC), world: planted.New(1, 8, 4, 2)}
	var err error
	rig.Vault, err = vault.Open(t.Context(), filepath.Join(t.TempDir(), "vault", "mycelium.db"),
		vault.Options{Keys: sealedfs.Keys{Master: [32]byte{1}}, Now: func() time.Time { return rig.now }})
	rig.must(err)
	t.Cleanup(func() { rig.must(rig.Vault.Close()) })
	return rig
}

func (r *mapRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *mapRig) add(n int) {
	r.must(planted.Add(r.t.Context(), r.Vault, r.world.History(n, r.now, r.now)))
}

func (r *mapRig) forget(id string) {
	_, err := r.Vault.Forget(r.t.Context(), memory.Owner, vault.Named(memory.Ref{Kind: memory.KindMessage, ID: id}))
	r.must(err)
}

func (r *mapRig) points() (n int) {
	r.must(r.Vault.Read(r.t.Context(), memory.Owner, func(r *vault.Reader) error {
		if m := r.Map(); m != nil {
			n = m.Points
		}
		return nil
	}))
	return n
}

func TestWhenTheMapIsDue(t *testing.T) {
	r := newMapRig(t)
	wait := func(d time.Duration) func() { return func() { r.now = r.now.Add(d) } }
	for _, step := range []struct {
		what string
		do   func()
		due  bool
	}{
		{"too few", func() { r.add(mindscape.LeastPoints - 1) }, false},
		{"enough", func() { r.add(1) }, true},
		{"a little growth", func() { r.add(4) }, false},
		{"a tenth more", func() { r.add(1) }, true},
		{"a message, within the day", func() { r.add(1) }, false},
		{"a day later", wait(mapAge), true},
		{"the week has ended", wait(7 * mapAge), true},
		{"nothing new for a month", wait(30 * mapAge), false},
		{"a forget", func() { r.forget("m1") }, true},
		{"another at once", func() { r.forget("m2") }, false},
		{"a while after it", wait(withdrawalAge), true},
	} {
		step.do()
		if due, err := r.Due(t.Context()); due != step.due || err != nil {
			t.Fatalf("%s: due is %v, %v", step.what, due, err)
		}
		if step.due {
			r.must(r.Run(t.Context(), &Shift{}))
		}
	}
	r.add(50)
	r.NoEmbedder = true
	if due, _ := r.Due(t.Context()); due {
		t.Error("due with embedding switched off")
	}
}

func TestAForgetDuringARunIsNotUndoneByIt(t *testing.T) {
	r := newMapRig(t)
	r.add(70)
	var doomed []string
	shift := &Shift{progress: func(stage string, done, total int) {
		if stage == mappingStage && done == total-1 && len(doomed) > 0 {
			r.forget(doomed[0])
			doomed = doomed[1:]
		}
	}}
	doomed = []string{"m1", "m2", "m3", "m4", "m5"}
	if err := r.Run(t.Context(), shift); !errors.Is(err, errMapOvertaken) || r.points() != 0 {
		t.Errorf("%v, with %d points saved", err, r.points())
	}
	doomed = []string{"m6"}
	if r.must(r.Run(t.Context(), shift)); r.points() != 64 {
		t.Errorf("%d points", r.points())
	}
}
