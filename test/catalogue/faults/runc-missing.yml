about: A clean-up of packages has removed runc, so no new pod starts.
plant:
  - w2: mv $(command -v runc) /root/runc
shows:
  w2: '! command -v runc'
cause: { check: runtime-program, host: w2, says: runc is missing }
undo:
  - w2: mv /root/runc /usr/sbin/runc
