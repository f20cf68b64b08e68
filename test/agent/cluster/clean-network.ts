import { spawnSync } from 'node:child_process'
import { chmodSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { planners } from '../../support/modules.ts'
import { scratch } from '../../support/tree.ts'
import { hostWith } from './fake-cluster.ts'

const RULES = ':KUBE-SERVICES - [0:0]\n-A KUBE-SERVICES -m set --match-set KUBE-CLUSTER-IP dst,dst -j ACCEPT'
/** A set is a file that holds for how many seconds it is still in use. */
const TOOLS = {
  '/bin/ipset': `#!/bin/sh
read -r left < "sets/\${3:-$2}" || exit 1
[ "$1" = list ] && echo "References: $left" && exit
[ "$left" = 0 ] && exec rm "sets/$2"
echo "Set cannot be destroyed: it is in use by a kernel component" >&2; exit 1
`,
  '/bin/sleep': `#!/bin/sh
for set in sets/*; do read -r left < "$set"; [ "$left" = 0 ] || echo $((left - 1)) > "$set"; done
`,
}

async function plan(t, sets, rules, files = {}) {
  const output = {
    'ipset list -name': sets.join('\n'),
    'ipset list -terse': sets
      .map((name) => `Name: ${name}\nType: ${name.endsWith('list') ? 'list:set' : 'hash:ip'}\n`)
      .join('\n'),
    'iptables-save': `*filter\n${rules}\nCOMMIT\n`,
  }
  const query = async (argv) => ({ stdout: output[argv.join(' ')] ?? '' })
  return planners.clean_network({ cni_files: [] }, { ...(await hostWith(t, files)), live: true, query })
}

/** Applies the plan's commands for sets in a folder, with the stand-ins. */
async function destroy(t, sets, rules) {
  const states = Object.entries(sets).map(([name, left]) => [`/sets/${name}`, `${left}\n`])
  const cwd = scratch(t, { ...TOOLS, ...Object.fromEntries(states) })
  for (const tool of Object.keys(TOOLS)) chmodSync(join(cwd, tool), 0o755)
  const query = async ([program, ...args]) => {
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd,
      env: { PATH: `${cwd}/bin:/usr/bin:/bin` },
      encoding: 'utf8',
    })
    return { rc: status, stdout, stderr }
  }
  const { changes, warnings } = await plan(t, Object.keys(sets), rules)
  const failures = []
  for (const change of changes.filter(({ argv }) => argv[0] === 'ipset')) {
    await handlerFor(change)
      .apply(change, { query, run: ({ argv }) => query(argv) })
      .catch(({ message }) => failures.push(message))
  }
  return { failures, warnings, left: readdirSync(join(cwd, 'sets')) }
}

t.test('a set that the kernel lets go of late is destroyed', async (t) => {
  const done = { failures: [], warnings: [], left: [] }
  t.same(await destroy(t, { 'KUBE-CLUSTER-IP': 3 }, RULES), done)
  t.same(await destroy(t, { 'weave-a$b;*': 1, 'weave-list': 0 }, ''), done)
})

t.test('a list goes before its members', async (t) => {
  const { changes } = await plan(t, ['weave-a', 'weave-list'], '')
  t.same(
    changes.map(({ argv }) => argv[2]),
    ['weave-list', 'weave-a'],
  )
})

t.test('a set that stays in use is named', async (t) => {
  t.match(await destroy(t, { 'KUBE-CLUSTER-IP': 0, cali40all: 99 }, RULES), { failures: [/destroy cali40all.*in use/] })
})

t.test("a set that someone else's rule uses stays, with a warning", async (t) => {
  const rules = `${RULES}\n-A INPUT -m set --match-set cali40all src -j ACCEPT`
  const { failures, warnings, left } = await destroy(t, { 'KUBE-CLUSTER-IP': 0, cali40all: 99 }, rules)
  t.same([failures, left], [[], ['cali40all']])
  t.match(warnings, [/cali40all/])
})

t.test("a link that went with its pod's namespace is passed over", async (t) => {
  const { changes } = await plan(t, [], '', { '/sys/class/net/cali0123456789a/': '' })
  t.match(changes, [{ onlyIf: ['ip', 'link', 'show', 'cali0123456789a'] }])
})
