# Stacked etcd behind haproxy and keepalived, which are services of the control planes.
VIP=$NET.100
planes=(cp1 cp2 cp3) workers=(w1) endpoint=$VIP:8443

prepare() {
  [[ " ${planes[*]} " == *" $1 "* ]] || return 0
  local other peers= state=BACKUP
  [[ $1 != cp1 ]] || state=MASTER
  for other in "${planes[@]}"; do [[ $other == "$1" ]] || peers+=${peers:+$'\n'}"        $(first_address "$other")"; done
  put "$1" /etc/haproxy/haproxy.cfg
  put "$1" /etc/keepalived/check_haproxy.sh
  put "$1" /etc/keepalived/keepalived.conf "VIP=$VIP" "STATE=$state" "PRIORITY=$((160 - 10 * ${1#cp}))" "PEERS=$peers"
  logged on "$1" 'chmod +x /etc/keepalived/check_haproxy.sh && systemctl enable --now haproxy keepalived'
  [[ $1 != cp1 ]] || retry 30 on cp1 "ip -o addr show eth0 | grep -F ' $VIP/'"
}
