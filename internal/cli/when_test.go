package cli

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	zone := time.FixedZone("east", 2*60*60)
	now := time.Date(2027, 3, 1, 12, 30, 0, 0, zone)
	for text, expected := range map[string]string{
		"now":                  "2027-03-01 12:30:00",
		"45m":                  "2027-03-01 11:45:00",
		"2 hours ago":          "2027-03-01 10:30:00",
		"1w":                   "2027-02-22 12:30:00",
		"10:00":                "2027-03-01 10:00:00",
		"9:05:07":              "2027-03-01 09:05:07",
		"9am":                  "2027-03-01 09:00:00",
		"today":                "2027-03-01 00:00:00",
		"yesterday":            "2027-02-28 00:00:00",
		"yesterday 17:15":      "2027-02-28 17:15:00",
		"2027-01-02":           "2027-01-02 00:00:00",
		"2027-01-02T15:04":     "2027-01-02 15:04:00",
		"2027-01-02 15:04:05":  "2027-01-02 15:04:05",
		"2027-01-02T15:04:05Z": "2027-01-02 17:04:05",
		"25:00":                "",
		"-2h":                  "",
		"soon":                 "",
		"":                     "",
	} {
		got := ""
		if at, ok := parseTime(text, now); ok {
			got = at.In(zone).Format(time.DateTime)
		}
		if got != expected {
			t.Errorf("%q is %q, expected %q", text, got, expected)
		}
	}
}
