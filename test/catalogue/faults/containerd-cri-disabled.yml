about: Docker's package has put its own config.toml, without the CRI, in place of the node's.
plant:
  - w1: 'keep $CT; echo ''disabled_plugins = ["cri"]'' >$CT; rc; rk'
shows:
  w1: '! ctr plugins ls | grep -q "grpc.v1 *cri .* ok"'
cause: { check: cri-disabled, host: w1, says: 'switched off' }
repair: fix-runtime
undo:
  - w1: 'put_back $CT; rc; rk'
