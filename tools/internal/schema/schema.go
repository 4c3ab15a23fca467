package schema

import (
	"iter"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// For returns the schema of the struct type T, without the features that some clients reject.
func For[T any]() *jsonschema.Schema {
	object, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // T is a constant of the program
	}
	for schema := range Walk(object) {
		if len(schema.Types) > 0 { // pointers and slices are ["null", type]
			schema.Type, schema.Types = schema.Types[1], nil
		}
		schema.AdditionalProperties = nil
	}
	if object.Properties == nil {
		object.Properties = map[string]*jsonschema.Schema{}
	}
	for name, field := range iterateFields(reflect.TypeFor[T]()) {
		addConstraints(object.Properties[name], field.Tag)
	}
	return object
}

func addConstraints(property *jsonschema.Schema, tag reflect.StructTag) {
	for value := range strings.FieldsFuncSeq(tag.Get("enum"), func(r rune) bool { return r == ',' }) {
		property.Enum = append(property.Enum, value)
	}
	switch minimum, err := strconv.Atoi(tag.Get("min")); {
	case err != nil:
	case property.Type == "array":
		property.MinItems = &minimum
	case property.Type == "string":
		property.MinLength = &minimum
	default:
		property.Minimum = new(float64(minimum))
	}
}

// iterateFields yields the fields of a struct type that have a JSON name, including those of embedded structs.
func iterateFields(structType reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, field := range reflect.VisibleFields(structType) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !yield(name, field) {
				return
			}
		}
	}
}

// Walk yields root, and the schemas of its items and properties at every depth.
func Walk(root *jsonschema.Schema) iter.Seq[*jsonschema.Schema] {
	return func(yield func(*jsonschema.Schema) bool) {
		for pending := []*jsonschema.Schema{root}; len(pending) > 0 && yield(pending[0]); pending = pending[1:] {
			if pending[0].Items != nil {
				pending = append(pending, pending[0].Items)
			}
			for _, property := range pending[0].Properties {
				pending = append(pending, property)
			}
		}
	}
}
