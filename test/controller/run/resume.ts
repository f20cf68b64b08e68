import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { changesOf, errorsOf, project, untilPrinted } from './support.ts'

const mark = (name) => `echo ${name} >> {{ dir }}/marks`
const gate = { name: 'gate', shell: `echo waiting; until [ -e {{ dir }}/go ]; do sleep 0.02; done; ${mark('gate')}` }

t.test('a resume keeps variables and handlers, and tries the failed task again', async (t) => {
  const tasks = [
    { shell: `${mark('first')}; echo said`, register: 'first', notify: 'handler' },
    { name: 'check', stat: { path: '{{ dir }}/mended' }, register: 'mended' },
    { assert: { that: 'mended.stat.exists' } },
    { shell: mark('{{ first.stdout }}-{{ version }}') },
  ]
  const handlers = [{ name: 'handler', shell: mark('handler') }]
  const { dir, cli, read, write } = await project(t, {
    tasks,
    handlers,
    live: 'n1',
    files: { 'v.yml': 'version: 2.0' },
  })
  const failed = await cli('run site.yml -e @v.yml')
  const { run, resume } = failed.events.at(-1)
  t.same([failed.status, resume], [1, `nodemend resume ${run}`])

  t.has(await cli('exec all -m ping'), { status: 0 }, 'a look at the host does not take the place of `last`')
  const playbook = read('site.yml')
  write({ 'site.yml': playbook.replace('said', 'edited'), mended: '' })
  t.match(await cli('resume last'), { status: 4, events: [{ error: { message: /has been edited/ } }] })
  write({ 'site.yml': playbook })
  for (const log of [`state/nodemend/runs/${run}/checkpoint.jsonl`, `nodemend/runs/${run}/journal.jsonl`])
    appendFileSync(join(dir, log), '{"cut off":"mid-')
  t.has(await cli('resume last'), { status: 0 })
  t.equal(read('marks'), 'first\nsaid-2.0\nhandler\n')

  const record = `state/nodemend/runs/${run}/run.json`
  write({ [record]: read(record).replace('"format":1', '"format":99') })
  t.match(await cli('resume last'), { status: 4, events: [{ error: { code: 'newer-format' } }] })
})

t.test('a new run pays the handlers of a broken-off one, even if their task is now skipped', async (t) => {
  const tasks = [
    { stat: { path: '/etc/x' }, register: 'x' },
    { copy: { dest: '/etc/x', content: 'x' }, when: 'not x.stat.exists', notify: 'handler' },
    { fail: {}, when: 'stop is defined' },
  ]
  const handlers = [{ name: 'handler', copy: { dest: '/etc/handled', content: '' } }]
  const { dir, cli } = await project(t, { tasks, handlers, folders: { a: {} } })
  t.has(await cli('run site.yml -e stop=1'), { status: 1 })
  t.same(changesOf(await cli('run site.yml')), ['a handler'])
  rmSync(join(dir, 'a/etc/handled'))
  t.same(changesOf(await cli('run site.yml')), [], 'and only once')
})

t.test('no secret reaches an output or the state, in a run, a resume or a rollback', async (t) => {
  const key = '-----BEGIN EC PRIVATE KEY-----\nCANARYkeyline\n-----END EC PRIVATE KEY-----\n'
  const vault = new URL('../files/fixtures/vault-1.1.yml', import.meta.url)
  const quiet = { changed_when: false }
  const tasks = [
    { shell: `${mark('hidden')}; echo CANARY-no-log`, no_log: true, register: 'hidden', ...quiet },
    { command: 'cat {{ dir }}/tls.key', register: 'key', ...quiet },
    { command: 'echo {{ api_token }} {{ db_password | quote }} http://u:CANARY-url@proxy:3128', ...quiet },
    { copy: { dest: '{{ dir }}/quiet', content: 'CANARY-new' }, no_log: true },
    { copy: { dest: '{{ dir }}/opened', src: 'vault.yml' } },
    { fail: { msg: 'with {{ api_token }}' }, when: 'mended is undefined' },
    { copy: { dest: '{{ dir }}/out', content: '{{ hidden.stdout }} {{ key.stdout }}' }, diff: false },
  ]
  const files = { 'tls.key': key, quiet: 'CANARY-old', 'vault.yml': readFileSync(vault), pass: 'correct horse' }
  const play = { vars: { db_password: "it's CANARY-var" } }
  const { dir, cli, read } = await project(t, { tasks, play, live: 'n1', files })
  const flags = '--diff -vv --log-file log --vault-password-file pass'
  const runs = [
    await cli(`run site.yml ${flags} -e api_token=CANARY-extra`),
    await cli(`resume last ${flags} -e mended=1`),
    await cli(`resume last ${flags} -e mended=1 -e api_token=CANARY-extra`),
  ]
  t.match(errorsOf(runs[1]), [{ message: /api_token held a secret/ }])
  t.same([read('out'), read('marks')], [`CANARY-no-log ${key.trim()}`, 'hidden\n'], 'results come from the host again')
  t.match(read('opened'), 'file-canary')
  runs.push(await cli(`rollback last --yes ${flags}`))
  t.same([runs.map(({ status }) => status), read('quiet')], [[1, 4, 0, 0], 'CANARY-old'])

  const stored = readdirSync(join(dir, 'state'), { recursive: true }).filter((path) => /\.jsonl?$/.test(path))
  const texts = [read('log'), ...stored.map((path) => read(`state/${path}`)), ...runs.map((r) => r.stdout + r.stderr)]
  t.same(texts.join('\n').match(/.{0,80}canary.{0,20}/gi), null)
})

t.test('Ctrl-C lets the task finish; meanwhile the host and the run are locked', async (t) => {
  const { start, cli, read, write } = await project(t, { tasks: [gate, { shell: mark('last') }], live: 'n1' })
  const first = start('run site.yml -v')
  await untilPrinted(first, '"output"')
  const [second, resumed] = await Promise.all([
    cli('run site.yml'),
    cli(`resume ${JSON.parse(first.output.stdout.split('\n')[0]).run}`),
  ])
  t.match([second.status, errorsOf(second)], [1, [{ code: 'locked', message: /^run \S+ \(site\) by \S+ has held/ }]])
  t.notMatch(second.stdout, '"warning"')
  t.match([resumed.status, errorsOf(resumed)], [1, [{ code: 'locked', message: /is going on/ }]])

  first.child.kill('SIGINT')
  await untilPrinted(first, 'Stopping', 'stderr')
  write({ go: '' })
  const { status, events } = await first.ended
  t.match([status, events.at(-1), read('marks')], [1, { resume: /^nodemend resume/ }, /^gate\n$/])
})

t.test('after a killed controller, the resume waits for the command in hand', async (t) => {
  const { start, read, write } = await project(t, { tasks: [gate, { shell: mark('last') }], live: 'n1' })
  const first = start('run site.yml -v')
  await untilPrinted(first, '"output"')
  first.child.kill('SIGKILL')
  await first.ended
  const resumed = start('resume last')
  await untilPrinted(resumed, 'waiting for the last task')
  write({ go: '' })
  t.same([(await resumed.ended).status, read('marks')], [0, 'gate\nlast\n'])
})

t.test('a command in doubt stays so, whatever the playbook ignores, until the operator settles it', async (t) => {
  const killer = `${mark('ran')}; [ -e {{ dir }}/spare ] || kill -KILL $PPID`
  const tasks = [{ name: 'killer', shell: killer, ignore_errors: true }, { shell: mark('last') }]
  const { dir, cli, read, write } = await project(t, { tasks, live: 'n1' })
  for (const line of ['run site.yml', 'resume last']) {
    const stopped = await cli(line)
    t.match([stopped.status, errorsOf(stopped), read('marks')], [1, [{ code: 'in-doubt', hint: /=done/ }], /^ran\n$/])
  }
  const finished = () =>
    readdirSync(join(dir, 'nodemend/runs'), { recursive: true }).some((p) => p.endsWith('finished'))
  t.notOk(finished(), 'retention must spare the journal')
  write({ spare: '' })
  t.has(await cli('resume last -e nodemend_in_doubt=retry'), { status: 0 })
  t.equal(read('marks'), 'ran\nran\nlast\n')
  t.ok(finished())
})
