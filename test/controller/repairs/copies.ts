// Where a bundled playbook, and a user's copy of one, find their task files and roles.
import '#bin/register.ts'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { BUNDLED, bundledPlaybooks } from '#controller/playbook/bundled.ts'
import { loadPlaybook } from '#controller/playbook/index.ts'
import { leavesOf } from '#controller/playbook/model.ts'
import { scratch } from '../../support/tree.ts'

const REBOOT = readFileSync(join(BUNDLED, 'reboot-for-kernel/main.yml'), 'utf8')
const OWN_DRAIN = { 'roles/drain/tasks/main.yml': '- { name: Mine, ping: }', 'roles/drain/tasks/check.yml': '[]' }
const names = (path, options?) =>
  loadPlaybook(path, options).plays.flatMap(({ sections }) => leavesOf(sections.flat()).map(({ name }) => name))

t.test('a copy of the folder, or of main.yml alone, has the same tasks', async (t) => {
  for (const { name, path } of bundledPlaybooks()) {
    const dir = scratch(t, { 'mine.yml': readFileSync(path, 'utf8'), 'hooks/a.yml': '[]', 'preflight/notes': '' })
    cpSync(join(BUNDLED, name), join(dir, 'folder'), { recursive: true })
    const tasks = names(name)
    t.same([names(join(dir, 'mine.yml')), names(join(dir, 'folder'))], [tasks, tasks], name)
  }
})

t.test("the user's files win in a copy, and never in a bundled playbook", async (t) => {
  const dir = scratch(t, {
    ...OWN_DRAIN,
    'mine.yml': REBOOT,
    'folder/main.yml': REBOOT,
    'edited/main.yml': REBOOT,
    'edited/reboot-batch.yml': '- { name: Mine, ping: }',
    'site.yml': `- import_playbook: ${BUNDLED}/reboot-for-kernel.yml`,
  })
  for (const path of ['mine.yml', 'folder', 'edited']) t.ok(names(join(dir, path)).includes('Mine'), path)
  for (const path of ['reboot-for-kernel', join(dir, 'site.yml')])
    t.same(names(path, { rolesPath: [join(dir, 'roles')] }), names('reboot-for-kernel'), path)
})

t.test('paths and names stay as they were', async (t) => {
  t.has(loadPlaybook(join(BUNDLED, 'renew-certs.yml')), { name: 'renew-certs', path: loadPlaybook('renew-certs').path })
  const dir = scratch(t, { 'main.yml': '- hosts: all', 'my-reboot/main.yml': REBOOT })
  t.equal(loadPlaybook(join(dir, 'my-reboot')).name, 'my-reboot')
  t.throws(() => loadPlaybook(join(dir, 'renew-certs.yml')), /There is no playbook/)
  t.equal(loadPlaybook(join(dir, 'main.yml')).name, 'main')
})
