about: One keepalived has another router id, so it holds an election of its own.
lab: vip
plant:
  - cp3: sed -i 's/router_id 51/router_id 52/' /etc/keepalived/keepalived.conf; systemctl restart keepalived
shows:
  cp3: ip -o address | grep -qF 10.213.0.100/
cause: { check: vip-holder, host: cp3, says: virtual_router_id 52 }
undo:
  - cp3: sed -i 's/router_id 52/router_id 51/' /etc/keepalived/keepalived.conf; systemctl restart keepalived
