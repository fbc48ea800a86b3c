//go:build unix

package main

// projects makes the workspace of the everyday commands: Cobra under Git, a part of
// Go's own tree, and Zod's sources with a compiler and a test runner.
const projects = `
cp -R "$(go mod download -json github.com/spf13/cobra@v1.10.2 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')" cobra
mkdir go zod
cp -R "$(go env GOROOT)/src/strings" "$(go env GOROOT)/src/sort" "$(go env GOROOT)/src/bufio" go
cp -R "$MODULES/zod/src" zod
ln -s "$MODULES" zod/node_modules
echo '{"type": "module", "scripts": {"test": "vitest run"}}' >zod/package.json
chmod -R u+w cobra go
cd cobra
go mod download
git init -q -b main
for part in doc site '*.md' '*_test.go' .; do git add "$part"; git commit -qm "Add $part"; done
`

const (
	tsc    = "node_modules/.bin/tsc --noEmit --strict --skipLibCheck --target es2020 --module nodenext "
	vitest = "npm test -- src/v4/classic/tests/"
)

// everyday are the commands in their order; some change what later ones find. Like
// most of what agents run, each names its own directory.
var everyday = []string{
	// Reads.
	"ls cobra",
	"ls -la cobra/doc",
	"cat cobra/go.mod",
	"cat cobra/args.go",
	"cat cobra/Makefile",
	"cat cobra/README.md",
	"cat cobra/command.go",
	"head -60 go/bufio/scan.go",
	"tail -25 go/sort/search.go",
	"sed -n 40,110p go/strings/builder.go",
	"nl -ba zod/src/v4/core/regexes.ts | sed -n 1,30p",
	"cat zod/src/v4/locales/ja.ts",
	"wc -l cobra/*.go",
	"cat cobra/missing.go",
	// Searches.
	"grep -rn 'func (c \\*Command) Set' cobra --include='*.go'",
	"grep -rl ShellCompDirective cobra | sort",
	"grep -n -A12 'func Cut(' go/strings/strings.go",
	"grep -c '^func ' go/strings/*.go",
	"grep -rn nothing_has_this cobra",
	"grep -rn ZodError zod/src | sort",
	"find cobra -name '*.md' | sort",
	"find zod/src -maxdepth 2 -type d | sort",
	"cd cobra && go doc . ExactArgs",
	"cd cobra && go list -m all",
	// Builds and tests that pass.
	"cd cobra && go build ./...",
	"cd cobra && go vet .",
	"cd cobra && go test -count=1 . -run 'Args|Flag'",
	"cd cobra && go test -count=1 -v . -run ExactArgs",
	"cd zod && " + tsc + "src/v3/index.ts",
	"cd zod && " + vitest + "array.test.ts",
	"cd zod && " + vitest + "{enum,date,bigint,default,catch}.test.ts",
	// Those that fail, after an edit.
	"sed -i.orig 's/len(args) != n/len(args) < n/' cobra/args.go",
	"cd cobra && go test -count=1 . -run Args",
	"cd cobra && echo 'func broken() int { return name }' >>cobra.go && go build .",
	"cd cobra && gofmt -d cobra.go args.go",
	"cd zod && echo 'export const size: number = \"\"; missing();' >>src/v3/errors.ts && " + tsc + "src/v3/index.ts",
	"cd zod && sed -i.orig 's/toEqual(.\"a\".)/toEqual([\"b\"])/; s/too_small/too_tiny/' src/v4/classic/tests/array.test.ts",
	"cd zod && " + vitest + "array.test.ts",
	"cd zod && node -e 'require(\"zod\").string().parse(1)'",
	// Git.
	"cd cobra && git status",
	"cd cobra && git status --short",
	"cd cobra && git diff",
	"cd cobra && git diff --stat",
	"cd cobra && git switch -c topic",
	"cd cobra && git commit -am 'Loosen a check'",
	"cd cobra && git log --oneline",
	"cd cobra && git log -3",
	"cd cobra && git show --stat HEAD~1",
	"cd cobra && git show HEAD~1",
	"cd cobra && git blame -L 90,110 args.go",
	"cd cobra && git grep -n MinimumNArgs",
	"cd cobra && git branch -a",
	"cd cobra && git switch main && git merge topic",
}
