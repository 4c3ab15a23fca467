package secret

import (
	"path/filepath"
	"slices"
	"strings"

	"undofs/internal/diff"
	"undofs/internal/generated"
	"undofs/internal/text"
)

// MaxFileSize is the size of the largest withheld file whose values are collected. Larger files are data, not settings.
const MaxFileSize = 1 << 20

const quotedString = `"(?:[^"\\]|\\.)*"|'[^']*'`

var (
	// settingPatterns match a line that is one setting, also if it is commented out. The groups are the key and the value.
	settingPatterns = compileLazily(`^(?:[#;]\s*|-\s+)?(?:export\s+|set\s+)?([\w./:@-]+?)\s*(?:=|:\s)\s*(` + quotedString + `|.*?)(?:\s+#.*)?$`)
	// quotedSettingPatterns match settings anywhere in a line of JSON, XML or code, with the same groups.
	quotedSettingPatterns = compileLazily(`([\w.-]+)["']?\]?\s*(?::=|=>|[:=])\s*(`+quotedString+`)`, `<([\w.-]+)[^<>]*>([^<>]+)</`)
	// elementPatterns match the strings of a list. The second group is not empty if the string is a key.
	elementPatterns   = compileLazily(`(` + quotedString + `)\s*([:=]?)`)
	secretKeyPatterns = compileLazily(`^` + secretName + `$`)
)

// IsSettingsFile reports whether the withheld file at a path relative to the project was probably written by a person.
// In the others, which are build output, logs and lock files, most values are public.
func IsSettingsFile(relativePath string) bool {
	return hasCredentialName(relativePath) || filepath.Ext(relativePath) != ".log" &&
		!generated.IsInOutputDirectory(relativePath) && !generated.HasOutputName(relativePath) && !generated.IsLockFile(relativePath)
}

// HasSettingsName reports whether the name of the file at path suggests that it holds credentials or configuration.
func HasSettingsName(path string) bool {
	name, extension := strings.ToLower(filepath.Base(path)), strings.ToLower(filepath.Ext(path))
	stem := strings.TrimSuffix(name, extension)
	isConfiguration := slices.Contains(strings.Fields(".cfg .conf .ini .key .pem .properties .toml .yaml .yml"), extension)
	hasSettingsStem := isSecretKey(stem) || stem == "config" || stem == "settings"
	return hasCredentialName(path) || isConfiguration || hasSettingsStem && !isCodeOrProse(path)
}

// isCodeOrProse reports whether the unquoted lines of a file also occur in unrelated files, and so are not values.
func isCodeOrProse(path string) bool {
	return slices.Contains(strings.Fields(`.c .cc .cpp .cs .css .ex .exs .go .h .html .ipynb .java .js .jsx .cjs .mjs .kt .lua
		.md .php .py .rb .rs .sql .swift .ts .tsx .vue`), strings.ToLower(filepath.Ext(path)))
}

// AddWithheldFile collects the values in one version of the withheld file at a path relative to the project.
func (m *Masker) AddWithheldFile(relativePath string, content []byte) {
	if len(content) > MaxFileSize {
		return
	}
	decoded, _ := text.DecodeForDiff(content)
	content = decoded[0]
	if diff.IsBinary(content) {
		return
	}
	m.AddCode(content)
	isSettings := IsSettingsFile(relativePath)
	hasBareValues := isSettings && !isCodeOrProse(relativePath)
	for rawLine := range diff.SplitLines(content) {
		line := strings.TrimSpace(strings.TrimPrefix(string(rawLine), text.BOM))
		for _, pattern := range quotedSettingPatterns() {
			for _, match := range pattern.FindAllStringSubmatch(line, -1) {
				if isSettings || isSecretKey(match[1]) {
					m.addSetting(match[0], match[1], match[2])
				}
			}
		}
		if hasBareValues {
			m.addLine(line)
		}
	}
}

func isSecretKey(key string) bool { return secretKeyPatterns()[0].MatchString(key) }

// addLine collects the values in one line of a settings file, whatever its format.
func (m *Masker) addLine(line string) {
	for _, match := range elementPatterns()[0].FindAllStringSubmatch(line, -1) {
		if match[2] == "" {
			m.addSetting(match[0], "", match[1])
		}
	}
	match := settingPatterns()[0].FindStringSubmatch(line)
	switch {
	case match != nil && strings.Trim(match[2], "=") != "":
		m.addSetting(line[max(0, strings.Index(line, match[1])):], match[1], match[2])
	case match != nil && !isRandomLooking(line) && match[2] == "": // an empty setting, unless "=" pads base64
	case strings.HasSuffix(line, ":") || strings.ContainsAny(line[:min(len(line), 1)], `#;[]{}<"`) || strings.HasPrefix(line, "---"):
	default: // a bare token, a list item, or a record as in .netrc and .pgpass
		m.addSetting(line, "", strings.TrimPrefix(line, "- "))
		m.addSetting(line, "", line[strings.LastIndexAny(line, " \t:")+1:])
	}
	m.addRanges(line, findGroups(line, contextPatterns()))
}

// addSetting collects the value that assignment gives to key. A short number or word under
// an ordinary key also occurs by chance, so it is masked only as part of the assignment.
func (m *Masker) addSetting(assignment, key, value string) {
	const minWordLength, minNumberLength = 4, 6
	value = strings.Trim(value, `"'`)
	if value == "" || isKeyword(value) {
		return
	}
	minLength := minWordLength
	if isSecretKey(key) {
		minLength = minValueLength
	} else if strings.Trim(value, "0123456789") == "" {
		minLength = minNumberLength
	}
	if len(value) >= minLength {
		m.addValue(value)
	} else if offset := strings.LastIndex(assignment, value); key != "" {
		m.insert(assignment[:offset+len(value)], offset)
	}
}
