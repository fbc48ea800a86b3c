package sandbox

// Explain says in plain words what a command cannot do under a set of layers from
// LayersFor on this machine, and where that set falls short of a full one.
func Explain(layers []string) (stopped, gaps []string) {
	p := &Profile{layers: layers}
	stopped = []string{
		"write outside the workspace, the temporary folders and build caches",
		"read your credentials, or reach other machines or other programs' sockets",
	}
	add := func(holds bool, act, gap string) {
		if !holds {
			gaps = append(gaps, gap)
		} else if act != "" {
			stopped = append(stopped, act)
		}
	}
	settings, terminals := "Git's hooks and editors' settings in the workspace can be changed; a change is reported", "a command can open your other terminals"
	if p.has(layerSeccomp) {
		settings = "Git's hooks, editors' settings, files hidden in the workspace and the modes of files outside it " +
			"are safe from mistakes, but not from a program that means to get at them"
		terminals = "your other terminals and devices are safe from mistakes, but not from a program that means to get at them"
	}
	add(p.subtracts(), "change Git's hooks or editors' settings", settings)
	add(p.confinesSignals(), "signal a program that its chat did not start", "a command can signal, and so end, any of your processes")
	add(p.has(layerSeatbelt) || p.has(layerSeccomp) && p.has(layerLandlock), "open your other terminals", terminals)
	add(p.has(layerSeccomp), "", "results do not name what was blocked")
	add(p.seesNames(), "", "a new settings file is only reported, loopback needs the network, and Unix sockets cannot be used")
	add(!p.has(layerSeatbelt), "", "a command cannot signal what an earlier one started")
	add(!p.refusesMoves(), "", "files cannot be renamed or linked from one folder to another, only copied")
	return stopped, gaps
}
