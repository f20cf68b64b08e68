import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { releaseLockFiles } from '#controller/agents/lock-file.ts'
import { NodemendError, toErrorData } from '#lib/errors.ts'
import { LockFiles } from '#modules/kubeadm/maintenance/cluster-lock/lock-files.ts'
import { holdLock } from '#modules/kubeadm/maintenance/cluster-lock/plan.ts'
import { holderName } from '#protocol/lock-holder.ts'
import { planners } from '../../support/modules.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

const [ANN, BOB] = [holderName(1, 'a', 'run-a'), holderName(2, 'b', 'run-b')]

/** Two control planes and a worker. A host in `down` refuses the login. */
async function cluster(t) {
  const hosts = {
    cp1: await hostWith(t, CONTROL_PLANE),
    cp2: await hostWith(t, CONTROL_PLANE),
    w1: await hostWith(t, {}),
  }
  const down = new Set()
  const clientFor = (name) => ({
    target: { name },
    connection: async () => (down.has(name) ? Promise.reject(new NodemendError('unreachable', 'down')) : {}),
    async task({ args }) {
      try {
        const { changes = [], result = {} } = planners.lock_file(args, hosts[name])
        for (const change of changes) await handlerFor(change).apply(change, hosts[name])
        return { result }
      } catch (error) {
        return { error: toErrorData(error) }
      }
    },
  })
  const context = {
    clientFor,
    inventory: { declaredGroups: [], hostNames: Object.keys(hosts) },
    run: { settings: { forks: 5 } },
  }
  const start = async (holder) => {
    const files = new LockFiles(holder)
    t.teardown(() => files.release())
    const { refusal, expired } = await files.look(context)
    return { files, expired, refusal: refusal ?? (await files.take()) }
  }
  const path = (name) => join(hosts[name].root, 'var/lib/nodemend/cluster-lock/holder.json')
  const edit = (name, fields) =>
    writeFileSync(path(name), JSON.stringify({ ...JSON.parse(readFileSync(path(name), 'utf8')), ...fields }))
  return { hosts, down, start, edit, path, clientFor }
}

t.test('lock files exclude a second run while one host is in reach of both', async (t) => {
  const { down, start } = await cluster(t)
  down.add('cp1')
  const ann = await start(ANN)
  t.same([ann.refusal, ann.files.heldOn, await ann.files.renew()], [undefined, ['cp2'], undefined])
  down.clear()
  const bob = await start(BOB)
  t.match([bob.refusal, bob.files.heldOn.length], [/run-a holds the cluster's lock on/, 0])
  await ann.files.release()
  t.same((await start(BOB)).files.heldOn, ['cp1', 'cp2'])
})

t.test('of two runs that start together, one gets the lock files', async (t) => {
  const { start } = await cluster(t)
  const runs = await Promise.all([start(ANN), start(BOB)])
  t.same(
    runs.map(({ files }) => files.heldOn.length).sort((a, b) => a - b),
    [0, 2],
  )
})

t.test("a lock file runs out by its host's uptime, and its holder notices the loss", async (t) => {
  const { start, edit } = await cluster(t)
  const ann = await start(ANN)
  edit('cp1', { uptime: -41 })
  t.ok((await start(BOB)).refusal, 'not while another host has it')
  edit('cp2', { uptime: -41, boot: 'earlier', seconds: 1e9 })
  t.ok((await start(BOB)).refusal, 'a reboot counts as a renewal')
  edit('cp2', { seconds: 0 })
  const bob = await start(BOB)
  t.same([bob.refusal, bob.expired], [undefined, ANN])
  await bob.files.release()
  t.match(await ann.files.renew(), /has been released/)
})

t.test('a resume takes over the lock files at once, and abort frees them all', async (t) => {
  const { start, clientFor } = await cluster(t)
  await start(ANN)
  t.equal((await start(holderName(9, 'a', 'run-a'))).refusal, undefined)
  t.same(await releaseLockFiles('run-b', [clientFor('cp1')], clientFor), [])
  t.same(await releaseLockFiles('run-a', [clientFor('cp1')], clientFor), ['cp1', 'cp2'])
  t.equal((await start(BOB)).refusal, undefined)
})

t.test('a damaged lock file is written again, and one of a newer format is refused', async (t) => {
  const { start, edit, path } = await cluster(t)
  const ann = await start(ANN)
  writeFileSync(path('cp1'), '')
  t.equal(await ann.files.renew(), undefined)
  edit('cp1', { format: 2 })
  await t.rejects(start(BOB), { code: 'newer-format' })
  edit('cp1', { format: 1 })
})

t.test('after an outage, a restored Lease is taken back and a renewed one is a loss', async (t) => {
  let [now, renewTime, holderIdentity] = [0, 'then', BOB]
  t.capture(performance, 'now', () => now)
  const api = { get: async () => ({ spec: { holderIdentity, renewTime } }), list: async () => [] }
  const recover = () => holdLock({ holder: ANN, seconds: 40, renewal: true, recover: 'unsure' }, { api: () => api })
  holderIdentity = undefined
  t.equal((await recover()).changes.length, 1, 'an empty one at once')
  holderIdentity = BOB
  t.same(await recover(), { result: { pending: true } })
  now = 15_000
  t.equal((await recover()).changes.length, 1)
  await recover()
  renewTime = 'now'
  await t.rejects(recover(), { code: 'locked' })
})
