// The engine learns how to treat a module from its spec, so that a new module is one new folder.
import { readdirSync, readFileSync } from 'node:fs'
import t from 'tap'
import { INCLUSION_SPECS } from '#controller/playbook/inclusion-specs.ts'
import { planners, SPECS } from '../../support/modules.ts'

const ROOT = new URL('../../../', import.meta.url)
const ENGINE = ['run', 'rollback', 'store', 'agents', 'playbook'].map((name) => `controller/${name}/`)
/** The playbook language itself. */
const STATEMENTS = ['meta', 'import_playbook', 'validate_argument_spec', ...INCLUSION_SPECS.map(({ name }) => name)]
/** Also a kind of change, an event, a keyword, a type or a request. These count only where a module's name is expected. */
const HOMONYMS = ['command', 'confirm', 'debug', 'file', 'gather_facts', 'mount', 'pause', 'ping', 'raw', 'user']
const AS_A_MODULE = /(?:\b(?:name|module)\s*(?:[!=]==|[=:])|SPECS\.get\(|traitsOf\(|findSpec\()\s*$/

const names = new Set([...SPECS.keys(), ...Object.keys(planners)].filter((name) => !STATEMENTS.includes(name)))

function modulesNamedIn(source: string): string[] {
  const isNamed = ({ 1: word, index }) => !HOMONYMS.includes(word) || AS_A_MODULE.test(source.slice(0, index))
  return [...source.matchAll(/'(\w+)'/g)]
    .filter((match) => names.has(match[1]) && isNamed(match))
    .map(([, word]) => word)
}

t.test('the engine knows no module by name', async (t) => {
  const files = [...ENGINE, 'agent/rpc/'].flatMap((folder) =>
    readdirSync(new URL(folder, ROOT), { recursive: true }).flatMap((name) =>
      name.endsWith('.ts') ? folder + name : [],
    ),
  )
  const faults = files.flatMap((file) =>
    modulesNamedIn(readFileSync(new URL(file, ROOT), 'utf8')).map((name) => `${file}: ${name}`),
  )
  t.strictSame(faults, [], 'add a field to Traits in protocol/spec.ts instead')
  t.strictSame(modulesNamedIn("['drain', 'hold_lock']; spec.name === 'command'; kind === 'command'"), [
    'drain',
    'hold_lock',
    'command',
  ])
})
