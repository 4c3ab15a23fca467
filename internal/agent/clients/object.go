package clients

import (
	"encoding/json"
	"time"
)

// object is a decoded JSON object or TOML table. A member that is missing or has another type reads as empty, since clients change.
type object map[string]any

// as returns value if it has the type T, or else the zero T.
func as[T any](value any) T {
	converted, _ := value.(T)
	return converted
}

// asList returns the elements of the array value. One that does not have the type T is zero.
func asList[T any](value any) (elements []T) {
	for _, element := range as[[]any](value) {
		elements = append(elements, as[T](element))
	}
	return elements
}

func asObject(value any) object { return as[map[string]any](value) }

func (o object) has(key string) bool { return o[key] != nil }

// text returns the first of the members keys that is a non-empty string.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		if text := as[string](o[key]); text != "" {
			return text
		}
	}
	return ""
}

// object returns the member key, which may also be an object encoded in a string.
func (o object) object(key string) (inner object) {
	if json.Unmarshal([]byte(o.text(key)), &inner) == nil {
		return inner
	}
	return asObject(o[key])
}

func (o object) milliseconds(key string) time.Duration {
	return time.Duration(as[float64](o[key]) * float64(time.Millisecond))
}
