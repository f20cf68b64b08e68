about: containerd was masked for an update of the system, and nobody unmasked it.
plant:
  - w2: systemctl mask -q --now containerd
shows:
  w2: '! systemctl is-active -q containerd'
cause: { check: disabled-unit, host: w2, says: containerd is masked }
repair: prepare-node
undo:
  - w2: systemctl unmask -q containerd; systemctl start containerd
