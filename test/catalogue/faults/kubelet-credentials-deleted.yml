about: Someone has followed a recipe for expired certificates halfway, and deleted a worker's kubelet.conf and client certificate.
plant:
  - w1: |-
      tar cf /var/tmp/kubelet.tar /etc/kubernetes/kubelet.conf /var/lib/kubelet/pki/kubelet-client-*
      rm /etc/kubernetes/kubelet.conf /var/lib/kubelet/pki/kubelet-client-*; rk
shows:
  w1: |-
    [ ! -e /etc/kubernetes/kubelet.conf ]
cause: { check: pki-missing, host: w1, says: 'kubelet.conf is missing' }
repair: fix-pki
undo:
  - w1: |-
      [ -e /etc/kubernetes/kubelet.conf ] || { tar xf /var/tmp/kubelet.tar -C /; rk; }
      rm -f /var/tmp/kubelet.tar
