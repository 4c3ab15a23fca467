package turns

import (
	"path/filepath"
	"strings"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Command is a shell command that changed no file, and so has no entry. Its tags are part of the journal's format.
type Command struct {
	// Time is when the command's call ended, in Unix nanoseconds. It is unique.
	Time int64 `cbor:"1,keyasint"`
	// After is the ID of the last change at that time.
	After   uint64 `cbor:"2,keyasint,omitzero"`
	Session string `cbor:"3,keyasint,omitzero"`
	Client  string `cbor:"4,keyasint,omitzero"`
	Tool    string `cbor:"5,keyasint,omitzero"`
	Turn    uint64 `cbor:"6,keyasint,omitzero"`
	Project string `cbor:"7,keyasint,omitzero"`
	Command string `cbor:"8,keyasint,omitzero"`
	// Unconfirmed means that the call had no closing event, so the client may have denied it.
	Unconfirmed bool `cbor:"9,keyasint,omitzero"`
}

var commandTable = store.Table[Command]{Bucket: store.Commands}

// AddCommand stores command, with its text truncated to maxTextLength characters.
func AddCommand(tx *store.Tx, command Command) error {
	if truncated := truncateText(command.Command); truncated != command.Command {
		command.Command = truncated + "…"
	}
	for ; ; command.Time++ {
		key := store.NumberKey(uint64(command.Time))
		if existing, err := commandTable.Get(tx, key); err != nil {
			return err
		} else if existing == nil {
			return commandTable.Put(tx, key, command)
		}
	}
}

// GetCommandBefore returns the newest command whose Time is less than before, or nil.
func GetCommandBefore(tx *store.Tx, before int64) (*Command, error) {
	return commandTable.Before(tx, "", store.NumberKey(uint64(before)))
}

// EraseCommands removes the commands that may reveal the contents of path: those that ran in a project
// inside path, those whose text contains its base name, and those of a turn whose prompt has been erased.
func EraseCommands(tx *store.Tx, path string) error {
	turns, err := turnTable.Values(tx)
	if err != nil {
		return err
	}
	isErased := map[uint64]bool{}
	for _, turn := range turns {
		isErased[turn.ID] = turn.Erased
	}
	return commandTable.DeleteFunc(tx, func(_ string, command Command) bool {
		return isErased[command.Turn] || fsops.Within(command.Project, path) || strings.Contains(command.Command, filepath.Base(path))
	})
}

// RenameCommands moves the commands of a renamed project to its new path.
func RenameCommands(tx *store.Tx, rename store.Rename) error {
	return commandTable.UpdateFunc(tx, func(command *Command) bool { return rename.Rebase(&command.Project) })
}
