import { readFileSync, truncateSync } from 'node:fs'
import { dirname, join } from 'node:path'
import t from 'tap'
import { rememberFolder } from '#controller/backups/folders.ts'
import { listBackups } from '#controller/backups/list.ts'
import { buildServer } from '#controller/server/index.ts'
import { nodemend } from '../../support/cli.ts'
import { scratch } from '../../support/tree.ts'
import { ownState, writeBackup } from './support.ts'

const SITE = {
  'site.yml': '[{ hosts: all, gather_facts: false, tasks: [{ assert: { that: fine | default(true) | bool } }] }]',
  'root/': '',
}

function workplace(t) {
  const state = ownState(t)
  const cwd = scratch(t, SITE)
  const hosts = ['-i', 'a,', '-c', 'local', '-e', `nodemend_root=${cwd}/root`]
  return { state, cwd, hosts, run: (...args) => nodemend(args, { cwd, env: { XDG_STATE_HOME: dirname(state) } }) }
}

t.test('backups are listed, verified and measured, wherever they went', async (t) => {
  const { state, cwd, hosts, run } = workplace(t)
  const elsewhere = scratch(t)
  rememberFolder(elsewhere)
  const [old, newest] = [await writeBackup(join(state, 'backups'), { daysAgo: 3 }), await writeBackup(elsewhere)]
  truncateSync(old, 2000)
  const [all, some, whole, cut] = await Promise.all([
    run('backups'),
    run('backups', '--dir', elsewhere, '--json'),
    run('backups', 'verify', newest),
    run('backups', 'verify', old, '--json'),
    run('drift', 'site.yml', ...hosts, '--name', 'w', '--metrics-file', 'm.prom'),
  ])
  t.match(all.stdout.split('\n'), [/^MADE/, new RegExp(` 0m +aaaaaaaa +7 .* ${newest}`), / 3d /])
  t.equal(some.events.length, 1)
  t.match(some.events[0], { type: 'backup', path: newest, cluster: 'aaaaaaaa', revision: 7, encrypted: false })
  t.match(whole, { status: 0, stdout: /is whole[^]*3.5.16 at revision 7/ })
  t.match(cut, { status: 4, events: [{ error: { message: `${old} is cut off` } }] })

  const sample = `cluster="aaaaaaaa"} ${listBackups(elsewhere)[0].created / 1000}\n`
  t.match(readFileSync(join(cwd, 'm.prom'), 'utf8'), `nodemend_last_backup_timestamp_seconds{watch="w",${sample}`)
  t.match((await buildServer({}).inject('/metrics')).body, `nodemend_last_backup_timestamp_seconds{${sample}`)
})

t.test('a schedule runs the backup daily, and quietly', async (t) => {
  const { hosts, run } = workplace(t)
  const schedule = (...args) => run('schedule', 'backup-etcd', ...hosts, ...args)
  const [line, timer, wrongFlag, wrongKey, quiet] = await Promise.all([
    schedule(),
    schedule('--systemd', '-e', 'keep=3'),
    schedule('--doctor'),
    schedule('-e', 'backup_recipient=age1typo'),
    run('run', 'site.yml', ...hosts, '--quiet'),
  ])
  const [, name] = /^\d+ \d+ \* \* \* .* run backup-etcd --quiet .* # nodemend:(\S+)$/m.exec(line.stdout)
  t.match(timer.stdout, `/nodemend-${name}.timer`, 'another `keep` replaces it')
  t.match(timer.stdout, 'Persistent=true')
  t.notMatch(timer.stdout, 'SuccessExitStatus')
  t.match(wrongFlag, { status: 4, stderr: /--doctor is for a drift check/ })
  t.match(wrongKey, { status: 4, stderr: /not a public key/ })
  t.same([quiet.status, quiet.stdout + quiet.stderr], [0, ''])
})

t.test('a backup that fails is heard of, and is not the run to resume', async (t) => {
  const { hosts, run } = workplace(t)
  await run('run', 'site.yml', ...hosts, '-e', 'fine=false')
  const backup = await run('run', 'backup-etcd', ...hosts, '--quiet')
  t.equal(backup.status, 1)
  t.match(backup.stdout + backup.stderr, /None of these hosts is a running control plane/)
  t.match((await run('resume', 'last', '--json')).events[0], { type: 'run', playbook: 'site' })
})
