//go:build unix

package main

// job is ordinary work with real tools.
type job struct {
	name      string
	work      string
	requires  string   // a command that must succeed, or the job is left out
	stock     string   // a script that adds to what the servers serve
	setUp     string   // what the user did before, in the project and without chipd
	workspace string   // a folder beside the project, to work in instead
	commands  []string // the model's; each must succeed, and some check what the others did
	questions int      // one for each tool that needs the network, a credential or a folder outside
}

// newProject precedes each setUp. It leaves a repository with tracked editor settings, which differ on the branch topic.
const newProject = `
git config --global user.name User
git config --global user.email user@example.com
git config --global init.defaultBranch main
echo registry=http://` + remote + `/npm/ >~/.npmrc
mkdir -p ~/src/project/.vscode
cd ~/src/project
git init -q
echo 'A project' >README
echo '{}' >.vscode/settings.json
git add . && git commit -qm Start
git switch -qc topic
echo '{"editor.tabSize": 2}' >.vscode/settings.json
git commit -qam 'Indent by two'
git switch -q main
`

const (
	isClean    = `test -z "$(git status --porcelain)"`
	isPushed   = `test "$(git rev-parse '@{upstream}')" = "$(git rev-parse HEAD)"`
	commitMore = "echo More >>README && git commit -am 'Say more'"
	chromium   = "chromium --headless --disable-background-networking --disable-component-update "
	notRoot    = `[ "$(id -u)" != 0 ] && `
)

var jobs = []job{
	{
		name: "git", work: "Git: branches, stash, rebase and a conflict", requires: "git --version",
		commands: []string{
			"git switch -c feature", commitMore,
			"echo Draft >>README && git stash", isClean,
			"git switch main && echo Other >>README && git commit -am 'Say otherwise'",
			"git switch feature && ! git rebase main",
			"git checkout --theirs README && git add README && GIT_EDITOR=true git rebase --continue",
			"git stash pop && grep Draft README && git commit -am Draft",
			"git switch main && git merge feature && git branch -d feature && git tag v1 && git gc", isClean,
			"git clone --local . /tmp/clone$$ && rm -rf /tmp/clone$$",
		},
	},
	{
		name: "settings", work: "Git: a branch that changes the editor's settings", requires: "git --version", questions: 1,
		commands: []string{"git switch topic", "grep tabSize .vscode/settings.json", isClean},
	},
	{
		name: "worktrees", work: "Git: worktrees", requires: "git --version", questions: 1,
		setUp: "git worktree add -qb linked ../linked", workspace: "linked",
		commands: []string{
			commitMore, "echo Draft >>README && git stash && git stash pop && git commit -am Draft",
			"git worktree add -b beside ../beside", "test -f ../beside/.vscode/settings.json", "git worktree list | grep beside", isClean,
		},
	},
	{
		name: "submodules", work: "Git: submodules", requires: "git --version", questions: 1,
		setUp: gitOverHTTP + `
			git clone -q --bare . ~/library.git
			git submodule add -q "$server/library.git" library && git commit -qm 'Add a library'
			git clone -q . ../fresh`,
		workspace: "fresh",
		commands: []string{
			"git submodule update --init", "test -f library/.vscode/settings.json",
			"cd library && git switch main && " + commitMore, "git commit -am 'Update the library'", isClean,
		},
	},
	{
		name: "push", work: "Git: a push to a folder", requires: "git --version", questions: 1,
		setUp:    "git init -q --bare ../origin.git && git remote add origin ../origin.git",
		commands: []string{"git push -u origin main", isPushed, commitMore, "git push", isPushed},
	},
	{
		name: "http", work: "Git: a push over HTTP, with a stored password", requires: "git --version", questions: 1,
		setUp:    gitOverHTTP + `git init -q --bare ~/origin.git && git remote add origin "$server/origin.git"`,
		commands: []string{"git push -u origin main", isPushed, commitMore, "git push", isPushed},
	},
	{
		name: "ssh", work: "Git: a push over SSH", requires: notRoot + "command -v sshd", questions: 1,
		// ssh takes the home folder from the user database, so it is told each file.
		setUp: `
			mkdir -m 700 ~/.ssh ~/sshd
			for key in ~/.ssh/id_ed25519 ~/sshd/key; do ssh-keygen -qt ed25519 -N '' -f $key; done
			port=$((2000 + $$ % 1000))
			$(command -v sshd) -f /dev/null -h ~/sshd/key -o ListenAddress=` + remote + `:$port -o PidFile=none \
				-o StrictModes=no -o AuthorizedKeysFile=$HOME/.ssh/id_ed25519.pub
			echo "[` + remote + `]:$port $(cat ~/sshd/key.pub)" >~/.ssh/known_hosts
			printf '%s\n' "IdentityFile $HOME/.ssh/id_ed25519" "UserKnownHostsFile $HOME/.ssh/known_hosts" >~/.ssh/config
			git config --global core.sshCommand "ssh -F $HOME/.ssh/config"
			git init -q --bare ~/origin.git && git remote add origin ssh://` + remote + `:$port$HOME/origin.git`,
		commands: []string{"git push -u origin main", isPushed, commitMore, "git push", isPushed},
	},
	{
		name: "gpg", work: "Git: signing with GnuPG", requires: "gpg --version", questions: 1,
		setUp:    "gpg -q --batch --passphrase '' --quick-generate-key 'User <user@example.com>' ed25519 && git config commit.gpgSign true",
		commands: []string{commitMore, commitMore, "git cat-file commit HEAD | grep 'PGP SIGNATURE'"},
	},
	{
		name: "sshsig", work: "Git: signing with an SSH key", requires: "command -v ssh-keygen", questions: 1,
		setUp: `
			mkdir -m 700 ~/.ssh && ssh-keygen -qt ed25519 -N '' -f ~/.ssh/key
			git config gpg.format ssh && git config user.signingKey ~/.ssh/key.pub && git config commit.gpgSign true`,
		commands: []string{commitMore, commitMore, "git cat-file commit HEAD | grep 'SSH SIGNATURE'"},
	},
	{
		name: "pre-commit", work: "Git: hooks with pre-commit", requires: "pre-commit --version", questions: 1,
		setUp: `
			git init -q ~/hooks && cd ~/hooks
			echo '[{id: todo, name: no TODO, language: pygrep, entry: TODO, files: README}]' >.pre-commit-hooks.yaml
			git add . && git commit -qm Start && git tag v1 && cd ~/src/project
			echo "repos: [{repo: $HOME/hooks, rev: v1, hooks: [{id: todo}]}]" >.pre-commit-config.yaml
			git add . && git commit -qm 'Add hooks'`,
		commands: []string{
			"pre-commit install", commitMore, "echo TODO >>README && git commit -am Later 2>&1 | grep 'no TODO.*Failed'",
			"echo Done >README && pre-commit run --all-files",
		},
	},
	{
		name: "husky", work: "Git: hooks with Husky", requires: "npm --version", stock: npmStock, questions: 2,
		setUp: `echo '{"scripts": {"test": "! grep TODO README"}}' >package.json && echo node_modules >.gitignore`,
		commands: []string{
			"npm install --save-dev husky", "npx husky init && git config core.hooksPath", "git add -A && git commit -m 'Add hooks'",
			"echo TODO >>README && git commit -am Later 2>&1 | grep 'pre-commit script failed'",
		},
	},
	{
		name: "npm", work: "npm: scaffolding, testing, building and serving a Vite app", requires: "npm --version", stock: npmStock, questions: 1,
		commands: []string{
			"npm create --yes vite web -- --template vanilla-ts --no-interactive", "cd web && npm install",
			"cd web && npm install --save-dev vitest", "cd web && " + addVitest, "cd web && npx vitest run", "cd web && npm run build",
			"cd web && npm run dev", `node -e "fetch('http://localhost:5173/src/main.ts').then(reply => process.exit(reply.ok ? 0 : 1))"`,
		},
	},
	{
		name: "pnpm", work: "pnpm: installing and testing", requires: "npm --version", stock: npmStock, questions: 1,
		commands: []string{
			"pnpm init", "pnpm add -D vitest", addVitest, "pnpm exec vitest run", "rm -rf node_modules && pnpm install --frozen-lockfile",
			`pnpm store path | grep "^$HOME/.local/share/pnpm" && test ! -e .pnpm-store`,
		},
	},
	{
		name: "pip", work: "pip: a venv with a package", requires: "python3 -c 'import ensurepip'", stock: pythonStock, questions: 1,
		setUp: `mkdir -p ~/.config/pip && printf '%s\n' [global] index-url=http://` + remote + `/python/ trusted-host=` + remote + ` >~/.config/pip/pip.conf`,
		commands: []string{
			"python3 -m venv .venv", "source .venv/bin/activate && pip install greet",
			".venv/bin/python -c 'import greet, multiprocessing; multiprocessing.Manager().list(); multiprocessing.Pool(1).map(abs, [1])'",
		},
	},
	{
		name: "uv", work: "uv: a project with a package", requires: "uv --version", stock: pythonStock, questions: 1,
		setUp:    `mkdir -p ~/.config/uv && echo 'index-url = "http://` + remote + `/python/"' >~/.config/uv/uv.toml`,
		commands: []string{"uv init", "uv add greet", "uv run python -c 'import greet'", "rm -rf .venv && uv sync"},
	},
	{
		name: "go", work: "Go: a module with a dependency and a test", requires: "go version", stock: goStock, questions: 1,
		setUp: `
			go env -w GOPROXY=http://` + remote + `/go GOSUMDB=off GOFLAGS=-modcacherw
			echo 'package service; import ("net"; "testing"; "github.com/google/uuid")
			func TestSocket(t *testing.T) {
				path := t.TempDir() + "/" + uuid.NewString()[:8]
				if _, err := net.Listen("unix", path); err != nil { t.Fatal(err) }
				if _, err := net.Dial("unix", path); err != nil { t.Fatal(err) }
			}' >service_test.go`,
		commands: []string{"go mod init example.com/service", "go get github.com/google/uuid@v1.6.0", "go mod tidy", "go vet ./... && go test ./..."},
	},
	{
		name: "cargo", work: "Cargo: a crate with a dependency and a test", requires: "cargo --version", stock: cargoStock, questions: 1,
		setUp: `
			mkdir ~/.cargo
			printf '%s\n' 'source.crates-io.replace-with = "own"' 'source.own.registry = "sparse+http://` + remote + `/cargo/"' \
				'net.retry = 0' >~/.cargo/config.toml`,
		commands: []string{
			"cargo init --lib", `echo 'greet = "0.1"' >>Cargo.toml && echo 'pub use greet::add as sum;' >>src/lib.rs`,
			"cargo build", "cargo test 2>&1 | grep '1 passed'",
		},
	},
	{
		name: "maven", work: "Maven: a project with a JUnit test", stock: mavenStock, questions: 1, setUp: mavenProject,
		requires: "mvn --version && cd /usr/share/maven-repo && ls junit/junit org/apache/maven/plugins/maven-compiler-plugin " +
			"org/apache/maven/plugins/maven-resources-plugin org/apache/maven/plugins/maven-surefire-plugin",
		commands: []string{"mvn -B -q test", "grep 'Tests run: 1, Failures: 0' target/surefire-reports/*.txt", "mvn -B -q test"},
	},
	{
		name: "postgres", work: "PostgreSQL as a daemon", requires: notRoot + "initdb --version",
		commands: []string{
			"initdb --no-sync -D db", `pg_ctl -D db -l db.log -o '-k /tmp -p 15432' -w start`, "pg_ctl -D db status",
			"psql -p 15432 -h /tmp postgres -c 'create table t as select 42 as n'", "pg_ctl -D db -l db.log -w restart",
			"psql -p 15432 -h localhost postgres -c 'table t' | grep 42", "pg_ctl -D db -w stop", "! pg_ctl -D db status",
		},
	},
	{
		name: "redis", work: "Redis as a daemon", requires: "redis-server --version && command -v lsof",
		commands: []string{
			`redis-server --daemonize yes --bind 127.0.0.1 --pidfile "$PWD/redis.pid" --unixsocket "$PWD/redis.sock"`,
			"until redis-cli ping; do sleep 0.1; done", "redis-cli -s redis.sock set n 42 && redis-cli bgsave",
			`test "$(lsof -t -i :6379)" = "$(cat redis.pid)"`, "kill $(cat redis.pid)",
			"while test -e redis.pid; do sleep 0.1; done; test -s dump.rdb",
		},
	},
	{
		name: "chromium", work: "headless Chromium: a page and a screenshot", requires: notRoot + "chromium --version", questions: 1,
		setUp: `echo '<script>document.write(6 * 7)</script>' >index.html`,
		commands: []string{
			"python3 -m http.server --bind 127.0.0.1 8000",
			chromium + "--no-sandbox --dump-dom http://localhost:8000 | grep 42",
			chromium + `--no-sandbox --user-data-dir="$(mktemp -d -p .)" --screenshot=page.png http://localhost:8000`, "test -s page.png",
			chromium + "--dump-dom http://localhost:8000 | grep 42", // with its own sandbox
		},
	},
	{
		name: "gh", work: "`gh`: the login and pull requests", requires: "gh --version", questions: 2,
		setUp: `
			git remote add origin https://` + remote + `/user/project.git
			mkdir -p ~/.config/gh && echo '` + remote + `: {user: user, oauth_token: ` + token + `}' >~/.config/gh/hosts.yml`,
		commands: []string{"gh auth status", "gh pr list --json title | grep 'Say more'", "gh pr list --json number | grep 7"},
	},
}

// gitOverHTTP stores the password of the server, which has the repositories in the home folder.
const gitOverHTTP = `
server=http://` + remote + `/git/${HOME##*/}
git config --global credential.helper store
echo http://user:` + token + `@` + remote + ` >~/.git-credentials
`

const addVitest = `echo "import { expect, test } from 'vitest'; test('sum', () => expect(1 + 1).toBe(2))" >sum.test.mjs`

// mavenProject takes its plugins from a server that has Debian's.
const mavenProject = `
mkdir -p ~/.m2 src/test/java
echo "-Duser.home=$HOME" | install -D /dev/stdin .mvn/jvm.config
echo '<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>http://` + remote + `/maven</url></mirror></mirrors></settings>' >~/.m2/settings.xml
echo 'public class SumTest { @org.junit.Test public void sum() { org.junit.Assert.assertEquals(2, 1 + 1); } }' >src/test/java/SumTest.java
for name in resources compiler surefire; do
	version=$(ls /usr/share/maven-repo/org/apache/maven/plugins/maven-$name-plugin | head -n 1)
	plugins+="<plugin><artifactId>maven-$name-plugin</artifactId><version>$version</version></plugin>"
done
echo "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>sum</artifactId><version>1</version>
	<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
	<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
	<build><plugins>$plugins</plugins></build></project>" >pom.xml`
