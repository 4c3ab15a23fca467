// Package generated recognizes files that a program wrote and that people do not edit.
package generated

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
)

// lockFileNames are whole names, since the extension ".lock" also marks the files that programs use for mutual exclusion.
var lockFileNames = []string{
	"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock",
	"go.sum", "go.work.sum", "Cargo.lock", "Gemfile.lock", "composer.lock", "mix.lock", "pubspec.lock", "flake.lock",
	"poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pixi.lock", "conda-lock.yml", "renv.lock", "Chart.lock",
	"Podfile.lock", "Package.resolved", "packages.lock.json", "paket.lock", "gradle.lockfile", "conan.lock", ".terraform.lock.hcl",
}

// IsLockFile reports whether path is a package manager's list of resolved dependencies.
func IsLockFile(path string) bool { return slices.Contains(lockFileNames, filepath.Base(path)) }

var outputSuffixes = []string{
	".min.js", ".min.css", ".js.map", ".css.map", ".tsbuildinfo", ".pb.go", "_pb2.py", "_pb2_grpc.py", ".pb.cc", ".pb.h",
	".g.dart", ".freezed.dart", ".designer.cs",
}

// HasOutputName reports whether the name of path is one that compilers and code generators give their output.
func HasOutputName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return slices.ContainsFunc(outputSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

var outputDirectoryNames = []string{
	"build", "dist", "out", "target", "obj", "coverage", "node_modules", "vendor", "venv", ".venv", "__pycache__",
	".cache", ".next", ".nuxt", ".svelte-kit", ".turbo", ".gradle",
}

// IsInOutputDirectory reports whether a relative path has a directory in which build tools usually put their output.
// The name alone is weak evidence, so callers also require that git ignores the path.
func IsInOutputDirectory(relativePath string) bool {
	directories := strings.Split(filepath.ToSlash(filepath.Dir(relativePath)), "/")
	return slices.ContainsFunc(directories, func(name string) bool { return slices.Contains(outputDirectoryNames, name) })
}

// HeaderSize is the number of bytes that [HasMarker] looks at.
const HeaderSize = 1024

// HasMarker reports whether the start of content declares the file as generated.
func HasMarker(content []byte) bool {
	header := bytes.ToLower(content[:min(len(content), HeaderSize)])
	contains := func(text string) bool { return bytes.Contains(header, []byte(text)) }
	return contains("@generated") || contains("generated") && contains("do not edit")
}
