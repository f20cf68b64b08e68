import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { driftOptions } from '#controller/cli/drift-flags.ts'
import { cron } from '#controller/schedule/cron.ts'
import { parseInterval, timeFieldsOf } from '#controller/schedule/interval.ts'
import { jobOf } from '#controller/schedule/job.ts'
import { systemd } from '#controller/schedule/systemd.ts'
import { nodemend } from '../../support/cli.ts'
import { scratch } from '../../support/tree.ts'

const WORDS = ['a b', "it's", '100%', '\\%', 'end\\', '$HOME', '"', '`id`', ';', '#', '', 'é']
const job = (fields = {}) => ({ name: 'n', minutes: 15, deadline: 60, folder: '/', argv: ['/bin/true'], ...fields })

/** From here on, PATH has only this stand-in, so the real crontab and systemctl are out of reach. */
function standIn(t, program, script, files = {}) {
  const dir = scratch(t, { ...files, [program]: { content: `#!/bin/sh\ncd "\${0%/*}"\n${script}\n`, mode: 0o755 } })
  const { PATH } = process.env
  process.env.PATH = dir
  t.teardown(() => (process.env.PATH = PATH))
  return { dir, read: (name) => readFileSync(join(dir, name), 'latin1') }
}

t.test('an interval must come round evenly', async (t) => {
  t.same(['1m', '20m', '120m', '6h', '1d'].map(parseInterval), [1, 20, 120, 360, 1440])
  for (const text of ['7m', '90m', '5h', '2d', '0m', '15', '']) t.throws(() => parseInterval(text), { code: 'usage' })
  t.match(cron.text(job()), /^\d+-59\/15 \* \* \* \* /)
  t.match(cron.text(job({ minutes: 360 })), /^\d+ [0-5]-23\/6 \* \* \* /)
  t.match(systemd().text(job({ minutes: 1440 })), /OnCalendar=\*-\*-\* \d\d:\d\d:00\n/)
  t.ok(new Set([...'abcdefgh'].map((name) => timeFieldsOf(60, name).minute.first)).size > 1, 'checks are spread out')
})

t.test('each word reaches the command as it was', async (t) => {
  const command = cron.text(job({ argv: ['printf', '[%s]', ...WORDS] })).replace(/^(\S+ ){5}/, '')
  t.notMatch(command, /(?<!\\)%|\\\\/, 'cron would end the command at a bare %')
  t.equal(String(execFileSync('sh', ['-c', command.replaceAll('\\%', '%')])), WORDS.map((word) => `[${word}]`).join(''))
  t.match(
    systemd().text(job({ argv: ['/my node', '100%', '$HOME', 'a"\\', ';'] })),
    String.raw`ExecStart=/usr/bin/env "/my node" "100%%" "$$HOME" "a\"\\" ";"`,
  )
})

t.test('what a schedule cannot hold is refused', async (t) => {
  const scheduled = (flags) => cron.text(jobOf([], { name: 'n', deadline: 60, ...flags }, driftOptions(), 15))
  t.throws(() => scheduled({ limit: 'a\n* * * * * id' }), /control character/)
  t.throws(() => scheduled({ extraVars: ['db_password=hunter22'] }), /secret/)
  t.throws(() => scheduled({ limit: 'a'.repeat(1000) }), /longer than/)
})

t.test('a crontab keeps its other lines to the byte', async (t) => {
  const mine = '# caf\xe9\n0 3 * * * backup\n'
  const files = { table: Buffer.from(mine, 'latin1') }
  const { read } = standIn(t, 'crontab', 'if [ "$1" = -l ]; then /bin/cat table; else /bin/cat > table; fi', files)
  for (const minutes of [5, 15]) cron.install(job({ minutes }))
  t.equal(read('table'), mine + cron.text(job()))
  t.same(cron.installed(), ['n'])
  cron.remove('n')
  t.equal(read('table'), mine)
})

t.test('a crontab that cannot be read is not replaced', async (t) => {
  const { dir } = standIn(t, 'crontab', '[ "$1" = -l ] || : > written; echo Permission denied >&2; exit 1')
  t.throws(() => cron.install(job()), /Permission denied/)
  t.same(readdirSync(dir), ['crontab'])
})

t.test('without a systemd, no unit is left behind', async (t) => {
  const { dir } = standIn(t, 'systemctl', 'echo Failed to connect to bus >&2; exit 1')
  t.throws(() => systemd(dir).install(job()), /Failed to connect/)
  t.same(readdirSync(dir), ['systemctl'])
})

t.test('the printed line runs from elsewhere, with an empty environment', async (t) => {
  const dir = scratch(t, {
    'site.yml': '[{ hosts: all, gather_facts: false, tasks: [{ debug: { var: greeting } }] }]',
    'my hosts.ini': 'a ansible_connection=local',
    'vars.yml': 'greeting: hello',
  })
  const args = ['schedule', 'site.yml', '-i', 'my hosts.ini', '-e', '@vars.yml', '--metrics-file', 'm.prom']
  const { stdout } = await nodemend(args, { cwd: dir })
  t.match(stdout, `drift ${dir}/site.yml `)
  t.equal(String(execFileSync('/bin/sh', ['-c', stdout.replace(/^(\S+ ){5}/, '')], { cwd: '/', env: {} })), '')
  t.match(readFileSync(join(dir, 'm.prom'), 'utf8'), /^nodemend_in_sync\{.*\} 1$/m)
})
