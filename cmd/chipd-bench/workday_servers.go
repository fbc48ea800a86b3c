//go:build unix

package main

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi" //nolint:gosec // it serves only this program's own jobs
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// remote is where the workday's servers listen, in a network namespace of their own.
	remote = "192.0.2.1"
	// token is the password of its Git server, and the token of its GitHub.
	token = "made-up-for-the-workday"
)

// fillStock returns a folder with the files that the servers of the jobs serve. Only this uses the real network.
func (b *bench) fillStock(chosen []string) string {
	stock := must(os.MkdirTemp(b.dir, "stock"))
	scripts := []string{certificate}
	for _, j := range jobs {
		if slices.Contains(chosen, j.name) && !slices.Contains(scripts, j.stock) {
			scripts = append(scripts, j.stock)
		}
	}
	for _, script := range scripts {
		cmd := exec.CommandContext(b.ctx, "bash", "-ec", script)
		cmd.Dir = stock
		output(cmd)
	}
	if slices.Contains(scripts, npmStock) {
		publishNPM(stock)
	}
	return stock
}

const certificate = `openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=workday -addext subjectAltName=IP:` + remote + ` \
	-keyout key.pem -out certificate.pem`

const npmStock = `
npm create --yes vite@9 web -- --template vanilla-ts --no-interactive
cd web
npm install --ignore-scripts --no-audit create-vite@9 vitest@4 husky@9 pnpm@10
mkdir node_modules/pnpm/path
ln -s ../bin/pnpm.cjs node_modules/pnpm/path/pnpm`

const goStock = `
file=$(go mod download -json github.com/google/uuid@v1.6.0 | sed -n 's/.*"Zip": "\(.*\)\.zip",/\1/p')
mkdir -p go/github.com/google/uuid/@v
cp "$file".{info,mod,zip} go/github.com/google/uuid/@v`

const pythonStock = `
mkdir -p wheel/greet-1.dist-info python/greet
cd wheel
touch greet.py greet-1.dist-info/RECORD
printf '%s\n' 'Metadata-Version: 2.1' 'Name: greet' 'Version: 1' >greet-1.dist-info/METADATA
printf '%s\n' 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' >greet-1.dist-info/WHEEL
python3 -m zipfile -c ../python/greet/greet-1-py3-none-any.whl *`

const cargoStock = `
mkdir -p cargo/gr/ee
cd cargo
cargo new --lib --vcs none --name greet greet-0.1.0
tar -czf greet.crate greet-0.1.0
echo '{"dl": "http://` + remote + `/cargo/{crate}.crate"}' >config.json
sum=$(sha256sum greet.crate)
echo '{"name": "greet", "vers": "0.1.0", "deps": [], "features": {}, "cksum": "'${sum%% *}'"}' >gr/ee/greet`

const mavenStock = `ln -s /usr/share/maven-repo maven`

// publishNPM makes an npm registry of the packages that npmStock installed.
func publishNPM(stock string) {
	var lock struct{ Packages map[string]json.RawMessage }
	check(json.Unmarshal(must(os.ReadFile(stock+"/web/package-lock.json")), &lock))
	for path := range lock.Packages {
		folder := filepath.Join(stock, "web", path)
		text, err := os.ReadFile(folder + "/package.json")
		if path == "" || err != nil { // the project itself, or for another system
			continue
		}
		var manifest params
		check(json.Unmarshal(text, &manifest))
		name, version := fmt.Sprint(manifest["name"]), fmt.Sprint(manifest["version"])
		index := filepath.Join(stock, "npm", name)
		tarball := index + "-" + version + ".tgz"
		check(os.MkdirAll(filepath.Dir(index), 0o700))
		output(exec.Command("tar", "-cf", tarball, "-I", "gzip -1", "-C", folder, "--exclude=./node_modules", "--transform=s,^.,package,S", "."))
		sum := sha512.Sum512(must(os.ReadFile(tarball)))
		manifest["dist"] = params{
			"tarball":   "http://" + remote + strings.TrimPrefix(tarball, stock),
			"integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
		}
		var known struct{ Versions params }
		known.Versions = params{}
		if text, err := os.ReadFile(index); err == nil {
			check(json.Unmarshal(text, &known))
		}
		known.Versions[version] = manifest
		check(os.WriteFile(index, must(json.Marshal(params{"name": name, "versions": known.Versions, "dist-tags": params{"latest": version}})), 0o600))
	}
}

// serveStock starts the servers: the stock's files, Git and GitHub's API over HTTP and HTTPS.
func serveStock(stock string) (stop func()) {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(stock)))
	mux.Handle("/git/", withToken(&cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Root: "/git",
		Env: []string{"GIT_PROJECT_ROOT=" + must(os.Getwd()), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=user"},
	}))
	mux.Handle("/api/", withToken(http.HandlerFunc(answerAsGitHub)))
	web := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go web.Serve(must(net.Listen("tcp", remote+":80")))                                                 //nolint:errcheck // Close ends it
	go web.ServeTLS(must(net.Listen("tcp", remote+":443")), stock+"/certificate.pem", stock+"/key.pem") //nolint:errcheck // likewise
	return func() { web.Close() }
}

func answerAsGitHub(w http.ResponseWriter, r *http.Request) {
	var request struct{ Query string }
	_ = json.NewDecoder(r.Body).Decode(&request) // only GraphQL's have a body
	w.Header().Set("X-Oauth-Scopes", "repo, read:org")
	if strings.Contains(request.Query, "pullRequests") {
		fmt.Fprint(w, `{"data": {"repository": {"pullRequests": {"nodes": [{"number": 7, "title": "Say more"}]}}}}`)
	} else {
		fmt.Fprint(w, `{"data": {"viewer": {"login": "user"}}}`)
	}
}

func withToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == token || r.Header.Get("Authorization") == "token "+token {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="workday"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
}
