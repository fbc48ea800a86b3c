package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/wire"
)

// gapEnd ends each mark of something that a digest has left out.
const gapEnd = " omitted ...]"

// report prepares, sends and commits, where stdout stands for the model.
func (r *run) report(ctx context.Context) error {
	lease, err := r.client.Lease(ctx, r.chatID, r.MaxBytes)
	if err != nil {
		return err
	}
	defer lease.Release(ctx)
	for _, paragraph := range append([]string{lease.Text}, lease.Notices...) {
		if paragraph == "" {
			continue
		}
		if _, err := io.WriteString(os.Stdout, strings.TrimRight(paragraph, "\n")+"\n"); err != nil {
			return err
		}
	}
	if err := lease.Commit(ctx); err != nil {
		return err
	}
	for _, attachment := range lease.Attachments {
		if strings.Contains(attachment.Output, gapEnd) {
			r.pointToLog(attachment.Task.ID, attachment.Label)
		}
	}
	return r.reportLeftOut(ctx, lease.TaskIDs)
}

// reportLeftOut names the results for which there was no room, and leaves none of them pending.
func (r *run) reportLeftOut(ctx context.Context, sent []string) error {
	left := slices.DeleteFunc(slices.Clone(r.chips), func(chip wire.Chip) bool { return slices.Contains(sent, chip.TaskID) })
	if len(left) > 0 {
		fmt.Fprintf(os.Stderr, "chipd: %d results did not fit in %d bytes; raise --max-bytes\n", len(left), r.MaxBytes)
	}
	for _, chip := range left {
		r.pointToLog(chip.TaskID, chip.Label)
		if err := r.client.Call(ctx, "chips/dismiss", wire.TaskParams{TaskID: chip.TaskID}, nil); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) pointToLog(taskID, label string) {
	r.keepLogs = true
	fmt.Fprintf(os.Stderr, "chipd: \"chipd logs %s\" prints all the output of %s\n", taskID, label)
}

// closeChat deletes the tasks, unless the person was told of their logs.
func (r *run) closeChat(ctx context.Context) error {
	if r.keepLogs {
		return nil
	}
	return r.client.Call(ctx, "chat/close", wire.ChatParams{ChatID: r.chatID}, nil)
}
