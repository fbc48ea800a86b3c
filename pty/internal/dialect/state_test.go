package dialect

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func changesIn(reports ...string) (Changes, bool) {
	var r Reports
	for _, piece := range reports {
		r.Write([]byte(piece))
	}
	return r.Changes()
}

func TestReportOfBash3HasItsNewlinesEscaped(t *testing.T) {
	changes, ok := changesIn("/d\n\x00declare\x00declare -x A=\"1\\\n2\"\ndeclare -ax L='([0]=\"x\")'\ndeclare -x B=\"\"\n\x00.\x00")

	assert.True(t, ok)
	assert.Equal(t, map[string]*string{"A": new("1\n2"), "B": new("")}, changes.Bindings.Exported())
}

func TestReportCountsOnceItIsWhole(t *testing.T) {
	const first, second = "/first\n\x00env\x00A=1\x00.\x00", "/second\n\x00env\x00A=2\x00.\x00"
	for cut := range len(second) {
		_, ok := changesIn(second[:cut])
		earlier, _ := changesIn(first + second[:cut])
		later, _ := changesIn(first+second[:cut], second[cut:])

		assert.False(t, ok)
		assert.Equal(t, "/first", earlier.Dir)
		assert.Equal(t, "/second", later.Dir)
	}
}
