const table = (used) => [{ setting: 'net.netfilter.nf_conntrack_max', used, max: 131072 }]

export const cases = {
  busy: [({ w1 }) => (w1.limits = table(100_000))],
  full: [({ w1 }) => (w1.limits = table(131_000)), 'error conntrack-limit w1 run prepare-node --limit w1'],
}
