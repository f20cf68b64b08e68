// Modules that run through their own code: what no comparison with Ansible shows.
import { cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import t from 'tap'
import { installAnsible } from '../ansible/install.ts'
import { ensureFleet, nodemend, on, renew, scratch, startNodemend, until, writeInventory } from '../lab/lab.ts'
import { writeTree } from '../support/tree.ts'

const { values } = parseArgs({ options: { on: { type: 'string' } } })
const host = values.on ?? 'h1'
t.setTimeout(600_000)
if (!values.on) await ensureFleet(1)
await renew(host)
const inventory = await writeInventory([host])
const options = { cwd: scratch, env: { NODEMEND_ANSIBLE: join(installAnsible(), 'ansible') } }
const KEPT = '/var/lib/nodemend/modules'

for (const folder of ['library', 'module_utils'])
  cpSync(new URL(`../ansible/cases/${folder}`, import.meta.url), join(scratch, folder), { recursive: true })
writeTree(scratch, {
  'library/slow': '#!/bin/sh\necho >>/tmp/started\nsleep 600\n',
  // Given a file, it prints that: the arguments come back as the result.
  'library/binary': { link: '/bin/cat' },
})

function playbook(tasks: object[]): string[] {
  const path = join(scratch, 'play.yml')
  writeFileSync(path, JSON.stringify([{ hosts: 'all', gather_facts: false, become: true, tasks }]))
  return ['run', path, '-i', inventory, '--json']
}

async function play(tasks: object[], ...flags: string[]) {
  const run = await nodemend([...playbook(tasks), ...flags], options)
  return { ...run, results: run.events.filter(({ type }) => type === 'result') }
}

const note = (path: string, more = {}) => ({ note: { path, text: 'new\n', ...more } })
const rollBack = () => nodemend(['rollback', 'last', '--yes'], options)

await t.test('a preview uses its check mode, and runs nothing that has none', async (t) => {
  await on(host, 'echo old >/tmp/note')
  const tasks = [
    { ...note('/nowhere/note'), ignore_errors: true },
    note('/tmp/note'),
    { pairs: { path: '/tmp/pairs', text: 'x' }, register: 'pairs' },
    { debug: { msg: '{{ pairs.count }}' } },
    { file: { path: '/tmp/later', state: 'directory' } },
    note('/tmp/later/note'),
    note('/tmp/note', { colour: 'red' }),
  ]
  const diff = { label: '/tmp/note', before: 'old\n', after: 'new\n' }
  t.match((await play(tasks, '--check', '--diff')).results, [
    { status: 'failed' },
    { status: 'changed', changes: [{ summary: 'run the module note', irreversible: true, diff }] },
    { status: 'skipped', unknown: /pairs has no check mode/ },
    { status: 'skipped', unknown: /pairs has no check mode/ },
    { status: 'changed' },
    { status: 'skipped', unknown: /does not see what earlier tasks would change/ },
    { status: 'failed', error: { message: /Unsupported parameters/ } },
  ])
  t.equal(await on(host, 'cat /tmp/note; ls -d /tmp/pairs /tmp/later /tmp/nodemend-* 2>/dev/null; true'), 'old')
})

await t.test('its code is kept, and a copy that has changed is not used', async (t) => {
  const listing = () => on(host, `stat -c '%n %i %a' ${KEPT}/*`)
  const before = await listing()
  t.match(await play([note('/tmp/kept')]), { status: 0 })
  t.equal(await listing(), before, 'nothing is sent again')
  await on(host, `truncate -s 100 ${KEPT}/*`)
  t.match(await play([note('/tmp/kept')]), { status: 0, results: [{ status: 'ok' }] })
  t.equal(await on(host, `cd ${KEPT}; sha256sum * | awk '$1 != $2'`), '')
})

await t.test('only a change blocks a rollback, and no argument is stored or shown', async (t) => {
  const copy = (content: string) => ({ copy: { dest: '/tmp/copied', content } })
  const run = await play([copy('one'), note('/tmp/kept', { word: 'sesame-street', behave: 'chatter' })], '-vvv')
  t.same([run.results[1].status, run.results[1].changes], ['ok', []])
  t.notMatch(run.stdout + run.stderr, /sesame-street|not a result/)
  t.equal(await on(host, `grep -rlE 'sesame-street|chatter|after_header' /var/lib/nodemend/runs; true`), '')
  t.match(await rollBack(), { status: 0 })
  await play([copy('two'), note('/tmp/changed')])
  const refused = await rollBack()
  t.match([refused.status, refused.stdout + refused.stderr], [1, /cannot be undone: run the module note/])
  t.equal(await on(host, 'cat /tmp/copied'), 'two')
  await play([copy('three'), note('/tmp/changed', { behave: 'raise' })])
  t.match(await rollBack(), { status: 1 }, 'nobody knows what one that crashed has done')
  t.equal(await on(host, 'cat /tmp/copied'), 'three')
})

await t.test('a module that was cut short is in doubt, and one that takes too long is ended', async (t) => {
  const { child, ended } = startNodemend(playbook([{ slow: null }]), options)
  await until(() => on(host, 'cat /tmp/started 2>/dev/null | wc -l').then(Number))
  child.kill('SIGINT')
  await until(() => (child.kill('SIGINT'), child.exitCode !== null))
  await ended
  const resume = (...flags: string[]) => nodemend(['resume', 'last', '--json', ...flags], options)
  t.match((await resume()).stdout, /in-doubt/)
  t.match(await resume('-e', 'nodemend_in_doubt=done'), { status: 0 })
  t.equal(await on(host, 'wc -l </tmp/started'), '1')
  t.match((await play([{ slow: null, timeout: 1 }])).results, [{ error: { code: 'timeout' } }])
})

await t.test('exec runs one, and nodemend_root does not', async (t) => {
  const exec = (...flags: string[]) =>
    nodemend(['exec', 'all', '-i', inventory, '-m', 'note', '-a', 'path=/tmp/exec text=x', ...flags], options)
  await on(host, 'mkdir -p /tmp/root/tmp')
  t.match(await exec('-e', 'nodemend_root=/tmp/root'), { status: 0, stdout: /nodemend_root is set/ })
  t.equal(await on(host, 'find /tmp -name exec'), '')
  t.match(await exec(), { status: 0 })
  t.equal(await on(host, 'cat /tmp/exec'), 'x')
})

await t.test('a host without Python runs the other modules, and says what to install', async (t) => {
  await on(host, 'rm /usr/bin/python3*')
  const tasks = [{ pairs: { path: '/tmp/pairs', text: 'x' } }, { binary: { echoed: 7 } }, note('/tmp/note')]
  t.match((await play(tasks)).results, [
    { status: 'changed' },
    { status: 'ok', result: { echoed: 7 } },
    { status: 'failed', error: { message: /needs Python/, hint: /Install the package python3/ } },
  ])
})

await renew(host)
