import { writeFileSync } from 'node:fs'
import t from 'tap'
import { describeChange } from '#agent/journal/apply.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
import { ADMIN_CONF } from '#agent/kubeadm/credentials.ts'
import { matchesSelectors } from '#modules/kubeadm/api/k8s/label-selectors.ts'
import { parseArgs } from '#protocol/spec.ts'
import { actions, planners, SPECS } from '../../support/modules.ts'
import { fakeCluster } from './fake-cluster.ts'
import { DISCOVERY, dryRuns } from './fake-discovery.ts'

const SHOP = '/api/v1/namespaces/shop'
const WIDGET = '/apis/lab.example/v1/namespaces/shop/widgets/w'
const widget = { api_version: 'lab.example/v1', kind: 'Widget', namespace: 'shop', name: 'w' }
const named = (name, rest = {}) => ({ metadata: { name, namespace: 'shop' }, ...rest })

/** `task` runs a module's action and planner, and applies the changes unless the run is a preview. */
async function cluster(t, more = {}, check = false) {
  const objects = { ...DISCOVERY, [SHOP]: { kind: 'Namespace', metadata: { name: 'shop' } }, ...more }
  const { host, apply, url } = await fakeCluster(t, objects, dryRuns(objects))
  const inverses = []
  const call = async ({ name }, sent) => {
    const {
      changes = [],
      result,
      waits,
      ...rest
    } = await planners[name](JSON.parse(JSON.stringify(sent)), { ...host, live: true })
    const reports = await Promise.all(changes.map((change) => describeChange(change, host, true)))
    for (const change of check ? [] : changes) {
      inverses.unshift(...((await handlerFor(change).undo.inverse(change, host)) ?? []))
      await apply(change)
    }
    const states = await Promise.all((waits ?? []).map(({ until }) => until()))
    return { ...rest, states, changes: reports, result: typeof result === 'function' ? await result() : result }
  }
  const about = {
    host: 'w1',
    inventory: { hostNames: ['w1', 'cp1'] },
    hostTask: { task: { keywords: { environment: [] } } },
  }
  const context = { ...about, run: { settings: { check } }, check, call }
  const task = (args, module = 'k8s') => actions[module](parseArgs(SPECS.get(module), args), context)
  return { objects, host, url, task, undo: () => apply(...inverses) }
}

t.test('k8s writes and undoes only the fields that differ, `false` and `{}` too', async (t) => {
  const { objects, task, undo } = await cluster(t, {
    [WIDGET]: named('w', { kind: 'Widget', spec: { size: 1, old: 1 } }),
  })
  const args = { ...widget, definition: { metadata: { labels: { a: 'b' } }, spec: { on: false, any: {}, old: null } } }
  t.match(await task(args), { changes: [{ summary: 'patch widget shop/w' }], result: { method: 'update' } })
  t.strictSame(objects[WIDGET].spec, { size: 1, on: false, any: {} })
  t.same((await task(args)).changes, [])
  objects[WIDGET].metadata.labels.theirs = 'stays'
  await undo()
  t.strictSame([objects[WIDGET].spec, objects[WIDGET].metadata.labels], [{ size: 1, old: 1 }, { theirs: 'stays' }])

  await t.rejects(task({ ...args, merge_type: 'strategic-merge' }), { message: /415/ })
  await task({ ...args, force: true, definition: { spec: { only: 1 } } })
  t.strictSame(objects[WIDGET].spec, { only: 1 })
})

t.test('`apply` takes away what the last definition had, and nothing that others have set', async (t) => {
  const { objects, task } = await cluster(t)
  const apply = (labels, spec) => task({ ...widget, apply: true, definition: { metadata: { labels }, spec } })
  await apply({ a: '1' }, { old: 1, size: 1 })
  Object.assign(objects[WIDGET].spec, { theirs: 1 })
  objects[WIDGET].metadata.labels.theirs = '1'
  await apply(undefined, { size: 2 })
  t.strictSame([objects[WIDGET].spec, objects[WIDGET].metadata.labels], [{ size: 2, theirs: 1 }, { theirs: '1' }])
  t.same((await apply(undefined, { size: 2 })).changes, [])
})

t.test('a task and its rollback go to the server that `kubeconfig` names, and to no other', async (t) => {
  const [own, other] = [
    await cluster(t),
    await cluster(t, { [WIDGET]: named('w', { kind: 'Widget', spec: { size: 1 } }) }),
  ]
  const config = own.host.files
    .readText(ADMIN_CONF)
    .replace(/( +)server: .*/, '$1server: URL\n$1tls-server-name: kubernetes')
  const leadTo = (url) => writeFileSync(`${own.host.root}/config`, config.replace('URL', url))
  leadTo(other.url)
  const { changes } = await own.task({ ...widget, kubeconfig: '/config', definition: { spec: { size: 2 } } })
  t.match(changes, [{ summary: `patch widget shop/w at ${other.url}` }])
  t.same([own.objects[WIDGET], other.objects[WIDGET].spec], [undefined, { size: 2 }])
  leadTo(own.url)
  await t.rejects(own.undo(), { message: /now leads to/ })
  leadTo(other.url)
  await own.undo()
  t.same(other.objects[WIDGET].spec, { size: 1 })
})

t.test('a preview copes with what its earlier tasks would make', async (t) => {
  const { task } = await cluster(t, {}, true)
  const map = { kind: 'cm', namespace: 'new', name: 'c' }
  const definition =
    'kind: Namespace\nmetadata: { name: new }\n---\n# nothing\n---\nkind: ConfigMap\nmetadata: { name: c, namespace: new }'
  t.match(await task({ definition }), {
    changes: [{ summary: 'create namespace new' }, { summary: 'create configmap new/c' }],
    result: { result: { results: { length: 2 } } },
  })
  t.match(await task({ definition }), { changes: { length: 0 }, unknown: undefined }, 'the same again changes nothing')
  t.match(await task({ ...map, state: 'patched', definition: { data: { a: 'b' } } }), { unknown: /earlier task/ })
  t.match(await task({ ...map, state: 'absent' }), { unknown: /earlier task/ })
  t.match(await task(map, 'k8s_info'), { unknown: /earlier task/ })
  t.match(await task({ ...widget, kind: 'Gadget' }), { unknown: /no kind Gadget/ })
})

t.test("a Secret's values are in no diff and no result", async (t) => {
  const { task } = await cluster(t)
  for (const word of ['Zmlyc3Q=', 'c2Vjb25k']) {
    const reply = await task({ kind: 'Secret', namespace: 'shop', name: 's', definition: { data: { word } } })
    t.match(reply.changes, [{ diff: { after: /hidden/ } }])
    t.notMatch(JSON.stringify(reply), /Zmlyc3Q|c2Vjb25k/)
  }
})

t.test('a deletion says whether it can be undone', async (t) => {
  const owned = { metadata: { name: 'p', namespace: 'shop', ownerReferences: [{ controller: true }] } }
  const map = named('c', { kind: 'ConfigMap', data: { a: 'b' } })
  const { objects, task, undo } = await cluster(t, {
    [`${SHOP}/pods`]: { items: [owned] },
    [`${SHOP}/pods/p`]: owned,
    [`${SHOP}/configmaps/c`]: map,
  })
  const absent = (args) => task({ state: 'absent', namespace: 'shop', ...args })
  t.match(await absent({ kind: 'Pod', label_selectors: 'app' }), {
    changes: [{ summary: 'delete pod shop/p', irreversible: undefined }],
  })
  await absent({ kind: 'cm', name: 'c' })
  t.match(await absent({ kind: 'Namespace', name: 'shop' }), { changes: [{ irreversible: true }] })
  await undo()
  t.same(
    [objects[`${SHOP}/pods/p`], objects[`${SHOP}/configmaps/c`].data],
    [undefined, map.data],
    "a controller's pod is left to it",
  )
})

t.test('k8s refuses what could hit the wrong objects', async (t) => {
  const { task } = await cluster(t)
  for (const [args, message] of [
    [{ kind: 'Pod', namespace: 'shop', state: 'absent' }, /needs the name/],
    [{ kind: 'Pod', namespace: 'shop', name: '', delete_all: true, state: 'absent' }, /needs the name/],
    [{ kind: 'Pod', namespace: '', delete_all: true, state: 'absent' }, /cannot be a name/],
    [{ kind: 'Pod', delete_all: true, state: 'absent' }, /needs the namespace/],
    [{ kind: 'Pod', namespace: 'shop', name: '../x' }, /cannot be a name/],
    [{ ...widget, kind: 'Gadget' }, /no kind Gadget/],
    [{ definition: {}, src: 'a.yml' }, /only one of/],
    [{ definition: 'just words' }, /not an object/],
    [{ ...widget, api_key: 'x' }, /no argument `api_key`/],
    [{ ...widget, kubeconfig: '/root/other' }, /is missing on this host/],
    [{ ...widget, kubeconfig: ADMIN_CONF, context: 'other' }, /has no context `other`/],
  ])
    await t.rejects(async () => task(args), { message })
  t.match(await task({ ...widget, state: 'patched' }), { changes: { length: 0 }, warnings: [/does not exist/] })
})

t.test('k8s_info reads and waits', async (t) => {
  const status = { conditions: [{ type: 'Ready', status: 'False', reason: 'Slow' }] }
  const { task } = await cluster(t, { '/api/v1/pods': { items: [named('p', { status })] } })
  const info = (args) => task({ kind: 'Pod', wait: true, ...args }, 'k8s_info')
  t.match(await info(), {
    states: ['p: Ready is False (Slow)'],
    result: { api_found: true, resources: [{ kind: 'Pod' }] },
  })
  t.same((await info({ wait_condition: { type: 'Ready', status: false } })).states, [true])
  t.same((await info({ namespace: 'shop', name: 'q' })).states, ['there is none'])
  t.match(await info({ kind: 'Gadget' }), { result: { api_found: false, resources: { length: 0 } } })
})

t.test('label selectors filter definitions', async (t) => {
  const matches = (selector) => matchesSelectors({ app: 'web' }, [selector])
  t.same(
    ['app', '!db', 'app=web', 'app!=db', 'app in (db, web),!x', 'x notin (a)'].filter((each) => !matches(each)),
    [],
  )
  t.same(['!app', 'app==db', 'app notin (web)', 'app,x'].filter(matches), [])
  t.throws(() => matches('app in web'), { code: 'invalid-argument' })
})
