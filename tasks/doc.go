// Package tasks tracks commands as tasks: their one state machine, their
// output, their chats, and the delivery of their results. It knows nothing of
// JSON-RPC or of wording.
package tasks
