package chips

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIntentIsCleaned(t *testing.T) {
	long := "echo" + strings.Repeat(" something", 500)
	for _, c := range []struct{ intent, command, want string }{
		{" running tests ", "npm test", "Running tests"},
		{"Running tests using npm test for 5s", "npm test", "Running tests"},
		{"Running tests using NPM", "npm test", "Running tests"},
		{"Testing using mock data", "npm test", "Testing using mock data"},
		{"Waiting for 5 seconds", "sleep 5", "Waiting for 5 seconds"},
		{"using npm test", "npm test", ""},

		{"Waiting for 1.5 s", "sleep 2", "Waiting"},
		{"Waiting for 200ms.", "sleep 2", "Waiting"},
		{"Waiting for s", "sleep 2", "Waiting for s"},
		{"Looking for 5", "ls", "Looking for 5"},
		{"Looking for 1.2.3 h", "ls", "Looking for 1.2.3 h"},
		{"Serving in the background", "npm start", "Serving"},
		{"Serving in the background using npm start", "npm start", "Serving"},
		{"Serving, using `npm start` for 2h in the Background.", "npm start", "Serving"},
		{"Testing using  npm   TEST --watch", " npm\ttest", "Testing"},
		{"Testing using np", "npm test", "Testing using np"},
		{"Testing using npm run", "npm test", "Testing using npm run"},
		{"Testing using mocks using npm", "npm test", "Testing using mocks"},
		{"Focusing npm", "npm test", "Focusing npm"},
		{"Printing using " + long, long, "Printing"},
		{"Testing using", "npm test", "Testing using"},
		{"überprüfen", "ls", "Überprüfen"},
		{"テスト中", "ls", "テスト中"},
		{"\x1b[31mred\x1b[0m alert\x1b(B\u009b1m", "ls", "Red alert"},
		{"\x1b]8;;file:///x\x1b\\linking\x1b]8;;\a for \x1b[1m5s", "ls", "Linking"},
		{"reading a[31m]\x1b]unended", "ls", "Reading a[31m]]unended"},
		{"\x1b[0m", "ls", ""},
		{"plain" + strings.Repeat("\x1b[m", 1000) + " end", "ls", "Plain…"},
		{", for 5s", "ls", ""},
		{" \n", "ls", ""},
	} {
		assert.Equal(t, c.want, cleanIntent(c.intent, c.command), c.intent)
	}
}
