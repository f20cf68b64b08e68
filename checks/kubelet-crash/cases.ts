import t from 'tap'
import { crash, testKnownLines } from '../../test/support/sample-crashes.ts'
import { findingsAfter } from '../../test/support/sample-facts.ts'
import { ANY_LINES } from '../shared/known-lines/any.ts'
import { KUBELET_LINES } from '../shared/known-lines/kubelet.ts'

const CONFIG = '/var/lib/kubelet/config.yaml'
const NO_RUNTIME = 'validate CRI v1 runtime API for endpoint "unix:///run/containerd/containerd.sock"'
function fail(node, line, more) {
  node.system.kubelet = 'activating (auto-restart)'
  crash(node, 'kubelet', 'kubelet', line, more)
}

export const cases = {
  'a known line explains that kubelet is down': [
    ({ w1 }) => fail(w1, 'failed to parse kubelet flag: unknown flag: --network-plugin'),
    'error kubelet-crash w1 run fix-kubelet --limit w1',
  ],
  'so does an unknown one': [({ w1 }) => fail(w1, 'panic: nil map'), 'error kubelet-crash w1'],
  "the runtime's crash explains kubelet's": [
    ({ w1 }) => (fail(w1, NO_RUNTIME), crash(w1, 'runtime', 'containerd', 'containerd: failed to load TOML')),
    'error runtime-crash w1',
  ],
  'what it lacked may be back': [({ w1 }) => crash(w1, 'kubelet', 'kubelet', NO_RUNTIME, { runsAgain: true })],
}

testKnownLines('kubelet-crash', [...KUBELET_LINES, ...ANY_LINES], ({ w1 }, line) => fail(w1, line))

t.test('an unknown crash is quoted, with the last edit', async (t) => {
  const text = (name, address, more = '') => `name: ${name}\naddress: ${address}\n${more}`
  const evidenceAfter = (plant) =>
    findingsAfter(
      (nodes) => {
        const { cp1, cp2 } = nodes
        cp1.now = Date.parse('2025-01-02T03:14:05Z')
        const changed = { path: CONFIG, at: cp1.now - 605_000 }
        fail(cp1, 'panic: nil map', { changed, errors: ['failed to load Kubelet config file, but went on'] })
        cp1.settingsTexts = { [CONFIG]: text('cp1', '192.0.2.11', 'odd: 2\n') }
        cp2.settingsTexts = { [CONFIG]: text('cp2', '192.0.2.12', 'even: 1\nother: 1\n') }
        plant(cp1, changed, nodes)
      },
      { only: ['kubelet-crash'] },
    ).findings[0].evidence
  t.same(
    evidenceAfter(() => {}),
    [
      'it exited with status 1 3.0s ago, after 4 restarts, and has been failing since 2025-01-02 03:04:05 UTC',
      'it logged: panic: nil map',
      `of its files, ${CONFIG} changed last, 5.0s before the first failure`,
      "it differs from cp2's:",
      '- even: 1',
      '- other: 1',
      '+ odd: 2',
    ],
    "a peer's own name and address are no difference",
  )
  const earlier = text('cp1', '192.0.2.11', 'odd: 1\n')
  const diffAfter = (plant) => evidenceAfter(plant).slice(3)
  t.same(
    diffAfter((node) => (node.baselineTexts = { [CONFIG]: earlier })),
    ['it differs from the baseline:', '- odd: 1', '+ odd: 2'],
  )
  t.same(
    diffAfter((_, changed) => (changed.saved = { run: 'r1', text: earlier })),
    ['it differs from the text before the run r1:', '- odd: 1', '+ odd: 2'],
  )
  t.same(
    diffAfter((_node, _changed, { cp2 }) => fail(cp2, 'panic: nil map')),
    [],
    'a peer that has crashed too is no model',
  )
})
