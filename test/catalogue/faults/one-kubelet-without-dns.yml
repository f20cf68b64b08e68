about: An edit has lost clusterDNS on one node, whose new pods then ask the host's resolver.
plant:
  - w1: cp $KC /root/config.yaml; sed -i '/^clusterDNS:/,+1d' $KC; rk
shows:
  w1: '! grep -q clusterDNS $KC'
cause: { check: unlike-peers, host: w1, says: no cluster DNS }
undo:
  - w1: mv /root/config.yaml $KC; rk
  - w1: wait_for 'true </dev/tcp/127.0.0.1/10248'
