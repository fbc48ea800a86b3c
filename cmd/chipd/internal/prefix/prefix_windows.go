package prefix

import "errors"

// RunIfCalled returns at once.
func RunIfCalled(func() string) {}

// Install fails, since no task can stand in for a program here.
func Install(string) (string, error) { return "", errors.New("there is none for Windows") }
