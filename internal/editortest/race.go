//go:build race

package editortest

const raceDetector = true
