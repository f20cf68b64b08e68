// The module's action and planners together, against members of etcd that are faked.
import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import t from 'tap'
import { encode } from '#lib/protobuf.ts'
import { Draft } from '#controller/backups/draft.ts'
import { listKnownBackups } from '#controller/backups/folders.ts'
import { openBackup } from '#controller/backups/open.ts'
import { NodemendError } from '#lib/errors.ts'
import { API_MANIFEST, CONTROL_PLANE, fakeCluster, hostWith } from '../../agent/cluster/fake-cluster.ts'
import { actions, planners } from '../../support/modules.ts'
import { staticPod } from '../../support/sample-layouts.ts'
import { issue } from '../../support/sample-pki.ts'
import { scratch } from '../../support/tree.ts'
import { ageKey, ownState, sampleSnapshot, writeBackup } from './support.ts'

const SNAPSHOT = sampleSnapshot(64 * 1024)

function member(t, ID, { applied = 1, isEmpty, isLearner, isCorrupt, isCut } = {}) {
  const blobs = [encode('', 0, SNAPSHOT.subarray(0, -32)), encode('', 0, SNAPSHOT.subarray(-32))]
  const answers = {
    '/v3/maintenance/status': {
      header: { member_id: ID, cluster_id: '9', revision: '40' },
      leader: '1',
      version: '3.5.16',
      raftAppliedIndex: applied,
    },
    '/v3/cluster/member/list': { members: ['1', '2'].map((id) => ({ ID: id, isLearner: isLearner && id === ID })) },
    '/v3/kv/range': { kvs: isEmpty ? [] : [{ key: '' }] },
    '/v3/maintenance/alarm': { alarms: isCorrupt ? [{ memberID: ID, alarm: 'CORRUPT' }] : [] },
    '/etcdserverpb.Maintenance/Snapshot': isCut ? blobs.slice(0, 1) : blobs,
  }
  return fakeCluster(t, {}, ({ path }) => [200, answers[path]])
}

/** A host that is undefined does not answer. `onTheWay` may damage what a host sends. */
function backUp(hosts, args = {}, { check = false, onTheWay = (piece) => piece } = {}) {
  const lookOn = (host) => async (spec, order, download) => {
    const send = async (pieces) => {
      let offset = 0
      for await (const piece of pieces) download.write((offset += piece.length) - piece.length, onTheWay(piece))
    }
    return { warnings: [], ...(await planners[spec.name](order, { ...hosts[host], send })) }
  }
  return actions.cluster_backup(
    { keep: 14, ...args },
    {
      check,
      hostTask: { block: { batch: { hosts: Object.keys(hosts).map((name) => ({ name })) } } },
      run: { settings: { forks: 5 } },
      signal: new AbortController().signal,
      progress() {},
      clientFor: (name) => ({ look: lookOn(name) }),
      async readOn(name, spec) {
        if (!hosts[name]) throw new NodemendError('unreachable', 'no route')
        return (await planners[spec.name]({}, hosts[name])).result ?? {}
      },
    },
  )
}

t.test('the freshest member is saved, whichever other hosts are dead', async (t) => {
  const state = ownState(t)
  const hosts = { w1: undefined, cp1: (await member(t, '1')).host, cp2: (await member(t, '2', { applied: 2 })).host }
  t.match(await backUp(hosts, {}, { check: true }), { message: /^would save revision 40 .* from cp2/ })
  t.throws(() => readdirSync(state), { code: 'ENOENT' }, 'a check writes nothing')

  const { result, warnings } = await backUp(hosts)
  t.same(warnings, [])
  t.same(
    [result.path, join(state, 'backups')].map((path) => statSync(path).mode & 0o777),
    [0o600, 0o700],
  )
  const backup = await openBackup(result.path)
  t.match(backup.index, { host: 'cp2', revision: 40, cluster: result.cluster, etcdVersion: '3.5.16' })
  t.ok(backup.snapshot.read(0, SNAPSHOT.length).equals(SNAPSHOT))
  backup.close()
  t.match(await backUp({ ...hosts, cp2: undefined }), {
    result: { source: 'cp1' },
    warnings: [/only 1 of etcd's 2 voters.*cp2: no route/],
  })
})

t.test('a bad backup never takes the place of a good one', async (t) => {
  ownState(t)
  const dest = scratch(t)
  const { host } = await member(t, '1')
  const { cluster } = (await backUp({ host }, {}, { check: true })).result
  const good = await writeBackup(dest, { cluster, daysAgo: 1 })
  for (const [fault, message] of [
    ['isEmpty', /has lost the cluster's data/],
    ['isLearner', /is not a voter/],
    ['isCorrupt', /has the alarm CORRUPT/],
    ['isCut', /does not match its checksum/],
  ])
    await t.rejects(backUp({ cp1: (await member(t, '1', { [fault]: true })).host }, { dest, keep: 1 }), { message })
  const damaging = { onTheWay: (piece) => Buffer.from(piece).fill(1, 900, 901) }
  const recipients = [(await ageKey(t)).recipient]
  await t.rejects(backUp({ host }, { dest, keep: 1, recipients }, damaging), /not what the host has sent/)
  t.same(readdirSync(dest), [basename(good)])

  writeFileSync(join(dest, `.nodemend-backup-${cluster}-killed.tmp`), '')
  const failing = (await member(t, '2', { applied: 2, isCut: true })).host
  const { result, warnings } = await backUp({ failing, host }, { dest, keep: 1 })
  t.match(warnings, [/^the backup from failing failed/])
  t.same(readdirSync(dest), [basename(result.path)], 'the next member serves, and an old draft is cleared')
  t.match(listKnownBackups(), [{ path: result.path }])
})

t.test('etcd on hosts of its own is reached through a control plane, which encrypts', async (t) => {
  ownState(t)
  const { etcdUrl } = await member(t, '1')
  const { recipient, identityFile } = await ageKey(t)
  const pki = '/etc/kubernetes/pki'
  const command = [
    'kube-apiserver',
    `--etcd-servers=${etcdUrl}`,
    '--etcd-servers-overrides=/events#https://192.0.2.9:2383',
    `--etcd-cafile=${pki}/etcd/ca.crt`,
    `--etcd-certfile=${pki}/apiserver-etcd-client.crt`,
    `--etcd-keyfile=${pki}/apiserver-etcd-client.key`,
  ]
  const { '/etc/kubernetes/manifests/etcd.yaml': _, ...files } = CONTROL_PLANE
  const cp1 = await hostWith(t, { ...files, [API_MANIFEST]: staticPod('kube-apiserver', { command }) })
  const { result, warnings } = await backUp({ cp1 }, { recipients: [recipient] })
  t.match(warnings, [/192.0.2.9:2383, which --etcd-servers-overrides names/])
  t.match(result.path, /\.tar\.age$/)
  ;(await openBackup(result.path, identityFile)).close()
})

t.test('what is refused before anything is sent', async (t) => {
  ownState(t)
  const { host } = await member(t, '1')
  const { identity } = await ageKey(t)
  await t.rejects(backUp({ host }, { recipients: [] }), /is empty/)
  await t.rejects(backUp({ host }, { recipients: ['age1typo'] }), /age1typo is not a public key/)
  await t.rejects(backUp({ host }, { recipients: [identity] }), { message: /^A recipient of the backup is not/ })
  await t.rejects(backUp({ w1: await hostWith(t, {}) }), /None of these hosts is a running control plane/)
  await t.rejects(backUp({ host }, { dest: join(scratch(t, { a: '' }), 'a') }), /Cannot write to/)
  const ca = issue({ name: 'kubernetes' }).cert
  const stranger = await hostWith(t, { [API_MANIFEST]: '', '/etc/kubernetes/pki/ca.crt': ca })
  await t.rejects(backUp({ host, stranger }), /belong to different clusters/)

  const dest = scratch(t)
  const draft = new Draft(dest, (await backUp({ host }, {}, { check: true })).result.cluster)
  await t.rejects(backUp({ host }, { dest }), { code: 'locked' })
  t.throws(() => draft.requireRoom(2 ** 52), { code: 'refused', message: /needs .* free/ })
  draft.close()
})
