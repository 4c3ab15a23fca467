package transport

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestFindPeer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	treetest.Must(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	treetest.Must(t, err)
	conn, err := listener.Accept()
	treetest.Must(t, err)
	defer conn.Close()
	if actual, expected := findPeer(conn), (peer{processID: os.Getpid()}); actual != expected {
		t.Errorf("an open connection: got %+v, expected %+v", actual, expected)
	}
	treetest.Must(t, client.Close())
	if actual := findPeer(conn); !actual.isOtherUser {
		t.Errorf("a closed connection, whose owner is unknown: got %+v", actual)
	}
}

func TestFindSocketMatchesBothAddresses(t *testing.T) {
	const table = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:0BB9 0100007F:9000 01 00000000:00000000 00:00000000 00000000  1000        0 11 1
   1: 0100007F:9000 0100007F:0050 01 00000000:00000000 00:00000000 00000000  1000        0 12 1
   2: 0100007F:9000 0100007F:0BB9 06 00000000:00000000 00:00000000 00000000     0        0 0 1
   3: 0100007F:9000 0100007F:0BB9 01 00000000:00000000 00:00000000 00000000  1001        0 13 1
`
	if uid, inode, _ := findSocket(table, "0100007F:9000", "0100007F:0BB9"); uid != "1001" || inode != "13" {
		t.Errorf("got uid %q and inode %q, expected 1001 and 13", uid, inode)
	}
}

func TestAnotherUserNeedsTheToken(t *testing.T) {
	ctx := context.WithValue(t.Context(), peerKey{}, func() peer { return peer{isOtherUser: true} })
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, HTTPPath, nil)
	request.Header.Set("Authorization", "Bearer t")
	for token, expected := range map[string]int{"": http.StatusForbidden, "t": http.StatusOK} {
		if actual, _ := (&endpoint{Token: token}).authorize(request); actual != expected {
			t.Errorf("token %q: got status %d, expected %d", token, actual, expected)
		}
	}
}
