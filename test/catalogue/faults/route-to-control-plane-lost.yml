about: A VPN has left a route on a worker that leads nowhere for the control plane.
plant:
  - w2: ip route add unreachable 10.213.0.11
shows:
  w2: '! timeout 1 bash -c "</dev/tcp/cp1/6443"'
cause: { check: unreachable-port, host: w2, says: 'from w2 to cp1' }
undo:
  - w2: ip route del unreachable 10.213.0.11
