// logs/ holds what etcd 3.5.16 and 3.4 wrote after damage, without its routine lines and most of each stack.
import { readFileSync } from 'node:fs'
import t from 'tap'
import { CONTROL_PLANE, hostWith } from '../../../test/agent/cluster/fake-cluster.ts'
import { kubespray } from '../../../test/support/sample-layouts.ts'
import { etcdData } from './collect.ts'
import { damageIn, lastStart, missedPeersIn } from './last-words.ts'

const logOf = (name) => readFileSync(new URL(`logs/${name}.txt`, import.meta.url), 'utf8').split('\n')
const kindIn = (lines) => damageIn(lastStart(lines))?.kind
const WAL = { '/var/lib/etcd/member/wal/0-0.wal': '' }

t.test("a member's log tells what is damaged", async (t) => {
  const kinds = {
    log: ['wal-crc', 'wal-head', 'wal-cut', 'wal-empty', 'wal-head-3.4'],
    database: ['db-gone', 'db-meta', 'db-junk', 'db-cut', 'db-junk-3.4'],
    wiped: ['wiped-new', 'wiped-existing', 'wiped-first'],
    removed: ['removed'],
  }
  for (const [kind, names] of Object.entries(kinds)) for (const name of names) t.equal(kindIn(logOf(name)), kind, name)
  t.equal(damageIn(logOf('wal-crc')).line, 'discovery failed: walpb: crc mismatch')
})

t.test('what a member has got over is no damage', async (t) => {
  t.equal(kindIn(logOf('snap-junk')), undefined, 'a snapshot file that it can do without')
  t.equal(kindIn(logOf('wal-cut').filter((line) => !line.includes('tocommit'))), undefined, 'a log that it has mended')
  t.equal(kindIn([...logOf('wal-crc'), ...logOf('snap-junk')]), undefined, 'an earlier start')
  t.equal(kindIn(['{"level":"panic","msg":"failed to open database","error":"permission denied"}']), undefined)
})

t.test('a member without a quorum names its peers', async (t) => {
  const line =
    '{"msg":"prober detected unhealthy status","error":"dial tcp 192.0.2.12:2380: connect: no route to host"}'
  t.same(missedPeersIn([line, line, 'dial tcp 127.0.0.1:2379: refused']), ['192.0.2.12:2380'])
})

async function read(t, files, client, output = '', critical = '') {
  const asked = []
  const query = async (argv) =>
    asked.push(argv.join(' ')) && { rc: 0, stdout: argv.includes('crit') ? critical : output }
  const host = { ...(await hostWith(t, files)), query, etcd: () => client }
  return { ...(await etcdData.read({ host })), asked }
}

t.test('the log is read only of a member that does not answer', async (t) => {
  const silent = { status: () => Promise.reject(new Error('refused')) }
  const log = '/var/log/pods/kube-system_etcd-cp1_1/etcd/3.log'
  const inPod = logOf('db-junk').map((line) => `2026-01-01T00:00:00Z stderr F ${line}`)
  t.match(await read(t, { ...CONTROL_PLANE, ...WAL, [log]: '' }, silent, inPod.join('\n')), {
    hasLog: true,
    damage: { kind: 'database' },
    asked: [log],
  })
  t.match(await read(t, kubespray().cp1, silent, logOf('wiped-new').join('\n')), {
    hasLog: false,
    damage: { kind: 'wiped' },
    asked: ['journalctl -u etcd'],
  })
  const journal = [kubespray().cp1, silent, logOf('wal-crc-3.4-journal').join('\n')]
  t.match(await read(t, ...journal, 'walpb: crc mismatch\n'), { damage: { kind: 'log', line: 'walpb: crc mismatch' } })
  t.equal((await read(t, ...journal)).damage, undefined, 'the same words at a lower level')

  const holding = (key, alarms = []) => ({
    status: async () => ({ revision: 9 }),
    range: async ({ from }) => ({ entries: key === from ? [{ key }] : [] }),
    alarms: async () => alarms,
    hash: async () => ({ hash: 77, compacted: -1 }),
  })
  const files = { ...CONTROL_PLANE, [log]: '' }
  t.has(await read(t, files, holding('/registry/namespaces/default')), { isEmpty: true, hash: undefined })
  const full = await read(t, files, holding('/registry/configmaps/kube-public/cluster-info', [{ alarm: 'CORRUPT' }]))
  t.same([full.isEmpty, full.hash, full.asked], [false, '77 for the revisions 0 to 9', []])
})

t.test('force-new-cluster is seen in a variable too', async (t) => {
  const { cp1 } = kubespray()
  const forcedIn = async (value) => {
    const files = { ...cp1, '/etc/etcd.env': `${cp1['/etc/etcd.env']}\nETCD_FORCE_NEW_CLUSTER=${value}\n` }
    return (await read(t, files, { status: () => Promise.reject(new Error('refused')) })).forcedIn
  }
  t.ok((await forcedIn('True')).includes('/etc/etcd.env'))
  t.equal(await forcedIn('false'), undefined)
})
