package dialect

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReportOfBash3HasItsNewlinesEscaped(t *testing.T) {
	_, env, ok := ParseReport("/d\n\x00declare\x00declare -x A=\"1\\\n2\"\ndeclare -ax L='([0]=\"x\")'\ndeclare -x B=\"\"\n\x00.\x00", nil)

	assert.True(t, ok)
	assert.Equal(t, []string{"A=1\n2", "B="}, env)
}

func TestReportThatWasCutShortCountsForNothing(t *testing.T) {
	const first, second = "/first\n\x00env\x00A=1\x00.\x00", "/second\n\x00env\x00A=2\x00.\x00"
	for cut := range len(second) {
		_, _, ok := ParseReport(second[:cut], nil)
		dir, _, _ := ParseReport(first+second[:cut], nil)

		assert.False(t, ok)
		assert.Equal(t, "/first", dir)
	}
}
