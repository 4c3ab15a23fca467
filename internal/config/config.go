// Package config reads the user's configuration file, undofs/config.toml, and defines the settings in it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/adrg/xdg"
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"undofs/fsops"
	"undofs/journal/types"
)

// Config is the content of the configuration file.
type Config struct {
	Limits  types.Limits // a zero field is not set
	Exclude []string     // globs, in the syntax of [CompileGlobs]
	Protect []string     // absolute paths
	// GuardDisabled lets a command destroy what cannot be saved, without a question.
	GuardDisabled bool
}

var relativePath = filepath.Join("undofs", "config.toml")

// DefaultPath returns the path of the file in the user's configuration directory.
func DefaultPath() string { return filepath.Join(xdg.ConfigHome, relativePath) }

// Load reads the file at path. A missing undofs/config.toml is an empty configuration.
// Any other missing file is an error, so that a mistyped path does not silently disable `exclude`.
func Load(path string) (Config, error) {
	data, err := os.ReadFile(path)
	isMissing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	if isMissing && strings.HasSuffix(path, relativePath) {
		return Config{}, nil
	}
	if err != nil {
		return Config{}, fmt.Errorf("cannot read the configuration file: %w", err)
	}
	config, err := parse(data)
	if err != nil {
		return Config{}, fmt.Errorf("invalid configuration file %s: %w", path, err)
	}
	return config, nil
}

func parse(data []byte) (Config, error) {
	// Windows editors add a byte order mark, and PowerShell 5 writes UTF-16.
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	var values map[string]any
	file := struct {
		Exclude, Protect []string
		Guard            bool
	}{Guard: true}
	err = cmp.Or(err, toml.Unmarshal(data, &values), toml.Unmarshal(data, &file))
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(invalid.Error(), "toml: "))
	}
	if err != nil {
		return Config{}, err
	}
	if _, err := CompileGlobs(file.Exclude); err != nil {
		return Config{}, fmt.Errorf("exclude: %w", err)
	}
	for i, path := range file.Protect {
		file.Protect[i] = filepath.Clean(fsops.ExpandHome(path))
		if !filepath.IsAbs(file.Protect[i]) {
			return Config{}, fmt.Errorf("protect: expected an absolute path or one that starts with ~/, got %q", path)
		}
	}
	limits, err := parseLimits(values)
	return Config{Limits: limits, Exclude: file.Exclude, Protect: file.Protect, GuardDisabled: !file.Guard}, err
}

// parseLimits parses the file's values for the limits, whose keys are the names of their flags. It rejects an unknown key.
func parseLimits(values map[string]any) (limits types.Limits, _ error) {
	flags, validKeys := NewLimitFlags(&limits, types.Limits{}), []string{"exclude", "protect", "guard"}
	flags.VisitAll(func(flag *pflag.Flag) { validKeys = append(validKeys, flag.Name) })
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if flag, text := flags.Lookup(key), fmt.Sprint(values[key]); flag != nil {
			if err := flag.Value.Set(text); err != nil {
				return limits, fmt.Errorf("%s: %w, got %q", key, err, text)
			}
		} else if !slices.Contains(validKeys, key) {
			return limits, fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(validKeys, ", "))
		}
	}
	return limits, nil
}
