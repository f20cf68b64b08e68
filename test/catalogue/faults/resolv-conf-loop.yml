about: kubelet hands CoreDNS a resolv.conf that names only the local stub resolver.
plant:
  - cp1: "keep $KC; echo 'nameserver 127.0.0.1' >/etc/loop.conf; echo 'resolvConf: /etc/loop.conf' >>$KC; rk"
  - cp1: "end_sandboxes coredns; wait_for 'logged coredns plugin/loop'"
shows:
  cp1: 'grep -q loop.conf $KC'
cause: { check: resolv-conf, host: cp1, says: 'only 127.0.0.1' }
repair: fix-kubelet
undo:
  - cp1: '! grep -q loop.conf $KC || stale=1; put_back $KC; rm -f /etc/loop.conf; rk; [ -z "$stale" ] || { sleep 3; end_sandboxes coredns; }'
