package toolset

import (
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/tool"
	"mycelium/internal/vault"
)

// pointsRequired is how many embedded messages a map of topics needs.
const pointsRequired = 50

// notReady is the answer of every reader of the map while there is none. The
// vault stores no embeddings, so their count is zero.
func notReady(r *vault.Reader) string {
	return fmt.Sprintf("The mindscape is not ready: 0 messages are embedded (of %d stored), and %d are required. "+
		"Bring in past conversations with `mycelium import PATH`. Embedding and clustering them takes `mycelium enrich`, which this build does not have yet. "+
		"Meanwhile searchMindscape finds messages, documents, facts and entities by keyword.", r.Count(memory.KindMessage), pointsRequired)
}

type granularityArg struct {
	Granularity string `arg:"granularity" enum:"alpha,theta,delta" default:"alpha" doc:"The window for rhythm: alpha is a day, theta a week, delta 30 days."`
}

type cognitiveStateArgs struct {
	Level string `arg:"level" enum:"realm,theme,territory,all" default:"realm" doc:"How finely to divide topics: realms hold themes, which hold territories."`
	granularityArg
	Detail string `arg:"detail" enum:"flow,shape" doc:"Show only how topics follow each other (flow), or only how widely they spread (shape)."`
}

func (s *set) cognitiveState() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "cognitiveState",
		Title: "See how attention is moving",
		Description: "Describe how the person's mix of topics has lately changed: the latest week's phase and pace, their rhythm, and alerts. These are statistics about stored text, not a diagnosis. " +
			"It says so when the mindscape is not ready. For the longer view call cognitiveHistory.",
	}, func(r *vault.Reader, _ cognitiveStateArgs) (string, error) { return notReady(r), nil })
}

type cognitiveHistoryArgs struct {
	Level      string `arg:"level" enum:"realm,theme,territory" default:"realm" doc:"How finely to divide topics."`
	Period     string `arg:"period" enum:"month,quarter,half_year,year,all" default:"quarter" doc:"How far back to look."`
	WindowType string `arg:"windowType" enum:"daily,weekly_rolling,weekly_step,monthly" default:"weekly_step" doc:"The window that each row covers."`
	Metric     string `arg:"metric" doc:"A rhythm metric to trace, such as variance_gamma. An unknown name lists them all."`
	granularityArg
	From      string `arg:"from" doc:"The start of the range, instead of period."`
	To        string `arg:"to" doc:"The end of the range."`
	Limit     int    `arg:"limit" clamp:"1,1000" doc:"The most rows to show."`
	WindowEnd string `arg:"windowEnd" doc:"The last day of the week whose top movers to name. Default: the latest."`
}

// rhythmMetrics returns the names that metric accepts.
func rhythmMetrics() []string {
	var names []string
	for _, band := range []string{"gamma", "beta", "alpha", "theta", "delta"} {
		for k := 1; k <= 3; k++ {
			names = append(names, fmt.Sprintf("harmonic_amplitude_%s_k%d", band, k))
		}
		for _, measure := range []string{"mean_crossing_rate", "slope_sign_change_rate", "autocorrelation_lag1", "variance", "total_spectral_energy"} {
			names = append(names, measure+"_"+band)
		}
	}
	return append(names, "topology_h0_persistence_entropy")
}

func (s *set) cognitiveHistory() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "cognitiveHistory",
		Title: "Trace attention over time",
		Description: "Show, window by window, how the person's mix of topics moved over a period, and which topics moved most. It says so when the mindscape is not ready. " +
			"For the present call cognitiveState; for the topics themselves call mindscape.",
	}, func(r *vault.Reader, args cognitiveHistoryArgs) (string, error) {
		if names := rhythmMetrics(); args.Metric != "" && !slices.Contains(names, strings.ToLower(args.Metric)) {
			return "", memory.Errorf(memory.Invalid, "metric must be one of: %s", strings.Join(names, ", "))
		}
		_, _, err := timeRange(args.From, args.To, r.Now)
		return notReady(r), err
	})
}

type mindscapeArgs struct {
	View            string `arg:"view" enum:"structure,territories,territory,explore,time" default:"structure" doc:"structure: an overview; territories: a list; territory: one in detail; explore: its connections; time: activity by date."`
	Territory       string `arg:"territory" limit:"name" doc:"A territory's id or name, for the views territory, explore and time."`
	Scale           string `arg:"scale" enum:"immediate,session,daily,weekly" doc:"How close in time two territories must be to count as appearing together."`
	Range           string `arg:"range" enum:"7d,30d,90d,all" default:"90d" doc:"For time: how far back."`
	Phase           string `arg:"phase" enum:"sparse,active,anchor" doc:"For territories: only those of this vitality."`
	Realm           *int   `arg:"realm" doc:"For territories: only those in the realm with this id."`
	MinMessages     int    `arg:"minMessages" doc:"For territories: only those with at least so many messages."`
	SortBy          string `arg:"sortBy" enum:"vitality,messages,name" default:"vitality" doc:"For territories: the order."`
	Limit           int    `arg:"limit" clamp:"1,300" default:"20" doc:"For territories: how many."`
	IncludeCoFiring bool   `arg:"includeCoFiring" default:"true" doc:"For explore: list the territories that appear together with it."`
	IncludeGaps     bool   `arg:"includeGaps" default:"true" doc:"For explore: list similar territories that seldom appear with it."`
	Depth           int    `arg:"depth" clamp:"1,5" default:"1" doc:"For explore: how many links to follow."`
	Orphans         bool   `arg:"orphans" default:"true" doc:"For structure: list territories with few links."`
	Bridges         bool   `arg:"bridges" default:"true" doc:"For structure: list territories that join realms."`
}

func (s *set) mindscape() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "mindscape",
		Title: "Explore the map of topics",
		Description: "Explore the topics (territories) found in the person's messages: which are large or lively, which appear together, and when each was active. " +
			"Start with the structure view, then name a territory. It says so when the mindscape is not ready. To find particular messages, use searchMindscape.",
	}, func(r *vault.Reader, _ mindscapeArgs) (string, error) { return notReady(r), nil })
}
