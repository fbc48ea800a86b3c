//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// stockVariable is set for the run of the workday within its namespaces, and names the folder that its servers serve.
const stockVariable = "CHIPD_BENCH_STOCK"

// isolate is the first process of those namespaces. Its address is no loopback address, so the sandbox takes it for
// the network, but nothing outside can reach it. A new /run keeps the jobs from the user's own gpg-agent and keyring.
// What they leave running ends with this shell.
const isolate = `
PATH=$PATH:/usr/sbin:/sbin
mount -t tmpfs run /run
mkdir -p -m 700 /run/user/$UID
ip link set lo up
ip address add ` + remote + `/32 dev lo
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
setpriv --inh-caps=-all --ambient-caps=-all "$@"
exit`

// workday has a model do each job under the guard, and counts the questions.
func (b *bench) workday() {
	if stock := os.Getenv(stockVariable); stock != "" {
		b.doJobs(stock)
		return
	}
	chosen := b.chooseJobs()
	stock := b.fillStock(chosen)
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-current-user", "--keep-caps")
	}
	args = append(args, "bash", "-ec", isolate, "-", must(os.Executable()), "-only=workday", "-chipd", b.chipd, "-jobs", strings.Join(chosen, ","))
	homes := must(os.MkdirTemp("/var/tmp", "chipd")) // not in /tmp, to which the sandbox can write
	defer os.RemoveAll(homes)
	cmd := exec.CommandContext(b.ctx, "unshare", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = homes, os.Stdout, os.Stderr
	cmd.Env = userEnv(stock)
	check(cmd.Run())
}

// userEnv gives the jobs the user's tools and Go's build cache, and none of their settings or credentials.
func userEnv(stock string) []string {
	postgres, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // the pattern is right
	path := slices.Concat([]string{stock + "/web/node_modules/pnpm/path"}, filepath.SplitList(os.Getenv("PATH")), postgres)
	env := []string{stockVariable + "=" + stock, "PATH=" + strings.Join(path, ":"), "LANG=C.UTF-8", "HOME=" + stock,
		"GOCACHE=" + output(exec.Command("go", "env", "GOCACHE")), "SSL_CERT_FILE=" + stock + "/certificate.pem"}
	for name, folder := range map[string]string{"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv"} {
		env = append(env, name+"="+cmp.Or(os.Getenv(name), filepath.Join(os.Getenv("HOME"), folder)))
	}
	return env
}

// chooseJobs returns the names of those that were asked for and can be done here.
func (b *bench) chooseJobs() (chosen []string) {
	asked := strings.FieldsFunc(b.jobs, func(r rune) bool { return r == ',' })
	for _, name := range asked {
		expect(slices.ContainsFunc(jobs, func(j job) bool { return j.name == name }), "there is no job %q", name)
	}
	for _, j := range jobs {
		if len(asked) > 0 && !slices.Contains(asked, j.name) {
			continue
		}
		probe := exec.Command("sh", "-c", j.requires)
		probe.Env = userEnv("")
		if probe.Run() != nil {
			log.Printf("the job %s is %s: `%s` fails", j.name, notMeasured, j.requires)
			continue
		}
		chosen = append(chosen, j.name)
	}
	expect(len(chosen) > 0, "none of the jobs can be done here")
	return chosen
}

func (b *bench) doJobs(stock string) {
	defer serveStock(stock)()
	var failed []string
	for _, j := range jobs {
		if !slices.Contains(strings.Split(b.jobs, ","), j.name) {
			continue
		}
		w, err := b.doJob(j, true)
		if err != nil {
			_, unguarded := b.doJob(j, false)
			log.Printf("%s: %v; without the guard: %v\nasked: %s\n%s", j.name, err, cmp.Or(unguarded, errors.New("it works")), w.shorten(listed(w.asked)), w.transcript)
			failed = append(failed, j.name)
			continue
		}
		if len(w.asked) > j.questions {
			log.Printf("%s asked too much:\n%s", j.name, w.transcript)
		}
		row(j.work+", under the guard", "%.0f asked", float64(len(w.asked)), float64(j.questions),
			fmt.Sprintf("%d commands, %d run again", len(j.commands), w.reruns), "asked: "+w.shorten(listed(w.asked)), "blocked in vain: "+w.shorten(listed(w.blocked)))
	}
	expect(len(failed) == 0, "these jobs failed: %s", strings.Join(failed, ", "))
}

// doJob does it in a new home folder, whose project is ~/src/project.
func (b *bench) doJob(j job, guard bool) (w *worker, err error) {
	w = &worker{home: must(os.MkdirTemp(must(os.Getwd()), "home"))}
	defer catch(&err)
	check(os.Setenv("HOME", w.home))
	setUp := exec.CommandContext(b.ctx, "bash", "-ec", newProject+j.setUp)
	output(setUp)
	workspace := filepath.Join(w.home, "src", cmp.Or(j.workspace, "project"))
	w.server = b.serveIn(workspace, w.home+"/.local/state/chipd", params{"guard": guard})
	defer w.close()
	expect(!guard || len(w.layers) > 0, "this machine has no sandbox")
	for _, command := range j.commands {
		w.do(command)
	}
	return w, nil
}
