// The examples.yml of each module's folder, which `nodemend modules NAME` and the reference print.
import '#bin/register.ts'
import { join } from 'node:path'
import t from 'tap'
import { INCLUSION_SPECS } from '#controller/playbook/inclusion-specs.ts'
import { loadPlaybook } from '#controller/playbook/index.ts'
import { MODULES } from '#controller/playbook/modules.ts'
import { scratch } from '../../support/tree.ts'

const PLAY = '- hosts: all\n  gather_facts: false\n  tasks:\n    - import_tasks: examples.yml\n'

/** The loader checks every argument that is no template against the module's spec. */
function loadTasks(t, examples) {
  const folder = scratch(t, { 'site.yml': PLAY, 'examples.yml': examples })
  const tasksIn = (item) =>
    item.type === 'block' ? [...item.block, ...item.rescue, ...item.always].flatMap(tasksIn) : item
  return loadPlaybook(join(folder, 'site.yml')).plays[0].sections.flat().flatMap(tasksIn)
}

t.test('every module is used in an example that loads', async (t) => {
  for (const { spec, examples } of MODULES.filter((module) => !INCLUSION_SPECS.includes(module.spec))) {
    if (!t.ok(examples, `${spec.name} has an examples.yml`)) continue
    const tasks = loadTasks(t, examples)
    const found = {
      used: tasks.some((task) => task.spec?.name === spec.name),
      named: tasks.every(({ name }) => name) && !/^- (?!name:)/m.test(examples),
      atMostThree: examples.match(/^- /gm).length <= 3,
    }
    t.strictSame(found, { used: true, named: true, atMostThree: true }, `the examples of ${spec.name}`)
  }
})

t.test('an example with a wrong argument does not load', async (t) => {
  for (const args of ['{ path: /a, stat: absent }', '{ path: /a, state: gone }', '{ state: absent }']) {
    t.throws(() => loadTasks(t, `- name: Remove it\n  file: ${args}\n`), { code: 'invalid-argument' }, args)
  }
})
