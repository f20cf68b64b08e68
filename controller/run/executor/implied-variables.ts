// The variables that Ansible gives a task unless something sets them. They tell of its connection, and do not decide it.
import type { Dict } from '#lib/data.ts'
import type { Keywords, Play } from '../../playbook/model.ts'
import { Scope, type Layer } from '../../template/index.ts'
import { leniently, numberOf, textOf } from './keywords.ts'
import { playDefaultsOf } from './play-defaults.ts'
import type { Run } from './state.ts'

const SPELLINGS = ['host', 'user', 'port', 'timeout', 'private_key_file'].map(
  (word) => [`ansible_${word}`, `ansible_ssh_${word}`] as const,
)

/** Each reads the other spelling. They are shared, since V8 keeps an object's own getter until a full collection. */
const GIVEN = Symbol('given')
const READERS = new Map(
  SPELLINGS.flat().map((name) => {
    function get(this: { [GIVEN]: Scope }) {
      return this[GIVEN].get(name)
    }
    return [name, { get, enumerable: true }]
  }),
)

class TaskScope extends Scope {
  /** Without the implied variables. */
  readonly given: Scope
  readonly #layers: Layer[]

  constructor(given: Scope, layers: Layer[]) {
    super(layers, given)
    this.given = given
    this.#layers = layers
  }

  override with(layer: Layer): Scope {
    return new TaskScope(this.given, [...this.#layers, layer])
  }
}

/** `layers` are those of `given`. */
export function withImplied(
  given: Scope,
  layers: Layer[],
  { run, play, host, keywords }: { run: Run; play: Play; host: string; keywords: Keywords },
): Scope {
  const { login } = run.settings
  const defaults = playDefaultsOf(run, play)
  const usual: Dict = {
    ansible_host: host,
    ansible_user: leniently(() => textOf(keywords.remoteUser, given)) ?? login.user,
    ansible_port: leniently(() => numberOf(keywords.port ?? login.variables?.ansible_port, given, 'port')),
    ansible_timeout: login.timeout ?? Number(defaults.patience?.ansible_timeout ?? 10),
    ansible_private_key_file: login.privateKey,
  }
  const known: Dict = {
    [GIVEN]: given,
    ansible_connection: leniently(() => textOf(keywords.connection, given)) ?? login.connection ?? 'ssh',
    ansible_shell_executable: '/bin/sh',
  }
  for (const [name, older] of SPELLINGS) {
    const [set, unset] = given.has(older) ? [older, name] : [name, older]
    if (given.has(set)) Object.defineProperty(known, unset, READERS.get(set)!)
    else known[older] = known[name] = usual[name]
  }
  const written = { ...defaults.variables, environment: keywords.environment }
  return new TaskScope(given, [{ values: known, templated: false }, { values: written, templated: true }, ...layers])
}

/** A variable's value if something has set it. */
export function unlessImplied(scope: Scope, name: string): unknown {
  return (scope instanceof TaskScope ? scope.given : scope).has(name) ? scope.get(name) : undefined
}
