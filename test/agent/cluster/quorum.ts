import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { servesOthers } from '#agent/kubeadm/serving.ts'
import { etcdBackup as copyAction } from '#modules/kubeadm/etcd/etcd-backup/action.ts'
import { etcdBackup } from '#modules/kubeadm/etcd/etcd-backup/plan.ts'
import { etcdQuorum, judgeQuorum } from '#modules/kubeadm/etcd/etcd-quorum/plan.ts'
import { proxyInStaticPods } from '#modules/kubeadm/proxy/proxy-in-static-pods/plan.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { CONTROL_PLANE, fakeCluster, hostWith } from './fake-cluster.ts'

const { ETCD_HOSTS, PLANES } = layouts
const apart = layouts.kubespray({ members: ETCD_HOSTS })
const GATE = { without_this_member: true, allow_downtime: false }

/** A host among members at these addresses. The one named `own` answers for it, and those that are `down` for nobody. */
async function among(t, files, addresses, { own, down = [], learners = [], silent = false } = {}) {
  const members = Object.entries(addresses).map(([name, address]) => {
    return {
      id: name,
      name,
      peerUrls: [`https://${address}:2380`],
      clientUrls: [name],
      learner: learners.includes(name),
    }
  })
  const answer = (value) => (silent ? Promise.reject(new Error('connection refused')) : Promise.resolve(value))
  const etcd = {
    members: () => answer(members),
    status: () => answer({ memberId: own }),
    health: async (name = own) => !down.includes(name) || 'no answer',
  }
  return { ...(await hostWith(t, files)), etcd: () => etcd }
}

t.test('the gate holds wherever the members run', async (t) => {
  for (const [layout, files, addresses, own] of [
    ['a unit beside the API server', layouts.kubespray().cp2, PLANES, 'cp2'],
    ['a unit on a host of its own', apart.e2, ETCD_HOSTS, 'e2'],
    ['a static pod on a host of its own', layouts.externalEtcd().e2, ETCD_HOSTS, 'e2'],
    ['an API server whose members are elsewhere', apart.cp2, ETCD_HOSTS],
  ]) {
    const third = Object.keys(addresses)[2]
    const gate = async (state) => etcdQuorum(GATE, await among(t, files, addresses, { own, ...state }))
    t.same(await gate({}), { warnings: [] }, layout)
    await t.rejects(gate({ down: [third] }), { code: 'refused', message: new RegExp(`member ${third} is not healthy`) })
    await t.rejects(gate({ silent: true }), {
      code: 'refused',
      message: /It is not known whether etcd can safely lose/,
    })
    t.ok(servesOthers(await hostWith(t, files)), 'and such hosts go one at a time')
  }
  t.notOk(servesOthers(await hostWith(t, apart.w1)), 'unlike a worker with a balancer on loopback')
  t.ok(servesOthers(await hostWith(t, layouts.behindVip({ apart: true }).lb)))
})

t.test('a learner is no voter', async (t) => {
  const host = await among(t, apart.e1, ETCD_HOSTS, { own: 'e1', learners: ['e3'] })
  await t.rejects(etcdQuorum(GATE, host), /etcd has two members/)
})

t.test('a control plane judges for a host that cannot', async (t) => {
  const judge = async (name, bystander, state) => {
    const identity = { peerUrls: [], addresses: [ETCD_HOSTS[name] ?? '192.0.2.21'] }
    return judgeQuorum({ identity, bystander, allow_downtime: false }, await among(t, apart.cp1, ETCD_HOSTS, state))
  }
  t.same(await judge('e2', false, { down: ['e2'] }), { warnings: [] }, 'the member that is down may be rebooted')
  await t.rejects(judge('e2', false, { down: ['e2', 'e3'] }), /member e3 is not healthy/)
  await t.rejects(
    judge('e2', true),
    /e2 is at this host's address, but runs neither as a static pod nor as a systemd unit/,
  )
  t.same(await judge('w1', true, { down: ['e3'] }), {}, 'a worker is no concern of etcd')
})

t.test("purge-proxy-env leaves etcd's manifest alone while another member is down", async (t) => {
  const path = '/etc/kubernetes/manifests/etcd.yaml'
  const files = {
    ...CONTROL_PLANE,
    [path]: CONTROL_PLANE[path].replace('    image:', '    env: [{ name: https_proxy, value: x }]\n$&'),
  }
  const check = async (down) => {
    const host = await among(t, files, PLANES, { own: 'cp1', down })
    return proxyInStaticPods({ no_proxy: [], preflight: true }, { ...host, live: true })
  }
  await t.rejects(check(['cp3']), /member cp3 is not healthy/)
  t.same(await check(['cp1']), {}, 'its own member may be down for that very proxy')
})

t.test('a copy stops the member only if the plan says so', async (t) => {
  const summaryWith = async (...answers) => {
    const host = { ...(await hostWith(t, CONTROL_PLANE)), etcd: () => ({ serves: async () => answers.shift() }) }
    const [change] = (await etcdBackup({ name: 'a' }, host)).changes
    return handlerFor(change).summary(change)
  }
  t.equal(await summaryWith(false, false, true), "copy etcd's data as a, by a snapshot", 'a slow answer is no reason')
  t.equal(await summaryWith(false, false, false), "stop the etcd member and copy etcd's data as a")

  const { host } = await fakeCluster(t, {}, ({ path }) => [503, path.includes('Snapshot') ? [] : {}])
  const touched = () => t.fail('the member is stopped')
  const machine = { ...host, stateDir: `${host.root}/state`, run: touched, query: touched, containers: touched }
  for (const change of [
    { kind: 'etcd-copy', name: 'a', method: 'snapshot' },
    { kind: 'etcd-copy', name: 'a' },
  ])
    await t.rejects(handlerFor(change).apply(change, machine), /snapshot/, 'a snapshot that fails is the end of it')

  const asked = []
  const call = async (_, { method }) => (asked.push(method), { result: { method: method ?? 'snapshot' } })
  for (const check of [true, false]) await copyAction({}, { host: 'cp1', check, call })
  t.same(asked, [undefined, 'snapshot'], 'the run keeps to what the operator was shown')
})
