import t from 'tap'
import { project } from '../run/support.ts'

t.test('a check that compared nothing, or not what was asked for, is not in sync', async (t) => {
  const isThere = (tags) => ({ file: { path: '/etc', state: 'directory' }, tags })
  const { cli, read } = await project(t, {
    tasks: [
      isThere('kubelet'),
      { debug: {}, tags: 'always' },
      { include_tasks: "{{ 'more' }}.yml", tags: 'more', when: "inventory_hostname == 'a'" },
    ],
    files: { 'more.yml': JSON.stringify([isThere('inner')]) },
    folders: { a: {}, b: {} },
  })
  const cases = [
    ['--tags kubelet,kublet', 'no task has the tag `kublet`'],
    ['--skip-tags kubelet,more', 'no task compared anything'],
    ['--tags more', 'no task compared anything'],
  ]
  const check = async (flags) => {
    const { status, events } = await cli(`drift site.yml ${flags} --metrics-file m.prom`)
    const inSync = /^nodemend_in_sync.* (\d)$/m.exec(read('m.prom'))[1]
    return { ...events.find(({ type }) => type === 'drift'), exit: status, inSync }
  }
  for (const [flags, title] of cases)
    t.match(await check(flags), { exit: 2, inSync: '0', issues: [{ kind: 'unknown', title }] }, flags)
  t.match(await check('--tags more,inner'), { exit: 0, inSync: '1', uncompared: [{ hosts: ['b'] }] })
})
