//go:build unix

package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/wire"
)

func TestSourceReachesTheModelUnchanged(t *testing.T) {
	const source = `f"mysql://{user}:{password}@{host}"
"postgres://%s:%s@%s"
DB_PASSWORD=${DB_PASSWORD:-dev}
'x-api-key': process.env.API_KEY
http://localhost:3000,admin@example.com`
	ed := newEditor(t, P{"env": P{"SOURCE": source}})

	assert.Equal(t, source, ed.execute(`printf '%s\n' "$SOURCE"`).str("output"))
}

func TestPasswordThatIsAWordHidesNothing(t *testing.T) {
	ed := newEditor(t, P{"env": P{"POSTGRES_PASSWORD": "postgres"}})

	report := ed.Run("env | grep ^POSTGRES_PASS; echo /usr/lib/postgresql; echo postgres is ready; sleep 600", P{"readyPattern": "postgres is ready"})

	assert.Equal(t, "ready", report.Task.Phase)
	assert.Equal(t, "POSTGRES_PASSWORD=postgres\n/usr/lib/postgresql\npostgres is ready", report.Output)
}

func TestPrintedSettingsAreMasked(t *testing.T) {
	ed := newEditor(t, P{"env": P{"A": "q7Zk2vXw9Lp4", "B": "5f0c9e1ab37d48c2a6e0b9d4"}})
	ed.execute(`printf 'DB_PASSWORD=%s\nACME_API_KEY=%s\nDEBUG=true\n' $A $B >.env`)

	assert.Equal(t, "DB_PASSWORD=[redacted]\nACME_API_KEY=[redacted]\nDEBUG=true", ed.execute("cat .env").str("output"))
	assert.Equal(t, "ACME_API_KEY=[redacted]\nDB_PASSWORD=[redacted]\nDEBUG=true", ed.execute("env -i $(cat .env) env | sort").str("output"))
}

func TestSecretThatARedrawLeavesIsMasked(t *testing.T) {
	ed := newEditor(t, P{"env": P{"API_TOKEN": "q7Zk2vXw9Lp4Rn8sTb3y"}})

	assert.Equal(t, "done ok[redacted]", ed.execute(`printf 'token %s\rdone ok\n' $API_TOKEN`).str("output"))
}

func TestPromptInsideAPrivateKeyIsMasked(t *testing.T) {
	needsLinux(t)
	key, err := ecdsa.GenerateKey(elliptic.P521(), rand.Reader)
	require.NoError(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	text := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))

	for program, command := range map[string]string{"head": "head -c 222 key.pem; read x", "vi": "vi +3 key.pem"} {
		t.Run(program, func(t *testing.T) {
			needsProgram(t, program)
			ed := newEditor(t, P{"env": P{"TEXT": text}})
			ed.Run(`printf %s "$TEXT" >key.pem`)

			id := ed.StartInBackground(command).ID
			ed.AwaitOutput(id, "redacted")
			ed.AwaitChip(id, func(chip wire.Chip) bool { return chip.Prompt != nil })
			ed.Cancel(id)

			for _, line := range strings.Split(text, "\n")[1:4] {
				ed.assertNowhere(line[:8])
			}
		})
	}
}

func TestDiffOfTrailingBlanksShowsLinesThatDiffer(t *testing.T) {
	needsProgram(t, "git")
	ed := newEditor(t)
	setUp := ed.Run(`git init -q . && printf 'a\nb\nc\n' >f && git add f && printf 'a  \nb\t\nc\r\n' >f`)
	require.Equal(t, "completed", setUp.Task.Status, setUp.Output)

	for _, command := range []string{"git diff", "git diff --no-color"} {
		assert.Contains(t, ed.execute("test -t 1 && "+command).str("output"), "\n-a\n-b\n-c\n+a  \n+b\t\n+c␍", command)
	}
	ed.Run(`printf 'a\nb\nc  \n' >f`)
	assert.True(t, strings.HasSuffix(ed.execute("git diff").str("output"), "\n-c\n+c  "), "also at the end of the output")
}

func TestSecretThatTheSameCommandSetsIsMasked(t *testing.T) {
	const secret = "kumquat-7f3a9c1e5b"
	for _, shell := range []string{"bash", "sh", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			needsProgram(t, shell)
			ed := newEditor(t, P{"shell": shell})
			ed.write(".env", "API_TOKEN="+secret+"\n")
			ed.write("value", secret)
			for _, command := range []string{
				"set -a; . ./.env; echo $API_TOKEN",
				". ./.env && echo $API_TOKEN && seq 1000",
				"export $(grep -v '^#' .env | xargs); sh -c 'echo $API_TOKEN'; seq 1000",
				"TOKEN=$(cat value); echo $TOKEN; seq 1000",
			} {
				for _, terminal := range []bool{true, false} {
					assert.Regexp(t, `^\[redacted\]`, ed.Run(command, P{"terminal": terminal}).Output, command)
				}
			}
			server := ed.StartInBackground("set -a; . ./.env; echo $API_TOKEN; (sleep 1; echo left $API_TOKEN; sleep 600) & true").ID
			ed.AwaitFinishedChip(server)
			ed.AwaitOutput(ed.Output(server).Task.LeftoverTaskID, `left \[redacted\]`)

			ed.assertNowhere(secret)
		})
	}
}
