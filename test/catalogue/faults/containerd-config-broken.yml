about: An edit of containerd's file has lost a closing quote.
plant:
  - w1: 'keep $CT; sed -i ''/conf_dir/s/"$//'' $CT; rc'
shows:
  w1: '! ctr plugins ls | grep -q "grpc.v1 *cri .* ok"'
cause: { check: runtime-config, host: w1, says: 'line 9, column 14' }
repair: fix-runtime
undo:
  - w1: 'put_back $CT; rc; rk'
