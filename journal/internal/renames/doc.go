// Package renames follows paths through the moves that the history records.
//
// [Index] follows one path forward from a step, through the store's index of moves and deletions.
// [Map] follows many paths at once while its caller replays steps, in either direction.
//
// The rename of a whole project is not a step: package projects detects it, and the store applies it to every entry read.
package renames
