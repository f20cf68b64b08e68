import '#bin/register.ts'
import { join } from 'node:path'
import t from 'tap'
import { loadPlaybook } from '#controller/playbook/index.ts'
import { leavesOf } from '#controller/playbook/model.ts'
import { withDefaults } from '#controller/run/executor/module-defaults.ts'
import { Scope } from '#controller/template/index.ts'
import { scratch } from '../../support/tree.ts'

const MODULE = '#!/bin/sh\n# WANT_JSON\n'
const ACME = 'collections/ansible_collections/acme/tools'

function tasksOf(site, files = {}) {
  const { plays } = loadPlaybook(join(scratch(t, { 'site.yml': site, ...files }), 'site.yml'))
  return leavesOf(plays.flatMap(({ sections }) => sections.slice(1).flat()))
}

t.test("a project's own module wins over a native one of its short name", async (t) => {
  const tasks = tasksOf('- hosts: all\n  tasks: [drain: { gently: 1 }, ping: , ansible.builtin.ping: , meta: noop]', {
    'library/drain': MODULE,
    'library/ping.sh': MODULE,
    'library/meta': MODULE,
  })
  t.same(
    tasks.map(({ spec }) => Boolean(spec.ownCode)),
    [true, true, false, false],
  )
  const copy = tasksOf('- { hosts: all, validate_argspec: renew-certs, tasks: [ping: ] }', { 'library/ping': MODULE })
  t.notOk(copy[0].spec.ownCode, 'but not in a bundled repair, or a copy of one')
})

t.test('roles, playbooks and modules are found in collections', async (t) => {
  const site = `
- import_playbook: acme.tools.deploy
- hosts: all
  collections: [acme.tools]
  roles: [base, local]
  tasks: [probe: ]`
  const tasks = tasksOf(site, {
    [`${ACME}/playbooks/deploy.yml`]: '- { hosts: all, roles: [acme.tools.base] }',
    [`${ACME}/roles/base/tasks/main.yml`]: '- probe:',
    [`${ACME}/plugins/modules/probe.sh`]: MODULE,
    'roles/local/tasks/main.yml': '- own:',
    'roles/local/library/own': MODULE,
  })
  t.same(
    tasks.map(({ spec }) => spec.name),
    ['acme.tools.probe', 'acme.tools.probe', 'own', 'acme.tools.probe'],
  )
})

t.test('a module that is not installed stops only a playbook that is bound to need it', async (t) => {
  const [task] = tasksOf('- hosts: all\n  tasks: [{ acme.gone.thing: { a: 1 }, when: rare }]')
  t.match(task.fault, { message: /not installed/, hint: /ansible-galaxy collection install acme.gone/ })
  t.throws(() => tasksOf('- hosts: all\n  tasks: [acme.gone.thing: ]'), /not installed/)
})

t.test('module_defaults', async (t) => {
  const site = `
- hosts: all
  module_defaults:
    ansible.builtin.file: { dest: /default, mode: "{{ mode }}" }
    copy: "{{ options }}"
  tasks:
    - file: { state: touch }
    - file: { path: /own }
    - { file: { path: /own }, module_defaults: { file: { owner: root } } }
    - copy: { content: a }`
  const scope = new Scope([{ values: { mode: '0600', options: { dest: '/copy' } }, templated: true }], {})
  t.same(
    tasksOf(site).map((task) => withDefaults(task.spec, task, scope, task.args)),
    [
      { path: '/default', mode: '0600', state: 'touch' },
      { path: '/own', mode: '0600' },
      { path: '/own', owner: 'root' },
      { dest: '/copy', content: 'a' },
    ],
  )
  t.throws(() => tasksOf('- hosts: all\n  module_defaults: { fiel: {} }'), /no module `fiel`/)
})
