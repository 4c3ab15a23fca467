package schema

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Arguments are the members of a JSON object, before they are bound to a tool's struct.
type Arguments = map[string]any

// A Label is a string that may arrive as a number, such as a change's id in place of a name.
type Label string

// ParseArguments decodes a call's arguments: an object, a string that contains one, or nothing.
func ParseArguments(raw []byte) (arguments Arguments, err error) {
	if len(raw) == 0 {
		return nil, nil
	}
	value, err := parseJSON(raw)
	if err == nil && value != nil {
		err = bindValue(reflect.ValueOf(&arguments).Elem(), &jsonschema.Schema{Type: "object"}, value, "arguments")
	}
	return arguments, wrapInvalid(err)
}

// Bind converts arguments to A, whose schema is object. It refuses an unknown argument, so that a misspelled dryRun cannot write.
func Bind[A any](object *jsonschema.Schema, arguments Arguments) (args A, err error) {
	err = bindStrictly(reflect.ValueOf(&args).Elem(), object, arguments, "")
	return args, wrapInvalid(err)
}

// BindLoosely is [Bind] for a read. It ignores unknown arguments, and returns a notice that names them.
func BindLoosely[A any](object *jsonschema.Schema, arguments Arguments) (args A, notice string, err error) {
	if unknown := describeUnknown(arguments, object.PropertyOrder, "", "it was ignored"); unknown != "" {
		notice = "There is " + unknown + "."
	}
	err = bindFields(reflect.ValueOf(&args).Elem(), object, arguments, "")
	if err != nil && notice != "" {
		err = fmt.Errorf("%w. %s", err, notice)
	}
	return args, notice, wrapInvalid(err)
}

func wrapInvalid(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("Input validation error: Invalid arguments: %w", err)
}

func parseJSON(data []byte) (value any, err error) {
	err = json.Unmarshal(data, &value, jsontext.AllowInvalidUTF8(true))
	return value, err
}

func bindStrictly(target reflect.Value, object *jsonschema.Schema, arguments Arguments, prefix string) error {
	if unknown := describeUnknown(arguments, object.PropertyOrder, prefix, "nothing was changed"); unknown != "" {
		return errors.New("there is " + unknown)
	}
	return bindFields(target, object, arguments, prefix)
}

func bindFields(target reflect.Value, object *jsonschema.Schema, arguments Arguments, prefix string) error {
	for name, field := range iterateFields(target.Type()) {
		if arguments[name] == nil {
			if slices.Contains(object.Required, name) {
				return fmt.Errorf("%s%s is required", prefix, name)
			}
			continue
		}
		value, property := target.FieldByIndex(field.Index), object.Properties[name]
		if value.Kind() == reflect.Pointer {
			value.Set(reflect.New(value.Type().Elem()))
			value = value.Elem()
		}
		if err := bindValue(value, property, arguments[name], prefix+name); err != nil {
			return err
		}
		if err := checkConstraints(value, property, prefix+name); err != nil {
			return err
		}
	}
	return nil
}

func checkConstraints(value reflect.Value, property *jsonschema.Schema, name string) error {
	switch {
	case property.Enum != nil && !slices.Contains(property.Enum, value.Interface()):
		return fmt.Errorf("%s must be one of %q", name, property.Enum)
	case property.MinItems != nil && value.Len() < *property.MinItems:
		return fmt.Errorf("%s must have at least %d item", name, *property.MinItems)
	case property.MinLength != nil && value.Len() == 0:
		return fmt.Errorf("%s must not be empty; omit it instead", name)
	case property.Minimum != nil && float64(value.Int()) < *property.Minimum:
		return fmt.Errorf("%s must be at least %v", name, *property.Minimum)
	}
	return nil
}

// bindValue converts a decoded JSON value to the type that schema has, and stores it in target.
func bindValue(target reflect.Value, schema *jsonschema.Schema, input any, name string) error {
	converted, err := convertValue(input, schema, target.Type() == reflect.TypeFor[Label]())
	if err != nil {
		return fmt.Errorf("a key is repeated in %s: %w", name, err)
	}
	switch value := converted.(type) {
	case string:
		if schema.Type == "string" {
			target.SetString(value)
			return nil
		}
	case bool:
		if schema.Type == "boolean" {
			target.SetBool(value)
			return nil
		}
	case float64:
		if schema.Type == "integer" && isInteger(value) {
			target.SetInt(int64(value))
			return nil
		}
	case []any:
		if schema.Type == "array" {
			return bindItems(target, schema.Items, value, name)
		}
	case Arguments:
		if target.Kind() == reflect.Struct {
			return bindStrictly(target, schema, value, name+".")
		} else if target.Kind() == reflect.Map {
			target.Set(reflect.ValueOf(value))
			return nil
		}
	}
	encoded, _ := json.Marshal(input) // a decoded value always encodes
	return fmt.Errorf("%s must be of type %s, not %.60s", name, schema.Type, encoded)
}

func bindItems(target reflect.Value, schema *jsonschema.Schema, items []any, name string) error {
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := bindValue(target.Index(i), schema, item, fmt.Sprintf("%s[%d]", name, i)); err != nil {
			return err
		}
	}
	return nil
}

func isInteger(number float64) bool { return number == math.Trunc(number) && math.Abs(number) <= 1<<53 }

// convertValue undoes the mistakes of type that models make. It returns any other value
// unchanged. It fails only for JSON in a string that has a duplicate key.
func convertValue(value any, schema *jsonschema.Schema, isLabel bool) (any, error) {
	if number, isNumber := value.(float64); isNumber && isLabel && isInteger(number) && number >= 0 {
		return strconv.FormatInt(int64(number), 10), nil
	}
	if _, isObject := value.(Arguments); isObject && schema.Type == "array" && schema.Items.Type == "object" {
		return []any{value}, nil
	}
	text, isString := value.(string)
	if !isString || schema.Type == "string" {
		return value, nil
	}
	text = strings.TrimSpace(text)
	switch schema.Type {
	case "boolean":
		text = strings.ToLower(text)
	case "integer":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number, nil
		}
	}
	parsed, err := parseJSON([]byte(text))
	if _, isList := parsed.([]any); schema.Type == "array" && (err != nil || !isList) && isSingleItem(text, schema.Items) {
		return []any{value}, nil
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return nil, err
	} else if err != nil {
		return value, nil
	}
	return parsed, nil
}

// isSingleItem reports whether text, given in place of a list, is one item of it.
// "[id]" is a name, but `["a",` is a truncated list.
func isSingleItem(text string, item *jsonschema.Schema) bool {
	if item.Type != "string" {
		return strings.HasPrefix(text, "{")
	}
	return !strings.HasPrefix(text, `["`) && !strings.HasPrefix(text, `['`)
}
