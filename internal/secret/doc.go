// Package secret defines what output that is shared with others must not contain.
//
// A [Classifier] decides which files are withheld: output may name them, but not show their contents.
// A [Masker] replaces secret values in the text that is shown. A value is secret if a withheld file
// holds it, or if its format or context identifies it anywhere in the output.
package secret
