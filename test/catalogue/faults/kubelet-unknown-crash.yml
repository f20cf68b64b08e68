about: A setting ends kubelet with a line that doctor does not know.
plant:
  - w1: "cp $KC /root/config.yaml; echo 'tlsCipherSuites: [TLS_FANCY]' >>$KC; rk"
shows:
  w1: systemctl show kubelet | grep -q '^NRestarts=[1-9]' && ! ss -ltn | grep -q ':10250 '
cause:
  {
    check: kubelet-crash,
    host: w1,
    says: 'status 1[^]*TLS_FANCY[^]*config.yaml changed last[^]*w2[^]*\+ tlsCipherSuites',
  }
undo:
  - w1: mv /root/config.yaml $KC; rk
