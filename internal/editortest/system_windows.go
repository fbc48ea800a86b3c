package editortest

import (
	"testing"

	"golang.org/x/sys/windows"
)

// Alive reports whether the process runs.
func Alive(pid int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.Close(handle)
	event, _ := windows.WaitForSingleObject(handle, 0) // a failure is another event
	return event == uint32(windows.WAIT_TIMEOUT)
}

// SkipUnderWine skips a test of what Wine lacks.
func SkipUnderWine(t testing.TB, reason string) {
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		t.Skip("under Wine: ", reason)
	}
}
