const line = (value) => ({ path: '/etc/sysctl.conf', line: 3, text: `net.ipv4.ip_forward=${value}`, value })
const forwarding = (live, lines) => [{ name: 'net.ipv4.ip_forward', wanted: '1', live, ...lines }]

export const cases = {
  'the CNI has set it': [({ w1 }) => (w1.sysctls = forwarding('1'))],
  'a boot would undo that': [
    ({ w1 }) => (w1.sysctls = forwarding('1', { atBoot: line('0') })),
    'warning sysctl-at-boot w1 run prepare-node --limit w1',
  ],
  'a file that loses at boot': [({ w1 }) => (w1.sysctls = forwarding('1', { atBoot: line('1'), atReload: line('0') }))],
  'has won at a reload': [
    ({ w1 }) => (
      (w1.sysctls = forwarding('0', { atBoot: line('1'), atReload: line('0') })),
      (w1.system.forwarding = false)
    ),
    'error sysctl-at-boot w1 run prepare-node --limit w1',
  ],
}
