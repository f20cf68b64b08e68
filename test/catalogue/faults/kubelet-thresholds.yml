about: kubelet's low threshold for collecting images is above its high one.
plant:
  - w2: "keep $KC; echo 'imageGCLowThresholdPercent: 100' >>$KC; rk"
shows:
  w2: kubelet_fails
cause: { check: kubelet-settings, host: w2, says: 'must be less than' }
undo:
  - w2: 'put_back $KC; rk'
