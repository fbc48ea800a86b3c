// Package tasks tracks commands as tasks: their stages, their output, their
// chats, and the delivery of their results. It knows nothing of JSON-RPC or of
// wording.
//
// # Locks
//
// A goroutine that holds one of these takes only those after it:
//
//  1. recovery.mu, held while stored tasks are read or adopted
//  2. leaseTable.mu, held while results are leased
//  3. problemFinder.mu, held while a task's output is searched
//  4. Task.changing, held while one record is written
//  5. output.mu, held while text is parsed or logged, and after it maskedCopy.mu
//  6. registry.mu and storage.mu, held for no I/O at all
//  7. whatever a subscriber or Config.StorageFailed takes
//
// A cancel needs only Task.changing and those after it. Nothing forks or waits
// for another process under any of them.
package tasks
