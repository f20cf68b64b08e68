import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { parseArgs } from '#protocol/spec.ts'
import { planners, SPECS } from '../../support/modules.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

const url = (number) => `https://192.0.2.${number}:2380`

/** One letter a member: a healthy voter, one that is `down`, or a learner. The first is the host's own. */
async function etcdOf(t, letters) {
  const members = letters.split('').map((letter, at) => {
    return {
      id: String(at + 10),
      name: `cp${at + 1}`,
      peerUrls: [url(at + 1)],
      clientUrls: [letter],
      learner: letter === 'l',
    }
  })
  const etcd = {
    members: async () => members,
    health: async (letter) => letter === 'v' || 'no answer',
    status: async () => ({ memberId: '10', leader: '10' }),
    addMember: async (peerUrls, learner) => members.push({ id: '99', name: '', peerUrls, clientUrls: [], learner }),
    removeMember: async (id) =>
      members.splice(
        members.findIndex((member) => member.id === id),
        1,
      ),
  }
  const host = { ...(await hostWith(t, CONTROL_PLANE)), etcd: () => etcd }
  const plan = async (args) => planners.etcd_member(parseArgs(SPECS.get('etcd_member'), args), host)
  return { host, members, plan }
}

const [present, absent] = [{ state: 'present' }, { state: 'absent' }]

for (const [letters, args, outcome] of [
  ['vvd', { ...absent, name: 'cp3' }, ['etcd-copy', 'etcd-member-remove']],
  ['vvv', { ...absent, id: 'b' }, ['etcd-copy', 'etcd-member-remove']],
  ['vvv', { ...absent, name: 'cp9' }, []],
  ['vvd', { ...absent, peer_urls: url(2) }, /no quorum without cp2: 1 of 2/],
  ['vdd', { ...absent, name: 'cp3' }, /etcd has no quorum/],
  ['vl', { ...absent, name: 'cp1' }, /no quorum without cp1/],
  ['vvv', { ...absent, name: 'cp1' }, /own member/],
  ['vvv', { ...absent, name: 'cp9', peer_urls: url(2) }, /does not fit one member/],
  ['vvv', { ...absent, name: 'cp2', peer_urls: url(9) }, /does not fit one member/],
  ['vvv', absent, /needs `name`/],
  ['v', { ...present, peer_urls: url(9) }, ['etcd-copy', 'etcd-member-add']],
  ['v', { ...present, peer_urls: url(9), learner: false }, /would cost the quorum/],
  ['vl', { ...present, peer_urls: url(9) }, /takes only one/],
  ['vl', { ...present, name: 'cp2', learner: false }, ['etcd-copy', 'etcd-member-promote']],
  ['vv', { ...present, name: 'cp2', learner: true }, []],
  ['v', { ...present, name: 'cp1', peer_urls: url(9) }, ['etcd-copy', 'etcd-member-update']],
  ['vvd', { ...present, name: 'cp2', peer_urls: url(9) }, /no quorum while cp2 moves/],
  ['vvv', { ...present, name: 'cp2', peer_urls: url(3) }, /does not fit one member/],
]) {
  t.test(`etcd_member on ${letters}: ${JSON.stringify(args)}`, async (t) => {
    const { plan } = await etcdOf(t, letters)
    if (outcome instanceof RegExp) await t.rejects(plan(args), { message: outcome })
    else
      t.same(
        (await plan(args)).changes.map(({ kind }) => kind),
        outcome,
      )
  })
}

t.test('a member is added once, reported with its initial cluster, and removed by the inverse', async (t) => {
  const { host, members, plan } = await etcdOf(t, 'v')
  const args = { ...present, name: 'cp2', peer_urls: url(2) }
  const { changes, result } = await plan(args)
  const apply = (change) => handlerFor(change).apply(change, host)
  for (const change of [changes[1], changes[1]]) await apply(change)
  t.match(await result(), { member: { id: '63', learner: true }, initial_cluster: `cp1=${url(1)},cp2=${url(2)}` })
  t.same([members.length, (await plan(args)).changes], [2, []])
  await apply(handlerFor(changes[1]).undo.inverse(changes[1])[0])
  t.same(
    members.map(({ name }) => name),
    ['cp1'],
  )
})
