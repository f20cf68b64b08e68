import '#bin/register.ts'
import { join, relative } from 'node:path'
import t from 'tap'
import { onFileWarning } from '#controller/files/warnings.ts'
import { bundledPlaybooks, loadPlaybook } from '#controller/playbook/index.ts'
import { leavesOf } from '#controller/playbook/model.ts'
import { nodemend } from '../../support/cli.ts'
import { scratch } from '../../support/tree.ts'

const FILES = {
  'bad.yml': '- pnig:\n- file: { path: /x, stat: absent }',
  'guarded.yml': '- ping:\n- { file: { path: /x, stat: absent }, when: old }',
  'notifies.yml': '- { ping: , notify: nobody }',
  'roles/odd/defaults/main.yml': 'a: "{{ b | frobnicate }}"',
  'roles/wrong/tasks/main.yml': '- file: { path: /x, stat: absent }',
}

/** Each problem as its kind, its file unless that is the playbook, and its line. */
function problemsOf(site) {
  const dir = scratch(t, { 'site.yml': site, ...FILES })
  const found = []
  const note = (kind, file, line) => found.push(`${kind} ${relative(dir, file)}:${line}`.replace('site.yml:', ''))
  onFileWarning((message) => note('warning', .../^at (.*?):(\d+)/m.exec(message).slice(1)))
  try {
    return { playbook: loadPlaybook(join(dir, 'site.yml')), found }
  } catch (error) {
    for (const { place } of error.all ?? [error]) note('error', place.file, place.line)
    return { found }
  } finally {
    onFileWarning(undefined)
  }
}

/** The first task is on line 4. */
const playOf = (tasks) => `- hosts: all\n  gather_facts: false\n  tasks:\n${tasks.replace(/^/gm, '  ')}\n`

t.test('what a run may never come to is a warning, and what it is bound to meet an error', async (t) => {
  for (const [site, ...expected] of [
    [playOf('- include_tasks: gone.yml'), 'warning 4'],
    [playOf('- include_role: { name: gone }'), 'warning 4'],
    [playOf('- include_tasks: bad.yml'), 'warning bad.yml:1', 'warning bad.yml:2'],
    [playOf('- include_tasks: notifies.yml'), 'warning notifies.yml:1'],
    [playOf('- { file: { path: /x, stat: absent }, when: old }'), 'warning 4'],
    [playOf('- { command: "{{ a | frobnicate }}", tags: [never, debug] }'), 'warning 4'],
    [playOf('- { ping: , notify: nobody, when: old }'), 'warning 4'],
    [playOf('- block: []\n  rescue: [{ file: { stat: absent } }]'), 'warning 5'],
    ['- hosts: all\n  vars_files: [gone.yml]', 'warning 2'],
    ['- hosts: all\n  debugger: on_failed', 'warning 2'],
    ['- hosts: all\n  roles: [odd]', 'warning roles/odd/defaults/main.yml:1'],
    ['- hosts: all\n  roles: [{ role: wrong, when: old }]', 'warning roles/wrong/tasks/main.yml:1'],
    ['- hosts: all\n  vars: { a: 1,\n    a: 2 }', 'warning 3'],

    ['- hosts: all\n  roles: [wrong]', 'error roles/wrong/tasks/main.yml:1'],
    [playOf('- { ping: , when: a == }'), 'error 4'],
    [playOf('- { pnig: , when: old }'), 'error 4'],
    [playOf('- { import_tasks: gone.yml, when: old }'), 'error 4'],
    [playOf('- preview_tasks: guarded.yml'), 'error guarded.yml:2'],
    [
      '- { hosts: all, validate_argspec: renew-certs,\n    tasks: [{ include_tasks: guarded.yml, when: old }] }',
      'error guarded.yml:2',
    ],
  ])
    t.same(problemsOf(site).found, expected, site)
})

t.test('a warning becomes the error of the task or include that it is about', async (t) => {
  const { playbook } = problemsOf(playOf('- include_tasks: bad.yml\n- include_tasks: guarded.yml'))
  const [bad, guarded] = leavesOf(playbook.plays[0].sections.flat())
  t.throws(() => bad.load('bad.yml'), /no module `pnig`/)
  t.match(guarded.load('guarded.yml').nodes, [{ fault: undefined }, { fault: { message: /no argument `stat`/ } }])
})

t.test('one pass finds every mistake, once', async (t) => {
  const site = `- hosts: all
  taks: []
  roles: [gone, wrong, { role: wrong, size: 2 }]
  tasks:
    - pnig:
    - file: { path: /x, stat: absent,
        mode: 644 }
    - debug:
        msg: "{{ a | one | two }}"
    - { ping: , notify: of the missing role }
- import_playbook: gone.yml
- hosts: all
  tasks: [{ import_tasks: bad.yml }]`
  t.same(
    problemsOf(site).found.map((problem) => problem.replace('error ', '')),
    ['2', '3', 'roles/wrong/tasks/main.yml:1', '5', '6', '7', '9', '9', '11', 'bad.yml:1', 'bad.yml:2'],
  )
})

t.test('--syntax-check lists all of them, and reads the files that tasks name', async (t) => {
  const cwd = scratch(t, {
    'site.yml': playOf(
      '- template: { src: a.j2, dest: /a }\n- template: { src: b.j2, dest: /b }\n- include_vars: c.yml',
    ),
    'wrong.yml': playOf('- pnig:\n- { ping: , when: a == }'),
    'templates/a.j2': '{{ a | one }}\n{{ a is two }}',
    'vars/c.yml': 'c: "{{ a | three }}"',
    'hosts.yml': 'all: { hosts: { cp1: { d: "{{ a | four }}" } } }',
  })
  const check = (name) => nodemend(['run', name, '-i', 'hosts.yml', '--syntax-check', '--json'], { cwd })
  const [site, wrong] = await Promise.all([check('site.yml'), check('wrong.yml')])
  t.equal(site.status, 0)
  t.match(
    site.events.map(({ message }) => message),
    [/`one`.*a\.j2/s, /`two`/, /no source file `b\.j2`/, /`three`.*vars\/c\.yml:1/s, /In `d`: .*`four`/],
  )
  t.match(wrong, { status: 4, events: [{ error: { place: { line: 4 } } }, { error: { place: { line: 5 } } }] })
})

t.test('no bundled playbook gives a warning', async (t) => {
  const warnings = []
  onFileWarning((message) => warnings.push(message))
  for (const { name } of bundledPlaybooks()) loadPlaybook(name)
  onFileWarning(undefined)
  t.same(warnings, [])
})
