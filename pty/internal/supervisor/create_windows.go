package supervisor

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// attributeJobList is PROC_THREAD_ATTRIBUTE_JOB_LIST, which x/sys lacks.
const attributeJobList = 0x2000d

// creation is a call of CreateProcess. Package os can give a process neither a
// pseudoconsole nor a job.
type creation struct {
	path, commandLine, dir string
	env                    []string
	flags                  uint32
	input, output          windows.Handle   // none if zero
	inherited              []windows.Handle // all that it gets, the two above included
	console, job           windows.Handle   // one of them
}

// create returns handles that the caller must close.
func (c creation) create() (created windows.ProcessInformation, err error) {
	attributes, err := windows.NewProcThreadAttributeList(2)
	if err != nil {
		return created, err
	}
	defer attributes.Delete()
	if err := c.fill(attributes); err != nil {
		return created, err
	}
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	startup.Flags = windows.STARTF_USESTDHANDLES
	startup.StdInput, startup.StdOutput, startup.StdErr = c.input, c.output, c.output
	err = windows.CreateProcess(
		windows.StringToUTF16Ptr(c.path), windows.StringToUTF16Ptr(c.commandLine), nil, nil, true,
		c.flags|windows.EXTENDED_STARTUPINFO_PRESENT|windows.CREATE_UNICODE_ENVIRONMENT,
		environmentBlock(c.env), windows.StringToUTF16Ptr(c.dir), &startup.StartupInfo, &created,
	)
	return created, err
}

func (c creation) fill(attributes *windows.ProcThreadAttributeListContainer) error {
	const handleSize = unsafe.Sizeof(c.job)
	for _, handle := range c.inherited {
		if err := windows.SetHandleInformation(handle, windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	if err := attributes.Update(windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST, unsafe.Pointer(&c.inherited[0]), uintptr(len(c.inherited))*handleSize); err != nil {
		return err
	}
	if c.console == 0 {
		return attributes.Update(attributeJobList, unsafe.Pointer(&c.job), handleSize)
	}
	// This attribute is the handle itself, which points outside Go's memory.
	return attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, *(*unsafe.Pointer)(unsafe.Pointer(&c.console)), handleSize)
}

// environmentBlock sorts the variables, as Windows demands.
func environmentBlock(env []string) *uint16 {
	key := func(entry string) string {
		name, _, _ := strings.Cut(entry, "=")
		return strings.ToUpper(name)
	}
	sorted := slices.SortedStableFunc(slices.Values(env), func(a, b string) int { return strings.Compare(key(a), key(b)) })
	return &utf16.Encode([]rune(strings.Join(sorted, "\x00") + "\x00\x00"))[0]
}
