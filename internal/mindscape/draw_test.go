package mindscape_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/test/mindscape/planted"
)

var (
	now   = time.Date(2024, 6, 3, 12, 0, 0, 0, time.UTC)
	start = now.AddDate(0, -3, 0)
)

// inputOf numbers messages by their place.
func inputOf(messages []planted.Message, earlier *mindscape.Drawing) mindscape.Input {
	in := mindscape.Input{Now: now, Embedder: mindscape.Embedder{Model: "planted", Generation: 1}}
	for i, m := range messages {
		in.Points = append(in.Points, mindscape.Point{Num: uint32(i), Moment: calendar.MomentOf(m.Time)})
	}
	in.Read = func(nums []uint32) (contents []mindscape.Content, _ error) {
		for _, num := range nums {
			m := &messages[num]
			vector, _ := space.NewVector(m.Vector)
			contents = append(contents, mindscape.Content{Vector: vector, Author: m.Author, Opening: m.Content})
		}
		return contents, nil
	}
	if earlier != nil {
		in.Earlier, in.Before = earlier.Map, earlier.Members
	}
	return in
}

func draw(t *testing.T, in mindscape.Input, workers int) *mindscape.Drawing {
	t.Helper()
	d, err := mindscape.Draw(space.Machine{Workers: workers}, in, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func encode(t *testing.T, values ...any) []byte {
	t.Helper()
	data, err := json.Marshal(values)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// mainTopic returns the commonest topic of a territory, and how many messages have it.
func mainTopic(messages []planted.Message, members []mindscape.Member) (topic, n int) {
	counts := map[int]int{}
	for _, m := range members {
		if counts[messages[m.Num].Topic]++; counts[messages[m.Num].Topic] > n {
			topic, n = messages[m.Num].Topic, n+1
		}
	}
	return topic, n
}

func TestPlantedTopicsComeBackUnderTheirWords(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	messages := planted.New(1, 64, 24, 3).History(600, start, now)
	for _, byWords := range []bool{false, true} {
		in := inputOf(messages, nil)
		if byWords {
			in.Embedder = mindscape.Embedder{}
		}
		d, pure, named := draw(t, in, 1), 0, 0
		for _, c := range d.Clusters[mindscape.Territory] {
			topic, n := mainTopic(messages, d.Members[c.ID])
			pure += n
			for rank := range 12 {
				if len(c.Title) > 0 && c.Title[0] == planted.Word(topic, rank) {
					named += c.Size
				}
			}
		}
		if assigned := float64(d.Points - d.Liminal); float64(pure) < 0.95*assigned || float64(named) < 0.95*assigned ||
			d.Liminal > 90 {
			t.Errorf("by words %v: of %v assigned, %d are with their topic and %d under its words", byWords,
				assigned, pure, named)
		}
	}
}

// The sample is what bounds the memory of a run.
func TestASampleFindsTheTopicsOfAllMessages(t *testing.T) {
	messages := planted.New(1, 32, 12, 3).History(2400, start, now)
	in, largest := inputOf(messages, nil), 0
	read := in.Read
	in.SampleSize, in.Read = 400, func(nums []uint32) ([]mindscape.Content, error) {
		largest = max(largest, len(nums))
		return read(nums)
	}
	d, pure := draw(t, in, 1), 0
	for _, c := range d.Clusters[mindscape.Territory] {
		_, n := mainTopic(messages, d.Members[c.ID])
		pure += n
	}
	if d.Points != len(messages) || pure < len(messages)*8/10 || largest > len(messages)/2 {
		t.Errorf("%d are mapped, %d with their topic, and %d were read at once", d.Points, pure, largest)
	}
}

func TestMessagesGatherBySubjectAndNotByAuthor(t *testing.T) {
	const topics, authors = 12, 6
	world := planted.New(3, 64, topics+authors+1, 3)
	world.Noise = 0.3
	var messages []planted.Message
	for i := range 360 {
		topic, author := world.Random.IntN(topics), world.Random.IntN(authors)
		if i%3 == 0 {
			topic = topics + authors
		}
		m := world.Message(topic, start.Add(time.Duration(i)*time.Hour))
		if m.Author = planted.Word(topics+author, 0); i%3 == 0 {
			m.Content = "Thanks so much!"
		}
		for j, x := range world.Message(topics+author, now).Vector {
			m.Vector[j] += 1.5 * x
		}
		messages = append(messages, m)
	}
	d, pure := draw(t, inputOf(messages, nil), 1), 0
	for _, c := range d.Clusters[mindscape.Territory] {
		_, n := mainTopic(messages, slices.DeleteFunc(d.Members[c.ID], func(m mindscape.Member) bool {
			return m.Num%3 == 0
		}))
		pure += n
	}
	if topical := len(messages) * 2 / 3; 10*pure < 9*topical {
		t.Errorf("%d of %d are with their topic", pure, topical)
	}
}

func TestEqualInputGivesEqualOutput(t *testing.T) {
	messages := planted.New(2, 32, 10, 3).History(500, start, now)
	first, reversed := draw(t, inputOf(messages, nil), 1), inputOf(messages, nil)
	slices.Reverse(reversed.Points)
	whole := func(d *mindscape.Drawing) []byte {
		return encode(t, d.Clusters, d.Members, d.Dissolved, d.Graphs, d.Movement, d.Rhythm)
	}
	if !bytes.Equal(whole(first), whole(draw(t, reversed, 3))) {
		t.Error("the order of points, or the number of workers, changed the drawing")
	}
	if !bytes.Equal(whole(first), whole(draw(t, inputOf(messages, first), 1))) {
		t.Error("a second run changed the drawing")
	}
}

func TestIdsSurviveGrowth(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	// With few topics, territories are arbitrary cuts that a new start would not repeat.
	for _, topics := range []int{6, 45} {
		messages := planted.New(3, 32, topics, 3).History(1100, start, now)
		before := draw(t, inputOf(messages[:1000], nil), 1)
		after := draw(t, inputOf(messages, before), 1)
		old, kept := before.Clusters[mindscape.Territory], 0
		for _, c := range old {
			dissolved := slices.ContainsFunc(after.Dissolved, func(d mindscape.Dissolved) bool {
				return d.Level == c.Level && d.ID == c.ID
			})
			if (after.Cluster(c.Level, c.ID) == nil) != dissolved {
				t.Errorf("territory %d: dissolved is %v", c.ID, dissolved)
			}
			if !dissolved {
				kept++
			}
		}
		if 10*kept < 8*len(old) {
			t.Errorf("%d topics: %d of %d territories kept their ids", topics, kept, len(old))
		}
	}
}

func TestANewTopicGetsANewId(t *testing.T) {
	world := planted.New(4, 32, 31, 3)
	messages := slices.DeleteFunc(world.History(500, start, now), func(m planted.Message) bool { return m.Topic == 30 })
	before := draw(t, inputOf(messages, nil), 1)
	for range 25 {
		messages = append(messages, world.Message(30, now))
	}
	after := draw(t, inputOf(messages, before), 1)
	if !slices.ContainsFunc(after.Territories(), func(c *mindscape.Cluster) bool {
		topic, n := mainTopic(messages, after.Members[c.ID])
		return topic == 30 && n >= 12 && c.ID > before.LastID[mindscape.Territory]
	}) {
		t.Error("no new territory holds the new topic")
	}
}

func TestLayoutKeepsRealmsTogetherAndDiscsApart(t *testing.T) {
	territories := draw(t, inputOf(planted.New(5, 32, 30, 3).History(600, start, now), nil),
		1).Clusters[mindscape.Territory]
	sums, pairs := map[bool]float64{}, map[bool]float64{}
	for i, a := range territories {
		if min(a.X, a.Y)-a.Radius < -1e-9 || max(a.X, a.Y)+a.Radius > 1+1e-9 || a.Radius <= 0 {
			t.Errorf("%+v is outside the square", a.Disc)
		}
		for _, b := range territories[:i] {
			distance := math.Hypot(a.X-b.X, a.Y-b.Y)
			if distance < a.Radius+b.Radius-1e-9 {
				t.Errorf("%+v overlaps %+v", a.Disc, b.Disc)
			}
			sums[a.Realm == b.Realm] += distance
			pairs[a.Realm == b.Realm]++
		}
	}
	if within, between := sums[true]/pairs[true], sums[false]/pairs[false]; within > 0.7*between {
		t.Errorf("territories lie %.2f apart within a realm, and %.2f between realms", within, between)
	}
}

func TestPrivateWordsNameNothing(t *testing.T) {
	messages := planted.New(6, 32, 10, 2).History(200, start, now)
	in := inputOf(messages, nil)
	for i, m := range messages {
		in.Points[i].Sensitive, in.Points[i].Outside = m.Topic == 0 && i%2 == 0, m.Topic == 0 && i%2 == 1
	}
	names := string(encode(t, draw(t, in, 1).Clusters))
	if strings.Contains(names, planted.Word(0, 0)) || !strings.Contains(names, planted.Word(1, 0)) {
		t.Error(names)
	}
}

func TestARunStopsWhenAskedTo(t *testing.T) {
	messages, stop := planted.New(7, 16, 5, 2).History(60, now.AddDate(0, 0, -20), now), errors.New("stop")
	for allowed := 0; ; allowed += 37 {
		left := allowed
		_, err := mindscape.Draw(space.Machine{Pause: func() error {
			if left--; left < 0 {
				return stop
			}
			return nil
		}}, inputOf(messages, nil), func(int, int) {})
		if errors.Is(err, stop) != (left < 0) {
			t.Fatalf("after %d pauses: %v", allowed, err)
		}
		if left >= 0 {
			return
		}
	}
}
