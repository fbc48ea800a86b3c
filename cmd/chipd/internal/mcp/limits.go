package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// The bounds of Config.MaxBytes.
const (
	LeastMaxBytes    = 1024
	GreatestMaxBytes = 1 << 20
)

const (
	// othersBudget is the most that other results add to one.
	othersBudget = 32 << 10
	// leastRoom is the least that is worth filling with other results.
	leastRoom = 512
	// leastAttachBudget is the least that a prepare takes.
	leastAttachBudget = 2048
	// hostsWait and hostsBudget are what a tool does unless it is told otherwise.
	hostsWait, hostsBudget = 10 * time.Second, 16 << 10
	// leastLearnedWait keeps a client's timeouts from ending all waiting.
	leastLearnedWait = time.Second
)

// waitArguments are the names under which the tools take a wait.
var waitArguments = map[string]string{"execute": "timeout", "process_output": "wait_timeout", "process_input": "wait_timeout"}

// limits keep calls and results within what the client takes.
type limits struct {
	maxBytes    int
	takesBudget map[string]bool // by tool; set before the first call
	maxWait     atomic.Int64    // a time.Duration
}

func newLimits(config Config) *limits {
	l := &limits{maxBytes: config.MaxBytes, takesBudget: map[string]bool{}}
	l.maxWait.Store(int64(config.MaxWait))
	return l
}

func (l *limits) learnArguments(tool wire.Tool) {
	var schema struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(tool.InputSchema, &schema) // the SDK refuses a broken one
	l.takesBudget[tool.Name] = schema.Properties["max_bytes"] != nil
}

// learnTimeout shortens later waits, after the client has given up on a call that took so long.
func (l *limits) learnTimeout(took time.Duration) {
	l.maxWait.Store(min(l.maxWait.Load(), int64(max(took*4/5, leastLearnedWait))))
}

// budgetOf returns the most that the call's result may have, or 0 for no limit.
func (l *limits) budgetOf(request *mcp.CallToolRequest) int {
	return cmp.Or(l.maxBytes, agents.OfClient(clientName(request)).ResultBudget)
}

// confine returns the arguments with a wait that ends in time, of which some is
// spent, and with a budget that fits. It leaves mistakes for the host to name.
func (l *limits) confine(tool string, raw json.RawMessage, spent time.Duration, budget int) json.RawMessage {
	var arguments map[string]json.RawMessage
	if json.Unmarshal(raw, &arguments) != nil || arguments == nil {
		return raw
	}
	for _, known := range agents.All {
		for _, name := range known.OwnArguments {
			delete(arguments, name)
		}
	}
	longest := max(time.Duration(l.maxWait.Load())-spent, 0)
	if name, waits := waitArguments[tool]; waits && waitOf(tool, arguments) > longest {
		arguments[name] = rpc.Marshal(longest.String())
	}
	if budget > 0 && l.takesBudget[tool] {
		const otherFields, leastOutput = 512, 256
		fitting := max((budget-otherFields)*9/10, leastOutput) // JSON's escapes take the rest
		asked, _ := strconv.Atoi(string(arguments["max_bytes"]))
		if cmp.Or(asked, hostsBudget) > fitting {
			arguments["max_bytes"] = rpc.Marshal(fitting)
		}
	}
	return rpc.Marshal(arguments)
}

// approvalWait is nil unless the host's own wait for an answer, which comes before
// that of these tools, could take too long.
func (l *limits) approvalWait(tool string) *int64 {
	if (tool == "process_input" || tool == "process_signal") && time.Duration(l.maxWait.Load()) < 2*hostsWait {
		return new(int64(0))
	}
	return nil
}

// waitOf returns how long the call would wait; 0 if the host will refuse its wait.
func waitOf(tool string, arguments map[string]json.RawMessage) time.Duration {
	given := strings.ToLower(strings.ReplaceAll(strings.Trim(string(arguments[waitArguments[tool]]), `"`), " ", ""))
	if given == "" || given == "null" {
		returnsAtOnce := string(arguments["run_in_background"]) == "true" && arguments["ready_pattern"] == nil
		if returnsAtOnce || tool == "process_input" && arguments["until"] == nil {
			return 0
		}
		return hostsWait
	}
	if seconds, err := strconv.ParseFloat(given, 64); err == nil {
		const year = 365 * 24 * 3600
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	wait, _ := time.ParseDuration(given)
	return wait
}

// fit cuts a tool's result to the budget, within its output if that is enough.
func fit(text string, budget int) string {
	var result struct{ Output string }
	if budget == 0 || len(text) <= budget || json.Unmarshal([]byte(text), &result) != nil {
		return text
	}
	whole := `"output":` + string(rpc.Marshal(result.Output))
	for size := min(len(result.Output), budget); size > 0; size = size * 9 / 10 {
		if cut := strings.Replace(text, whole, `"output":`+string(rpc.Marshal(clip(result.Output, size))), 1); len(cut) <= budget {
			return cut
		}
	}
	return clip(text, budget)
}

// clip leaves out the middle of a text that is too long, and says so.
func clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	const mark = "\n[... %d bytes omitted; process_output with from_line or pattern shows them ...]\n"
	kept := max(maxBytes-len(fmt.Sprintf(mark, len(text))), 0)
	head, tail := text[:kept/3], text[len(text)-(kept-kept/3):]
	return strings.ToValidUTF8(head+fmt.Sprintf(mark, len(text)-kept)+tail, "")
}
