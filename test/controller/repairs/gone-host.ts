import { join } from 'node:path'
import t from 'tap'
import { loadInventory } from '#controller/inventory/index.ts'
import { NodemendError } from '#lib/errors.ts'
import { checkGoneHost, removeGoneHost } from '#modules/kubeadm/reset/remove-gone-host/action.ts'
import { scratch } from '../../support/tree.ts'
import { sample } from './sample.ts'

const PLANES = { cp1: '192.0.2.11', cp2: '192.0.2.12', cp3: '192.0.2.13', cp4: '192.0.2.14', cp5: '192.0.2.15' }
const HOSTS = { ...PLANES, w1: '192.0.2.21', w2: '192.0.2.22' }
const SILENT = { status: 'Unknown', message: 'Kubelet stopped posting node status.' }
const lines = Object.entries(HOSTS).map(([name, address]) => `${name} ansible_host=${address}`)
const inventory = loadInventory([join(scratch(t, { 'hosts.ini': lines.join('\n') }), 'hosts.ini')])
const set = Object.assign

/** Runs an action for the first of `dead` in a cluster that `plant` has changed. Nothing is dialled. */
async function act(action, dead, plant = () => {}) {
  const each = (hosts, make) => Object.fromEntries(Object.entries(hosts).map((host, n) => [host[0], make(...host, n)]))
  const world = {
    args: { targets: dead },
    nodes: each(HOSTS, (name, address) => {
      return {
        name,
        addresses: [address, name],
        ready: dead.includes(name) ? SILENT : { status: 'True' },
        installers: [],
      }
    }),
    members: each(PLANES, (name, address, n) => {
      return {
        id: `${n + 10}`,
        name,
        peerUrls: [`https://${address}:2380`],
        health: !dead.includes(name) || 'no answer',
      }
    }),
    hosts: each(HOSTS, (name, address) => {
      return { name, roles: ['worker'], addresses: [address], routes: [{ leadsTo: ['192.0.2.100'] }], balancers: [] }
    }),
    roster: { seenFrom: 'cp1', hasMember: true, mentions: [] },
    remains: { answering: [], unmanagedPods: [], localClaims: [] },
    ssh: 'unreachable',
  }
  plant(world)
  const roster = { ...world.roster, nodes: Object.values(world.nodes), members: [Object.values(world.members)] }
  const steps = []
  const reply = await action(world.args, {
    host: dead[0],
    inventory,
    run: { inventory, settings: { inventory: [], extraVars: {}, tags: [], login: {} } },
    connection: async () => world.ssh && Promise.reject(new NodemendError(world.ssh, 'no way in')),
    readOn: async (host) =>
      dead.includes(host) ? Promise.reject(new NodemendError('unreachable', 'gone')) : { topology: world.hosts[host] },
    async call({ name: module }, args) {
      if (!['read_roster', 'find_remains'].includes(module)) steps.push([module, args])
      return { result: { roster, remains: world.remains }, changes: [], error: world.errors?.[module] }
    },
  })
  return { ...reply, steps }
}

const REFUSALS = [
  ['w1', /w1 is not gone: it answers over SSH/, (world) => (world.ssh = undefined)],
  ['w1', /another machine has its address/, (world) => (world.ssh = 'host-key')],
  ['w1', /w1 is not gone/, (world) => (world.ssh = 'authentication')],
  ['w1', /its Node w1 is Ready/, ({ nodes }) => (nodes.w1.ready = { status: 'True' })],
  ['w1', /the kubelet of w1 still reports/, ({ nodes }) => (nodes.w1.ready = { status: 'False' })],
  ['w1', /an answer from 192.0.2.21:22/, ({ remains }) => remains.answering.push('192.0.2.21:22')],
  ['w1', /any of the Nodes w1, w2/, ({ nodes }) => (nodes.w2.addresses = [HOSTS.w1])],
  ['w1', /but so does the host w2/, ({ hosts }) => (hosts.w2.name = 'w1')],
  ['w1,w2', /matches the Node w2, but so does/, ({ nodes }) => delete nodes.w1 && (nodes.w2.addresses = [HOSTS.w1])],
  ['w1', /Cluster API/, ({ nodes }) => nodes.w1.installers.push({ name: 'Cluster API', mark: 'an annotation' })],
  ['w1', /only be removed through the API/, (world) => (world.errors = { read_roster: { code: 'api-unreachable' } })],
  ['cp3', /its etcd member cp3 is healthy/, ({ members }) => (members.cp3.health = true)],
  ['cp3', /cannot safely lose cp3: member cp2 is not healthy/, ({ members }) => (members.cp2.health = 'no answer')],
  ['cp3,cp4', /member cp4 is not healthy/, ({ args }) => (args.targets = ['cp3'])],
  ['cp3,cp4,cp5', /2 of its 5 voters are no quorum/],
  ['cp3', /matches cp2 and cp3/, ({ members }) => (members.cp2.peerUrls = members.cp3.peerUrls)],
  [
    'cp3',
    /which etcd member/,
    ({ members }) => set(members.cp2, { peerUrls: members.cp3.peerUrls }) && delete members.cp3,
  ],
  ['cp3', /cp1 runs none to take a snapshot/, ({ roster }) => (roster.hasMember = false)],
  ['cp3', /endpoint of w2 leads to cp3 alone/, ({ hosts }) => (hosts.w2.routes[0].leadsTo = [HOSTS.cp3])],
]

t.test('a host that is gone: what is refused, by the check and by the removal itself', async (t) => {
  for (const [dead, message, plant] of REFUSALS)
    for (const action of [checkGoneHost, removeGoneHost])
      await t.rejects(act(action, dead.split(','), plant), { code: 'refused', message }, String(message))
})

t.test('a host that is gone: what is removed', async (t) => {
  const removed = async (dead, plant) => (await act(removeGoneHost, dead.split(','), plant)).steps
  const node = (name) => ['delete_node', { node: name }]
  const member = (...gone) => ['remove_gone_member', { id: '12', name: 'cp3', gone }]
  t.same(await removed('w1'), [node('w1')])
  t.same(
    await removed('w1', ({ members }) => (members.cp2.health = 'no answer')),
    [node('w1')],
    'a worker needs no gate',
  )
  t.same(await removed('cp3'), [member('12'), node('cp3')])
  t.same(await removed('cp3,cp4'), [member('12', '13'), node('cp3')], 'two of five')
  t.same(await removed('cp3', ({ members }) => (members.cp3.name = 'etcd3')), [member('12'), node('cp3')], 'by address')
  t.same(await removed('cp3', ({ nodes }) => delete nodes.cp3), [member('12')], 'its Node was deleted by hand')
  t.same(await removed('cp3', ({ members }) => delete members.cp3), [node('cp3')], 'after a run that broke off')
  const renamed = (name) => (world) => set(world.nodes.w1, { name, addresses: ['10.0.0.1'] })
  t.same(await removed('w1', renamed('W1.example.com')), [node('W1.example.com')])
  t.same(await removed('w1', renamed('w10')), [])
  t.same(await removed('w1', (world) => renamed('w10')(world) && (world.args.node = 'w10')), [node('w10')])
  t.match(await act(checkGoneHost, ['w1'], renamed('w10')), {
    result: { todo: 'nothing' },
    warnings: [/gone_node=w10/],
  })
  const failing = (world) => (world.errors = { remove_gone_member: { code: 'api-error' } })
  t.same(await removed('cp3', failing), [member('12')], 'the Node stays if the member does')
})

t.test('a host that is gone: what is left to the operator', async (t) => {
  const { warnings } = await act(checkGoneHost, ['cp3'], ({ args, hosts, roster, remains }) => {
    args.allow_downtime = true
    hosts.w2.routes[0].leadsTo = [HOSTS.cp3]
    hosts.cp1.etcdServers = [`https://${HOSTS.cp3}:2379`]
    hosts.cp2.etcdServers = [`https://${HOSTS.cp3}0:2379`]
    hosts.w1.balancers = [{ program: 'nginx', backends: ['cp3:6443'] }]
    roster.mentions.push({ place: 'controlPlaneEndpoint', address: HOSTS.cp3 })
    set(remains, { unmanagedPods: ['default/lone'], localClaims: ['default/data'] })
  })
  const expected = [/w2 leads to cp3 alone/, /default\/lone/, /default\/data/, /--etcd-servers on cp1$/, /nginx on w1/]
  t.match(warnings, [...expected, /^controlPlaneEndpoint in the ConfigMap kubeadm-config/])
})

t.test('host_is_gone needs --limit and rejoin=false', async (t) => {
  const cluster = sample(t, { keys: 'ecdsa' })
  const run = (...args) => cluster.run('reset-and-rejoin', {}, '-e', 'host_is_gone=true', ...args)
  t.match(await run('-e', 'rejoin=false'), { status: 1, errors: [/with --limit/] })
  t.match(await run('--limit', 'w1'), { status: 1, errors: [/Add `-e rejoin=false`/] })
})
