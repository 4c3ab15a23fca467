package secret

import (
	"strings"
	"testing"
)

func TestSecretsAreMasked(t *testing.T) {
	// The secret is between the bars.
	for _, text := range []string{
		"API_TOKEN=¦abcd1234efgh5678¦ sed -i s/1/2/ x",
		`export DB_PASSWORD=¦"two words"¦; make`,
		"PGPASSWORD=¦swordfish¦ psql",
		"STRIPE_KEY=¦swordfish¦ npm start",
		`curl -H "Authorization: Bearer ¦swordfish¦" localhost`,
		`curl -H 'X-Api-Key: ¦swordfish¦' localhost`,
		`curl -d '{"password": ¦"swordfish"¦}' localhost`,
		"curl -u me:¦swordfish¦ localhost",
		"curl 'localhost/?access_token=¦swordfish¦&page=2'",
		"git clone https://me:¦p@ss¦@example.invalid/a.git",
		"deploy --token ¦swordfish¦ --force",
		"deploy --client-secret=¦swordfish¦",
		"mysql -u root -p¦swordfish¦ shop",
		"docker login -u me -p ¦swordfish¦",
		"echo ¦swordfish¦ | docker login --password-stdin",
		"aws configure set aws_secret_access_key ¦wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY¦",
		"the password is ¦hunter2¦ for now",
		"use ¦ghp_" + strings.Repeat("a", 36) + "¦ to push",
		"use ¦AKIA" + "IOSFODNN7EXAMPLE¦ there",
		"use ¦9f86d081884c7d659a2feaa0c55ad015¦ there",
		"use ¦Zk3Lq8Vx1Rt7Yp0Wm5Ns2Hd¦ there",
		"-----BEGIN RSA PRIVATE KEY-----¦\nabc\ndef\n¦-----END RSA PRIVATE KEY-----",
	} {
		parts := strings.Split(text, "¦")
		actual := new(Masker).MaskProse(strings.Join(parts, ""))
		if expected := parts[0] + Placeholder + parts[2]; actual != expected {
			t.Errorf("actual   %s\nexpected %s", actual, expected)
		}
	}
}

func TestOrdinaryTextIsNotMasked(t *testing.T) {
	for _, text := range []string{
		"go test ./internal/tokenizer -run TestHandlesUnterminatedStrings",
		"mkdir -p src/components/UserAccountController && git checkout -b 2027-01-04-add-users-table",
		"PORT=8080 npm run dev -- --host 0.0.0.0",
		"git commit --author=me -m 'Make the tests pass' && git show 5b0f8d0",
		"The password is wrong when the token is missing. Fix the key handling.",
		"curl http://localhost:8080/users/me",
	} {
		if actual := new(Masker).MaskProse(text); actual != text {
			t.Errorf("actual   %s\nexpected %s", actual, text)
		}
	}
}

func TestValuesOfAFileAreMasked(t *testing.T) {
	for _, test := range []struct{ name, content, text, expected string }{
		{".env", "DB_PASSWORD=Tr0ub4dor-horse\n", "sed s/Tr0ub4dor-horse/x/", "sed s/[masked]/x/"},
		{".env", "\ufeffexport HOST=\"db one\" # primary\r\n", "ssh db one", "ssh [masked]"},
		{".env", "# OLD=retired-value\n", "retired-value", "[masked]"},
		{".env", "URL=postgres://me:p%40ssword@db/x\n", "try p@ssword", "try [masked]"},
		{".env", "PIN=12\nDEBUG=true\n", "PIN=12 is true for 12", "PIN=[masked] is true for 12"},
		{".env", "DB_PASS=4821\nPORT=3000\n", "4821 148215 3000", "[masked] 148215 3000"},
		{".env", "A=first-value\nB=value-second\n", "first-value-second", "[masked]"},
		{".env", "\xff\xfeA\x00=\x00w\x00i\x00d\x00e\x00\n\x00", "wide", "[masked]"},
		{".env", "A=cr-first\rB=cr-second\r", "cr-second", "[masked]"},
		{"local.json", `{"user":"admin-7","keys":["one\"two","three"]}`, `admin-7 one"two three user`, "[masked] [masked] [masked] user"},
		{"local.yaml", "db:\n  user: admin-7 # why\n  hosts:\n    - inner.example\n", "db admin-7 inner.example", "db [masked] [masked]"},
		{"local.xml", "<config><user>admin-7</user></config>", "user admin-7", "user [masked]"},
		{".netrc", "machine example login me password swordfish\n", "swordfish", "[masked]"},
		{".pgpass", "db:5432:shop:me:swordfish\n", "swordfish", "[masked]"},
		{"token", "c3dvcmRmaXNo==\n", "use c3dvcmRmaXNo==", "use [masked]"},
		{"settings.py", "import requests\nHOST = 'inner.example'\n", "import requests inner.example", "import requests [masked]"},
		{"dist/a.json", `{"name":"react","apiKey":"swordfish"}`, "react swordfish", "react [masked]"},
	} {
		var masker Masker
		masker.AddWithheldFile(test.name, []byte(test.content))
		if actual := masker.MaskCode(test.text); actual != test.expected {
			t.Errorf("%s with %q: actual %q, expected %q", test.name, test.content, actual, test.expected)
		}
	}
}

func TestEveryOccurrenceOfASecretIsMasked(t *testing.T) {
	var masker Masker
	masker.AddProse("the password is hunter2. Run deploy --token 'two words'")
	masker.AddCode([]byte("url = 'amqp://me:swordfish@queue'"))
	masker.AddWritingCommand("echo NAME=ordinary >> .env")
	const expected = "[masked], [masked], [masked], [masked], deploy"
	if actual := masker.MaskCode("hunter2, two words, swordfish, ordinary, deploy"); actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}
