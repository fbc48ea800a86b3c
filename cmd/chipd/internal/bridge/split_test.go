package bridge

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplitFindsEachCall(t *testing.T) {
	t.Setenv("PLACE", "/data")
	for command, want := range map[string][]part{
		"":                                 {},
		`cd "a b" && CI=1 git push >log &`: {{`cd "a b"`, []string{"cd", "a b"}}, {"CI=1 git push >log", []string{"git", "push"}}},
		`cat $PLACE/x $(pwd) <(ls)`: {
			{`cat $PLACE/x $(pwd) <(ls)`, []string{"cat", "/data/x", "", ""}}, {"pwd", []string{"pwd"}}, {"ls", []string{"ls"}},
		},
		"true; rm x\nprint('a'\n": {{"true", []string{"true"}}, {"rm x", []string{"rm", "x"}}, {"print('a'", []string{"print('a'"}}},
	} {
		assert.Equal(t, want, partsOf(command), command)
	}
}
