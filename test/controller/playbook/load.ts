import '#bin/register.ts'
import { writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import t from 'tap'
import { adHocPlaybook, bundledPlaybooks, isSelected, loadPlaybook } from '#controller/playbook/index.ts'
import { scratch } from '../../support/tree.ts'

const write = (files) => scratch(t, files)
const load = (site, files = {}, options = {}) =>
  loadPlaybook(join(write({ 'site.yml': site, ...files }), 'site.yml'), options)
/** The first task is on line 4, from column 5. */
const playOf = (tasks) => `- hosts: all\n  gather_facts: false\n  tasks:\n${tasks.replace(/^/gm, '  ')}\n`
const flat = (nodes) => nodes.flatMap((node) => (node.type === 'block' ? flat(node.block) : node))
const tasksOf = (play) => flat(play.sections.flat())
const firstTask = (tasks, files?) => tasksOf(load(playOf(tasks), files).plays[0])[0]

t.test('arguments', async (t) => {
  const cases = [
    ['- command: echo a=b chdir=/tmp', 'command', { chdir: '/tmp', cmd: 'echo a=b' }],
    ['- shell: |\n    a\n    b\n  args: { creates: /x }', 'shell', { creates: '/x', cmd: 'a\nb\n' }],
    ['- command: true', 'command', { cmd: 'true' }],
    ['- ansible.builtin.file: dest=/x mode=644', 'file', { path: '/x', mode: '644' }],
    ['- file: { name: /x }\n  args: { path: /y, mode: 0644 }', 'file', { path: '/x', mode: 420 }],
    ['- action: copy dest=/x content="a {{ b }}"', 'copy', { dest: '/x', content: 'a {{ b }}' }],
    ['- action: { module: stat, path: /x }', 'stat', { path: '/x' }],
    ['- lineinfile: { path: /x, line: 1.0 }', 'lineinfile', { path: '/x', line: '1.0' }],
    ['- lineinfile: { path: /x, line: 1.10 }', 'lineinfile', { path: '/x', line: 1.1 }],
    [
      '- lineinfile: { path: /x, line: 12345678901234567890 }',
      'lineinfile',
      { path: '/x', line: '12345678901234567890' },
    ],
    ['- ping:', 'ping', {}],
  ]
  for (const [text, module, args] of cases) {
    const task = firstTask(text)
    t.strictSame([task.spec.name, task.args], [module, args], text)
  }
  t.equal(firstTask('- copy: "{{ options }}"').argsTemplate, '{{ options }}')
  t.equal(firstTask('- local_action: command ls').keywords.delegateTo, 'localhost')
  t.same(firstTask('- ping:\n  until: done').retry, { until: ['done'], retries: 3, delay: 5 })
  t.match(firstTask('- ping:\n  with_dict: "{{ d }}"\n  loop_control: { loop_var: x }').loop, {
    lookup: 'dict',
    variable: 'x',
  })
})

t.test('mistakes are refused with their place and a next step', async (t) => {
  const inTasks = [
    ['- name: a\n  comand: ls', '5:5', /no module `comand`/, /`command`/],
    ['- ansible.builtin.cpy: {}', '4:5', /no module/, /`copy`/],
    ['- command: ls\n  regster: x', '5:5', /no keyword `regster`/, /`register`/],
    ['- file:\n    path: /x\n    stat: absent', '6:7', /no argument `stat`/, /`state`/],
    ['- file: { path: /x, state: absnt }', '4:30', /must be one of/, /`absent`/],
    ['- file: { state: absent }', '4:5', /needs `path`/, /Add it/],
    ['- file: { path: /x, dest: /y }', '4:29', /twice/, /Keep one/],
    ['- file: { path: /x, mode: 644 }', '4:29', /decimal.*1204/, /mode: "0644"/],
    ['- file: { path: /x, mode: 493 }', '4:29', /decimal/, /mode: "0755"/],
    ['- file:\n  path: /x', '5:5', /argument of file/, /Indent/],
    ['- file: path=/a b', '4:11', /which argument `b`/, /quotes/],
    ['- ping:\n  command: ls', '5:5', /both/, /new task/],
    ['- name: nothing', '4:5', /no module/, /Add one/],
    ['- command: "{{ a | lowr }}"', '4:14', /lowr/, /`lower`/],
    ['- ping:\n  when: a ==', '5:11', /./],
    ['- ping:\n  when:\n    - a: b', '6:9', /as a mapping/, /quotes/],
    ['- ping:\n  become: maybe', '5:13', /true or false/],
    ['- ping:\n  register: a-b', '5:15', /name of a variable/],
    ['- ping:\n  async: soon', '5:12', /a number/],
    ['- ping:\n  sudo: true', '5:5', /not supported/, /become/],
    ['- ping:\n  loop: abc', '5:11', /a list/],
    ['- ping:\n  with_item: []', '5:5', /no keyword/, /`with_items`/],
    ['- ping:\n  listen: x', '5:5', /Only a handler/],
    ['- ping:\n  notify: x', '5:13', /No handler/, /handlers/],
    ['- block: []\n  loop: [1]', '5:5', /cannot loop/, /include_tasks/],
    ['- include_tasks: ok.yml\n  become: true', '5:5', /cannot take `become`/, /apply/],
    ['- import_tasks: ok.yml\n  loop: [1]', '5:5', /cannot take `loop`/, /include_tasks/],
    ['- import_tasks: ko.yml', '4:19', /no task file/, /`ok.yml`/],
    ['- import_tasks: "{{ ansible_os_family }}.yml"', '4:19', /undefined/, /include/],
    ['- import_tasks: bad.yml', 'bad.yml:1:3', /no module `pnig`/, /`ping`/],
    ['- import_tasks: cycle.yml', 'cycle.yml:1:17', /without end/],
    ['- import_role: { name: loop }', 'roles/loop/meta/main.yml:1:16', /without end/],
    ['- import_role: { name: lop }', '4:26', /no role/, /`loop`/],
    ['- import_tasks: b0.yml', /^b\d+\.yml/, /expands to more than/],
  ].map(([tasks, ...rest]) => [playOf(tasks), ...rest])
  const inPlays = [
    ['- hosts: all\n  taks: []', '2:3', /no keyword `taks`/, /`tasks`/],
    ['- tasks: []', '1:3', /no `hosts`/],
    ['- ping:', '1:3', /belongs in a task/],
    ['hosts: all', '1:1', /must be a list/, /`- `/],
    ['- hosts: all\n  strategy: debug', '2:13', /not supported/],
    ['- hosts: all\n  serial: [1, half]', '2:15', /percentage/],
    ['- hosts: all\n  vars_files: [ok.yml]', 'ok.yml:1:1', /variables file must be a mapping/],
    [
      '- hosts: all\n  handlers: [{ name: Restart, ping: }]\n  tasks: [{ ping: , notify: restart }]',
      '3:29',
      /No handler/,
      /`Restart`/,
    ],
    ['- import_playbook: site.yml', '1:20', /without end/],
  ]
  const bomb = Array.from({ length: 20 }, (_, n) => [
    `b${n}.yml`,
    n < 19 ? `- import_tasks: b${n + 1}.yml\n`.repeat(2) : '',
  ])
  const dir = write({
    ...Object.fromEntries(bomb),
    'ok.yml': '- ping:',
    'bad.yml': '- pnig:',
    'cycle.yml': '- import_tasks: cycle.yml',
    'roles/loop/meta/main.yml': 'dependencies: [loop]',
  })
  for (const [site, where, message, hint] of [...inTasks, ...inPlays]) {
    writeFileSync(join(dir, 'site.yml'), site)
    const error = t.throws(
      () => loadPlaybook(join(dir, 'site.yml')),
      { message, code: /^invalid-/, ...(hint && { hint }) },
      site,
    )
    const { file = '', line, column } = error.place ?? {}
    const place = `${relative(dir, file)}:${line}:${column}`.replace('site.yml:', '')
    t.ok(typeof where === 'string' ? place === where : where.test(place), `at ${where}`, { place })
  }
  t.throws(() => load('# nothing yet'), /no plays/)
  t.throws(() => loadPlaybook(join(dir, 'sit.yml')), { code: 'unreadable-file', hint: /`site.yml`/ })
})

t.test('keywords are handed down', async (t) => {
  const [play] = load('- { import_playbook: sub/play.yml, when: a, tags: one, vars: { v: 2 } }', {
    'sub/play.yml': `
- hosts: [cp, workers]
  become: true
  tags: two, three
  vars: { v: 1, file: part }
  environment: { A: 1 }
  tasks:
    - block:
        - { import_tasks: "{{ file }}.yml", when: c, become_user: etcd }
      when: b
      become_user: root
      vars: { w: 1 }`,
    'sub/part.yml': '- { ping: , when: [d], become: no, environment: { B: 2 } }',
  }).plays
  const [facts, task] = tasksOf(play)
  const [block] = play.sections[2]
  t.same([block.written, block.block[0].written], [true, undefined])
  t.match(play, { name: 'cp,workers', dir: /sub$/, vars: { v: 2 } })
  t.match(facts, { name: 'Gathering Facts', spec: { name: 'setup' }, keywords: { tags: ['always'], become: true } })
  t.same(
    task.keywords.when.map(({ condition }) => condition),
    ['a', 'b', 'c', 'd'],
  )
  t.has(task.keywords, {
    tags: ['one', 'two', 'three'],
    become: false,
    becomeUser: 'etcd',
    vars: [{ w: 1 }],
    environment: [{ A: 1 }, { B: 2 }],
  })
})

t.test('an include keeps its conditions and tags, and may recurse', async (t) => {
  const include = firstTask(
    '- include_tasks: { file: a.yml, apply: { tags: applied } }\n  when: x\n  tags: own\n  vars: { p: 1 }',
    {
      'a.yml': '- ping:\n- { include_tasks: a.yml, when: again }',
    },
  )
  const [task, again] = include.load('a.yml').nodes
  const { when, tags, params } = task.keywords
  t.same({ when, tags, params }, { when: [], tags: ['applied'], params: [{ p: 1 }] })
  t.same(include.keywords.tags, ['own'])
  t.equal(include.load('a.yml'), include.load('a.yml'))
  t.equal(again.load('a.yml').nodes.length, 2)
})

t.test('roles', async (t) => {
  const rolesPath = [
    write({
      'common/tasks/main.yml': '- { name: common, ping: , notify: ["common : restart", topic] }',
      'common/tasks/other.yaml': '- { name: other, ping: }',
      'common/handlers/main.yml': '- { name: restart, listen: topic, ping: }',
      'common/defaults/main/a.yml': 'a: common\nb: common',
    }),
  ]
  const files = {
    'roles/web/meta/main.yml': 'galaxy_info: {}\ndependencies: [common]',
    'roles/web/defaults/main.yml': 'b: web',
    'roles/web/vars/main.yml': 'c: web',
    'roles/web/tasks/main.yml': '- import_tasks: "{{ role_path }}/tasks/part.yml"',
    'roles/web/tasks/part.yml': '- { name: web, ping: }',
  }
  const site = `
- hosts: all
  gather_facts: false
  roles: [web, { role: common }, { role: common, size: 2 }]
  tasks:
    - import_role: { name: common, tasks_from: other }
    - include_role: { name: common, tasks_from: "{{ part }}", public: true }`
  const [play] = load(site, files, { rolesPath }).plays
  const tasks = tasksOf(play)
  t.same(
    tasks.map(({ name }) => name),
    ['common', 'web', 'common', 'common', 'other', ''],
  )
  t.same(
    tasks[0].keywords.roles.map(({ name }) => name),
    ['web', 'common'],
  )
  t.same(tasks[3].keywords.params, [{ size: 2 }])
  t.same([tasks[1].keywords.roles[0].defaults, play.roleVars], [{ a: 'common', b: 'web' }, { c: 'web' }])
  t.match(play.handlers[0], { name: 'restart', listen: ['topic'] })

  const [dependency, , plain, sized, imported, include] = play.sections[2]
  t.equal(plain.once, dependency.once, 'the same use of a role runs once')
  t.not(sized.once, dependency.once, 'other parameters make another use')
  t.equal(imported.block[0].once, undefined, 'an import always runs')
  const loaded = include.load(include.target.replace('{{ part }}', 'other'))
  t.same([flat(loaded.nodes)[0].name, loaded.exported.name], ['other', 'common'])
})

t.test('the digest covers imported files', async (t) => {
  const digest = (text) => load(playOf('- import_tasks: a.yml'), { 'a.yml': text }).digest
  t.equal(digest('- ping:'), digest('- ping:'))
  t.not(digest('- ping:'), digest('- ping: data=x'))
})

t.test('one task for exec', async (t) => {
  const argsOf = (module, args) =>
    tasksOf(adHocPlaybook({ pattern: 'all', module, args }).plays[0]).map((task) => task.args)
  t.same(argsOf('command', 'uptime -p'), [{ cmd: 'uptime -p' }])
  t.same(argsOf('shell', '{ a; b; }'), [{ cmd: '{ a; b; }' }])
  t.same(argsOf('stat', '{"path": "/x"}'), [{ path: '/x' }])
  t.throws(() => argsOf('name', 'x'), /no module `name`/)
})

t.test('tags', async (t) => {
  const cases = [
    ['', '', '', true],
    ['a', 'b', '', false],
    ['a b', 'b', '', true],
    ['a b', 'a', 'b', false],
    ['always', 'b', '', true],
    ['always', '', 'always', false],
    ['always', '', 'all', true],
    ['a', '', 'all', false],
    ['never a', '', '', false],
    ['never a', 'all', '', false],
    ['never a', 'tagged', '', false],
    ['never a', 'a', '', true],
    ['', 'untagged', '', true],
    ['', 'tagged', '', false],
    ['a', '', 'tagged', false],
    ['', '', 'untagged', false],
  ]
  const words = (text) => text.split(' ').filter(Boolean)
  for (const [tags, only, skip, selected] of cases) {
    t.equal(isSelected(words(tags), words(only), words(skip)), selected, `[${tags}] --tags ${only} --skip-tags ${skip}`)
  }
})

t.test('bundled playbooks', async (t) => {
  const dir = write({ 'mend/main.yml': '# Mends it.\n#\n#   -e a=b\n- hosts: all\n# Not help.\n', 'notes.txt': '' })
  t.same(bundledPlaybooks(dir), [
    { name: 'mend', path: join(dir, 'mend/main.yml'), summary: 'Mends it.', help: 'Mends it.\n\n  -e a=b' },
  ])
  for (const { name, summary } of bundledPlaybooks()) t.ok(loadPlaybook(name).plays.length > 0 && summary, name)
})
