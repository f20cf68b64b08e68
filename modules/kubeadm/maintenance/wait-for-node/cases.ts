export default [
  { module: 'keep_cordon', live: 'It needs an API server; test/controller/run/halt.ts covers it.' },
  { module: 'kubelet_state', live: 'It needs systemd; test/agent/cluster/waits.ts covers it.' },
  { live: 'It needs an API server; test/cluster/reboot-for-kernel.test.ts covers it.' },
]
