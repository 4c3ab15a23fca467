// Package clienttest runs real agent clients, set up by `undofs install`, against a scripted model.
//
// The tests need Linux, and run only if UNDOFS_CLIENTS names the directory with the clients' programs;
// .ci/long installs those of package.json. A client gets a scratch home directory and a made-up key,
// in a network namespace that has only loopback.
package clienttest
