import t from 'tap'
import { withEditsOnce } from '#controller/drift/edits.ts'
import { findingIssue } from '#controller/drift/issues.ts'
import { withoutRestart } from '#controller/run/executor/drift-mode.ts'
import { project } from '../run/support.ts'

const CONFIG = '/var/lib/kubelet/config.yaml'
const RESTART = "nodemend exec a,b -b -m systemd -a 'name=kubelet state=restarted'"

const edit = (check, before, after, label = CONFIG) => {
  return {
    kind: 'drift',
    host: 'a',
    check,
    title: check,
    paths: [label],
    changes: [{ diff: { label, before, after } }],
  }
}
const finding = (host, more = {}) => {
  const pending = { check: 'pending-restart', severity: 'warning', message: 'kubelet waits', fix: RESTART }
  return findingIssue({ key: host, host, evidence: [], pendingRestart: 'kubelet', ...pending, ...more })
}
const revised = (issues, recorded = ['a', 'b']) =>
  withEditsOnce([{ checks: [{ name: 'baseline', hosts: recorded }], issues }])[0].issues

t.test('an edit is listed once, and no advice puts it in force', async (t) => {
  const stray = edit('baseline', 'x\nmaxPods: 1\n', 'x\nmaxPods: 2\n')
  const [once, other] = revised([stray, finding('a'), finding('b')])
  t.match(once, { title: 'baseline', detail: 'not in force yet', hint: 'put the file back' })
  t.equal(other.hint, RESTART.replace('a,b', 'b'))

  const titles = (issues) => revised(issues).map(({ title }) => title)
  t.same(titles([stray, edit('site', 'x\nmaxPods: 2\n', 'x\nmaxPods: 1\n')]), ['site'])
  t.same(titles([stray, edit('site', 'x\nmaxPods: 2\n', 'y\nmaxPods: 2\n')]), ['baseline', 'site'])

  const down = finding('a', {
    check: 'node-prereqs',
    severity: 'error',
    advice: 'See its log.',
    pendingRestart: undefined,
    onlyRestarts: true,
  })
  t.match(revised([stray, down])[1].hint, /^First put back or accept \/var.*\nSee its log\.$/)
  t.equal(revised([edit('site', '', 'hello', '/etc/motd'), down])[1].hint, down.hint)
  t.match(revised([finding('a')], [])[0].hint, /^No baseline shows what was edited/)
})

t.test('a restart is a drift only if something calls for it that no earlier drift explains', async (t) => {
  const isDrift = (host, when, change) => {
    const task = { spec: { name: 'any' }, args: {}, keywords: { when } }
    return withoutRestart({ status: 'changed', result: {}, changes: [change] }, task, host).status === 'changed'
  }
  const [restart, start] = ['restart', 'start'].map((action) => ({ kind: 'unit', action }))
  const pod = { kind: 'restart-pod', summary: 'restart etcd' }
  t.same([isDrift({}, [], restart), isDrift({}, ['old'], restart), isDrift({}, [], pod)], [false, true, true])
  const host = {}
  t.same(
    [{ kind: 'write' }, restart, pod, start].map((change) => isDrift(host, ['old'], change)),
    [true, false, false, true],
  )
})

t.test('the tasks that follow a change are not drifts of their own', async (t) => {
  const tasks = [
    { name: 'Edit', lineinfile: { path: '/etc/a', line: '{{ item }}' }, loop: ['x'], register: 'edit' },
    { set_fact: { due: '{{ edit is changed }}' } },
    { drain: { node: 'a' } },
    { command: 'systemctl restart kubelet', when: 'due' },
    { copy: { dest: '/etc/stamp', content: 'edited' }, when: 'edit.results[0].changed' },
  ]
  const { cli } = await project(t, { tasks, folders: { a: { 'etc/a': '' } } })
  const { issues } = (await cli('drift site.yml')).events.find(({ type }) => type === 'drift')
  t.same(
    issues.map(({ title }) => title),
    ['Edit (x)'],
  )
})
