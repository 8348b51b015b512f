package portal

import (
	"context"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// healthArgs are [service.ForgetHealthArgs] as a form sends them.
type healthArgs struct {
	Metric string `arg:"metric,required"`
	Source string `arg:"source"`
	From   string `arg:"from"`
	To     string `arg:"to"`
}

// healthNames are what the page calls the groups of health data.
var healthNames = map[string]string{
	"sleep": "Sleep", "hrv": "Heart rate variability", "resting_hr": "Resting heart rate", "steps": "Steps",
	"active_energy": "Active energy", "workouts": "Workouts", "mindful": "Mindful minutes",
}

func (p *Portal) previewHealth(ctx context.Context, args healthArgs) (result outcome, err error) {
	err = p.Read(ctx, func(r *vault.Reader) error {
		found, err := p.PreviewForgetHealth(r, service.ForgetHealthArgs(args))
		if err == nil && found.Days == 0 {
			args.Source = ""
			if others, _ := p.PreviewForgetHealth(r, service.ForgetHealthArgs(args)); len(others.Sources) > 0 {
				return memory.Errorf(memory.NotFound, "none of that data is from this device or app. It came from %s",
					series(others.Sources))
			}
			return memory.Errorf(memory.NotFound, "no health data meets all of these conditions")
		}
		var names []string
		for _, group := range found.Groups {
			names = append(names, strings.ToLower(healthName(string(group))))
		}
		result.Note = "This destroys " + series(names) + " on " + count(found.Days, "day") +
			", from " + found.First + " to " + found.Last + "."
		if len(found.Sources) > 0 {
			result.Note += " It came from " + series(found.Sources) + "."
		}
		return err
	})
	return result, err
}

func healthName(group string) string {
	if name := healthNames[group]; name != "" {
		return name
	}
	return label(group)
}

func (p *Portal) forgetHealth(ctx context.Context, args healthArgs) (outcome, error) {
	result, err := p.ForgetHealth(ctx, service.ForgetHealthArgs(args))
	return forgotten(result.Forgotten, err)
}
