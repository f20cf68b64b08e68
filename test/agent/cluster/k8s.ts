import t from 'tap'
import { describeChange } from '#agent/journal/apply.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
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
  const { host, apply } = await fakeCluster(t, objects, dryRuns(objects))
  const inverses = []
  const call = async ({ name }, sent) => {
    const { changes = [], result, waits, ...rest } = await planners[name](JSON.parse(JSON.stringify(sent)), host)
    const reports = await Promise.all(changes.map((change) => describeChange(change, host, true)))
    for (const change of check ? [] : changes) {
      inverses.unshift(...((await handlerFor(change).undo.inverse(change, host)) ?? []))
      await apply(change)
    }
    const states = await Promise.all((waits ?? []).map(({ until }) => until()))
    return { ...rest, states, changes: reports, result: typeof result === 'function' ? await result() : result }
  }
  const context = { run: { settings: { check } }, check, call }
  const task = (args, module = 'k8s') => actions[module](parseArgs(SPECS.get(module), args), context)
  return { objects, task, undo: () => apply(...inverses) }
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
    [{ ...widget, apply: true }, /no argument `apply`/],
    [{ ...widget, kubeconfig: '/root/other' }, /`kubeconfig` must be/],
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
