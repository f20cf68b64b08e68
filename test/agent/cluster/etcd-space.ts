import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { KUBEADM_CONFIG } from '#agent/kubeadm/kubeadm-config.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { etcdAllowWrites } from '#modules/kubeadm/etcd/etcd-allow-writes/plan.ts'
import { etcdContents } from '#modules/kubeadm/etcd/etcd-contents/plan.ts'
import { etcdDefragment } from '#modules/kubeadm/etcd/etcd-defragment/plan.ts'
import { etcdQuota } from '#modules/kubeadm/etcd/etcd-quota/plan.ts'
import { etcdSpace } from '#modules/kubeadm/etcd/etcd-space/plan.ts'
import { kubeadmConfigEtcdQuota as configAction } from '#modules/kubeadm/etcd/kubeadm-config-etcd-quota/action.ts'
import { kubeadmConfigEtcdQuota } from '#modules/kubeadm/etcd/kubeadm-config-etcd-quota/plan.ts'
import { planEtcdCompaction } from '#modules/kubeadm/etcd/plan-etcd-compaction/action.ts'
import { byteCount } from '#modules/kubeadm/etcd/space-arguments.ts'
import { parseArgs } from '#protocol/spec.ts'
import { SPECS } from '../../support/modules.ts'
import { kubespray } from '../../support/sample-layouts.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

const [MIB, GIB] = [2 ** 20, 2 ** 30]
const NOSPACE = [{ memberId: '2', alarm: 'NOSPACE' }]
const kinds = ({ changes = [] }) => changes.map(({ kind }) => kind)

/** The first of three members. `others` has what differs in the status of each, or null for one that is down. */
async function member(t, { files = CONTROL_PLANE, others = {}, alarms = NOSPACE, keys = {}, learner = '' } = {}) {
  const ids = ['1', '2', '3']
  const sorted = Object.keys(keys).sort()
  const etcd = {
    members: async () =>
      ids.map((id) => ({ id, name: `m${id}`, peerUrls: [], clientUrls: [id], learner: id === learner })),
    async status(id = '1') {
      if (others[id] === null) throw new Error('refused')
      const usual = { leader: '2', clusterId: '255', revision: 70, appliedIndex: 9000, size: GIB, sizeInUse: MIB }
      return { ...usual, memberId: id, ...others[id] }
    },
    alarms: async () => alarms,
    async range({ from, to, limit, keysOnly }) {
      const all = sorted.filter((key) => key >= from && (to === '\0' || key < to))
      const entries = all.slice(0, limit).map((key) => ({ key, value: { length: keysOnly ? 0 : keys[key] } }))
      etcd.valuesRead += keysOnly ? 0 : entries.length
      return { entries, more: all.length > limit }
    },
    valuesRead: 0,
  }
  return { ...(await hostWith(t, files)), etcd: () => etcd, query: async () => ({ rc: 0, stdout: '' }) }
}

t.test('a member is measured once all of them serve, whatever the alarm', async (t) => {
  const plan = async (state) => etcdSpace({}, await member(t, { files: kubespray().cp1, ...state }))
  const sound = await plan()
  t.equal(await sound.waits[0].until(), true)
  t.has(await sound.result(), { name: 'm1', cluster: 'ff', leader: false, alarms: ['NOSPACE'], quota: 2 * GIB })
  const trouble = async (third) => (await plan({ others: { 3: third } })).waits[0].until()
  t.match(await trouble(null), /m3.*refused/)
  t.match(await trouble({ leader: undefined }), /m3.*no leader/)
  t.match(await trouble({ appliedIndex: 5 }), /m3.*behind/)
  await t.rejects((await plan({ learner: '3' })).result(), { message: /m3 is a learner/, hint: /remove_members=3/ })
})

t.test('what is to be done follows from all members', async (t) => {
  const usual = { cluster: 'ff', members: ['a', 'b'], alarms: [], size: GIB, size_in_use: GIB - MIB, quota: 2 * GIB }
  const plan = (a, b, more) => {
    const spaces = [
      { name: 'a', leader: true, ...a },
      { name: 'b', leader: false, ...b },
    ].map((each) => ({ ...usual, data_dir: '/data', free: 9 * GIB, free_for_copy: 8 * GIB, ...each }))
    return planEtcdCompaction({ hosts: ['h1', 'h2'], spaces, again: false, allow_downtime: true, ...more })
  }
  const alarmed = { alarms: ['NOSPACE'] }
  t.same(plan({}, { free: 0 }).result, { due: false, copy_on: null, quota: 2 * GIB })
  t.same(plan(alarmed, { quota: 3 * GIB }).result, { due: true, copy_on: 'h2', quota: 2 * GIB })
  t.ok(plan({}, { size_in_use: GIB / 2 }).result.due, 'much free space inside')
  t.ok(plan({}, { quota: 1.1 * GIB }).result.due, 'nearly full')
  t.notOk(plan({}, { quota: 1.1 * GIB }, { quota: 4 * GIB }).result.due, 'but not with the new quota')
  t.ok(plan({}, {}, { again: true }).result.due)
  t.equal(plan(alarmed, { free_for_copy: GIB }).result.copy_on, 'h1')
  t.match(plan({ ...alarmed, free_for_copy: 0 }, { free_for_copy: 0 }), { warnings: [/room for a copy/] })
  t.throws(() => plan(alarmed, { free: GIB }), /needs 1.1 GiB in \/data on h2, where 1 GiB are free/)
  t.throws(() => plan(alarmed, {}, { allow_downtime: false }), /2 members, so the API is down/)
  t.throws(() => plan({}, { skipped: true }), /No etcd member could be asked on h2/)
  t.throws(() => plan({ members: ['a', 'b', 'c'] }, {}), /none of these hosts runs c/)
  t.throws(() => plan({}, { cluster: 'ee' }), /separate etcd clusters: h1 in ff, h2 in ee/)
  t.throws(() => plan({ alarms: ['NOSPACE', 'CORRUPT'] }, {}), /CORRUPT/)
})

t.test('a member is defragmented only after its compaction, and while the others serve', async (t) => {
  const args = { compacted: 70, allow_downtime: true }
  t.same(kinds(await etcdDefragment(args, await member(t))), ['etcd-compact', 'etcd-defragment'])
  await t.rejects(etcdDefragment(args, await member(t, { others: { 3: null } })), /cannot safely lose this member/)

  const compact = (message) => {
    const change = { kind: 'etcd-compact', revision: 70 }
    const etcd = () => ({ compact: () => Promise.reject(new Error(message)) })
    return handlerFor(change).apply(change, { etcd })
  }
  await t.resolves(compact('etcdserver: mvcc: required revision has been compacted'))
  await t.rejects(compact('etcdserver: mvcc: required revision is a future revision'))
})

t.test('the quota is only ever raised', async (t) => {
  const plan = async (bytes, state) => etcdQuota({ bytes, allow_downtime: true }, await member(t, state))
  t.match((await plan(4 * GIB)).changes, [{ kind: 'write', content: `--quota-backend-bytes=${4 * GIB}\n` }])
  t.same(kinds(await plan(4 * GIB, { files: kubespray().cp1 })), ['write', 'restart-etcd'])
  const held = await plan(2 * GIB)
  t.same([kinds(held), held.waits.length], [[], 1], 'an earlier attempt may have left the restart to kubelet')
  t.match((await plan(9 * GIB)).warnings, [/at most 8 GiB/])
  await t.rejects(plan(4), /4 bytes would be lower than this member's, which is 2 GiB/)
  await t.rejects(plan(4 * GIB, { others: { 2: null } }), /cannot safely lose this member/)

  const parsed = (bytes) => parseArgs(SPECS.get('etcd_quota'), { bytes }).bytes
  t.same(['4GiB', '512Mi', 4294967296, '7'].map(parsed), [4 * GIB, 512 * MIB, 4 * GIB, 7])
  for (const bad of ['4GB', '-1', 0, '1.5GiB', '']) t.throws(() => parsed(bad), new RegExp(byteCount.name))
})

t.test('kubeadm-config gets the quota in the form of its version', async (t) => {
  const edited = async (version, etcd) => {
    const text = `apiVersion: kubeadm.k8s.io/${version}\netcd:\n  ${etcd}\n`
    const get = async (path) => path === KUBEADM_CONFIG && { data: { ClusterConfiguration: text } }
    const { changes } = await kubeadmConfigEtcdQuota({ bytes: 99 }, { api: () => ({ get }) })
    return changes && parseObject(changes[0].edits[0].to).etcd.local.extraArgs
  }
  const listed = (value) => [{ name: 'quota-backend-bytes', value }]
  t.strictSame(await edited('v1beta3', 'local:\n    dataDir: /d'), { 'quota-backend-bytes': '99' })
  t.strictSame(await edited('v1beta4', 'local:\n    dataDir: /d'), listed('99'))
  t.strictSame(await edited('v1beta4', `local: { extraArgs: ${JSON.stringify(listed('5'))} }`), listed('99'))
  t.equal(await edited('v1beta4', `local: { extraArgs: ${JSON.stringify(listed('99'))} }`), undefined)
  t.equal(await edited('v1beta4', 'external: { endpoints: [] }'), undefined)

  const call = async () => ({ error: { code: 'api-unreachable', message: 'refused' } })
  t.match(await configAction({ bytes: 99 }, { call, check: true }), { warnings: [/may lack the new quota/] })
})

t.test('the kinds are counted in full, and measured by a sample', async (t) => {
  const many = (prefix, length, size) => Array.from({ length }, (_, n) => [`${prefix}/${1e5 + n}`, size])
  const keys = Object.fromEntries([
    ...many('/registry/events/default', 12_000, 1000),
    ...many('/registry/secrets/default', 20, MIB),
    ['/calico/a', 10],
    ['compact_rev_key', 10],
  ])
  const host = await member(t, { keys })
  const { result } = await etcdContents({}, host)
  t.match(result.summary, '20 secrets (about 20 MiB), 12000 events (about 12 MiB), 2 other keys')
  t.ok(host.etcd().valuesRead < 300)
})

t.test('NOSPACE alone is disarmed, and only if the data fits', async (t) => {
  const host = await member(t, {
    alarms: [...NOSPACE, { memberId: '3', alarm: 'CORRUPT' }],
    others: { 3: { size: 2 * GIB } },
    keys: { '/registry/secrets/a/b': MIB },
  })
  const { changes, warnings } = await etcdAllowWrites({ quota: 4 * GIB }, host)
  t.match(changes, [{ kind: 'etcd-disarm', id: '2', alarm: 'NOSPACE' }, { kind: 'etcd-test-write' }])
  t.same([changes.length, warnings], [2, []])
  t.match((await etcdAllowWrites({ quota: 2.2 * GIB }, host)).warnings, [/Delete objects soon/])
  await t.rejects(etcdAllowWrites({ quota: 2 * GIB }, host), {
    message: /no room.*1 secrets/,
    hint: /quota_bytes=4GiB/,
  })
})
