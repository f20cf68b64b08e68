// What recover-etcd-quorum and replace-etcd-member decide, for more members and odder states than the lab has.
import t from 'tap'
import { assess } from '#modules/kubeadm/recovery/assess-etcd/assess.ts'
import { decide } from '#modules/kubeadm/recovery/check-etcd-replacement/decide.ts'

const listedAs = (number) => ({
  id: `${number}0`,
  name: `etcd${number}`,
  peerUrls: [`https://192.0.2.${number}:2380`],
  learner: false,
})
const UP = { hasQuorum: true, answers: true }
const WIPED = { fault: 'data is gone', data: undefined }
const SILENT = null

/** One host for each entry, cp1 and so on. A number is the applied index of a sound member that is down. */
function surveyOf(...states) {
  const members = states.map((_, at) => listedAs(at + 1))
  const survey = { hosts: {}, silent: {}, aliases: {} }
  for (const [at, state] of states.entries()) {
    const [host, { id, name, peerUrls }] = [`cp${at + 1}`, members[at]]
    survey.aliases[host] = [host, `192.0.2.${at + 1}`]
    if (state === SILENT) survey.silent[host] = `${host}: no route`
    else {
      const { data, note = {}, ...rest } = typeof state === 'number' ? { data: { appliedIndex: state } } : state
      const own = 'data' in Object(state) && !data ? undefined : { id, revision: 7, appliedIndex: 9, members, ...data }
      const member = {
        name,
        peerUrls,
        clientUrls: [],
        dataDir: '/var/lib/etcd',
        obstacles: {},
        hasQuorum: false,
        ...rest,
      }
      survey.hosts[host] = { otherEtcds: [], note, member: { ...member, data: own } }
    }
  }
  return survey
}

function assessed(states, lost = []) {
  const { state, freshest, rejoin, remove, warnings } = assess(surveyOf(...states), lost)
  return {
    plan: `${state} ${freshest.host} +${rejoin.map(({ host }) => host)} -${remove.map(({ name }) => name)}`,
    warnings,
  }
}

function decided(states, args) {
  const { rejoin, remove } = decide(surveyOf(...states), { targets: [], remove_members: [], again: false, ...args })
  return `+${rejoin.map(({ host }) => host)} -${remove.map(({ name }) => name)}`
}

t.test('a sound majority is revived, and otherwise the freshest voter is chosen', async (t) => {
  t.equal(assessed([UP, UP, UP]).plan, 'quorum cp1 + -')
  t.equal(assessed([5, WIPED, 8]).plan, 'revivable cp3 +cp2 -etcd2')
  t.equal(assessed([5, WIPED, 8, WIPED, WIPED]).plan, 'lost cp3 +cp2,cp4,cp5 -etcd2,etcd4,etcd5')
  const logs = [
    [2, 11],
    [2, 12],
  ].map((logEnd) => ({ data: { logEnd } }))
  t.match(assessed([...logs, WIPED, WIPED]).plan, /^lost cp2/, 'a longer log breaks a tie')
})

t.test('a member that is not what it seems is never chosen', async (t) => {
  const founded = { ...UP, data: { isEmpty: true, appliedIndex: 900, revision: 900, members: [listedAs(1)] } }
  t.equal(assessed([founded, WIPED, 8]).plan, 'lost cp3 +cp1,cp2 -etcd1,etcd2', 'one that has founded an empty cluster')
  const restored = { data: { id: '77', revision: 1e9, appliedIndex: 3, members: [{ ...listedAs(2), id: '77' }] } }
  t.match(assessed([5000, restored]).plan, /^revivable cp2 \+cp1/, 'one from before a restore')
  const learner = { data: { appliedIndex: 99, members: [{ ...listedAs(1), learner: true }, listedAs(2)] } }
  t.match(assessed([learner, 8]).plan, /^\w+ cp2/, 'a learner')
  const ahead = { fault: 'log is damaged', data: { revision: 10 } }
  t.match(assessed([ahead, WIPED, 8]), {
    plan: /^lost cp3/,
    warnings: [/3 revisions ahead.*backup=cp1:\/var\/lib\/etcd\/member\/snap\/db/],
  })
})

t.test('a member that is out of reach must be named', async (t) => {
  t.throws(() => assessed([SILENT, SILENT, 8], ['cp1']), {
    message: /^The etcd member etcd2 is out of reach: cp2: no route$/,
    hint: /lost_members=cp1,cp2/,
  })
  for (const lost of [
    ['cp1', 'cp2'],
    ['etcd1', '192.0.2.2'],
    ['a', '14'],
  ])
    t.equal(assessed([SILENT, SILENT, 8], lost).plan, 'lost cp3 + -etcd1,etcd2', lost.join())
  t.match(
    assessed([SILENT, 8, 8]),
    { plan: 'revivable cp2 + -', warnings: [/etcd1 is out of reach/] },
    'but not to revive the others',
  )
})

t.test('a list with the URLs from before a move names nobody as missing', async (t) => {
  const stale = [1, 2, 3].map((number) => ({
    ...listedAs(number),
    name: '',
    peerUrls: [`https://198.51.100.${number}:2380`],
  }))
  t.match(assessed([WIPED, WIPED, { data: { members: stale } }]).plan, /^lost cp3 \+cp1,cp2/)
  t.throws(() => assessed([WIPED, SILENT, { data: { members: stale } }]), /is out of reach/)
})

t.test('what cannot be decided is refused', async (t) => {
  t.throws(() => assessed([WIPED, { fault: 'log is damaged' }]), {
    message: /No voter of etcd has sound data/,
    hint: /backup=last.*backup=cp2:/,
  })
  const alone = (number) => ({ ...UP, data: { members: [listedAs(number)] } })
  t.throws(() => assessed([alone(1), alone(2)]), /belong to separate etcd clusters/)
  t.throws(() => assessed([{ ...WIPED, obstacles: { move: 'it is a mount point' } }, 8, 8]), /cp1 cannot be set aside/)
})

t.test('a member is replaced only while all others keep a quorum', async (t) => {
  t.equal(decided([UP, WIPED, UP], { targets: ['cp2'] }), '+cp2 -etcd2')
  t.equal(decided([UP, WIPED, UP, WIPED, UP], { targets: ['cp2', 'cp4'] }), '+cp2,cp4 -etcd2,etcd4')
  t.equal(decided([UP, WIPED, UP, SILENT, UP], { targets: ['cp2'], remove_members: ['cp4'] }), '+cp2 -etcd2,etcd4')
  for (const [states, args, refusal] of [
    [[UP, WIPED, UP], { targets: ['cp1'] }, /adds no member until etcd2/],
    [[UP, UP, UP], { targets: ['cp1', 'cp2'] }, /Only 1 of etcd's 3 voters/],
    [[UP], { targets: ['cp1'] }, /Only 0 of etcd's 1 voters/],
    [[8, WIPED, WIPED], { targets: ['cp2'] }, /etcd has no quorum/],
    [[UP, SILENT, UP], { targets: ['cp2'] }, /no route/],
    [[UP, UP, UP], { remove_members: ['cp2'] }, /etcd2 is a healthy voter/],
  ])
    t.throws(() => decided(states, args), refusal)
})

t.test('a second run leaves a replacement alone', async (t) => {
  const replaced = { ...UP, note: { replaced: '20' } }
  t.equal(decided([UP, replaced, UP], { targets: ['cp2'] }), '+ -')
  t.equal(decided([UP, replaced, UP], { targets: ['cp2'], again: true }), '+cp2 -etcd2')
  t.equal(decided([UP, { ...replaced, isCorrupt: true }, UP], { targets: ['cp2'] }), '+cp2 -etcd2')
  t.equal(decided([UP, SILENT, UP], { targets: ['cp1', 'cp2'], remove_members: ['cp2'] }), '+ -etcd2')
  t.equal(decided([UP, UP], { remove_members: ['cp3'] }), '+ -')
})

t.test('of two separate clusters, the one outside --limit counts', async (t) => {
  const alone = { ...UP, data: { revision: 99, members: [listedAs(1)] }, note: { replaced: '10' } }
  const pair = { ...UP, data: { members: [listedAs(2), listedAs(3)] } }
  t.equal(decided([alone, pair, pair], { targets: ['cp1'] }), '+cp1 -')
})
