"""Runs on a control plane, and writes objects of 10 kB to its etcd until the database has 1 GiB."""

import base64
import http.client
import itertools
import json
import os
import ssl

PKI = "/etc/kubernetes/pki/etcd"
context = ssl.create_default_context(cafile=f"{PKI}/ca.crt")
context.load_cert_chain(f"{PKI}/server.crt", f"{PKI}/server.key")
etcd = http.client.HTTPSConnection("127.0.0.1", 2379, context=context)


def call(path: str, body: dict) -> dict:
    etcd.request("POST", f"/v3/{path}", json.dumps(body))
    answer = etcd.getresponse()
    assert answer.status == 200, answer.read()
    return json.load(answer)


def put(number: int) -> dict:
    key, value = f"/registry/bench.example/things/default/{number}".encode(), os.urandom(10_000)
    return {"requestPut": {"key": base64.b64encode(key).decode(), "value": base64.b64encode(value).decode()}}


for start in itertools.count(0, 100):
    size = int(call("maintenance/status", {})["dbSize"])
    if size >= 2**30:
        print(f"{size / 2**30:.2f} GiB, {start} objects")
        break
    call("kv/txn", {"success": [put(number) for number in range(start, start + 100)]})
