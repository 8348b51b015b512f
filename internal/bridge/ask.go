package bridge

import (
	"context"
	"time"

	"mycelium/internal/serve/tool"
)

type askArgs struct {
	Message string `arg:"message,required" doc:"The question or request, complete in itself. At most 64 KiB."`
}

func (b *Bridge) ask() *tool.Tool {
	return declare(tool.Spec{
		Name: "ask_muse", Title: "Ask muse",
		Description: "Put a question or request to muse, the owner's assistant. " +
			"Use it for whatever the direct tools cannot answer. " +
			"It returns a task_id at once; call muse_status with that for the answer.",
	}, func(_ context.Context, args askArgs) (any, error) {
		if err := b.Disk.Check(int64(len(args.Message))); err != nil {
			return nil, err
		}
		id, err := b.Queue.Ask(args.Message, b.OnAsk != nil)
		if err != nil {
			return nil, err
		}
		select {
		case b.asked <- struct{}{}:
		default: // one signal stands for any number
		}
		return object{
			"task_id": id, "status": "queued",
			"hint": "Call muse_status with this task_id and wait_seconds 25, again while it is pending.",
		}, nil
	})
}

type statusArgs struct {
	ID   string `arg:"task_id,required" doc:"The id that ask_muse gave."`
	Wait int    `arg:"wait_seconds" clamp:"0,25" default:"0" doc:"The longest to wait for the answer."`
}

func (b *Bridge) status() *tool.Tool {
	return declare(tool.Spec{
		Name: "muse_status", Title: "Get muse's answer", Effect: readOnly,
		Description: "Get the answer to a question put with ask_muse. " +
			"The status is pending, done (with a result) or error.",
	}, func(ctx context.Context, args statusArgs) (any, error) {
		waiting, cancel := context.WithTimeout(ctx, time.Duration(args.Wait)*time.Second)
		defer cancel()
		defer context.AfterFunc(b.running, cancel)()
		switch answer, answered, err := b.Queue.Await(waiting, args.ID); {
		case err != nil || !answered:
			return object{"status": "pending"}, err
		case answer.Failure != "":
			return failedStatus(answer.Failure), nil
		default:
			b.recordNow(ctx, func(ctx context.Context) error { return b.Record(ctx, args.ID) })
			return object{"status": "done", "result": answer.Result}, nil
		}
	})
}
