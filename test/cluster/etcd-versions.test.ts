// The files that nodemend writes for etcd, and its client, on three bare members on loopback.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { openEtcd } from '#agent/clients/etcd.ts'
import { etcdCommitLog } from '#agent/cluster-changes/etcd-commit-log.ts'
import { etcdRestore } from '#agent/cluster-changes/etcd-restore.ts'
import { readWal, withDatabase } from '#agent/kubeadm/etcd-data.ts'
import { Disk } from '#agent/os/disk.ts'
import { filesOver } from '#agent/os/files.ts'
import { readState } from '#lib/etcd/database.ts'
import { collect, hashContent } from '#lib/pieces.ts'
import { until } from '../lab/lab.ts'
import { LAB_COMMAND, LAB_STATE } from '../lab/machine.ts'
import { scratch } from '../support/tree.ts'

const REVISION = 1_000_000_000
const MEMBERS = [1, 2, 3].map((number) => ({
  name: `m${number}`,
  peerUrls: [`http://127.0.77.${number}:12380`],
  url: `http://127.0.77.${number}:12379`,
}))
const [FIRST, , THIRD] = MEMBERS

async function call({ url }, path: string, body: object) {
  const answer = await fetch(`${url}/v3/${path}`, {
    method: 'POST',
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(3000),
  })
  if (!answer.ok) throw new Error(await answer.text())
  return answer.json()
}

const put = (member, key) => call(member, 'kv/put', { key: btoa(key), value: btoa('x'.repeat(700)) })

async function tryProgram(t, program: string) {
  const disk = new Disk(scratch(t))
  const host = { disk, files: filesOver(disk, { user: '/', login: '/', of: () => undefined }) }
  const etcd = openEtcd(host.files)
  const keysOn = async ({ url }) =>
    (await etcd.range({ from: '/', to: '0', keysOnly: true }, url)).entries.map(({ key }) => key)
  const start = ({ name, peerUrls: [peer], url }, folder, ...flags) => {
    const urls = [
      '--listen-client-urls',
      url,
      '--advertise-client-urls',
      url,
      '--listen-peer-urls',
      peer,
      '--initial-advertise-peer-urls',
      peer,
    ]
    const child = spawn(program, ['--name', name, '--data-dir', disk.locate(folder), ...urls, ...flags], {
      stdio: 'ignore',
    })
    const ended = once(child, 'exit')
    const kill = () => (child.kill('SIGKILL'), ended)
    t.teardown(kill)
    return kill
  }
  const assertSameData = async (members) => {
    const { revision } = await etcd.status(members[0].url)
    const hashes = await until(() => Promise.all(members.map(({ url }) => etcd.hash(revision, url))), 20)
    t.same(
      hashes,
      members.map(() => ({ hash: hashes[0].hash, compacted: REVISION })),
      'they have the same data',
    )
  }

  const killOriginal = start(FIRST, '/original', '--initial-cluster', `m1=${FIRST.peerUrls[0]}`)
  await until(() => put(FIRST, '/0'), 20)
  for (let number = 1; number < 300; number++) await put(FIRST, `/${number}`)
  const saved = await keysOn(FIRST)
  const snapshot = await hashContent([await etcd.snapshot(({ pieces }) => collect(pieces), FIRST.url)])
  await killOriginal()

  const cluster = { members: MEMBERS, token: 'restored', revision: REVISION }
  for (const { name } of MEMBERS) {
    mkdirSync(disk.locate(`/${name}`), { mode: 0o700 })
    const owner = { uid: process.getuid(), gid: process.getgid() }
    await etcdRestore.apply({ kind: 'etcd-restore', path: `/${name}/member`, snapshot, cluster, name, ...owner }, host)
  }
  const kills = MEMBERS.map((member) => start(member, `/${member.name}`))
  await until(() => Promise.all(MEMBERS.map((member) => put(member, '/0'))), 30)
  t.same(await keysOn(THIRD), saved, 'the restored cluster has every key')
  await t.rejects(call(FIRST, 'kv/range', { key: btoa('/0'), revision: 300 }), /has been compacted/)
  await assertSameData(MEMBERS)

  // With a third member down, each write is in the follower's log before it is acknowledged.
  const { leader } = await etcd.status(FIRST.url)
  const ids = await Promise.all(MEMBERS.map(async ({ url }) => (await etcd.status(url)).memberId))
  const [stale, survivor] = MEMBERS.filter((_, at) => ids[at] !== leader)
  await kills[MEMBERS.indexOf(stale)]()
  const acknowledged = Array.from({ length: 50 }, (_, number) => `/late-${number}`)
  for (const key of acknowledged) await put(MEMBERS[ids.indexOf(leader)], key)
  await Promise.all(kills.map((kill) => kill()))

  const folder = `/${survivor.name}/member`
  const log = await readWal(host.files, `${folder}/wal`)
  t.ok(log.committed < log.lastIndex, 'the follower does not know that its last entry is committed')
  t.match(await withDatabase(host.files, `${folder}/snap/db`, readState), { members: { length: 3 } })
  await etcdCommitLog.apply({ kind: 'etcd-commit-log', path: `${folder}/wal` }, host)
  start(survivor, `/${survivor.name}`, '--force-new-cluster')
  await until(() => put(survivor, '/0'), 30)
  t.same(await keysOn(survivor), [...saved, ...acknowledged].sort(), 'the forced cluster has every acknowledged write')
  t.same(
    (await etcd.members(survivor.url)).map(({ name }) => name),
    [survivor.name],
  )

  const { member } = await until(
    () => call(survivor, 'cluster/member/add', { peerURLs: stale.peerUrls, isLearner: true }),
    20,
  )
  const peers = [survivor, stale].map(({ name, peerUrls }) => `${name}=${peerUrls[0]}`).join()
  start(stale, '/afresh', '--initial-cluster', peers, '--initial-cluster-state', 'existing')
  await until(() => call(survivor, 'cluster/member/promote', { ID: member.ID }), 30)
  await assertSameData([survivor, stale])
}

if (!process.env.ETCD) execFileSync(LAB_COMMAND, ['build'], { stdio: ['ignore', 2, 2] })
for (const program of (process.env.ETCD ?? join(LAB_STATE, 'etcd/usr/bin/etcd')).split(':'))
  await t.test(execFileSync(program, ['--version'], { encoding: 'utf8' }).split('\n')[0], (t) => tryProgram(t, program))
