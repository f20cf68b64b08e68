about: kubeadm starts kubelet but does not enable it, so it is not running after the first reboot.
source: https://github.com/puppetlabs/puppetlabs-kubernetes/issues/207
plant:
  - w1: systemctl disable -q --now kubelet
shows:
  w1: '! { systemctl is-enabled -q kubelet && systemctl is-active -q kubelet; }'
cause: { check: disabled-unit, host: w1, says: kubelet is disabled }
repair: prepare-node
undo:
  - w1: systemctl enable -q --now kubelet
  - w1: wait_for 'true </dev/tcp/127.0.0.1/10248'
