// Package promises holds the tests of what is promised to other programs and to
// readers: the wire shapes and the direction of imports.
package promises
