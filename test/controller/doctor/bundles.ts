import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import t from 'tap'
import '#bin/register.ts'
import { hostFile, readBundle, writeBundle } from '#controller/doctor/bundle.ts'
import { replayBundle } from '#controller/doctor/replay.ts'
import { TAR_END, tarEntry } from '#lib/tar-write.ts'
import { readTar } from '#lib/tar.ts'
import { nodemend } from '../../support/cli.ts'
import { writeSampleCluster } from '../../support/sample-cluster.ts'
import { scratch } from '../../support/tree.ts'

const MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'
const CHECKS = `
- id: app-mode
  hosts: workers
  read:
    app: { file: /etc/app.conf }
    login: { file: /etc/app.key }
  that:
    - login.content == 'canary'
    - "'mode = ' ~ wanted in app.lines"
  message: The app on {{ facts.name }} is not {{ wanted }}
  evidence: '{{ app.lines + login.lines }}'
  explains: app is (too) slow
- id: silenced
  that: false
  message: Never seen
`

const cwd = scratch(t, {
  'checks.yml': CHECKS,
  'hosts/w1/etc/app.conf': 'mode = {{ 7 * 7 }}\npassword = canary\n',
  'hosts/w1/etc/app.key': 'canary',
})
const roots = writeSampleCluster(join(cwd, 'hosts'), {})
copyFileSync(roots.cp1 + MANIFEST, `${roots.cp1 + MANIFEST}.bak`)
writeFileSync(
  join(cwd, 'hosts.ini'),
  `cp1 ansible_connection=local nodemend_root=${roots.cp1}
   gone ansible_host=127.0.0.1 ansible_port=1
   [workers]
   w1 ansible_connection=local nodemend_root=${roots.w1} wanted=fast
   [all:vars]
   ansible_become=false
   nodemend_doctor_skip=silenced`,
)
const doctor = (...args) => nodemend(['doctor', ...args], { cwd })
const path = join(cwd, 'all.tar.gz')
const checksIn = (events) => events.filter(({ type }) => type === 'finding').map(({ check }) => check)

/** In this process, which costs a fraction of a command. */
async function replay(change, { limit, ...selection } = {}) {
  const [bundle, edited, events] = [readBundle(path), join(cwd, 'edited.tar.gz'), []]
  change(bundle.recording, bundle)
  writeBundle(edited, bundle)
  const settings = { limit, extraVars: {} }
  const status = await replayBundle({ path: edited, settings, ...selection, emit: (event) => events.push(event) })
  return { status, events, checks: checksIn(events), summary: events.at(-1) }
}

t.test('a bundle gives the same report without the hosts, and holds no secret', async (t) => {
  const secrets = ['-e', 'ansible_password=canary1', '-e', 'api_key=canary2']
  const live = await doctor('-i', 'hosts.ini', ...secrets, '--checks', 'checks.yml', '--bundle', path, '--json')
  rmSync(join(cwd, 'hosts'), { recursive: true })
  t.same([live.status, checksIn(live.events)], [3, ['stray-manifest', 'app-mode']])
  t.match(
    live.events.findLast(({ type }) => type === 'finding'),
    { message: 'The app on w1 is not fast', evidence: ['mode = {{ 7 * 7 }}', 'password = (hidden)', '(hidden)'] },
    "what a host gives is no template, and a user's check tells no secret",
  )
  t.equal(statSync(path).mode & 0o777, 0o600)
  t.notMatch(gunzipSync(readFileSync(path)).toString(), 'canary')

  const later = await doctor('--from', path, '--json', '--report', 'report.html')
  const told = ({ events }) => events.filter(({ type }) => ['finding', 'error', 'examined'].includes(type))
  told(live)[1].fix = told(live)[1].fix.replace('api_key=canary2', "'api_key=(hidden)'")
  t.same([later.status, told(later)], [3, told(live)])
  t.same(later.events.at(-1).unverified, live.events.at(-1).unverified)
  t.match(later.events[0].from, { bundle: path, made: /^20/ })
  t.match(readFileSync(join(cwd, 'report.html'), 'utf8'), /from the bundle.*made at 20/)
})

t.test("checks and hosts can be chosen later, and a user's check can be changed", async (t) => {
  const same = () => {}
  t.match(await replay(same, { limit: 'workers' }), { status: 2, checks: ['app-mode'] })
  t.same((await replay(same, { skip: ['app-mode'] })).checks, ['stray-manifest'])
  t.same((await replay((_, bundle) => bundle.leftOut.push('stray-manifest'))).checks, ['app-mode'])
  await t.rejects(replay(same, { limit: 'wrokers' }), { hint: /workers/ })

  writeFileSync(join(cwd, 'new.yml'), CHECKS.replace('(too) slow', 'slow'))
  const { stdout } = await doctor('--from', path, '--checks', 'new.yml', '--explain', 'Error: app is slow.')
  t.match(stdout, /app-mode.*Not checked.*does not have what `login` reads/s)
})

t.test('what a bundle lacks is not checked, and time stands still in it', async (t) => {
  const older = await replay((recording) => (recording.asked = recording.asked.filter((fact) => fact !== 'manifests')))
  t.same(older.checks, ['app-mode'])
  t.ok(older.summary.unverified.some(({ what }) => what === 'stray-manifest: the bundle was made without this check'))

  const { checks } = await replay(
    ({ nodes: [cp1] }) => {
      cp1.now -= 1e11
      for (const each of cp1.pki.certificates) Object.assign(each, { notBefore: 0, notAfter: cp1.now + 1e10 })
    },
    { only: ['cert-expiry'] },
  )
  t.same(checks, [], 'a certificate that has expired since was valid then')
})

t.test('a file that is no sound bundle gets a clear error', async (t) => {
  const packed = readFileSync(path)
  const header = { type: 'file', mode: 0o600, uid: 0, gid: 0, modified: 0 }
  const repacked = (name, edit) =>
    Buffer.concat([
      ...readTar(gunzipSync(packed)).map((entry) =>
        tarEntry(
          { ...header, name: `./${entry.name}` },
          entry.name.endsWith(name) ? Buffer.from(edit(String(entry.content))) : entry.content,
        ),
      ),
      TAR_END,
    ])
  const read = (bytes) => (writeFileSync(join(cwd, 'bad'), bytes), readBundle(join(cwd, 'bad')))
  const bad = {
    'not a bundle': 'hello',
    'cut short': packed.subarray(0, 2000),
    'is damaged': Buffer.from(packed).fill(7, 900, 920),
    'more than 256 MiB': Buffer.concat(Array(17).fill(gzipSync(Buffer.alloc(2 ** 24)))),
    'has format 2': repacked('bundle.json', () => '{"format": 2}'),
    '`recording.made` in bundle.json': repacked('bundle.json', (text) => text.replace(/"made": "/, '$&x')),
    'w1/facts.json is not valid JSON': repacked('w1/facts.json', (text) => text.slice(9)),
    'nested too deeply': repacked('w1/facts.json', () => '['.repeat(999) + ']'.repeat(999)),
  }
  for (const [message, bytes] of Object.entries(bad)) t.throws(() => read(bytes), { message: new RegExp(message) })
  t.equal(read(repacked('', (text) => text)).recording.nodes.length, 2, 'one that was packed again is read')
  await t.rejects(
    replay(({ nodes }) => (nodes[0].pki.certificates = 7)),
    { code: 'unreadable-file' },
  )
  t.match(await doctor('--from', path, '--fix'), { status: 4, stderr: /cannot repair a bundle/ })
})

t.test("no name leads out of a host's folder", async (t) => {
  t.equal(hostFile('../a', 'files//../../b\x1b'), 'hosts/..%2Fa/files/%2E%2E/%2E%2E/b%1B')
})
