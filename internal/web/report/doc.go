// Package report writes a journal's changes as one HTML page that needs neither a network nor scripts.
//
// The page is meant to be shared, so it withholds files and masks values as package secret defines.
// The journal is read in batches, and is not locked while the page is written.
package report
