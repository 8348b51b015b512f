package main

// callRounds is how often each everyday call is timed.
const callRounds = 41

// everydayCalls times what an assistant does in a conversation, in the order it
// would, so that each read follows a write.
func (r *race) everydayCalls() error {
	calls := []struct {
		measure string
		request func(m message, q question) []byte
	}{
		{captureTime, func(m message, _ question) []byte {
			return request("captureMessage", object{
				"content": m.Content, "conversationId": m.Conversation, "timestamp": m.Timestamp,
			})
		}},
		{"search after a capture p50, ms", func(_ message, q question) []byte {
			return searchRequest(q.text, "keyword")
		}},
		{"relatedTo by keyword p50, ms", func(m message, _ question) []byte {
			return request("searchMindscape", object{"relatedTo": m.Content})
		}},
		{"getContext p50, ms", func(message, question) []byte { return request("getContext", object{}) }},
		{"a day's messages p50, ms", func(_ message, q question) []byte {
			return request("getDailyMessages", object{"date": q.day})
		}},
		{"forget p50, ms", func(_ message, q question) []byte {
			return request("forget", object{"type": "message", "id": q.target})
		}},
	}
	return serving(r.startOurs, func(s server) error {
		seconds := make([][]float64, len(calls))
		for round, m := range r.history.take(callRounds) {
			for i, call := range calls {
				_, took, err := s.timed(call.request(m, r.questions[round*len(r.questions)/callRounds]))
				if err != nil {
					return err
				}
				seconds[i] = append(seconds[i], took)
			}
		}
		for i, call := range calls {
			r.add(call.measure, ours, percentile(seconds[i], 50))
		}
		r.add("resident peak, these calls, MB", ours, s.megabytes("VmHWM"))
		return nil
	})
}
