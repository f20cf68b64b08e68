about: A package's sysctl file switches off the filtering of bridged traffic, as RHEL 7's 00-system.conf does.
plant:
  - w2: echo 'net.bridge.bridge-nf-call-iptables = 0' >/usr/lib/sysctl.d/99-vendor.conf; sysctl -qp /usr/lib/sysctl.d/99-vendor.conf
shows:
  # systemd itself says what a boot would do.
  w2: >-
    grep -qx 0 /proc/sys/net/bridge/bridge-nf-call-iptables ||
    /lib/systemd/systemd-sysctl --cat-config | grep bridge-nf-call-iptables | tail -1 | grep -q '= 0'
cause: { check: sysctl-at-boot, host: w2, says: 99-vendor.conf }
repair: prepare-node
undo:
  - w2: rm -f /usr/lib/sysctl.d/99-vendor.conf /etc/sysctl.d/*nodemend.conf; sysctl -qw net.bridge.bridge-nf-call-iptables=1
