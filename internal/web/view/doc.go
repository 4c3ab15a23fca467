// Package view is the rendering that the report and the review page share:
// two versions of a file as styled lines, and the style sheet.
//
// It produces no markup. User text leaves it only as a [Span], in which control
// characters and invalid UTF-8 are escaped.
package view

import _ "embed" // for the style sheet

// StyleSheet has the colours of both themes, and the classes of rows and spans.
//
//go:embed view.css
var StyleSheet string
