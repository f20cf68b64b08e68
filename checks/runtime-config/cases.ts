import { fixes, inRuntime, stopsRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'a peer has a sound file': [
    (nodes) => (stopsRuntime(nodes, 'runtime-config', { isCurable: false, wants: '/c.toml' }), inRuntime(nodes.cp1)),
    fixes('runtime-config', 'fix-runtime'),
  ],
  'no peer has': [
    (nodes) => stopsRuntime(nodes, 'runtime-config', { isCurable: false, wants: '/c.toml' }),
    'error runtime-config w1',
  ],
}
