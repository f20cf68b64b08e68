// Runs the tests in checks/: each cases.ts, and every *.test.ts.
// In a process of its own: its facts are read against a timeout, which the loading of other tests could use up.
import { existsSync, readdirSync } from 'node:fs'
import t from 'tap'
import { knownErrors, recognise } from '#controller/doctor/explain.ts'
import { planFixes } from '#controller/doctor/fix-plan.ts'
import { sortChecks } from '#controller/doctor/registry.ts'
import { packagePath } from '#controller/model/paths.ts'
import { CHECKS, findingsAfter, hook, set } from '../../support/sample-facts.ts'
import { ALL_FACTS, CLUSTERS, diagnose } from '../../support/sample-layout-facts.ts'

/** Users know this order. A new check may stand anywhere among them, and is not added here. */
const FIRST_CHECKS = [
  'stray-manifest',
  'stale-address',
  'pki-mismatch',
  'cert-expiry',
  'cert-san',
  'proxy-env',
  'stale-token',
  'cni-conflict',
  'node-prereqs',
  'kernel-pending',
  'pending-restart',
  'etcd-members',
  'control-plane-health',
  'webhook',
  'left-behind',
]
const casesOf = (id) => import(`#checks/${id}/cases.ts`)
const checkNamed = (name) => CHECKS.find(({ id }) => id === name)

/** A case is the fault, then each cause that doctor is to name: its severity, check, host and command. */
function testCase(t, name, [plant, ...expected]) {
  const { findings, unchecked } = findingsAfter(plant)
  const causes = findings
    .filter(({ causedBy }) => !causedBy)
    .map(
      ({ severity, check, host, fix = '' }) =>
        `${severity} ${check} ${host}${fix.replace(/^nodemend| -i hosts.ini/g, '')}`,
    )
  const undeclared = findings.filter(({ check, repair }) => repair && !checkNamed(check).repairs?.[repair.playbook])
  t.same([causes, unchecked, undeclared], [expected, [], []], name)
}

/** A layout's case is its name in CLUSTERS, the fault, then each cause: its severity, host, message and command. */
function testLayoutCase(t, name, [layout, plant, ...expected]) {
  const { causes, unchecked } = diagnose(layout, plant)
  t.same([causes, unchecked], [expected, []], name)
}

t.test('a healthy cluster has no finding', async (t) => {
  testCase(t, 'no fault', [() => {}])
  for (const kind of Object.keys(CLUSTERS))
    t.same(
      diagnose(kind, () => {}),
      { roots: [], causes: [], unchecked: [] },
      `a healthy ${kind}`,
    )
})

t.test('every check has its page and its cases', async (t) => {
  const folders = readdirSync(packagePath('checks'), { withFileTypes: true }).filter((each) => each.isDirectory())
  t.same(
    CHECKS.map(({ id }) => id).sort(),
    folders
      .map(({ name }) => name)
      .filter((name) => name !== 'shared')
      .sort(),
    'each folder has a check.ts, whose id is its name',
  )
  for (const { id } of CHECKS) {
    t.ok(existsSync(packagePath('checks', id, 'README.md')), `${id} has a README.md`)
    const { cases = {}, layoutCases = {} } = await casesOf(id)
    const found = Object.values(cases).flatMap(([, ...expected]) => expected.map((cause) => cause.split(' ')[1]))
    t.ok(found.includes(id), `${id} has a case in which it finds something`)
    for (const [name, each] of Object.entries(cases)) testCase(t, `${id}: ${name}`, each)
    for (const [name, each] of Object.entries(layoutCases)) testLayoutCase(t, `${id}: ${name}`, each)
  }
  for (const path of readdirSync(packagePath('checks'), { recursive: true }))
    if (path.endsWith('.test.ts')) await import(`#checks/${path}`)
})

t.test('`after` and `before` order the checks', async (t) => {
  const order = (...checks) => sortChecks(checks).map(({ id }) => id)
  t.same(
    order(...CHECKS).filter((id) => FIRST_CHECKS.includes(id)),
    FIRST_CHECKS,
  )
  t.same(order({ id: 'a', after: ['c'] }, { id: 'b', after: ['c'], before: ['a'] }, { id: 'c' }), ['c', 'b', 'a'])
  t.throws(() => order({ id: 'a', before: ['x'] }), /the check a names `x`, which is no check/)
  t.throws(() => order({ id: 'a', after: ['b'] }, { id: 'b', after: ['a'] }), /a after b after a/)
})

t.test('checks agree about a repair that they share', async (t) => {
  const repairs = CHECKS.flatMap((check) => Object.entries(check.repairs ?? {}))
  for (const [name, policy] of repairs) t.same(policy, Object.fromEntries(repairs)[name], name)
})

t.test('a host is asked only about what it runs', async (t) => {
  const facts = (kind, host) => ALL_FACTS.filter((name) => CLUSTERS[kind].find((each) => each.host === host)[name])
  t.same(facts('apart', 'e1'), ['addresses', 'pki', 'etcd', 'services'])
  t.same(facts('external', 'e1'), ['addresses', 'pki', 'manifests', 'etcd', 'services', 'system', 'pods'])
  t.same(facts('balanced', 'lb'), ['addresses', 'services'])
})

t.test("a host's words never become a template, nor cost the other findings", async (t) => {
  const { findings, unchecked } = findingsAfter(({ cp1, cp2, w1 }) => {
    cp1.webhooks = [hook('no-service', { configuration: '{{ 6 * 7 }}' })]
    cp2.webhooks = 'nonsense'
    w1.system.forwarding = false
  })
  t.same(
    findings.map(({ host }) => host),
    ['w1'],
  )
  t.match(unchecked, [
    { host: 'cp1', why: /is not a name/ },
    { host: 'cp2', check: 'webhook', incomplete: true },
  ])
})

t.test('a reading that failed makes each check incomplete that it serves', async (t) => {
  const gaps = (plant) =>
    findingsAfter(plant, { only: FIRST_CHECKS }).unchecked.map(({ check, incomplete }) => [check, incomplete])
  t.same(
    gaps(({ w1 }) => (w1.missing = { cni: 'the runtime is down' })),
    [['cni-conflict', undefined]],
  )
  t.same(
    gaps(({ w1 }) => set(w1, { missing: { cni: 'late' }, failed: ['cni'] })),
    ['cni-conflict', 'node-prereqs', 'kernel-pending'].map((check) => [check, true]),
    'also those that it only sharpens',
  )
  t.same(
    gaps(({ cp2 }) => set(cp2, { missing: { cluster: 'late' }, failed: ['cluster'] })),
    [],
    'cp1 has seen that',
  )
})

t.test('--fix has an order, and leaves reboots and webhooks alone', async (t) => {
  const faults = {
    webhook: 'a webhook',
    'kernel-pending': 'a newer kernel',
    'stale-token': 'a stale token',
    'proxy-env': 'a dead one',
    'cni-conflict': 'a bridge from an earlier range',
    'stray-manifest': 'a stray manifest explains a pending restart',
  }
  const plants = await Promise.all(Object.entries(faults).map(async ([id, name]) => (await casesOf(id)).cases[name][0]))
  const { steps, left } = planFixes(findingsAfter((nodes) => plants.forEach((plant) => plant(nodes))).findings, CHECKS)
  const playbooks = (findings) => findings.map(({ repair }) => repair.playbook)
  t.same(playbooks(steps), ['quarantine-stray-manifests', 'refresh-sa-tokens', 'fix-cni-conflict', 'purge-proxy-env'])
  t.same(playbooks(left), ['bypass-webhook', 'reboot-for-kernel'])
})

t.test('--explain', async (t) => {
  const checksOf = (errors) => errors.flatMap(({ causes }) => causes.map(({ check }) => check))
  const checksFor = (text) => checksOf(recognise(text, CHECKS)).filter((id) => FIRST_CHECKS.includes(id))
  for (const { sample } of knownErrors(CHECKS))
    t.ok(
      recognise(sample, CHECKS).some((known) => known.sample === sample),
      sample,
    )
  t.same(new Set(checksOf(knownErrors(CHECKS))), new Set(CHECKS.map(({ id }) => id)), 'some error leads to each check')
  t.same(checksFor(`${'log '.repeat(498)}bind: cannot assign\n   requested address`), ['stale-address'])
  t.same(checksFor('Unauthorized'), ['stale-token', 'pki-mismatch', 'cert-expiry'], 'the likeliest first')
  t.same(checksFor('all is well'), [])
})

// Here, since they need the checks and the collectors too.
t.test("the tests of bundles and of users' checks follow", async () => {
  for (const name of ['bundle-secrets', 'bundles', 'own-checks']) await import(`./${name}.ts`)
  await import('../../catalogue/recorded.ts')
})
