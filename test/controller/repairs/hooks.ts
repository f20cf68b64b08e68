// Every disruptive repair runs the user's tasks before and after it disrupts a node.
import '#bin/register.ts'
import { join } from 'node:path'
import t from 'tap'
import { bundledPlaybooks, loadPlaybook } from '#controller/playbook/index.ts'
import { leavesOf } from '#controller/playbook/model.ts'
import { scratch } from '../../support/tree.ts'
import { sample } from './sample.ts'

const dir = scratch(t, {
  'before.yml': "- debug: { msg: 'before {{ kubeadm_node.name }}' }",
  'after.yml': "- debug: { msg: 'after {{ kubeadm_node.name }}' }",
  'fail.yml': '- fail:',
})
const HOOKS = ['-e', `before_drain=${join(dir, 'before.yml')} after_return=${join(dir, 'after.yml')}`]
const PROXY = { env: { https_proxy: 'http://proxy.example:3128' } }
const WORKERS = { workers: { w1: '192.0.2.21', w2: '192.0.2.22' } }

/** The hooks that ran, and the hosts that changed between them. */
function course({ events }): string[] {
  const steps = events.flatMap(({ type, module, host, result, changes }) => {
    if (type !== 'result') return []
    return module === 'debug' ? result.msg : changes.length > 0 ? host : []
  })
  return steps.filter((step, index) => step !== steps[index - 1])
}

const RESTART_NOTHING = [
  'add-cert-sans',
  'add-node',
  'backup-etcd',
  'bypass-webhook',
  'free-disk',
  'prepare-node',
  'release-pod-addresses',
  'restore-admin-binding',
]

t.test('they come in pairs, in all repairs but those that restart nothing', async (t) => {
  for (const { name } of bundledPlaybooks()) {
    const nodes = loadPlaybook(name).plays.flatMap(({ sections }) => leavesOf(sections.flat()))
    const hooks = nodes.flatMap(({ target }) => /before_drain|after_return/.exec(target ?? '') ?? []).join(' ')
    const restartsNothing = RESTART_NOTHING.includes(name)
    t.match(hooks, restartsNothing ? /^$/ : /^(?:before_drain after_return ?)+$/, name)
  }
})

t.test('purge-proxy-env runs them around each host that it restarts', async (t) => {
  const cluster = sample(t, { ...PROXY, ...WORKERS })
  const before = cluster.state()
  const failed = await cluster.run('purge-proxy-env', {}, '-e', `before_drain=${join(dir, 'fail.yml')}`)
  t.same([failed.status, cluster.state()], [1, before], 'a hook that fails stops it')
  const updated = await cluster.run('purge-proxy-env', {}, ...HOOKS, '-e', 'proxy_mode=update')
  t.same(course(updated), ['before cp1', 'cp1', 'after cp1'])
  t.match(cluster.read('cp1', '/etc/kubernetes/manifests/kube-apiserver.yaml'), /proxy\.example[^]*no_proxy/)
  const all = await cluster.run('purge-proxy-env', { w1: 'proxy_scope=all', w2: 'proxy_scope=all' }, ...HOOKS)
  t.same(course(all).slice(3), ['before w1', 'after w1', 'before w2', 'after w2'], 'one worker at a time')
})

t.test('change-node-ip runs them on the control plane and then on the worker', async (t) => {
  const run = await sample(t).run('change-node-ip', { cp1: 'node_ip=192.0.2.50', w1: 'node_ip=192.0.2.21' }, ...HOOKS)
  t.same(run.errors, [])
  t.match(course(run).join(), /before cp1,cp1,.*after cp1,.*before w1,w1,after w1/)
})
