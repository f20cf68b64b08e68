about: A new track script fails on every host, so no keepalived takes the VIP.
lab: vip
plant:
  - cp3: &plant sed -i '1a exit 1' /etc/keepalived/check_haproxy.sh
    cp2: *plant
    cp1: *plant
shows:
  cp1: &unheld '! ip -o address | grep -qF 10.213.0.100/'
  cp2: *unheld
  cp3: *unheld
cause: { check: vip-holder, says: No host holds the VIP }
undo:
  - cp1: &undo sed -i '/^exit 1$/d' /etc/keepalived/check_haproxy.sh
    cp2: *undo
    cp3: *undo
