package sandbox

import "strings"

// Explain says in plain words what a set of layers from LayersFor protects on
// this machine, and what a full set would protect but this one does not.
func Explain(layers []string) (protected string, gaps []string) {
	p := &Profile{layers: layers}
	stops := []string{"write outside the workspace, temporary folders and caches", "read credentials", "reach other machines or programs' sockets"}
	add := func(holds bool, stopped, gap string) {
		if !holds {
			gaps = append(gaps, gap)
		} else if stopped != "" {
			stops = append(stops, stopped)
		}
	}
	hooks := "Git's hooks and editors' settings in the workspace can be changed; a change is reported"
	if p.has(layerSeccomp) {
		hooks = "Git's hooks, editors' settings, hidden files in the workspace and the modes of files outside it " +
			"are safe from mistakes, but not from a program that means to get at them"
	}
	add(p.subtracts(), "change Git's hooks or editors' settings", hooks)
	add(p.confinesSignals(), "signal other programs", "commands can signal, and so end, any of your processes")
	add(p.has(layerSeatbelt) || p.has(layerSeccomp) && p.has(layerLandlock), "open your other terminals",
		"a program that means to can open your other terminals, and without landlock other devices too")
	add(p.has(layerSeccomp), "", "results do not name what was blocked")
	add(p.seesNames(), "", "new settings files are only reported, loopback needs the network, and Unix sockets cannot be used")
	add(!p.has(layerSeatbelt), "", "a command cannot signal what an earlier one started")
	add(!p.refusesMoves(), "", "files cannot be renamed or linked from one folder to another, only copied")
	last := len(stops) - 1
	return "a command cannot " + strings.Join(stops[:last], ", ") + ", or " + stops[last], gaps
}
