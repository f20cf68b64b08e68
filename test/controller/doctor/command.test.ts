import { copyFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { splitShellWords } from '#lib/shell-words.ts'
import { nodemend } from '../../support/cli.ts'
import { sampleCluster, writeFiles, writeSampleCluster } from '../../support/sample-cluster.ts'
import { scratch, snapshot } from '../../support/tree.ts'

const MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'

function cluster(t, options, vars = '') {
  const cwd = scratch(t)
  const { cp1 } = writeSampleCluster(cwd, { workers: {}, ...options })
  writeFileSync(
    join(cwd, 'my hosts.ini'),
    `cp1 ansible_connection=local ansible_become=false nodemend_root=${cp1} ${vars}`,
  )
  const doctor = async (args, input) => {
    const run = await nodemend(['doctor', '-i', 'my hosts.ini', ...args], { cwd, input })
    const findings = run.events.filter(({ type }) => type === 'finding')
    return { ...run, findings, checks: [...new Set(findings.map(({ check }) => check))] }
  }
  return { cwd, root: cp1, doctor }
}

t.test('it finds, changes nothing, stores its run, and its command repairs', async (t) => {
  const { root, doctor } = cluster(t, { env: { https_proxy: 'http://me:canary@proxy.example:3128' } })
  copyFileSync(root + MANIFEST, `${root + MANIFEST}.bak`)
  const before = snapshot(root)
  const { status, checks, findings, events, stdout } = await doctor(['--json'])
  t.same([status, checks], [2, ['stray-manifest', 'proxy-env']])
  t.same(snapshot(root), before)
  t.notMatch(stdout, 'canary')
  t.ok(events.at(-1).unverified.some(({ what }) => what.startsWith('etcd-members: it needs a running host')))
  t.match((await nodemend(['runs', 'last'])).stdout, /Two manifests define etcd.*Not checked.*Found: 2 errors/s)

  t.equal((await nodemend([...splitShellWords(findings[0].fix).slice(1), '--yes'], { cwd: '/' })).status, 0)
  t.same(await doctor(['--fix']).then((run) => run.status), 4, '--fix needs consent')
  t.match(readFileSync(root + MANIFEST.replace('etcd', 'kube-apiserver'), 'utf8'), 'https_proxy')
  t.match(await doctor(['--fix', '--yes']), { status: 0, stdout: /1\. nodemend run purge-proxy-env.*No fault found/s })
})

t.test('the files of a second init, --explain, and a silenced check', async (t) => {
  const { root, doctor } = cluster(t, { notAfter: new Date() }, 'nodemend_doctor_skip=cert-expiry')
  const other = sampleCluster().cp1
  const names = ['apiserver.key', 'etcd/peer.crt', 'etcd/peer.key', 'sa.pub'].map(
    (name) => `/etc/kubernetes/pki/${name}`,
  )
  writeFiles(root, Object.fromEntries(names.map((path) => [path, other[path]])))
  const { findings } = await doctor(
    ['--explain', '--json'],
    'error: You must be logged in to the server (Unauthorized)',
  )
  t.same(findings.map(({ message }) => message).sort(), [
    'A certificate is from another CA',
    'A private key does not fit its certificate',
    'The service-account key does not fit sa.pub',
  ])
})

t.test('it says what it checked, and a check that crashes makes it and drift incomplete', async (t) => {
  const { cwd, root, doctor } = cluster(t)
  const stdout =
    /Hosts\n +cp1 +control plane, etcd member\n\nChecked\n +stray-manifest\n\n✓ No fault found: \d+ checks left out/
  t.match(await doctor(['--only', 'stray-manifest']), { status: 0, stdout })

  writeFiles(root, { '/var/lib/nodemend/pending.json': '{"format":1,"ru' })
  t.match(await doctor([]), {
    status: 1,
    stdout: /pending.json:1: stored state is damaged.*✗ Incomplete/s,
    stderr: /incomplete: left-behind crashed or timed out on cp1/,
  })
  t.match(await nodemend(['drift', '-i', 'my hosts.ini'], { cwd }), { status: 1, stdout: /is incomplete/ })
})

t.test('bad input', async (t) => {
  const { doctor } = cluster(t)
  t.match(await doctor(['--only', 'cert-expiri']), { status: 4, stderr: /cert-expiry/ })
  t.match(await doctor(['--explain'], '\n'), { status: 4, stderr: /got no error/ })
})
