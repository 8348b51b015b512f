package service

import (
	"context"
	"slices"
	"strings"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// ForgetHealthArgs choose the health data to forget.
type ForgetHealthArgs struct {
	// Metric is one of [health.Groups], or "all".
	Metric string
	// Source, if set, names a device or app, a format, or the id of a token.
	Source string
	// From and To, if set, are the first and last days.
	From, To string
}

// HealthForgotten says what was forgotten, or what would be.
type HealthForgotten struct {
	vault.HealthSelection
	// Forgotten gives the caveats. It is not set by a preview.
	Forgotten
}

func (args ForgetHealthArgs) filter(now time.Time) (f vault.HealthFilter, err error) {
	if f.Group, err = healthGroup(args.Metric); err != nil {
		return f, err
	}
	from, end, err := memory.ParseRange(args.From, args.To, now)
	if !from.IsZero() {
		f.First = from.Format(time.DateOnly)
	}
	if !end.IsZero() {
		f.Last = end.Add(-1).Format(time.DateOnly)
	}
	f.Source = args.Source
	return f, err
}

// healthGroup reads a group's name, or that of its column in an export. It is empty for "all".
func healthGroup(name string) (health.Group, error) {
	word := strings.NewReplacer("-", "_", " ", "_").Replace(health.PlainName(name))
	group := health.GroupOf(memory.Metric(word))
	switch {
	case word == "all":
		return "", nil
	case group == health.SleepGroup && word != string(group) && word != string(memory.Sleep):
		return "", memory.Errorf(memory.Invalid, "a part of sleep cannot be forgotten by itself; name sleep instead")
	case slices.Contains(health.Groups, group):
		return group, nil
	}
	var names []string
	for _, g := range health.Groups {
		names = append(names, string(g))
	}
	return "", memory.Errorf(memory.Invalid, "the health metric must be all, or one of %s", strings.Join(names, ", "))
}

// PreviewForgetHealth says what [Service.ForgetHealth] would destroy.
func (s *Service) PreviewForgetHealth(r *vault.Reader, args ForgetHealthArgs) (result HealthForgotten, err error) {
	filter, err := args.filter(r.Now)
	if err == nil {
		result.HealthSelection, err = r.SelectHealth(filter)
	}
	return result, err
}

// ForgetHealth destroys health data, so that no import or post brings it back. Days
// that had none still come in. Only the owner may do it.
func (s *Service) ForgetHealth(ctx context.Context, args ForgetHealthArgs) (result HealthForgotten, err error) {
	filter, err := args.filter(s.Vault.Now())
	if err != nil {
		return result, err
	}
	err = s.Read(ctx, func(r *vault.Reader) error {
		result.InBackups = r.BackedUp()
		return nil
	})
	if err == nil {
		result.HealthSelection, result.Scrubbed, err = s.Vault.ForgetHealth(ctx, memory.ViewerOf(ctx), filter)
	}
	if err != nil {
		return HealthForgotten{}, err
	}
	if s.SetAside != nil {
		result.SetAside = s.SetAside()
	}
	return result, nil
}
