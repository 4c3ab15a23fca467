package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"undofs/journal/types"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// NewLimitFlags returns the flags that set the fields of l. Their help shows defaults.
func NewLimitFlags(l *types.Limits, defaults types.Limits) *pflag.FlagSet {
	flags := pflag.NewFlagSet("limits", pflag.ContinueOnError)
	entryCount := &limitFlag[int]{value: &l.WalkEntries, typeName: "N", parse: parseCount, text: strconv.Itoa(defaults.WalkEntries)}
	flags.Var(entryCount, "max-entries", "entries visited by one walk")
	flags.Var(NewSizeFlag(&l.SavedBytes, defaults.SavedBytes), "max-saved", "contents saved by one change")
	flags.Var(NewSizeFlag(&l.CapturedFile, defaults.CapturedFile), "max-captured-file", "the largest file that a scan saves")
	flags.Var(NewAgeFlag(&l.LockWait, defaults.LockWait), "lock-timeout", "how long to wait for the journal")
	flags.Var(NewAgeFlag(&l.KeepFor, defaults.KeepFor), "keep-for", "drop contents after this long")
	flags.Var(NewSizeFlag(&l.KeepBytes, defaults.KeepBytes), "keep-size", "drop the oldest contents above this size")
	return flags
}

// limitFlag is a flag whose value is greater than zero. *value is unchanged unless the flag is given.
type limitFlag[T ~int | ~int64] struct {
	value    *T
	typeName string
	parse    func(string) (T, error)
	text     string // the default for the help, and after Set the argument as given
}

func (f *limitFlag[T]) Type() string   { return f.typeName }
func (f *limitFlag[T]) String() string { return f.text }

func (f *limitFlag[T]) Set(text string) (err error) {
	f.text = text
	*f.value, err = f.parse(strings.ReplaceAll(text, "_", ""))
	if err == nil && *f.value <= 0 {
		return errors.New("expected a value greater than zero")
	}
	return err
}

// NewSizeFlag returns a flag for a positive number of bytes with an optional unit. Only its help uses defaultValue.
func NewSizeFlag[T ~int | ~int64](value *T, defaultValue T) pflag.Value {
	return &limitFlag[T]{value: value, typeName: "SIZE", parse: parseSize[T], text: humanize.IBytes(uint64(defaultValue))}
}

// NewAgeFlag returns a flag for a positive duration, in the syntax of [ParseAge]. Only its help uses defaultValue.
func NewAgeFlag(value *time.Duration, defaultValue time.Duration) pflag.Value {
	return &limitFlag[time.Duration]{value: value, typeName: "AGE", parse: ParseAge, text: FormatAge(defaultValue)}
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil {
		return 0, errors.New("expected an integer such as 5000")
	}
	return count, nil
}

// parseSize returns a size that is small enough to be multiplied by 16.
func parseSize[T ~int | ~int64](text string) (T, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return 0, errors.New("expected a size such as 500MB or 2GiB")
	}
	return T(min(size, math.MaxInt64/16)), nil
}

const day = 24 * time.Hour

var ageUnits = map[string]time.Duration{
	"second": time.Second, "minute": time.Minute, "min": time.Minute, "hour": time.Hour,
	"d": day, "day": day, "w": 7 * day, "week": 7 * day,
}

// ParseAge accepts the syntax of [time.ParseDuration], days and weeks, and phrases such as "2 hours ago".
func ParseAge(text string) (time.Duration, error) {
	text = strings.ReplaceAll(strings.TrimSuffix(text, " ago"), " ", "")
	if duration, err := time.ParseDuration(text); err == nil && duration >= 0 {
		return duration, nil
	}
	digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
	unit := ageUnits[strings.TrimSuffix(text[len(digits):], "s")]
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || unit == 0 || number < 0 || number*float64(unit) >= math.MaxInt64 {
		return 0, errors.New("expected an age such as 90s, 45m, 12h, 30d or 2w")
	}
	return time.Duration(number * float64(unit)), nil
}

// FormatAge is the inverse of [ParseAge]: "30d", "1m30s".
func FormatAge(age time.Duration) string {
	if age > 0 && age%day == 0 {
		return strconv.Itoa(int(age/day)) + "d"
	}
	return age.String()
}
