package clients

import (
	"bytes"
	"errors"
	"slices"

	"undofs/internal/agent/configfile"
)

// Setup says how clients are to start undofs.
type Setup struct {
	Program string
	// Flags go to the server and the hooks. Others that a configuration has already are kept.
	Flags []Flag
	// Dirs are what a new server entry serves. Without any it follows the client's project.
	Dirs []string
	// NoPrompts is nil to leave that as it is configured.
	NoPrompts *bool

	// Configured gathers the commands that the edited files held before.
	Configured []Command
}

// HasFlag reports whether Flags sets the flag with this name.
func (s *Setup) HasFlag(name string) bool {
	return slices.ContainsFunc(s.Flags, func(flag Flag) bool { return flag.Name == name })
}

// isUndofs reports whether a configured command starts undofs directly.
func (s *Setup) isUndofs(c Command) bool {
	return c.Program != "" && (c.Program == s.Program || isUndofsProgram(c.Program))
}

// buildHookCommand returns the command of a client's hook, given the one that is configured, if any.
func (s *Setup) buildHookCommand(client string, configured Command) Command {
	const noPrompts = "--no-prompts"
	command := Command{Program: s.Program, Args: []string{"hook"}}
	if configured.Program != "" {
		s.Configured = append(s.Configured, configured)
		command.Args = slices.Clone(configured.Args)
	}
	command = command.withFlags(Flag{"client", client}).withFlags(s.Flags...)
	switch {
	case s.NoPrompts == nil:
	case !*s.NoPrompts:
		command.Args = slices.DeleteFunc(command.Args, func(arg string) bool { return arg == noPrompts })
	case !slices.Contains(command.Args, noPrompts):
		command.Args = append(command.Args, noPrompts)
	}
	return command
}

// File is a configuration file of a client, with what undofs has in it.
// Both functions take its bytes, or nil if there is no file, and return nil if none is needed.
type File struct {
	Path   string
	Add    func(data []byte, setup *Setup) ([]byte, error)
	Remove func(data []byte, setup *Setup) ([]byte, error)
	// EmptyContent is what the file holds if it must exist with nothing in it.
	EmptyContent []byte
}

// section is a part of a JSON file that concerns undofs.
type section interface {
	add(doc *configfile.JSON, setup *Setup) error
	remove(doc *configfile.JSON, setup *Setup)
}

func jsonFile(path string, sections ...section) File {
	file := parsedFile(path, configfile.ParseJSON, func(doc *configfile.JSON, setup *Setup) error {
		for _, section := range sections {
			if err := section.add(doc, setup); err != nil {
				return err
			}
		}
		return nil
	}, func(doc *configfile.JSON, setup *Setup) {
		for _, section := range sections {
			section.remove(doc, setup)
		}
	})
	file.EmptyContent = []byte("{}\n")
	return file
}

func parsedFile[D configfile.Document](path string, parse func([]byte) (D, error), add func(D, *Setup) error, remove func(D, *Setup)) File {
	edit := func(data []byte, change func(D) error) ([]byte, error) {
		doc, err := parse(data)
		if err != nil {
			return nil, err
		}
		before := doc.Bytes()
		if err := change(doc); err != nil {
			return nil, err
		}
		if bytes.Equal(doc.Bytes(), before) {
			return data, nil // which may be a file with nothing in it
		}
		return doc.Bytes(), nil
	}
	return File{
		Path: path, EmptyContent: []byte{},
		Add: func(data []byte, setup *Setup) ([]byte, error) {
			return edit(data, func(doc D) error { return add(doc, setup) })
		},
		Remove: func(data []byte, setup *Setup) ([]byte, error) {
			return edit(data, func(doc D) error {
				remove(doc, setup)
				return nil
			})
		},
	}
}

// generatedMarker stands in a comment in each file that is wholly undofs's.
const generatedMarker = "`undofs install` wrote this file"

// generatedFile is a file that holds nothing else. content gets what the file had.
func generatedFile(path string, content func(old []byte, setup *Setup) []byte) File {
	isOwn := func(data []byte) bool { return bytes.Contains(data, []byte(generatedMarker)) }
	return File{
		Path: path, EmptyContent: []byte{},
		Add: func(data []byte, setup *Setup) ([]byte, error) {
			if len(data) > 0 && !isOwn(data) {
				return nil, errors.New("undofs did not write it, and needs that name; rename it")
			}
			return content(data, setup), nil
		},
		Remove: func(data []byte, _ *Setup) ([]byte, error) {
			if isOwn(data) {
				return nil, nil
			}
			return data, nil
		},
	}
}
