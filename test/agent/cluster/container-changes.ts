import t from 'tap'
import { whileStopped } from '#agent/cluster-changes/stopped-etcd.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

/** What containerd 1.6 answers when a container ends by itself while it is being stopped. */
const RACE = 'StopContainer: failed to stop container "3feb2e04": ttrpc: closed: unknown'
const SANDBOX = { id: '5a', annotations: { 'kubernetes.io/config.source': 'file' } }

const apply = (change) => (machine) => handlerFor(change).apply(change, machine)
const restart = apply({ kind: 'restart-pod', component: 'etcd' })

/** A control plane with one container, whose runtime calls `disturb` with the calls so far before it obeys. */
async function machineWith(t, disturb) {
  const container = {
    id: '3feb2e04',
    sandboxId: SANDBOX.id,
    name: 'etcd',
    pod: { name: 'etcd-cp1', namespace: 'kube-system' },
    state: 'running',
  }
  const calls = []
  const obey = (call) => async () => {
    calls.push(call)
    disturb(calls)
    container.state = 'exited'
  }
  const runtime = {
    containers: async () => [container],
    sandboxes: async () => [SANDBOX],
    stop: obey('stop'),
    remove: obey('remove'),
    async removeSandbox() {},
  }
  const query = async () => ({ rc: 0, stdout: 'MainPID=0\n', stderr: '' })
  return { calls, machine: { ...(await hostWith(t, CONTROL_PLANE)), query, containers: () => runtime } }
}

for (const [what, act, expected] of [
  ['a reset', apply({ kind: 'remove-pods' }), 'stop stop'],
  ['a restart', restart, 'stop stop remove remove'],
  [
    "a copy of etcd's data",
    (machine) => whileStopped(machine, findEtcd(machine), async () => {}),
    'stop stop remove remove',
  ],
]) {
  t.test(`${what} asks the runtime again after a race`, async (t) => {
    const { machine, calls } = await machineWith(t, (calls) => {
      if (calls.length % 2 === 1) throw new Error(RACE)
    })
    await act(machine)
    t.equal(calls.join(' '), expected)
  })
}

t.test('a runtime that has hung for the whole grace period is not asked again', async (t) => {
  let now = 0
  t.capture(performance, 'now', () => now)
  const { machine, calls } = await machineWith(t, () => {
    now += 45_000
    throw new Error('no answer in 45 s')
  })
  await t.rejects(restart(machine), /no answer in 45 s/)
  t.same(calls, ['stop'])
})
