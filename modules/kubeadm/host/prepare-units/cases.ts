export default [
  { live: 'It needs systemd; test/agent/cluster/machine.ts and test/catalogue/faults/containerd-masked.yml cover it.' },
]
