package sandbox

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This checks the text only. No test runs sandbox-exec.
func TestSeatbeltProfile(t *testing.T) {
	root := shortTempDir(t)
	home := root + "/home"
	workspace := home + `/w") (allow default`
	for _, folder := range []string{workspace + "/.git/hooks", home + "/.ssh", root + "/tmp"} {
		require.NoError(t, os.MkdirAll(folder, 0o700))
	}
	request := Request{Workspace: workspace, Env: []string{"HOME=" + home}, Private: []string{home + "/state"}, systemTemp: root + "/tmp"}
	p, err := newProfile(request, []string{layerSeatbelt})
	require.NoError(t, err)

	args := p.seatbeltArgs([]string{"/dev/ttys003"})

	text := args[len(args)-1]
	assert.NotContains(t, text, root, "paths are parameters")
	assert.Equal(t, strings.Count(text, "("), strings.Count(text, ")"))
	rules := strings.TrimSuffix(strings.TrimPrefix(text, seatbeltBase), seatbeltLast)
	short := strings.NewReplacer(workspace, "WORKSPACE", root+"/tmp", "TEMP", home, "~")
	for _, arg := range args[:len(args)-2] {
		name, path, _ := strings.Cut(strings.TrimPrefix(arg, "-D"), "=")
		rules = strings.ReplaceAll(rules, `(param "`+name+`")`, short.Replace(path))
	}
	assert.Contains(t, rules, "(deny file-write* (subpath WORKSPACE/.vscode))\n", "a setting that does not exist")
	for _, missing := range p.reserved {
		rules = strings.Replace(rules, "(deny file-write* (subpath "+short.Replace(missing)+"))\n", "", 1)
	}
	assert.Equal(t, `(allow file-read-data file-write-data file-ioctl (literal /dev/ttys003))
(allow file-write* (subpath WORKSPACE))
(deny file-write* (subpath WORKSPACE/.git/hooks))
(allow file-write* (subpath TEMP))
(allow network-bind network-inbound (subpath WORKSPACE))
(allow network-bind network-inbound (subpath TEMP))
(allow network-outbound (require-all (subpath WORKSPACE) (regex #"/(pymp|tsx)-[^/]+/")))
(allow network-outbound (require-all (subpath TEMP) (regex #"/(pymp|tsx)-[^/]+/")))
(allow network-outbound (subpath WORKSPACE))
(deny file-read-data file-write* network-outbound (subpath ~/.ssh))
(deny file-read-data file-write* network-outbound (subpath ~/state))
(deny file-write-unlink (require-all (literal WORKSPACE/.git) (vnode-type DIRECTORY)))
(deny file-write-unlink (require-all (literal WORKSPACE) (vnode-type DIRECTORY)))
(deny file-write-unlink (require-all (literal TEMP) (vnode-type DIRECTORY)))
`, rules)

	request.Network = true
	p, err = newProfile(request, []string{layerSeatbelt})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(p.seatbeltArgs(nil), " "), seatbeltNetwork)
}

func TestToolsAreToldHowToDoWithoutTheNetwork(t *testing.T) {
	p, original := &Profile{layers: []string{layerSeatbelt}}, []string{"JAVA_TOOL_OPTIONS=-Xmx1g"}

	env := withVariables(original, p.variables(original))

	assert.Equal(t, []string{"npm_config_fetch_retries=0", "JAVA_TOOL_OPTIONS=-Djava.net.preferIPv4Stack=true -Xmx1g"}, env)
}
