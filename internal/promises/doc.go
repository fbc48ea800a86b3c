// Package promises holds the tests of what is promised to other programs and to
// readers: the wire shapes, whole messages and the direction of imports.
package promises
