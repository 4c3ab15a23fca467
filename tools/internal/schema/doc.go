// Package schema derives a tool's JSON Schema from a struct, with the SDK's schema library,
// and binds a call's arguments to that struct. Besides json and jsonschema, a field may have the tags
//
//	min:"N"      the minimum of a number, or the minimum length of a list or string
//	enum:"a,b"
//
// Binding converts the forms that models send, such as a number in a string, where only one
// value can be meant. It never drops an argument silently.
package schema
