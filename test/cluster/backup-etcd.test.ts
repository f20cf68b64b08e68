// Any cluster will do. The archives are looked at with tar, age and etcdutl, and not with the product's own reader.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import t from 'tap'
import { packagePath } from '#controller/model/paths.ts'
import { anyLab, controllerEnv, inventory, kubectl, nodemend, on, scratch, tryOn, until } from '../lab/lab.ts'
import { LAB_STATE } from '../lab/machine.ts'

const ETCDUTL = join(LAB_STATE, 'etcd/usr/bin/etcdutl')
const MANIFESTS = '/etc/kubernetes/manifests'
const MARK = `backed-up-${Date.now()}`

const planes = Object.keys(await anyLab()).filter((host) => host.startsWith('cp'))
const newFolder = () => mkdtempSync(join(scratch, 'backups-'))
const sh = (command: string, cwd = scratch) =>
  String(execFileSync('bash', ['-eo', 'pipefail', '-c', command], { cwd, stdio: 'pipe' })).trim()

async function backUp(folder: string, args: string[] = [], fault?: string) {
  const env = fault
    ? { FAULT: fault, NODE_OPTIONS: `--require ${packagePath('test/cluster/fixtures/backup-faults.cjs')}` }
    : {}
  const { status, events } = await nodemend(
    ['run', 'backup-etcd', '-i', inventory, '-e', `backup_dir=${folder}`, '--json', ...args],
    { env },
  )
  const { result, error } = events.find(({ type }) => type === 'result') ?? {}
  const warnings = events.flatMap(({ type, message }) => (type === 'warning' ? message : []))
  return { status, path: result?.path, source: result?.source, error, warnings }
}

/** Gives what undoes it. */
async function holdStopped(host: string, component: string, port: number): Promise<() => Promise<unknown>> {
  const [running, held] = ['', '.stopped.'].map((prefix) => `${MANIFESTS}/${prefix}${component}.yaml`)
  await on(host, `if [ -e ${running} ]; then mv ${running} ${held}; else systemctl stop ${component}; fi`)
  await until(async () => (await on(host, `ss -Hltn sport = :${port}`)) === '')
  return () =>
    on(host, `if [ -e ${held} ]; then mv ${held} ${running}; else systemctl start --no-block ${component}; fi`)
}

await kubectl('create', 'configmap', MARK)
t.teardown(() => kubectl('delete', 'configmap', MARK))

t.test("etcd's own tool restores the snapshot, and the files are the host's", async (t) => {
  const state = 'ls -A /var/lib/nodemend/runs /var/lib/nodemend/lock /var/lib/nodemend/etcd 2>/dev/null || true'
  const before = await on('cp1', state)
  const { status, path, source, warnings } = await backUp(newFolder())
  t.same([status, warnings], [0, []])
  t.equal(await on('cp1', state), before, 'it takes no lock, and leaves no journal and no copy')
  t.equal(statSync(path).mode & 0o777, 0o600)

  const dir = newFolder()
  sh(`tar -xpf ${path} && ${ETCDUTL} snapshot restore snapshot.db --data-dir restored`, dir)
  t.ok(readFileSync(join(dir, 'restored/member/snap/db')).includes(MARK))
  const { revision } = JSON.parse(sh(`${ETCDUTL} snapshot status snapshot.db -w json`, dir))
  t.ok(revision >= JSON.parse(readFileSync(join(dir, 'index.json'), 'utf8')).revision)

  const paths = sh('find . -mindepth 1', join(dir, 'files')).split('\n').join(' ')
  const describe = `stat -c '%N %a %u:%g' ${paths}; find ${paths} -maxdepth 0 -type f -exec sha256sum {} +`
  t.equal(
    sh(`export LC_ALL=C; ${describe}`, join(dir, 'files')),
    await on(source, `export LC_ALL=C; cd /; ${describe}`),
  )
  const needed = await on(
    source,
    `cd /; grep -ho '=/etc/[^,]*' ${MANIFESTS}/*.yaml | cut -c2- | xargs realpath -e;
    realpath -e /var/lib/kubelet/pki/kubelet-client-current.pem; realpath -eq /etc/etcd.env /etc/ssl/etcd/ssl/* || true`,
  )
  t.same(
    needed.split('\n').filter((each) => !paths.split(' ').includes(`.${each}`)),
    [],
  )
})

t.test('age opens what a host has encrypted, under Node and under Bun, and the other way round', async (t) => {
  sh('age-keygen -o identity')
  const recipient = sh('age-keygen -y identity')
  t.equal((await nodemend(['agent', 'fetch', 'linux-x64'], { prefix: [] })).status, 0)
  const bun = sh(`ls ${controllerEnv.XDG_CACHE_HOME}/nodemend/runtimes/bun-*-linux-x64 | tail -1`)
  t.teardown(() => on('cp1', 'rm -rf /var/lib/nodemend-bun'))
  for (const runtime of [[], ['-e', `nodemend_runtime=${bun} nodemend_dir=/var/lib/nodemend-bun`]]) {
    const { path } = await backUp(newFolder(), ['--limit', 'cp1', '-e', `backup_recipient=${recipient}`, ...runtime])
    t.notOk(readFileSync(path).includes('PRIVATE KEY'))
    sh(`age -d -i identity ${path} > plain.tar; age -r ${recipient} plain.tar > again.age`)
    for (const args of [[path], ['plain.tar'], ['again.age', '--identity', 'identity']])
      t.match(await nodemend(['backups', 'verify', ...args], { cwd: scratch }), { status: 0, stdout: /is whole/ })
  }
})

t.test('a run that is killed leaves a good backup, and the next one tidies up', async (t) => {
  const folder = newFolder()
  const once = ['--limit', 'cp1', '-e', 'keep=1']
  const first = await backUp(folder, once)
  for (const moment of ['after-rename', 'before-rename', 'midway']) {
    t.equal((await backUp(folder, once, moment)).status, null, `killed ${moment}`)
    t.ok(readdirSync(folder).includes(basename(first.path)))
  }
  t.equal(readdirSync(folder).filter((name) => name.endsWith('.tmp')).length, 1)
  t.match(await nodemend(['rollback', 'last', '--check']), { status: 4, stderr: /No stored run has changed anything/ })
  const { path } = await backUp(folder, once)
  t.same(readdirSync(folder), [basename(path)])
})

t.test('a full disk is refused, before the transfer or during it', async (t) => {
  const folder = join(scratch, 'small')
  mkdirSync(folder)
  sh(`mount -t tmpfs -o size=256m tmpfs ${folder}`)
  t.teardown(() => sh(`umount ${folder}`))
  const once = ['--limit', 'cp1', '-e', 'keep=1']
  const { path } = await backUp(folder, once)
  sh(`mount -o remount,size=${statSync(path).size + 600_000} ${folder}`)
  t.match(await backUp(folder, once), { status: 1, error: { code: 'refused', message: /needs .* free/ } })
  t.match(await backUp(folder, once, 'no-size'), { status: 1, error: { message: /could not be written .*ENOSPC/ } })
  t.same(readdirSync(folder), [basename(path)])
  t.equal((await nodemend(['backups', 'verify', path])).status, 0)
})

t.test('it needs no API, no quorum and no other host', async (t) => {
  const undo = [await holdStopped('cp1', 'kube-apiserver', 6443)]
  try {
    undo.push(...(await Promise.all(planes.slice(1).map((host) => holdStopped(host, 'etcd', 2379)))))
    // Nothing listens on that port.
    writeFileSync(join(scratch, 'dead.ini'), 'w1 ansible_port=9\n')
    const { status, path, source, warnings } = await backUp(newFolder(), ['-i', join(scratch, 'dead.ini')])
    t.same([status, source], [0, 'cp1'])
    t.match(warnings.join(), planes.length > 1 ? /^only 1 of etcd's 3 voters/ : /^$/)
    t.match(sh(`tar -tf ${path}`), `files${MANIFESTS}/kube-apiserver.yaml`)
  } finally {
    await Promise.all(undo.map((start) => start()))
    await until(async () => (await tryOn('cp1', 'curl -fsk https://127.0.0.1:6443/readyz')).status === 0)
    await until(() => kubectl('get', 'configmap', MARK))
  }
})
