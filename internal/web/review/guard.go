package review

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync/atomic"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard rejects every request that does not come from the page. The token is the first
// component of every path, because a cookie would also be sent to other servers on this host.
type guard struct {
	next  http.Handler
	port  string
	token string
	// ticket redirects to the token once. It is for the browser's command line, which other users can read.
	ticket     string
	ticketUsed atomic.Bool
}

func newGuard(port string, next http.Handler) *guard {
	token := rand.Text()
	return &guard{next: http.StripPrefix("/"+token, next), port: port, token: token, ticket: rand.Text()}
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	secret, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !g.isOwnHost(r.Host):
		http.Error(w, "This page is served only as 127.0.0.1:"+g.port+".", http.StatusForbidden)
	case !isOwnOrigin(r):
		http.Error(w, "Only the review page itself may ask for this.", http.StatusForbidden)
	case isEqualSecret(secret, g.token) && hasSlash:
		g.next.ServeHTTP(w, r)
	case isEqualSecret(secret, g.token), isEqualSecret(secret, g.ticket) && !g.ticketUsed.Swap(true):
		http.Redirect(w, r, "/"+g.token+"/", http.StatusSeeOther)
	default:
		http.Error(w, "This address is not the review's. Open the one that `undofs review` printed: each run has its own.", http.StatusForbidden)
	}
}

// isOwnHost prevents DNS rebinding.
func (g *guard) isOwnHost(host string) bool {
	name, port, _ := strings.Cut(host, ":")
	return (name == loopbackAddress || name == "localhost") && cmp.Or(port, "80") == g.port
}

// isOwnOrigin requires an Origin header on every request that can change something. Browsers omit it on same-origin reads.
func isOwnOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	isRead := r.Method == http.MethodGet || r.Method == http.MethodHead
	return origin == "http://"+r.Host || origin == "" && isRead
}

func isEqualSecret(received, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(received), []byte(secret)) == 1
}
