export default [
  {
    module: ['check_drain', 'cordon', 'evict_pods'],
    live: 'It needs an API server; test/cluster/reboot-for-kernel.test.ts covers it.',
  },
]
