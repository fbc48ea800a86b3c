//go:build unix

package server_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func twoWindows(t *testing.T) (first, second *editor) {
	t.Parallel()
	s := newSite(t, true)
	return s.editor(), s.editor()
}

func TestOfTwoWindowsThatPrepareAtOnceOneGetsTheResult(t *testing.T) {
	first, second := twoWindows(t)
	for range 20 {
		id := first.Finish("echo once").TaskID
		params := P{"chatId": first.Chat, "lease": true}

		a, b := first.Send("attachments/prepare", params), second.Send("attachments/prepare", params)

		got := slices.Concat(editortest.Result[wire.Prepared](a).TaskIDs, editortest.Result[wire.Prepared](b).TaskIDs)
		require.Equal(t, []string{id}, got)
		first.Commit(id)
	}
}

func TestLeasedResultIsOfferedAgainOnlyIfItsPromptWasNotSent(t *testing.T) {
	endings := map[string]struct {
		end     func(ed *editor, leaseID string)
		offered int
	}{
		"commit": {func(ed *editor, leaseID string) {
			ed.Do("attachments/commit", P{"chatId": ed.Chat, "leaseId": leaseID})
			ed.Do("attachments/commit", P{"chatId": ed.Chat, "leaseId": leaseID})
			ed.Do("attachments/release", P{"leaseId": leaseID})
		}, 0},
		"release": {func(ed *editor, leaseID string) {
			ed.Do("attachments/release", P{"leaseId": leaseID})
			ed.Do("attachments/release", P{"leaseId": leaseID})
		}, 1},
		"the end of the connection": {func(ed *editor, _ string) { ed.hangUp() }, 1},
	}
	for name, ending := range endings {
		t.Run(name, func(t *testing.T) {
			sending, other := twoWindows(t)
			sending.Finish("echo once")
			leased := sending.Prepare(P{"lease": true})
			require.Len(t, leased.Attachments, 1)
			require.Empty(t, other.Prepare().TaskIDs)
			require.Empty(t, sending.Prepare(P{"lease": true}).TaskIDs)

			ending.end(sending, leased.LeaseID)

			assert.Len(t, other.Prepare().Attachments, ending.offered)
			assert.Len(t, other.Chips(), ending.offered)
		})
	}
}

func TestCommitAfterItsLeaseHasEndedStillDelivers(t *testing.T) {
	ed := newEditor(t)
	ed.Finish("echo late")
	leased := ed.Prepare(P{"lease": true})
	ed.Do("attachments/release", P{"leaseId": leased.LeaseID})

	ed.Do("attachments/commit", P{"chatId": ed.Chat, "leaseId": leased.LeaseID, "taskIds": leased.TaskIDs})

	assert.Empty(t, ed.Chips())
}

func TestLeaseHoldsOnlyWhatFitted(t *testing.T) {
	sending, other := twoWindows(t)
	for range 12 {
		sending.Finish("seq 2000")
	}

	leased := sending.Prepare(P{"lease": true, "maxBytes": 2048})

	require.Less(t, len(leased.TaskIDs), 12)
	assert.Len(t, other.Prepare().TaskIDs, 12-len(leased.TaskIDs))
}
