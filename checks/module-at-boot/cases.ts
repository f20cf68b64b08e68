const bridge = (more) => [{ name: 'br_netfilter', isLoaded: true, returns: true, bans: [], ...more }]
const ban = { path: '/etc/modprobe.d/cis.conf', line: 1, text: 'install br_netfilter /bin/false' }

export const cases = {
  'a file names it': [({ w1 }) => (w1.kernelModules = bridge())],
  'loaded by hand': [
    ({ w1 }) => (w1.kernelModules = bridge({ returns: false })),
    'warning module-at-boot w1 run prepare-node --limit w1',
  ],
  'forbidden, which explains the unfiltered bridge': [
    ({ w1 }) => ((w1.kernelModules = bridge({ isLoaded: false, bans: [ban] })), delete w1.system.bridgeFiltering),
    'error module-at-boot w1 run prepare-node --limit w1',
  ],
}
